#include "analysis/line_diff.h"

#include "analysis/line_alignment.h"
#include "base/sort.h"
#include "model/debug_coverage.h"
#include "model/unit.h"

enum side { BASE, HEAD, SIDES };

/* Of a function's weight. With less, a line that is missing may only be one that is not known. */
#define LEAST_COVERED_SHARE 0.5
#define ROUNDING 1e-9

/* A function in one profile. */
struct entry {
    const char *module;
    struct source_place declaration;
    double self, covered;
    ARRAY(const struct line_weight *) lines;
};

struct indexed_profile {
    enum side side;
    double scale; /* to the head's unit */
    size_t recordings;
    struct debug_coverage coverage;
    struct name_map names;
    struct entry *entries; /* by the number of the name */
};

struct line_index {
    ARRAY(struct indexed_profile) profiles; /* the head's first */
};

static void index_functions(struct arena *arena, const struct profile *profile,
                            struct indexed_profile *indexed)
{
    const struct annotation *annotation = &profile->annotation;
    uint32_t *numbers = ARENA_ARRAY(arena, uint32_t, profile->functions.count);

    indexed->entries = ARENA_ARRAY(arena, struct entry, profile->functions.count);
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        numbers[i] = name_map_add(&indexed->names, slice_of(profile->functions.items[i].name));
        struct entry *entry = &indexed->entries[numbers[i]];
        entry->module = profile->functions.items[i].module;
        if (entry->declaration.line == 0)
            entry->declaration = annotation_origin(annotation, i).declaration;
    }
    for (size_t i = PROFILE_ROOT + 1; i < profile->nodes.count; i++)
        indexed->entries[numbers[profile->nodes.items[i].function]].self +=
            profile->nodes.items[i].self;
    for (size_t i = 0; i < annotation->lines.count; i++) {
        const struct line_weight *line = &annotation->lines.items[i];
        struct entry *entry = &indexed->entries[numbers[line->function]];
        if (line->place.file.length == 0 || line->place.line == 0 || line->place.line > INT32_MAX ||
            !(line->self > 0))
            continue;
        entry->covered += line->self;
        ARRAY_APPEND(arena, &entry->lines, line);
    }
}

static void index_side(struct arena *arena, struct line_index *index, struct profile_side profiles,
                       enum side side, const char *unit)
{
    for (size_t i = 0; i < profiles.count; i++) {
        struct indexed_profile indexed = {side, 1, profiles.profiles[i]->recordings,
                                          debug_coverage_of(arena, profiles.profiles[i]),
                                          .names = name_map_in(arena)};
        if (!unit_convert(profiles.profiles[i]->unit, unit, &indexed.scale))
            continue;
        index_functions(arena, profiles.profiles[i], &indexed);
        ARRAY_APPEND(arena, &index->profiles, indexed);
    }
}

struct line_index *line_index_of(struct arena *arena, struct profile_side base,
                                 struct profile_side head)
{
    struct line_index *index = ARENA_ARRAY(arena, struct line_index, 1);

    if (head.count > 0) {
        index_side(arena, index, head, HEAD, head.profiles[0]->unit);
        index_side(arena, index, base, BASE, head.profiles[0]->unit);
    }
    return index;
}

/* The lines that a function has in one file. */
struct source_file {
    struct slice path, base_path;
    const struct indexed_profile *last_user;
    uint32_t declarations[SIDES];
    ARRAY(struct weighted_line) lines[SIDES];
};

struct gatherer {
    struct arena *arena;
    struct name_map paths;
    ARRAY(struct source_file) files; /* by the number of the path */
    double recordings[SIDES];        /* that know the function's lines */
};

/* How many whole parts two paths share at their end. */
static size_t common_parts(struct slice a, struct slice b)
{
    size_t count = 0;

    for (bool has_more = true; has_more; count++) {
        struct slice a_part = a;
        struct slice b_part = b;
        has_more = slice_cut_last(a, '/', &a, &a_part);
        has_more &= slice_cut_last(b, '/', &b, &b_part);
        if (!slice_equal(a_part, b_part))
            break;
    }
    return count;
}

/* Each build may have had its own folder, so a path that is new is taken for the most similar one
 * that this profile does not use. */
