// The rules' fields at one snapshot and at the one before. Their text for an audience is encoded when a
// viewer first needs it, and its bytes are shared by the rest.
#pragma once

#include "proto/wire/pack.h"
#include "proto/wire/rule_fields.h"

// Those of the room and of entities whose fields have ever been set. The rest have their initial values.
typedef struct holder_list {
    struct field_holder *holders; // by rising id
    size_t count, capacity;
    double *values;
    uint64_t *changed_at; // for each value, the tick of the last snapshot that changed it, or 0
    size_t value_count, value_capacity, changed_capacity;
} holder_list;

typedef struct field_text {
    size_t offset, size; // the offset is 0 until it is encoded
} field_text;

typedef enum field_form {
    FIELDS_WHOLE,
    FIELDS_CHANGED,
    FIELDS_FORM_COUNT,
} field_form;

// What the room and statics add to a message. They are in every view.
typedef enum shared_fields {
    SHARED_SNAPSHOT, // members: `fields` and `statics`
    SHARED_WHOLE,    // items of `set`
    SHARED_CHANGED,  // likewise
    SHARED_UNSET,    // items of `unset`
    SHARED_FIELDS_COUNT,
} shared_fields;

// Start from zeroes.
typedef struct field_store {
    const orr_world *world; // NULL unless its rules have fields
    holder_list now, before;
    field_text initial[RULE_ROOM_KIND + 1][ORR_TO_NOBODY];
    field_text shared[SHARED_FIELDS_COUNT][ORR_TO_NOBODY];
    json_writer text, shared_text;
    uint32_t kinds_shown[ORR_TO_NOBODY]; // for each audience, a bit for each kind of which it sees a field
    struct static_list {
        orr_id *ids;
        size_t count, capacity;
        bool is_known;
    } statics[ORR_TO_NOBODY];
} field_store;

void field_store_free(field_store *store);

// Moves on to the next snapshot. A store serves one set of rules.
void field_store_update(field_store *store, const orr_world *world);

// `"fields":{…}`, unless that would be empty.
void field_store_write(field_store *store, json_writer *out, orr_id id, int32_t kind, orr_audience audience);
// `[id,{…}]`, likewise.
void field_store_write_set(field_store *store, json_writer *out, orr_id id, int32_t kind,
                           orr_audience audience, field_form form);
void field_store_write_shared(field_store *store, json_writer *out, shared_fields what,
                              orr_audience audience);

// ---- For the compact form

static inline bool field_store_shows(const field_store *store, int32_t kind, orr_audience audience)
{
    return store->kinds_shown[audience] >> kind & 1;
}

// The ids of a snapshot's `statics`.
const orr_id *field_store_statics(field_store *store, orr_audience audience, size_t *count);
// The tick of the last snapshot that changed a field that this audience sees, or 0.
uint64_t field_store_changed_at(const field_store *store, orr_id id, orr_audience audience);
// The numbers that have changed after the tick `since`. With 0, those that are not zero.
void field_store_pack(const field_store *store, packer *out, orr_id id, int32_t kind, orr_audience audience,
                      uint64_t since);
