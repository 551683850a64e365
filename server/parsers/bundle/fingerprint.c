#include "parsers/bundle/fingerprint.h"

const char *fingerprint_start(struct arena *arena, struct slice bytes)
{
    enum { SHORTEST = 8, KEPT_OF_DIGEST = 2 };
    struct buffer start = buffer_in(arena);

    for (size_t size = SHORTEST; size <= bytes.length && size <= FINGERPRINT_START_SIZE;
         size *= 2) {
        const struct digest digest = digest_of((struct slice){bytes.data, size});
        buffer_add_bytes(&start, digest.bytes, KEPT_OF_DIGEST);
    }
    return start.length ? slice_to_hex(arena, buffer_slice(&start)) : "";
}

static bool names_agree(const struct fingerprint *a, const struct fingerprint *b)
{
    return !*a->name || !*b->name || strcmp(a->name, b->name) == 0;
}

bool fingerprint_is_same(const struct fingerprint *a, const struct fingerprint *b,
                         bool declared_distinct)
{
    return a->size == b->size && strcmp(a->checksum, b->checksum) == 0 &&
           strcmp(a->test, b->test) == 0 &&
           (a->has_timestamps || (!declared_distinct && names_agree(a, b)));
}

bool fingerprint_is_other_view(const struct fingerprint *a, const struct fingerprint *b)
{
    return a->sampled_weight > 0 && a->sampled_weight == b->sampled_weight &&
           a->quality.nearness != b->quality.nearness && strcmp(a->test, b->test) == 0;
}

bool fingerprint_may_begin(const struct fingerprint *part, const struct fingerprint *whole)
{
    return part->size < whole->size && slice_starts_with(slice_of(whole->start), part->start) &&
           strcmp(part->test, whole->test) == 0 &&
           (whole->has_profiles || names_agree(part, whole));
}
