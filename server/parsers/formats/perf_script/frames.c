#include "parsers/formats/perf_script/frames.h"

#include "base/checksum.h"
#include "parsers/formats/perf_script/line.h"

enum { MOST_ENTRIES = 256 * 1024, SYMBOL_COLUMN = 18, CALL_SITES = 4096 };

/* Each profile numbers its functions itself. */
struct cached_frame {
    uint64_t key_high;
    struct profile *profile;
    uint32_t function;
    bool is_bare;
    bool is_inlined;
};

struct call_site {
    struct checksum_value line;
    uint32_t frame;
};

struct frame_cache frame_cache_in(struct arena *arena)
{
    struct arena *own = arena_child(arena);

    return (struct frame_cache){.arena = own,
                                .numbers = key_map_in(own),
                                .key = buffer_in(arena),
                                .bare_names = name_map_in(arena)};
}

/* Where the last "+0x" is, or the end. A module such as libstdc++ has other plus signs. */
static size_t find_offset(struct slice text)
{
    for (const char *plus = text.data + text.length;
         (plus = memrchr(text.data, '+', (size_t)(plus - text.data)));)
        if (slice_starts_with(slice_skip(text, (size_t)(plus - text.data)), "+0x"))
            return (size_t)(plus - text.data);
    return text.length;
}

/* A tab, an address right-aligned in 16 columns, and a space. */
static bool has_padded_address(struct slice line)
{
    size_t at = SYMBOL_COLUMN - 2;

    if (line.length <= SYMBOL_COLUMN || line.data[0] != '\t' || line.data[at + 1] != ' ')
        return false;
    while (hex_digit(line.data[at]) >= 0)
        at--;
    return at < SYMBOL_COLUMN - 2 && memcmp(line.data + 1, "               ", at) == 0;
}

/* A frame in perf's own layout is remembered without its address and offset, so that the entries
 * are as few as the functions and stay in the processor's cache. Any other line is its own key. */
static struct checksum_value key_of(struct frame_cache *cache, struct slice line)
{
    if (!has_padded_address(line))
        return checksum_of(line);

    const struct slice text = slice_skip(line, SYMBOL_COLUMN);
    const size_t offset = find_offset(text);
    struct slice rest = slice_skip(text, offset + strlen("+0x"));
    while (rest.length > 0 && hex_digit(rest.data[0]) >= 0)
        rest = slice_skip(rest, 1);

    /* No line holds a newline, so these keys are distinct from the others. */
    cache->key.length = 0;
    buffer_add(&cache->key, slice_take(text, offset));
    buffer_add_char(&cache->key, '\n');
    buffer_add(&cache->key, rest);
    return checksum_of(buffer_slice(&cache->key));
}

static uint32_t find_line(struct frame_cache *cache, struct slice line)
{
    const struct checksum_value key = key_of(cache, line);
    const uint32_t number = key_map_find(&cache->numbers, key.low);

    return number != MAP_ABSENT && cache->frames.items[number].key_high == key.high ? number
                                                                                    : MAP_ABSENT;
}

static struct script_frame frame_of(const struct cached_frame *cached)
{
    return (struct script_frame){
        .function = cached->function, .is_bare = cached->is_bare, .is_inlined = cached->is_inlined};
}

/* A caller's line recurs with its address and offset, which spares making its key. */
static uint32_t find_caller(struct frame_cache *cache, struct slice line)
{
    const struct checksum_value sum = checksum_of(line);

    if (!cache->call_sites)
        cache->call_sites = ARENA_ARRAY(cache->arena, struct call_site, CALL_SITES);

    struct call_site *site = &cache->call_sites[sum.low % CALL_SITES];
    if (site->line.low == sum.low && site->line.high == sum.high)
        return site->frame;

    const uint32_t number = find_line(cache, line);
    if (number != MAP_ABSENT)
        *site = (struct call_site){sum, number};
    return number;
}

bool frame_cache_find(struct frame_cache *cache, struct profile *profile, struct slice line,
                      bool is_caller, struct script_frame *frame)
{
    const uint32_t number = is_caller ? find_caller(cache, line) : find_line(cache, line);

    if (number == MAP_ABSENT)
        return false;

    struct cached_frame *cached = &cache->frames.items[number];
    if (cached->profile != profile && !cached->is_bare) {
        const struct profile_function *known = &cached->profile->functions.items[cached->function];
        cached->function =
            profile_function(profile, slice_of(known->name), slice_of(known->module));
        cached->profile = profile;
    }
    *frame = frame_of(cached);
    return true;
}

struct script_frame frame_cache_add(struct frame_cache *cache, struct profile *profile,
                                    struct slice line)
{
    struct slice name;
    struct slice module;

    if (cache->frames.count == MOST_ENTRIES) {
        struct arena *arena = cache->arena;
        arena_clear(arena);
        *cache = (struct frame_cache){.arena = arena,
                                      .numbers = key_map_in(arena),
                                      .key = cache->key,
                                      .bare_names = cache->bare_names};
    }
    script_read_frame(line, &name, &module);

    const struct checksum_value key = key_of(cache, line);
    const bool is_bare = module.length == 0;
    const struct cached_frame cached = {
        .key_high = key.high,
        .profile = profile,
        .function = is_bare ? name_map_add(&cache->bare_names, name)
                            : profile_function(profile, name, module),
        .is_bare = is_bare,
        .is_inlined = script_says_inlined(line),
    };
    const uint32_t number = key_map_add(&cache->numbers, key.low);
    if (number == cache->frames.count)
        ARRAY_APPEND(cache->arena, &cache->frames, (struct cached_frame){0});
    cache->frames.items[number] = cached;
    return frame_of(&cached);
}

/* perf also calls a function inlined whose symbol has another name, as "sort.isra.0" has. Unlike
 * one that is, it shares its address with no frame above it. */
void frames_settle(const struct frame_cache *cache, struct profile *profile,
                   struct script_frames *frames)
{
    const struct script_frame *above = NULL;

    for (size_t i = frames->count; i-- > 0; above = &frames->items[i]) {
        struct script_frame *frame = &frames->items[i];
        frame->is_inlined = frame->is_inlined && above && above->address == frame->address;
        if (!frame->is_bare)
            continue;

        const char *module =
            frame->is_inlined ? profile->functions.items[above->function].module : "";
        frame->function = profile_function(profile, cache->bare_names.names.items[frame->function],
                                           slice_of(module));
        frame->is_bare = false;
    }
}

uint32_t frame_node(struct profile *profile, uint32_t parent, struct script_frame frame)
{
    const uint32_t node = profile_child(profile, parent, frame.function);

    if (frame.is_inlined)
        annotation_mark_inlined(&profile->annotation, node);
    return node;
}