static uint32_t file_for(struct gatherer *gatherer, const struct indexed_profile *profile,
                         struct slice path)
{
    enum { MOST_TRIED = 256 };
    uint32_t best = name_map_find(&gatherer->paths, path);
    size_t most = 0;

    if (best != MAP_ABSENT)
        return best;
    for (uint32_t i = 0; i < gatherer->files.count && i < MOST_TRIED; i++) {
        const struct source_file *file = &gatherer->files.items[i];
        const size_t parts = file->last_user == profile ? 0 : common_parts(file->path, path);
        if (parts > most) {
            most = parts;
            best = i;
        }
    }
    if (best == MAP_ABSENT) {
        best = name_map_add(&gatherer->paths, path);
        ARRAY_APPEND(gatherer->arena, &gatherer->files, (struct source_file){.path = path});
    }
    gatherer->files.items[best].last_user = profile;
    return best;
}

static void gather(struct gatherer *gatherer, const struct indexed_profile *profile,
                   const struct entry *entry)
{
    struct name_map own = name_map_in(gatherer->arena);
    uint32_t *files = ARENA_ARRAY(gatherer->arena, uint32_t, entry->lines.count);

    for (size_t i = 0; i < entry->lines.count; i++) {
        const uint32_t known = name_map_find(&gatherer->paths, entry->lines.items[i]->place.file);
        if (known < gatherer->files.count)
            gatherer->files.items[known].last_user = profile;
    }
    for (size_t i = 0; i < entry->lines.count; i++) {
        const struct line_weight *line = entry->lines.items[i];
        const size_t seen = own.names.count;
        const uint32_t number = name_map_add(&own, line->place.file);
        if (number == seen)
            files[number] = file_for(gatherer, profile, line->place.file);

        struct source_file *file = &gatherer->files.items[files[number]];
        if (profile->side == BASE)
            file->base_path = line->place.file;
        if (slice_equal(entry->declaration.file, line->place.file))
            file->declarations[profile->side] = entry->declaration.line;
        ARRAY_APPEND(gatherer->arena, &file->lines[profile->side],
                     (struct weighted_line){line->place.line, line->self * profile->scale});
    }
}

/* A function that moved to another file is still the same function. */
static void follow_move(struct gatherer *gatherer)
{
    struct source_file *files = gatherer->files.items;

    if (gatherer->files.count != 2 || files[0].lines[BASE].count || files[1].lines[HEAD].count)
        return;
    files[0].lines[BASE] = files[1].lines[BASE];
    files[0].declarations[BASE] = files[1].declarations[BASE];
    files[0].base_path = files[1].base_path;
    gatherer->files.count = 1;
}

static int by_line(const void *left, const void *right)
{
    const struct weighted_line *a = left;
    const struct weighted_line *b = right;

    return a->line != b->line ? (a->line < b->line ? -1 : 1)
                              : compare_double(&a->weight, &b->weight);
}

/* Sorts a side's lines, and turns their weights in each profile into means. */
static struct line_run mean_lines(struct source_file *file, enum side side, double recordings)
{
    struct weighted_line *lines = file->lines[side].items;
    size_t count = 0;

    ARRAY_SORT(&file->lines[side], by_line);
    for (size_t i = 0; i < file->lines[side].count; i++) {
        if (count > 0 && lines[count - 1].line == lines[i].line)
            lines[count - 1].weight += lines[i].weight;
        else
            lines[count++] = lines[i];
    }
    for (size_t i = 0; i < count; i++)
        lines[i].weight /= recordings;
    return (struct line_run){lines, count, file->declarations[side]};
}

static void compare_file(struct arena *arena, const struct gatherer *gatherer,
                         struct source_file *file, struct line_diffs *lines)
{
    const struct line_run base = mean_lines(file, BASE, gatherer->recordings[BASE]);
    const struct line_run head = mean_lines(file, HEAD, gatherer->recordings[HEAD]);
    const size_t *partners = lines_align(gatherer->arena, base, head);
    bool *is_paired = ARENA_ARRAY(gatherer->arena, bool, base.count);
    const char *path = slice_copy(arena, file->path);
    const char *base_path = slice_copy(arena, file->base_path);

