#include "model/unit.h"

#include "base/number.h"

#include <math.h>

static const struct {
    struct unit unit;
    const char *spellings[9];
} units[] = {
    {{"s", .exponent = -12}, {"ps", "picoseconds"}},
    {{"s", .exponent = -9}, {"ns", "nsec", "nsecs", "nsecond", "nanosecond", "nanoseconds"}},
    {{"s", .exponent = -6},
     {"us", "usec", "usecs", "usecond", "microsecond", "microseconds", "\xc2\xb5s", "\xce\xbcs"}},
    {{"s", .exponent = -3}, {"ms", "msec", "msecs", "msecond", "millisecond", "milliseconds"}},
    {{"s", .exponent = 0}, {"s", "sec", "secs", "second", "seconds"}},
    {{"s", .sixty_power = 1}, {"min", "minute", "minutes"}},
    {{"s", .sixty_power = 2}, {"h", "hr", "hour", "hours"}},
    {{"B", .exponent = 0}, {"B", "byte", "bytes"}},
    {{"B", .size_power = 1}, {"kB", "KB", "kbytes", "kilobyte", "kilobytes"}},
    {{"B", .size_power = 2}, {"MB", "megabyte", "megabytes"}},
    {{"B", .size_power = 3}, {"GB", "gigabyte", "gigabytes"}},
    {{"B", .size_power = 4}, {"TB"}},
    {{"B", .size_power = 5}, {"PB"}},
    {{"B", .exponent = 3}, {"Kbyte"}}, /* ncu's spellings, which are always decimal */
    {{"B", .exponent = 6}, {"Mbyte"}},
    {{"B", .exponent = 9}, {"Gbyte"}},
    {{"B", .exponent = 12}, {"Tbyte"}},
    {{"B", .exponent = 15}, {"Pbyte"}},
    {{"B", .binary_power = 1}, {"KiB", "kibibyte", "kibibytes"}},
    {{"B", .binary_power = 2}, {"MiB", "mebibyte", "mebibytes"}},
    {{"B", .binary_power = 3}, {"GiB", "gibibyte", "gibibytes"}},
    {{"B", .binary_power = 4}, {"TiB"}},
    {{"Hz", .exponent = 0}, {"hz", "Hz"}},
    {{"Hz", .exponent = 3}, {"Khz", "kHz"}},
    {{"Hz", .exponent = 6}, {"Mhz", "MHz"}},
    {{"Hz", .exponent = 9}, {"Ghz", "GHz"}},
    {{"%", .exponent = 0}, {"%", "percent"}},
};

bool unit_find(struct slice spelling, bool ignores_case, struct unit *found)
{
    bool (*const is)(struct slice, const char *) = ignores_case ? slice_is_ignoring_case : slice_is;
    struct slice below;
    const bool is_rate = slice_cut(spelling, '/', &spelling, &below);

    if (is_rate && !is(below, "s") && !is(below, "sec"))
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        for (const char *const *known = units[i].spellings; *known; known++) {
            if (!is(spelling, *known) || (is_rate && strcmp(units[i].unit.base, "B") != 0))
                continue;
            *found = units[i].unit;
            if (is_rate)
                found->base = "B/s";
            return true;
        }
    }
    return false;
}

bool unit_find_users(struct slice spelling, struct unit *found)
{
    const size_t longest_symbol = strlen("KiB");
    struct slice above = spelling;

    slice_cut(spelling, '/', &above, NULL);
    return unit_find(spelling, above.length > longest_symbol, found) &&
           (strcmp(found->base, "s") == 0 || found->base[0] == 'B');
}

const char *unit_symbol(struct arena *arena, struct slice spelling)
{
    struct unit found;

    if (!unit_find_users(spelling, &found))
        return NULL;

    const bool is_rate = strcmp(found.base, "B/s") == 0;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcmp(units[i].unit.base, is_rate ? "B" : found.base) == 0 &&
            unit_apply(unit_divide(units[i].unit, found), PREFIXES_DECIMAL, 1) == 1)
            return arena_printf(arena, "%s%s", units[i].spellings[0], is_rate ? "/s" : "");
    return NULL;
}

bool unit_is_per_time(struct slice spelling)
{
    struct unit below;

    return slice_cut_last(spelling, '/', NULL, &spelling) &&
           unit_find(slice_trim(spelling), true, &below) && strcmp(below.base, "s") == 0;
}

struct unit unit_divide(struct unit above, struct unit below)
{
    return (struct unit){
        .exponent = above.exponent - below.exponent,
        .sixty_power = above.sixty_power - below.sixty_power,
        .binary_power = above.binary_power - below.binary_power,
        .size_power = above.size_power - below.size_power,
    };
}

double unit_apply(struct unit unit, enum prefixes prefixes, double value)
{
    if (prefixes == PREFIXES_BINARY)
        unit.binary_power += unit.size_power;
    else
        unit.exponent += 3 * unit.size_power;
    value = unit.sixty_power < 0 ? value / pow(60, -unit.sixty_power)
                                 : value * pow(60, unit.sixty_power);
    return number_scale(ldexp(value, 10 * unit.binary_power), unit.exponent);
}

bool unit_convert(const char *from, const char *to, double *value)
{
    struct unit source;
    struct unit target;

    if (strcmp(from, to) == 0)
        return true;
    if (!unit_find(slice_of(from), false, &source) || !unit_find(slice_of(to), false, &target) ||
        strcmp(source.base, target.base) != 0)
        return false;
    *value = unit_apply(unit_divide(source, target), PREFIXES_DECIMAL, *value);
    return true;
}

const char *unit_base(const char *unit)
{
    struct unit found;

    return unit_find(slice_of(unit), false, &found) ? found.base : NULL;
}

enum quantity unit_quantity(const char *unit)
{
    static const char *const seconds[] = {"s", "sec", "second", NULL};
    const struct slice base = slice_of(unit_base(unit));
    struct slice below;

    if (slice_is(base, "Hz") ||
        (slice_cut_last(slice_of(unit), '/', NULL, &below) && slice_is_one_of(below, seconds)))
        return QUANTITY_RATE;
    if (strcmp(unit, "count") == 0 || strcmp(unit, "events") == 0)
        return QUANTITY_COUNT;
    return slice_is(base, "s")   ? QUANTITY_TIME
           : slice_is(base, "B") ? QUANTITY_SIZE
                                 : QUANTITY_OTHER;
}

const char *unit_readable(const char *unit, double value)
{
    static const char *const usual[] = {"s",   "ms", "us",   "ns",   "GiB",  "MiB",
                                        "KiB", "B",  "GB/s", "MB/s", "kB/s", "B/s"};

    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        double converted = value;
        if (unit_convert(unit, usual[i], &converted) && fabs(converted) >= 1)
            return usual[i];
    }
    return unit;
}
