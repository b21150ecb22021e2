#include "proto/scenario/definition.h"
#include "proto/scenario/expectation.h"
#include "proto/wire/pack.h"
#include "proto/wire/rule_fields.h"

// As the clients' compact_type.
enum {
    AS_CHOICE = WIRE_AS_ID + 1
};

static void put_number(packer *out, uint64_t value)
{
    pack_reserve(out, MAX_VARINT_BYTES);
    pack_varint(out, value);
}

static void put_text(packer *out, const char *text)
{
    pack_reserve(out, strlen(text) + 1);
    pack_text(out, text);
}

static void put_texts(packer *out, const char *const *texts)
{
    uint32_t count = 0;
    while (texts && texts[count])
        count++;
    put_number(out, count);
    for (uint32_t i = 0; i < count; i++)
        put_text(out, texts[i]);
}

static void put_field(void *out, const wire_field *group, uint32_t index, const wire_field *field,
                      const char *items)
{
    (void)items;
    put_text(out, group ? group->name : "");
    put_number(out, group && group->count > 1 ? index + 1 : 0);
    put_text(out, field->name);
    put_number(out, field->type);
    put_number(out, (uint64_t)json_to_steps(1, field->decimals));
    put_number(out, field->count);
}

static void put_layout(packer *out, uint32_t layout)
{
    row_shape shape;
    row_shape_of(layout, &shape);
    put_text(out, kind_names[wire_layout_kind(layout)]);
    put_text(out, layout < WIRE_PLAYER_LAYOUTS ? mode_names[layout / 2] : "");
    put_number(out, shape.field_count);
    wire_visit_row(&(wire_entity){.layout = layout}, put_field, out);
}

static void put_rule_field(packer *out, const orr_rule_field *field)
{
    put_text(out, field->name);
    put_number(out, field->type == ORR_VALUE_BOOL     ? WIRE_AS_BOOL
                    : field->type == ORR_VALUE_ENTITY ? WIRE_AS_ID
                    : field->type == ORR_VALUE_CHOICE ? AS_CHOICE
                                                      : WIRE_AS_NUMBER);
    put_number(out, field->count);
    put_texts(out, field->type == ORR_VALUE_CHOICE ? field->choices : NULL);
}

static void put_field_set(packer *out, const orr_world *world, uint32_t total, int32_t kind,
                          orr_audience audience)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < total; i++)
        count += rule_field_is_shown(orr_get_rule_field(world, i), kind, audience);
    put_number(out, count);
    for (uint32_t i = 0; i < total; i++)
        if (rule_field_is_shown(orr_get_rule_field(world, i), kind, audience))
            put_number(out, i);
}

void pack_schema(packer *out, const orr_world *world, const button_names *buttons)
{
    put_number(out, WIRE_LAYOUT_COUNT);
    for (uint32_t layout = 0; layout < WIRE_LAYOUT_COUNT; layout++)
        put_layout(out, layout);
    uint32_t total = 0;
    while (orr_get_rule_field(world, total))
        total++;
    put_number(out, total);
    for (uint32_t i = 0; i < total; i++)
        put_rule_field(out, orr_get_rule_field(world, i));
    put_number(out, field_set_of(RULE_ROOM_KIND + 1, ORR_TO_ALL));
    for (int32_t kind = 0; kind <= RULE_ROOM_KIND; kind++)
        for (orr_audience audience = ORR_TO_ALL; audience < ORR_TO_NOBODY; audience++)
            put_field_set(out, world, total, kind, audience);
    put_texts(out, buttons ? buttons->names : NULL);
}
