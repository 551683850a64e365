/* unit.h - the one table of units, and conversions between them. */
#pragma once

#include "model/report.h"

/* Whether a tool means 1000 or 1024 bytes by "KB". "KiB" is always 1024. */
enum prefixes { PREFIXES_DECIMAL, PREFIXES_BINARY };

/* A multiple of a base unit. */
struct unit {
    const char *base; /* "s", "B", "B/s", "Hz" or "%" */
    int exponent;     /* of ten */
    int sixty_power;  /* of 60 */
    int binary_power; /* of 1024 */
    int size_power;   /* of 1000 or 1024, by enum prefixes */
};

/* Looks up a spelling such as "msec", "KB" or "MiB/s". */
bool unit_find(struct slice spelling, bool ignores_case, struct unit *found);

/* Looks up a time, a size or bytes a second as a person writes it: a name in any case
 * ("Megabytes"), and a symbol only in its own, since "Mb" is not "MB". */
bool unit_find_users(struct slice spelling, struct unit *found);

/* The usual spelling of what unit_find_users() finds, such as "MB" for "Megabytes"; or NULL. */
const char *unit_symbol(struct arena *arena, struct slice spelling);

/* Whether it is anything divided by a time, as "ops/ms" is. */
bool unit_is_per_time(struct slice spelling);

/* The ratio of two multiples, which has no base. */
struct unit unit_divide(struct unit above, struct unit below);

/* A value that is given in `unit`, in its base. */
double unit_apply(struct unit unit, enum prefixes prefixes, double value);

/* Converts between two spellings of one base, with decimal prefixes. False if the units differ and
 * do not convert. */
bool unit_convert(const char *from, const char *to, double *value);

/* The base of a spelling, or NULL. */
const char *unit_base(const char *unit);

/* What a unit alone tells, which is never QUANTITY_MEMORY. */
enum quantity unit_quantity(const char *unit);

/* The largest of the units that people use in which the value is still at least 1. */
const char *unit_readable(const char *unit, double value);