    for (size_t i = 0; i < head.count; i++) {
        struct line_diff line = {.head_place = {path, head.lines[i].line},
                                 .head = head.lines[i].weight};
        if (partners[i] < base.count) {
            is_paired[partners[i]] = true;
            line.base_place = (struct source_line){base_path, base.lines[partners[i]].line};
            line.base = base.lines[partners[i]].weight;
        }
        ARRAY_APPEND(arena, lines, line);
    }
    for (size_t i = 0; i < base.count; i++)
        if (!is_paired[i])
            ARRAY_APPEND(arena, lines,
                         (struct line_diff){.base_place = {base_path, base.lines[i].line},
                                            .base = base.lines[i].weight});
}

static int by_growth(const void *left, const void *right)
{
    const struct line_diff *a = left;
    const struct line_diff *b = right;
    const double a_growth = a->head - a->base;
    const double b_growth = b->head - b->base;
    const struct source_line a_place = line_diff_place(a);
    const struct source_line b_place = line_diff_place(b);

    if (a_growth != b_growth)
        return compare_double(&b_growth, &a_growth);
    return a_place.number != b_place.number ? (a_place.number < b_place.number ? -1 : 1)
                                            : strcmp(a_place.file, b_place.file);
}

static const struct entry *entry_of(const struct indexed_profile *profile, const char *function)
{
    const uint32_t number = name_map_find(&profile->names, slice_of(function));

    return number == MAP_ABSENT ? NULL : &profile->entries[number];
}

static bool knows_lines(const struct indexed_profile *profile, const struct entry *entry,
                        const char *module)
{
    return entry && entry->self > 0
               ? entry->covered >= LEAST_COVERED_SHARE * entry->self
               : !debug_coverage_lacks(&profile->coverage, entry ? entry->module : module);
}

enum line_outcome lines_compare(struct arena *arena, const struct line_index *index,
                                const char *function, struct line_diffs *lines)
{
    const struct entry *first = NULL;
    bool has_base = false;

    for (size_t i = 0; i < index->profiles.count; i++) {
        first = first ? first : entry_of(&index->profiles.items[i], function);
        has_base |= index->profiles.items[i].side == BASE;
    }
    if (!first)
        return LINES_NO_FUNCTION;

    struct arena *scratch = arena_child(arena);
    struct gatherer gatherer = {scratch, .paths = name_map_in(scratch)};
    for (size_t i = 0; i < index->profiles.count; i++) {
        const struct indexed_profile *profile = &index->profiles.items[i];
        const struct entry *entry = entry_of(profile, function);
        if (!knows_lines(profile, entry, first->module) && (has_base || !entry || !entry->covered))
            continue;
        gatherer.recordings[profile->side] += (double)profile->recordings;
        if (entry)
            gather(&gatherer, profile, entry);
    }

    const enum line_outcome outcome = gatherer.recordings[HEAD] == 0 ? LINES_NONE_IN_HEAD
                                      : has_base && gatherer.recordings[BASE] == 0
                                          ? LINES_NONE_IN_BASE
                                          : LINES_FOUND;
    follow_move(&gatherer);
    for (size_t i = 0; outcome == LINES_FOUND && i < gatherer.files.count; i++)
        compare_file(arena, &gatherer, &gatherer.files.items[i], lines);
    ARRAY_SORT(lines, by_growth);
    arena_free(scratch);
    return outcome;
}

struct source_line line_that_moved_most(struct arena *arena, const struct line_index *index,
                                        const char *function, bool wants_shrinking)
{
    struct arena *scratch = arena_child(arena);
    struct line_diffs lines = {0};
    struct source_line found = {0};

    if (lines_compare(scratch, index, function, &lines) == LINES_FOUND && lines.count > 0) {
        const struct line_diff *line = &lines.items[wants_shrinking ? lines.count - 1 : 0];
        if ((wants_shrinking ? -1 : 1) * (line->head - line->base) > ROUNDING * line->base) {
            found = wants_shrinking ? line->base_place : line->head_place;
            found.file = arena_copy(arena, found.file);
        }
    }
    arena_free(scratch);
    return found;
}
