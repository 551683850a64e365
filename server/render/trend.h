/* trend.h - how far a trend has moved, as JSON and in words. */
#pragma once

#include "base/json_writer.h"
#include "service/trend.h"

/* The members `unit`, `direction` and `change`, and `zero_steps` if there are any. */
void trend_put_movement(struct json_writer *json, const struct trend *trend);

/* "+1.5%", or "2 rises from zero, 1 fall to zero and otherwise +1.5%". */
const char *trend_movement_text(struct arena *arena, const struct trend *trend);
