/* sync_history.h - finds the commits that the server lacks, and sends them. After a failure the
 * server keeps those that have arrived. */
#pragma once

#include "agent/sync_session.h"

/* The history of `heads`, which are full hashes, and that of the default branch's tip. */
bool sync_send_heads(struct session *session, const struct strings *heads, struct error *err);

/* The history behind the server's gaps, as far as this clone has it. */
bool sync_fill_gaps(struct session *session, struct error *err);
