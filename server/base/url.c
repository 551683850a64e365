#include "base/url.h"

#include <assert.h>
#include <curl/curl.h>
#include <limits.h>
#include <stdlib.h>

void url_encode(struct buffer *out, struct slice text)
{
    static const char digits[] = "0123456789ABCDEF";

    for (size_t i = 0; i < text.length; i++) {
        const char c = text.data[i];
        if (is_letter(c) || is_digit(c) || c == '-' || c == '.' || c == '_' || c == '~') {
            buffer_add_char(out, c);
        } else {
            const char escape[] = {'%', digits[(unsigned char)c >> 4], digits[c & 15]};
            buffer_add_bytes(out, escape, sizeof escape);
        }
    }
}

void url_decode(struct buffer *out, struct slice text, bool plus_is_space)
{
    int length;

    assert(text.length <= INT_MAX);
    if (text.length == 0) /* which libcurl takes for "up to the NUL" */
        return;

    char *copy = memcpy(buffer_reserve(out, text.length), text.data, text.length);
    const char *end = copy + text.length;
    for (char *plus = copy; plus_is_space && (plus = memchr(plus, '+', (size_t)(end - plus)));)
        *plus++ = ' ';

    char *decoded = curl_easy_unescape(NULL, copy, (int)text.length, &length);
    if (!decoded)
        abort(); /* out of memory, as in an arena */
    buffer_add_bytes(out, decoded, (size_t)length);
    curl_free(decoded);
}

bool url_is_http(struct slice url)
{
    return slice_is_ignoring_case(slice_take(url, strlen("http://")), "http://") ||
           slice_is_ignoring_case(slice_take(url, strlen("https://")), "https://");
}
