/* frames.h - from the line of a frame to its function, quickly.
 *
 * Nearly all of a file is frames that it has printed before, so lines are remembered by
 * a checksum, and not parsed again. The cache forgets everything when it is full, which bounds its
 * memory. */
#pragma once

#include "model/profile.h"

/* perf prints no module for an inlined frame. So one without a module is "bare": it becomes a
 * function only in frames_settle(), when the frame that holds its code is known. */
struct script_frame {
    uint32_t function; /* while it is bare, its number in bare_names */
    bool is_bare;
    bool is_inlined;
    uint64_t address; /* only of a bare frame, and of the one after an inlined frame */
};

struct script_frames {
    ARRAY_FIELDS(struct script_frame); /* from the leaf up */
};

struct cached_frame;
struct call_site;

struct frame_cache {
    struct arena *arena;
    struct key_map numbers;            /* of lines, by the low half of a checksum */
    ARRAY(struct cached_frame) frames; /* by line */
    struct call_site *call_sites;      /* recent ones, by checksum */
    struct buffer key;
    struct name_map bare_names; /* never forgotten */
};

struct frame_cache frame_cache_in(struct arena *arena);

/* False unless the line has been added. `is_caller` affects only the speed. */
bool frame_cache_find(struct frame_cache *cache, struct profile *profile, struct slice line,
                      bool is_caller, struct script_frame *frame);

/* For a line that is a frame, and that frame_cache_find() did not know. */
struct script_frame frame_cache_add(struct frame_cache *cache, struct profile *profile,
                                    struct slice line);

/* Makes functions of the bare frames of a whole stack. */
void frames_settle(const struct frame_cache *cache, struct profile *profile,
                   struct script_frames *frames);

/* The node for a settled frame under `parent`. */
uint32_t frame_node(struct profile *profile, uint32_t parent, struct script_frame frame);
