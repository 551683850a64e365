#include "render/profiles.h"

#include "model/debug_coverage.h"
#include "render/comparison.h"
#include "render/lines.h"

const char *const profile_sum_columns[] = {"name", "module", "self", "total", "inlined", NULL};

void profile_sum_write(struct listing *listing, const struct profile_sum *sum)
{
    const struct profile *profile = sum->profile;
    const struct function_weight *weights = profile_summarize(listing->out->arena, profile);
    const bool *is_inlined = profile_inlined_functions(listing->out->arena, profile);

    if (listing->json) {
        json_put_string(listing->json, "test", profile->test);
        json_put_string(listing->json, "event", profile->event);
        json_put_string(listing->json, "unit", profile->unit);
        json_put_number(listing->json, "total", profile->total);
        json_put_bool(listing->json, "partial_stacks", profile->stacks_are_partial);
        json_put_bool(listing->json, "incomplete", profile->is_incomplete);
        json_put_integer(listing->json, "runs", (int64_t)sum->run_count);
        json_put_integer(listing->json, "recordings", (int64_t)sum->recording_count);
        json_put_strings(listing->json, "events", &sum->events);
    }
    listing_begin_items(listing, "functions");
    for (size_t i = 0; i < profile->functions.count && !listing_is_full(listing); i++) {
        const struct profile_function *function = &profile->functions.items[weights[i].function];
        if (!listing_finds(listing, function->name))
            continue;
        listing_begin_row(listing);
        listing_text(listing, function->name);
        listing_text(listing, function->module);
        listing_number(listing, weights[i].self);
        listing_number(listing, weights[i].total);
        listing_bool(listing, is_inlined[weights[i].function]);
        listing_end_row(listing);
    }
    listing_end_whole(listing);
}

const char *const profile_comparison_columns[] = {
    "name",      "module",    "base",    "head", "delta", "base_total", "head_total",
    "variation", "deviation", "p_value", "file", "line",  "url",        NULL};

static void write_heading(struct json_writer *json, const struct profile_comparison *compared)
{
    sides_write(json, &compared->sides);
    json_put_string(json, "test", compared->test);
    json_put_string(json, "event", compared->event);
    json_put_strings(json, "events", &compared->events);
    json_put_string(json, "unit", compared->diff.unit);
    json_put_number(json, "base_total", compared->diff.base_total);
    json_put_number(json, "head_total", compared->diff.head_total);
    json_put_integer(json, "base_profiles", (int64_t)profile_side_recordings(compared->base));
    json_put_integer(json, "head_profiles", (int64_t)profile_side_recordings(compared->head));
    json_put_bool(json, "partial_stacks", compared->diff.stacks_are_partial);
}

void profile_comparison_write(struct listing *listing, const struct profile_comparison *compared)
{
    static const char *const variations[] = {
        [VARIATION_UNKNOWN] = "unknown",
        [VARIATION_WITHIN] = "within",
        [VARIATION_EXCEEDED] = "exceeded",
    };
    const struct profile_diff *diff = &compared->diff;
    const struct source_links links = {compared->source_url, compared->sides.base.revision,
                                       compared->sides.head.revision};

    if (listing->json)
        write_heading(listing->json, compared);
    listing_begin_items(listing, "functions");
    for (size_t i = 0; i < diff->function_count && !listing_is_full(listing); i++) {
        const struct function_diff *function = &diff->functions[i];
        if (!listing_finds(listing, function->name))
            continue;
        listing_begin_row(listing);
        listing_text(listing, function->name);
        listing_text(listing, function->module);
        listing_number(listing, function->base);
        listing_number(listing, function->head);
        listing_number(listing, function->delta);
        listing_number(listing, function->base_total);
        listing_number(listing, function->head_total);
        listing_text(listing, variations[function->variation]);
        listing_number(listing, function->deviation);
        listing_number(listing, function->p_value);
        source_line_write(
            listing, function->line,
            moved_line_link(listing->out->arena, links, function->line, function->delta));
        listing_end_row(listing);
    }
    listing_end_whole(listing);
}

void profile_comparison_write_tree(struct json_writer *json,
                                   const struct profile_comparison *compared)
{
    const struct profile_diff *diff = &compared->diff;
    struct name_map numbers = name_map_in(json->out->arena);

    json_begin_object(json, NULL);
    write_heading(json, compared);
    json_begin_array(json, "functions");
    for (size_t i = 0; i < diff->function_count; i++) {
        name_map_add(&numbers, slice_of(diff->functions[i].name));
        json_begin_object(json, NULL);
        json_put_string(json, "name", diff->functions[i].name);
        json_put_string(json, "module", diff->functions[i].module);
        json_end_object(json);
    }
    json_end_array(json);

    json_begin_object(json, "nodes");
    json_begin_array(json, "parent");
    for (size_t i = 0; i < diff->node_count; i++)
        json_put_integer(json, NULL, i ? (int64_t)diff->nodes[i].parent : -1);
    json_end_array(json);
    json_begin_array(json, "function");
    for (size_t i = 0; i < diff->node_count; i++)
        json_put_integer(json, NULL,
                         i ? (int64_t)name_map_find(&numbers, slice_of(diff->nodes[i].name)) : -1);
    json_end_array(json);
    json_begin_array(json, "base");
    for (size_t i = 0; i < diff->node_count; i++)
        json_put_number(json, NULL, diff->nodes[i].base_self);
    json_end_array(json);
    json_begin_array(json, "head");
    for (size_t i = 0; i < diff->node_count; i++)
        json_put_number(json, NULL, diff->nodes[i].head_self);
    json_end_array(json);
    json_end_object(json);
    json_end_object(json);
}

const char *const function_series_columns[] = {
    "revision", "n",    "min",   "max",           "mean", "median",
    "stddev",   "self", "total", "profile_total", NULL};

static void write_point(struct listing *listing, const struct function_point *point,
                        const struct point_labels *labels)
{
    listing_begin_row(listing);
    listing_text(listing, point->first->revision);
    listing_number(listing, (double)point->self.n);
    listing_number(listing, point->self.min);
    listing_number(listing, point->self.max);
    listing_number(listing, point->self.mean);
    listing_number(listing, point->self.median);
    listing_number(listing, point->self.stddev);
    listing_number(listing, point->self.mean);
    listing_number(listing, point->total);
    listing_number(listing, point->profile_total);
    if (listing->json) {
        point_label_write(listing->json, labels, point->first->revision);
        json_put_time(listing->json, "time", point->first->start_time);
        json_begin_array(listing->json, "runs");
        for (size_t i = 0; i < point->runs.count; i++)
            json_put_integer(listing->json, NULL, point->runs.items[i]);
        json_end_array(listing->json);
    }
    listing_end_row(listing);
}

void function_series_write(struct listing *listing, const struct function_series *series,
                           const struct point_labels *labels)
{
    if (listing->json) {
        json_put_string(listing->json, "machine", series->machine->name);
        json_put_string(listing->json, "test", series->test);
        json_put_string(listing->json, "function", series->function);
        json_put_string(listing->json, "event", series->event);
        json_put_string(listing->json, "unit", series->unit);
    }
    listing_begin_items(listing, "points");
    for (size_t i = 0; i < series->points.count; i++)
        write_point(listing, &series->points.items[i], labels);
    listing_end_whole(listing);
}
