// What a client sees of an entity, beyond its id, kind and name. Snapshots, traces, deltas, layouts, the
// page's predictor, the clients' types and docs/protocol.md all come from this table. It needs only sim/.
#pragma once

#include "sim/orrery.h"

enum {
    WIRE_LENGTH_DECIMALS = 3,    // lengths and speeds, angular ones too
    WIRE_DIRECTION_DECIMALS = 4, // directions, rotations and angles
    WIRE_FORCE_DECIMALS = 1,
};

// A layout is one set of fields. Each mode of a player has one without its camera, and the next with it. The
// other kinds follow, and last a carried body.
#define WIRE_PLAYER_LAYOUTS 6
#define WIRE_CARRIED_LAYOUT (WIRE_PLAYER_LAYOUTS + ORR_KIND_COUNT - 1)
#define WIRE_LAYOUT_COUNT (WIRE_CARRIED_LAYOUT + 1)
#define WIRE_ALL_LAYOUTS ((1 << WIRE_LAYOUT_COUNT) - 1)
#define WIRE_CAMERA_LAYOUTS 0x2a

static inline orr_kind wire_layout_kind(uint32_t layout)
{
    if (layout == WIRE_CARRIED_LAYOUT)
        return ORR_BODY;
    return layout < WIRE_PLAYER_LAYOUTS ? ORR_PLAYER : (orr_kind)(layout - WIRE_PLAYER_LAYOUTS + 1);
}

// Released clients can decode no others.
typedef enum wire_field_type {
    WIRE_AS_NUMBER,
    WIRE_AS_BOOL,
    WIRE_AS_ID,
    WIRE_AS_MODE,  // the same throughout a layout, so no row holds it
    WIRE_AS_GROUP, // an object of the types above, or a list of such objects
} wire_field_type;

typedef struct wire_field {
    const char *name, *key; // the key is `,"name":[`
    uint32_t key_size;      // without the bracket
    int32_t storage;        // orr_field_type
    uint32_t offset, count,
        size;          // in a wire_entity, a group's item or a row of the state; `size` is an item's
    const char *table; // of the state, if that is where the field is
    wire_field_type type;
    int decimals;
    uint32_t layouts; // a bit for each that has it; a group's members have none
    const char *help;
    const struct wire_field *members; // a group's, ending in one with no name
    const char *type_name;            // a group's, in the clients
    int row_shift;                    // how many places later a row has it than JSON does
    uint32_t table_index;
} wire_field;

// Ends in one with no name.
extern wire_field wire_fields[];

// Only the parts of its kind and mode are set.
typedef struct wire_entity {
    const orr_world *world;
    uint32_t layout;
    orr_entity entity;
    orr_player player;
    orr_car car;
    orr_bone bones[ORR_BONE_COUNT];
} wire_entity;

// Never reached, since few values take only a byte.
#define WIRE_MAX_ROW sizeof(wire_entity)

// A player gets the layout with its camera. False if there is no such entity.
bool wire_read_entity(const orr_world *world, orr_id id, wire_entity *shown);
// The first item of one of wire_fields.
const char *wire_items(const wire_entity *shown, const wire_field *field);

static inline double wire_value(const wire_field *field, const char *items, uint32_t i)
{
    const void *item = items + (size_t)i * field->size;
    return field->storage == ORR_F64    ? *(const double *)item
           : field->storage == ORR_BOOL ? (double)*(const bool *)item
           : field->storage == ORR_F32  ? (double)*(const float *)item
           : field->storage == ORR_I32  ? (double)*(const int32_t *)item
                                        : (double)*(const uint32_t *)item;
}

// `group` is NULL, or holds the field in its item `index`.
typedef void wire_visitor(void *context, const wire_field *group, uint32_t index, const wire_field *field,
                          const char *items);

// Visits the fields of a row in order. Inline, so that the visitor is too.
static inline void wire_visit_row(const wire_entity *shown, wire_visitor *visit, void *context)
{
    for (const wire_field *place = wire_fields; place->name; place++) {
        const wire_field *field = place + place->row_shift;
        if (!(field->layouts >> shown->layout & 1) || field->type == WIRE_AS_MODE)
            continue;
        const char *items = wire_items(shown, field);
        if (!field->members)
            visit(context, NULL, 0, field, items);
        for (uint32_t i = 0; field->members && i < field->count; i++, items += field->size)
            for (const wire_field *member = field->members; member->name; member++)
                visit(context, field, i, member, items + member->offset);
    }
}
