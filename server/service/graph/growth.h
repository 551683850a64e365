/* growth.h - one upload of commits on its way in. For the files of this folder. */
#pragma once

#include "service/graph/graph.h"

/* Past so many changed commits, all of the suite's revisions are placed afresh. */
enum { FEW_COMMITS = 1000 };

struct growth {
    struct db *db;
    struct arena *arena;
    struct suite *suite;
    struct edges joined;    /* stored children whose missing parents have now come */
    struct strings changed; /* commits that are new, or whose rank or place on the main line is */
    bool changes_all;
    bool is_forced; /* the awaited tip is this upload's, and is not to be doubted */
};

/* ranks.c: puts every commit that ranks from `least` to `most`, or just above, after its parents.
 * The one named `lifted`, which may be NULL, first goes above `most`. */
bool ranks_raise(struct growth *growth, int64_t least, int64_t most, const char *lifted,
                 struct error *err);

/* repository.c: makes the suite await the upload's tip, unless that is another repository's. */
bool repository_take_tip(struct growth *growth, const struct graph_upload *upload,
                         struct error *err);

/* main_line.c: follows the joined edges, and then the tip that the suite awaits. */
bool main_line_update(struct growth *growth, struct error *err);
