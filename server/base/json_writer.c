#include "base/json_writer.h"

#include "base/number.h"
#include "base/timestamp.h"
#include "base/utf8.h"

#include <math.h>

enum { LONG_TEXT = 64 * 1024 };

static void add_escape(struct buffer *out, unsigned char c)
{
    if (c == '"' || c == '\\')
        buffer_printf(out, "\\%c", c);
    else if (c == '\n' || c == '\t')
        buffer_add_string(out, c == '\n' ? "\\n" : "\\t");
    else
        buffer_printf(out, "\\u%04x", c == 0 || c >= 0x80 ? 0xfffdU : c);
}

static bool is_plain(unsigned char c)
{
    return c >= ' ' && c < 0x80 && c != '"' && c != '\\';
}

/* Copies the text and says whether it needs no escape. Nearly none does, so it is looked at eight
 * bytes at a time. */
static bool copy_if_plain(char *out, struct slice text)
{
    const uint64_t each_byte = UINT64_C(0x0101010101010101);
    uint64_t found = 0;
    uint64_t word;

    if (text.length < sizeof word) {
        for (size_t i = 0; i < text.length; i++) {
            out[i] = text.data[i];
            found |= !is_plain((unsigned char)text.data[i]);
        }
        return !found;
    }
    for (size_t next = 0; next < text.length; next += sizeof word) {
        const size_t last = text.length - sizeof word;
        const size_t at = next < last ? next : last;
        memcpy(&word, text.data + at, sizeof word);
        memcpy(out + at, &word, sizeof word);
        /* A byte gets its top bit if it has it already, or is below what is taken from it. */
        found |= word | (word - each_byte * ' ') | ((word ^ each_byte * '"') - each_byte) |
                 ((word ^ each_byte * '\\') - each_byte);
    }
    return !(found & each_byte * 0x80);
}

static void add_escaped(struct buffer *out, struct slice text)
{
    size_t copied = 0;

    for (size_t at = 0; at < text.length;) {
        const unsigned char c = (unsigned char)text.data[at];
        const size_t plain =
            c < 0x80 ? is_plain(c) : utf8_character_size(text.data + at, text.length - at);
        if (plain) {
            at += plain;
            continue;
        }
        buffer_add_bytes(out, text.data + copied, at - copied);
        add_escape(out, c);
        copied = ++at;
    }
    buffer_add(out, slice_skip(text, copied));
}

static void add_quoted(struct buffer *out, struct slice text)
{
    char *end = buffer_reserve(out, text.length + 2);

    end[0] = '"';
    if (copy_if_plain(end + 1, text)) {
        end[text.length + 1] = '"';
        out->length += text.length + 2;
        return;
    }
    out->length++;
    add_escaped(out, text);
    buffer_add_char(out, '"');
}

/* Most keys are short words, which are copied before their length is known. */
static void add_key(struct buffer *out, const char *key)
{
    enum { SHORT = 32 };
    char *end = buffer_reserve(out, SHORT + 3);
    size_t length = 0;

    for (; length < SHORT && key[length] >= '_' && key[length] <= 'z'; length++)
        end[length + 1] = key[length];
    if (key[length]) {
        add_quoted(out, slice_of(key));
        buffer_add_char(out, ':');
        return;
    }
    end[0] = end[length + 1] = '"';
    end[length + 2] = ':';
    out->length += length + 3;
}

static struct buffer *begin_value(struct json_writer *json, const char *key)
{
    buffer_drop_overflow(json->out);
    if (json->needs_comma)
        buffer_add_char(json->out, ',');
    json->needs_comma = true;
    if (key)
        add_key(json->out, key);
    return json->out;
}

void json_begin_object(struct json_writer *json, const char *key)
{
    buffer_add_char(begin_value(json, key), '{');
    json->needs_comma = false;
}

static void move_to_stream(struct json_writer *json)
{
    fwrite(json->out->data, 1, json->out->length, json->stream);
    json->out->length = 0;
}

void json_end_object(struct json_writer *json)
{
    buffer_add_char(json->out, '}');
    json->needs_comma = true;
    if (json->stream && json->out->length >= LONG_TEXT)
        move_to_stream(json);
}

void json_begin_array(struct json_writer *json, const char *key)
{
    buffer_add_char(begin_value(json, key), '[');
    json->needs_comma = false;
}

void json_end_array(struct json_writer *json)
{
    buffer_add_char(json->out, ']');
    json->needs_comma = true;
}

void json_put_raw(struct json_writer *json, const char *key, struct slice text)
{
    begin_value(json, key);
    if (json->stream && text.length >= LONG_TEXT) {
        move_to_stream(json);
        fwrite(text.data, 1, text.length, json->stream);
    } else {
        buffer_add(json->out, text);
    }
}

void json_put_null(struct json_writer *json, const char *key)
{
    json_put_raw(json, key, SLICE("null"));
}

void json_put_bool(struct json_writer *json, const char *key, bool value)
{
    json_put_raw(json, key, value ? SLICE("true") : SLICE("false"));
}

void json_put_slice(struct json_writer *json, const char *key, struct slice value)
{
    add_quoted(begin_value(json, key), value);
}

void json_put_string(struct json_writer *json, const char *key, const char *value)
{
    if (value)
        json_put_slice(json, key, slice_of(value));
    else
        json_put_null(json, key);
}

void json_put_number(struct json_writer *json, const char *key, double value)
{
    if (isfinite(value))
        buffer_add_double(begin_value(json, key), value);
    else
        json_put_null(json, key);
}

void json_put_integer(struct json_writer *json, const char *key, int64_t value)
{
    buffer_add_integer(begin_value(json, key), value);
}

void json_put_time(struct json_writer *json, const char *key, int64_t moment)
{
    json_put_string(json, key,
                    moment == TIMESTAMP_NONE ? NULL
                                             : timestamp_format(json->out->arena, moment, "Z"));
}

void json_put_numbers(struct json_writer *json, const char *key, const double *values, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_put_number(json, NULL, values[i]);
    json_end_array(json);
}

/* A real stays a real: 2.0 must not come back as the integer 2. */
static void put_real(struct json_writer *json, const char *key, double value)
{
    struct buffer *out = begin_value(json, key);
    const size_t start = out->length;

    buffer_add_double(out, value);
    if (!strpbrk(buffer_string(out) + start, ".e"))
        buffer_add_string(out, ".0");
}

void json_put_strings(struct json_writer *json, const char *key, const struct strings *values)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < values->count; i++)
        json_put_string(json, NULL, values->items[i]);
    json_end_array(json);
}

void json_put_tree(struct json_writer *json, const char *key, const json_t *value)
{
    if (json_is_object(value)) {
        json_t *object = (json_t *)value; /* jansson has no const iterator */
        json_begin_object(json, key);
        for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
            json_put_tree(json, json_object_iter_key(at), json_object_iter_value(at));
        json_end_object(json);
    } else if (json_is_array(value)) {
        json_begin_array(json, key);
        for (size_t i = 0; i < json_array_size(value); i++)
            json_put_tree(json, NULL, json_array_get(value, i));
        json_end_array(json);
    } else if (json_is_integer(value)) {
        json_put_integer(json, key, json_integer_value(value));
    } else if (json_is_real(value)) {
        put_real(json, key, json_real_value(value));
    } else if (json_is_boolean(value)) {
        json_put_bool(json, key, json_is_true(value));
    } else {
        json_put_string(json, key, json_string_value(value));
    }
}
