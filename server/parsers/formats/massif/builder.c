#include "parsers/formats/massif/builder.h"

#include "base/number.h"
#include "base/task.h"

struct massif_frame {
    uint32_t function; /* of `names` */
    struct slice address;
    struct source_place place;
};

struct level {
    uint32_t frame;
    uint32_t function;
    uint64_t unclaimed; /* bytes that no child has taken */
};

/* A function's number in the tree where it was last seen. */
struct last_use {
    size_t tree; /* from 1 */
    uint32_t number;
};

struct batch {
    struct slices new_frames;
    ARRAY(struct massif_branch) branches;
    size_t cost;
};

/* What the thread works on. Threads cannot share a root arena, so this has one of its own. */
struct trees {
    struct arena *arena;
    struct batch batch;
    ARRAY(struct massif_frame) frames;
    struct profile *names; /* has no stacks; the trees borrow its functions */
    ARRAY(struct last_use) functions;
    ARRAY(struct profile *) profiles;
    struct arena *draft_arena;
    struct profile *profile;  /* the draft of the next one */
    ARRAY(struct level) path; /* from the heading to the branch last added */
};

struct massif_builder {
    struct arena *scratch;
    struct arena *lasting;
    struct arena *task_arena;
    struct trees *trees;
    size_t charged;
    struct batch next;
};

/* Where the " (" is that the last parenthesis closes. File names hold parentheses too, and where
 * theirs do not pair up the last " (" is the best guess. */
static size_t find_location(struct slice frame)
{
    size_t open = 0;

    for (size_t at = frame.length - 1; at > 0; at--) {
        if (frame.data[at] == ')')
            open++;
        else if (frame.data[at] == '(' && --open == 0)
            return frame.data[at - 1] == ' ' ? at - 1 : slice_find_last(frame, " (");
    }
    return slice_find_last(frame, " (");
}

/* Takes "(file:line)" or "(in /path)" off a frame, and returns the object's file name if it has
 * one. heaptrack writes "(/path)" and "(???)". */
static struct slice take_location(struct slice *frame, struct source_place *source)
{
    const size_t start = slice_ends_with(*frame, ")") ? find_location(*frame) : SLICE_NOT_FOUND;
    struct slice file;
    struct slice digits;
    uint64_t line = 0;

    if (start == SLICE_NOT_FOUND)
        return SLICE("");

    struct slice place = slice_skip(slice_take(*frame, frame->length - 1), start + 2);
    const bool has_line = slice_cut_last(place, ':', &file, &digits) && slice_to_u64(digits, &line);
    if (has_line && line > 0 && line <= INT32_MAX)
        *source = (struct source_place){file, (uint32_t)line};
    if (has_line || slice_is(place, "???"))
        place = SLICE("");
    else if (slice_strip_prefix(&place, "in ") || slice_strip_prefix(&place, "within ") ||
             slice_starts_with(place, "/") || slice_contains(place, ".so"))
        slice_cut_last(place, '/', NULL, &place);
    else
        return SLICE("");
    frame->length = start;
    return place;
}

static uint32_t add_function(struct profile *profile, struct slice text, struct massif_frame *frame)
{
    if (slice_starts_with(text, "in ") && slice_contains(text, " below "))
        return profile_function(profile, SLICE("(below threshold)"), SLICE(""));
    /* The space after the address stays for now: an old valgrind prints a location and no name. */
    if (slice_starts_with(text, "0x"))
        slice_cut(text, ':', &frame->address, &text);

    const struct slice module = take_location(&text, &frame->place);
    text = slice_trim(text);
    return profile_function(profile, text.length ? text : SLICE("???"), module);
}

static void add_frame(struct trees *trees, struct slice text)
{
    struct massif_frame *frame = ARRAY_PUSH(trees->arena, &trees->frames);

    frame->function = add_function(trees->names, text, frame);
    if (trees->functions.count < trees->names->functions.count)
        ARRAY_APPEND(trees->arena, &trees->functions, (struct last_use){0});
}

static uint32_t function_in_tree(struct trees *trees, uint32_t in_file)
{
    struct last_use *use = &trees->functions.items[in_file];

    if (use->tree != trees->profiles.count + 1) {
        use->tree = trees->profiles.count + 1;
        use->number =
            profile_borrow_function(trees->profile, trees->names->functions.items[in_file]);
    }
    return use->number;
}

/* Valgrind gives an inlined function the address of its caller. */
static bool is_inlined_into(const struct massif_frame *callee, const struct massif_frame *caller)
{
    return callee->place.line > 0 && callee->function != caller->function &&
           callee->address.length > strlen("0x0") && slice_equal(callee->address, caller->address);
}

/* The bytes that a line does not pass on belong to the stack that starts there. This walk is as
 * long as the line's indentation, so the work stays in step with the input. */
