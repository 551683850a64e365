/* standby.h - a thread that keeps the priority that its starter gives up.
 *
 * Without privileges a thread cannot raise its priority again, and new threads inherit it. */
#pragma once

#include "base/arena.h"

struct standby;

/* Starts the standby, then makes the caller a batch thread with `niceness` more, for good. NULL,
 * with the priority unchanged, if there is no thread to be had. Freeing the arena ends the standby.
 */
struct standby *standby_start(struct arena *arena, int niceness);

/* Has the standby do the work, and waits for it; so the work may use all that the caller owns. With
 * no standby (NULL), the caller does it. */
void standby_run(struct standby *standby, void (*work)(void *state), void *state);
