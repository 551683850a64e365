/* context.h - the suite that a request's path names, and the things in it that its query names.
 * Whatever is named and does not exist is ERROR_NOT_FOUND. */
#pragma once

#include "http/request.h"
#include "store/catalog/catalog.h"
#include "store/machines.h"
#include "store/runs.h"

struct context {
    struct request *request;
    struct arena *arena;
    struct db *db;
    struct suite suite;
    const struct catalog *catalog;
};

/* Begins the request's transaction and reads the suite. The names in the query lose the blanks
 * around them, as store/blanks.h says, and those of revisions are resolved as below. */
bool context_open(struct request *request, struct context *context, struct error *err);

/* The same under the suite's exclusive lock, to rename, delete or configure. */
bool context_open_exclusively(struct request *request, struct context *context, struct error *err);

/* The same under its shared lock, which lets uploads go on. */
bool context_open_shared(struct request *request, struct context *context, struct error *err);

/* Replaces a baseline's name, a tag or the beginning of a hash with its revision. */
bool context_resolve_revision(const struct context *context, const char **name, struct error *err);

/* Whether the query has `parameter` or `parameter`_id. */
bool context_names_machine(const struct context *context, const char *parameter);

/* The machine that `parameter` (a name) or `parameter`_id picks; one of them is required. */
bool context_machine(const struct context *context, const char *parameter, struct machine *machine,
                     struct error *err);

/* The slots of the required parameters `test` and `metric`. */
bool context_test(const struct context *context, uint32_t *slot, struct error *err);
bool context_metric(const struct context *context, uint32_t *slot, struct error *err);

/* The slots of the tests that the optional pattern `test` allows. A name that really holds a "*",
 * as C++ signatures do, means only itself. */
struct integers context_matching_tests(const struct context *context);

/* The branch in `parameter` as it is stored, or `fallback` if there is none. */
const char *context_branch(const struct context *context, const char *parameter,
                           const char *fallback);

/* The stretch of history that `branch`, `from`, `to` and `last` describe. */
bool context_range(const struct context *context, struct history_range *range, struct error *err);

/* The run, or the machine, that the path's {id} names. */
bool context_run(const struct context *context, struct run *run, struct error *err);
bool context_machine_in_path(const struct context *context, struct machine *machine,
                             struct error *err);
