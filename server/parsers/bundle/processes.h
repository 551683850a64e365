/* processes.h - adds up the files that the processes of one run wrote, as with --log-file out.%p.
 *
 * Such files each show one process, and their paths differ only in its id. Callgrind may write
 * several for one process, one for each dump and thread. */
#pragma once

#include "parsers/bundle/collection.h"

struct process_run;

struct processes {
    struct arena *arena;
    struct name_map paths; /* without the id; they number the runs */
    ARRAY(struct process_run) runs;
};

static inline struct processes processes_in(struct arena *arena)
{
    return (struct processes){.arena = arena, .paths = name_map_in(arena)};
}

/* Takes the process's id out of the member's test. Moves its measurements into the report of the
 * run's first member, if that is another. Any other kind of member is left as it is, and so is a
 * heap profile, since peaks do not add up. True if the member continues an earlier one's run. */
bool processes_pool(struct processes *processes, struct member *member);
