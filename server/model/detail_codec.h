/* detail_codec.h - profiles, timelines and tables as stored values.
 *
 * A value is a version byte and a zstd frame. The byte's highest bit marks an incomplete profile,
 * so that a list of profiles can tell without unpacking them. The next bit marks one that ends
 * with an annotation. The third marks a large one, whose flat copy (flat_profile.h) stands before
 * the frame as a length and a value of its own. The fourth marks a sum of several recordings, which
 * begins with their number. Stored data must keep opening, so a change of layout takes a new
 * version and keeps the reader of the old one. A value holds no test, name or unit: those are
 * stored beside it, and the caller has set them on the empty part that is filled. */
#pragma once

#include "model/report.h"

struct slice profile_pack(struct arena *arena, const struct profile *profile);
struct slice timeline_pack(struct arena *arena, const struct timeline *timeline);
struct slice table_pack(struct arena *arena, const struct table *table);

/* Needs only the value's first byte. */
bool packed_is_incomplete(struct slice packed);

/* The part of a profile's value that unpacks as its flat copy, or all of it if it has none. */
struct slice packed_flat_copy(struct slice packed);

bool profile_unpack(struct slice packed, struct profile *profile, struct error *err);
bool timeline_unpack(struct slice packed, struct report *report, struct timeline *timeline,
                     struct error *err);
bool table_unpack(struct slice packed, struct report *report, struct table *table,
                  struct error *err);
