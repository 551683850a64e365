#include "parsers/formats/csv/numbers.h"

#include "base/number.h"
#include "model/unit.h"

enum { GROUP = 3, INDIAN_GROUP = 2, LONGEST_NUMBER = 400 };

static bool take_group_mark(struct slice *rest, char mark)
{
    static const char *const others[] = {" ", "'", "\u00a0", "\u2009", "\u202f", "\u2019"};

    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (slice_strip_prefix(rest, others[i]))
            return true;
    return slice_strip_prefix(rest, mark == '.' ? "," : ".");
}

/* Copies the digits before the decimal mark. False if they are grouped as nobody groups them. */
static bool take_whole_part(struct slice *rest, char mark, char *plain, size_t *length)
{
    for (bool is_first = true;; is_first = false) {
        const struct slice group = slice_take(*rest, slice_count_digits(*rest));
        memcpy(plain + *length, group.data, group.length);
        *length += group.length;
        *rest = slice_skip(*rest, group.length);
        if (!take_group_mark(rest, mark))
            return is_first || group.length == GROUP;
        if (group.length > GROUP || group.length < (is_first ? 1 : INDIAN_GROUP) ||
            (is_first && group.data[0] == '0'))
            return false;
    }
}

bool cell_to_number(struct slice cell, char mark, double *value)
{
    char plain[LONGEST_NUMBER];
    size_t length = 0;

    if (cell.length == 0 || cell.length >= sizeof plain)
        return false;
    if (slice_strip_prefix(&cell, "-") || slice_strip_prefix(&cell, "\u2212"))
        plain[length++] = '-';
    else
        slice_strip_prefix(&cell, "+");
    if (!take_whole_part(&cell, mark, plain, &length))
        return false;
    for (size_t i = 0; i < cell.length; i++) {
        if (cell.data[i] == '.' && mark != '.')
            return false;
        plain[length++] = (char)(cell.data[i] == mark ? '.' : cell.data[i]);
    }
    return slice_to_double((struct slice){plain, length}, value);
}

bool cell_is_number(struct slice cell)
{
    double value;

    return cell_to_number(cell, '.', &value) || cell_to_number(cell, ',', &value);
}

static bool is_known_unit(struct slice spelling)
{
    struct slice above = spelling;
    struct unit unit;

    slice_cut(spelling, '/', &above, NULL);
    return unit_find(above, false, &unit) || unit_find_users(above, &unit) ||
           unit_is_per_time(spelling);
}

/* Cuts a cell after its last digit, and says whether a space stood there. */
static bool cut_after_digits(struct slice cell, struct amount *parts)
{
    static const char *const spaces[] = {" ", "\u00a0", "\u2009", "\u202f"};
    size_t length = cell.length;
    bool has_space = false;

    while (length > 0 && !is_digit(cell.data[length - 1]))
        length--;
    *parts = (struct amount){slice_take(cell, length), .unit = slice_skip(cell, length)};
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        while (slice_strip_prefix(&parts->unit, spaces[i]))
            has_space = true;
    parts->has_known_unit = parts->unit.length > 0 && is_known_unit(parts->unit);
    return has_space;
}

bool cell_to_amount(struct slice cell, struct amount *amount)
{
    struct amount parts;
    const bool has_space = cut_after_digits(cell, &parts);
    const bool is_word =
        parts.unit.length > 0 && is_letter(parts.unit.data[0]) && !slice_contains(parts.unit, " ");
    const bool has_fraction =
        slice_contains(parts.number, ".") || slice_contains(parts.number, ",");
    const bool is_amount = (parts.has_known_unit || (is_word && (has_space || has_fraction))) &&
                           cell_is_number(parts.number);

    *amount = is_amount ? parts : (struct amount){cell, .unit = SLICE("")};
    return is_amount;
}

bool cell_is_figure(struct slice cell)
{
    struct amount amount;

    return cell_to_amount(cell, &amount) ? amount.has_known_unit : cell_is_number(cell);
}

bool cell_resembles_figure(struct slice cell)
{
    struct amount parts;

    if (cell.length == 0 || !(is_digit(cell.data[0]) || strchr("<>~", cell.data[0])))
        return false;
    cut_after_digits(cell, &parts);
    return parts.has_known_unit || slice_contains(cell, "\u00b1") || slice_contains(cell, "+/-");
}