static void close_level(struct trees *trees)
{
    const struct level *last = &trees->path.items[--trees->path.count];
    const struct massif_frame *frames = trees->frames.items;
    uint32_t node = PROFILE_ROOT;

    if (last->unclaimed == 0)
        return;
    for (const struct level *level = last; level != trees->path.items; level--) {
        node = profile_child(trees->profile, node, level->function);
        if (level != last && is_inlined_into(&frames[level->frame], &frames[level[1].frame]))
            annotation_mark_inlined(&trees->profile->annotation, node);
    }
    profile_add_weight(trees->profile, node, (double)last->unclaimed);
}

/* Each tree is drafted in the memory of the one before, and only its result is kept. */
static void begin_tree(struct trees *trees)
{
    trees->profile = profile_new(trees->draft_arena, "", "", "B");
    trees->profile->annotation = annotation_in(trees->arena);
}

static void end_tree(struct trees *trees)
{
    if (!trees->profile)
        return;
    while (trees->path.count > 0)
        close_level(trees);
    ARRAY_APPEND(trees->arena, &trees->profiles, profile_compact(trees->arena, trees->profile));
    arena_clear(trees->draft_arena);
}

static void add_branch(struct trees *trees, struct massif_branch branch)
{
    struct level level = {.frame = branch.frame, .unclaimed = branch.bytes};

    while (trees->path.count > branch.depth)
        close_level(trees);
    if (branch.depth == 0) {
        end_tree(trees);
        begin_tree(trees);
    } else {
        const struct massif_frame *frame = &trees->frames.items[branch.frame];
        trees->path.items[branch.depth - 1].unclaimed -= branch.bytes;
        level.function = function_in_tree(trees, frame->function);
        if (branch.depth == 1 && frame->place.line > 0)
            annotation_add_line(
                &trees->profile->annotation,
                (struct line_weight){level.function, frame->place, (double)branch.bytes});
    }
    ARRAY_APPEND(trees->arena, &trees->path, level);
}

static void add_batch(struct trees *trees, const struct batch *batch)
{
    for (size_t i = 0; i < batch->new_frames.count; i++)
        add_frame(trees, batch->new_frames.items[i]);
    for (size_t i = 0; i < batch->branches.count; i++)
        add_branch(trees, batch->branches.items[i]);
}

static void add_batch_aside(const struct task *task, struct arena *own, void *state)
{
    struct trees *trees = state;

    (void)task;
    (void)own;
    add_batch(trees, &trees->batch);
}

static void free_trees(void *arena)
{
    arena_free(arena);
}

struct massif_builder *massif_builder_new(struct arena *scratch, struct arena *lasting)
{
    struct massif_builder *builder = ARENA_NEW(scratch, struct massif_builder);
    struct arena *arena = arena_new();
    struct trees *trees = ARENA_NEW(arena, struct trees);

    arena_on_free(lasting, free_trees, arena);
    *trees = (struct trees){
        .arena = arena, .draft_arena = arena_child(arena), .names = profile_new(arena, "", "", "")};
    *builder = (struct massif_builder){
        .scratch = scratch, .lasting = lasting, .task_arena = arena_child(scratch), .trees = trees};
    return builder;
}

static void charge_growth(struct massif_builder *builder)
{
    const size_t size = arena_size(builder->trees->arena);

    if (size <= builder->charged)
        return;
    arena_charge(builder->lasting, size - builder->charged);
    builder->charged = size;
}

static void hand_over_batch(struct massif_builder *builder)
{
    arena_clear(builder->task_arena); /* waits for the batch before */
    charge_growth(builder);

    const struct batch done = builder->trees->batch;
    builder->trees->batch = builder->next;
    builder->next = done;
    builder->next.new_frames.count = builder->next.branches.count = builder->next.cost = 0;
    task_start(builder->task_arena, add_batch_aside, builder->trees);
}

void massif_builder_add_frame(struct massif_builder *builder, struct slice text)
{
    ARRAY_APPEND(builder->scratch, &builder->next.new_frames, text);
}

/* The budget sees a batch only once it is built. So the cost is in nodes, of which a branch may add
 * as many as it is deep, and a batch stays within a few megabytes. */
void massif_builder_add_branch(struct massif_builder *builder, struct massif_branch branch)
{
    enum { COST_OF_BRANCH = 8, COST_OF_HEADING = 64, COST_OF_BATCH = 256 * 1024 };

    ARRAY_APPEND(builder->scratch, &builder->next.branches, branch);
    builder->next.cost += branch.depth ? COST_OF_BRANCH + branch.depth : COST_OF_HEADING;
    if (builder->next.cost >= COST_OF_BATCH)
        hand_over_batch(builder);
}

struct profile *const *massif_builder_finish(struct massif_builder *builder)
{
    struct trees *trees = builder->trees;

    arena_clear(builder->task_arena);
    add_batch(trees, &builder->next);
    end_tree(trees);
    charge_growth(builder);
    return trees->profiles.items;
}
