#include "base/checksum.h"

#include <stdalign.h>

#define XXH_INLINE_ALL        /* shows the size of the state, and is quicker for a line of text */
#define XXH_NO_INLINE_HINTS 1 /* GCC cannot follow them at -Og */
#include <xxhash.h>

struct checksum {
    XXH3_state_t state;
};

struct checksum_value checksum_of(struct slice bytes)
{
    const XXH128_hash_t sum = XXH3_128bits(bytes.data, bytes.length);

    return (struct checksum_value){sum.low64, sum.high64};
}

struct checksum *checksum_new(struct arena *arena)
{
    /* The state needs a wider alignment than an arena gives. */
    char *room = ARENA_ARRAY(arena, char, sizeof(struct checksum) + alignof(struct checksum));
    struct checksum *checksum = (void *)(room + -(uintptr_t)room % alignof(struct checksum));

    XXH3_128bits_reset(&checksum->state);
    return checksum;
}

void checksum_add(struct checksum *checksum, struct slice bytes)
{
    if (bytes.length > 0)
        XXH3_128bits_update(&checksum->state, bytes.data, bytes.length);
}

const char *checksum_text(struct arena *arena, const struct checksum *checksum)
{
    XXH128_canonical_t sum;

    XXH128_canonicalFromHash(&sum, XXH3_128bits_digest(&checksum->state));
    return slice_to_hex(arena, (struct slice){(const char *)sum.digest, sizeof sum.digest});
}
