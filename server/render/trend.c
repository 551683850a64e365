#include "render/trend.h"

#include "model/report_json.h"
#include "render/comparison_text.h"

#include <math.h>

void trend_put_movement(struct json_writer *json, const struct trend *trend)
{
    json_put_string(json, "unit", trend->unit);
    json_put_string(json, "direction", direction_name(trend->direction));
    json_put_number(json, "change", trend->change);
    if (!isnan(trend->change))
        return;
    json_begin_object(json, "zero_steps");
    json_put_integer(json, "from_zero", (int64_t)trend->zero_steps.from_zero);
    json_put_integer(json, "to_zero", (int64_t)trend->zero_steps.to_zero);
    json_put_integer(json, "below_zero", (int64_t)trend->zero_steps.below_zero);
    json_put_bool(json, "worse", trend_zeros_worsen(trend));
    json_put_number(json, "other_change", trend->ratio_change);
    json_end_object(json);
}

static void add_steps(struct buffer *text, size_t count, const char *noun, const char *way)
{
    if (count > 0)
        buffer_printf(text, "%s%zu %s%s %s zero", text->length ? ", " : "", count, noun,
                      count == 1 ? "" : "s", way);
}

const char *trend_movement_text(struct arena *arena, const struct trend *trend)
{
    struct buffer text = buffer_in(arena);

    if (!isnan(trend->change))
        return percentage_text(arena, trend->change);
    add_steps(&text, trend->zero_steps.from_zero, "rise", "from");
    add_steps(&text, trend->zero_steps.to_zero, "fall", "to");
    add_steps(&text, trend->zero_steps.below_zero, "step", "below");
    if (!isnan(trend->ratio_change))
        buffer_printf(&text, " and otherwise %s", percentage_text(arena, trend->ratio_change));
    return buffer_string(&text);
}
