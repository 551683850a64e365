#include "base/utf8.h"

/* Whether eight bytes are ASCII without a NUL, which would borrow a top bit. */
static bool is_plain_word(const char *bytes)
{
    const uint64_t each_byte = UINT64_C(0x0101010101010101);
    uint64_t word;

    memcpy(&word, bytes, sizeof word);
    return !((word | (word - each_byte)) & each_byte * 0x80);
}

bool utf8_is_valid(struct slice text)
{
    for (size_t at = 0; at < text.length;) {
        if (at + sizeof(uint64_t) <= text.length && is_plain_word(text.data + at)) {
            at += sizeof(uint64_t);
            continue;
        }
        if ((signed char)text.data[at] > 0) {
            at++;
            continue;
        }
        const size_t size = utf8_character_size(text.data + at, text.length - at);
        if (size == 0)
            return false;
        at += size;
    }
    return true;
}

struct slice utf8_repair(struct arena *arena, struct slice text)
{
    if (utf8_is_valid(text))
        return text;

    char *repaired = arena_alloc(arena, text.length * 3 + 1, 1);
    size_t length = 0;
    for (size_t at = 0; at < text.length;) {
        const size_t size = utf8_character_size(text.data + at, text.length - at);
        memcpy(repaired + length, size ? text.data + at : "\xef\xbf\xbd", size ? size : 3);
        length += size ? size : 3;
        at += size ? size : 1;
    }
    return (struct slice){repaired, length};
}
