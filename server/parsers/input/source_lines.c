/* source_lines.c - a source read as lines, whatever their endings. */
#include "parsers/input/source_state.h"
#include "parsers/text/cleaning.h"

static inline struct slice trim_line(struct slice line)
{
    while (line.length > 0 && line.data[line.length - 1] == '\r')
        line.length--;
    slice_strip_prefix(&line, BYTE_ORDER_MARK); /* where files were joined */
    return line;
}

/* Lines end in "\n", unless the text has only the "\r" of old Macs and their spreadsheets. */
static char find_line_ending(struct slice text)
{
    return !slice_contains(text, "\n") && slice_contains(text, "\r") ? '\r' : '\n';
}

/* The offset of the first line ending at or after `from`, or the length. Text that began with "\r"
 * alone may have been a progress bar, so there "\n" ends a line too. */
static size_t find_end(struct slice text, size_t from, char ending)
{
    if (ending == '\n') {
        const char *end = memchr(text.data + from, '\n', text.length - from);
        return end ? (size_t)(end - text.data) : text.length;
    }
    while (from < text.length && text.data[from] != '\r' && text.data[from] != '\n')
        from++;
    return from;
}

bool source_line(struct source *source, struct slice *line)
{
    if (source->repeat_line) {
        source->repeat_line = false;
        *line = source->line;
        return true;
    }
    if (!source->line_ending)
        source->line_ending = find_line_ending(source_peek(source, SOURCE_WINDOW_SIZE));

    const size_t limit = source->budget->limits->line;
    if (source->follows_return && slice_starts_with(source_peek(source, 1), "\n"))
        source_skip(source, 1);
    size_t searched = 0;
    do
        searched = find_end(source->unread, searched, source->line_ending);
    while (searched == source->unread.length && searched <= limit && source_fill(source));

    if (searched > limit) {
        error_format(&source->error, ERROR_TOO_LARGE, source->line_number + 1,
                     "a line is longer than %zu bytes (the limit max-line)", limit);
        return source_stop(source);
    }
    if (source->unread.length == 0)
        return false;

    struct slice text = slice_take(source->unread, searched);
    source->line_start = text.data;
    source->line_is_whole = searched < source->unread.length;
    source->follows_return = source->line_is_whole && source->unread.data[searched] == '\r';
    source->unread = slice_skip(source->unread, searched + 1);
    source->line_number++;
    if (source->may_need_cleaning && may_need_cleaning(text))
        text = clean_text(&source->cleaned, text);
    text = trim_line(text);
    source->line = text;
    *line = text;
    return true;
}

size_t source_line_number(const struct source *source)
{
    return source->line_number;
}

bool source_line_is_whole(const struct source *source)
{
    return source->line_is_whole;
}

void source_unread_line(struct source *source)
{
    source->repeat_line = true;
}

bool source_peek_paragraph(struct source *source, struct paragraph *paragraph)
{
    const struct slice text = source->unread;
    size_t line_count = 0;

    if (source->repeat_line || source->line_ending != '\n' ||
        source->offset - text.length < source->unbroken_to)
        return false;
    for (size_t at = 0; at < text.length; at = find_end(text, at, '\n') + 1, line_count++) {
        if (text.data[at] == '\n' || slice_starts_with(slice_skip(text, at), "\r\n")) {
            *paragraph = (struct paragraph){slice_take(text, at), line_count};
            return true;
        }
    }
    source->unbroken_to = source->offset;
    return false;
}

void source_skip_paragraph(struct source *source, struct paragraph paragraph)
{
    source->unread = slice_skip(source->unread, paragraph.text.length);
    source->line_number += paragraph.line_count;
}

struct slice source_preview(struct source *source, struct arena *arena, size_t size)
{
    struct slice rest = slice_take(source_peek(source, size), size);
    const char ending = find_line_ending(rest);
    struct buffer plain = buffer_in(arena);
    struct buffer preview = buffer_in(arena);
    struct slice line;

    if (!slice_contains(rest, "\r") && !may_need_cleaning(rest) &&
        !slice_contains(rest, BYTE_ORDER_MARK))
        return (struct slice){slice_copy(arena, rest), rest.length};
    for (rest = clean_text(&plain, rest); slice_cut(rest, ending, &line, &rest);) {
        buffer_add(&preview, trim_line(line));
        buffer_add_char(&preview, '\n');
    }
    buffer_add(&preview, trim_line(rest));
    return buffer_slice(&preview);
}
