#include "clients/core/compact/decoder.h"

#include <stdlib.h>

#define MAX_ROW_SIZE 4096
#define MAX_SET_VALUES 65536
#define MAX_GROUP_ITEMS 256

typedef struct schema_block {
    struct schema_block *next;
    max_align_t items[];
} schema_block;

typedef struct owned_schema {
    compact_schema schema;
    schema_block *blocks;
    unpacker in; // over a copy of the packet, into which the texts point
} owned_schema;

static void *new_block(owned_schema *self, size_t size)
{
    schema_block *block = calloc(1, sizeof *block + size);
    if (!block)
        return unpack_fail(&self->in), NULL;
    block->next = self->blocks;
    self->blocks = block;
    return block->items;
}

// Reads a count, and makes room for that many. Each takes at least a byte, which bounds it.
static void *new_list(owned_schema *self, uint32_t *count, size_t item_size)
{
    *count = unpack_up_to(&self->in, unpack_left(&self->in));
    void *items = *count <= COMPACT_MAX_HELD_BYTES / item_size ? new_block(self, *count * item_size) : NULL;
    if (!items)
        *count = unpack_fail(&self->in);
    return items;
}

static uint32_t read_positive(unpacker *in, uint32_t most)
{
    uint32_t value = unpack_up_to(in, most);
    return value ? value : unpack_fail(in);
}

static const char *const *read_texts(owned_schema *self, uint32_t *count)
{
    const char **texts = new_list(self, count, sizeof *texts);
    for (uint32_t i = 0; i < *count; i++)
        texts[i] = unpack_text(&self->in);
    return texts;
}

static void read_layout(owned_schema *self, compact_layout *layout)
{
    unpacker *in = &self->in;
    layout->kind = unpack_text(in);
    layout->mode = unpack_text(in);
    compact_field *fields = new_list(self, &layout->field_count, sizeof *fields);
    for (uint32_t i = 0; i < layout->field_count; i++) {
        fields[i].group = unpack_text(in);
        fields[i].item = unpack_up_to(in, MAX_GROUP_ITEMS);
        fields[i].name = unpack_text(in);
        fields[i].type = (compact_type)unpack_up_to(in, COMPACT_ID);
        fields[i].scale = read_positive(in, UINT32_MAX);
        fields[i].count = read_positive(in, MAX_ROW_SIZE - layout->row_size);
        layout->row_size += fields[i].count;
    }
    layout->fields = fields;
}

static void read_rule_field(owned_schema *self, compact_rule_field *field)
{
    field->name = unpack_text(&self->in);
    field->type = (compact_type)unpack_up_to(&self->in, COMPACT_CHOICE);
    field->count = read_positive(&self->in, MAX_SET_VALUES);
    field->choices = read_texts(self, &field->choice_count);
}

static void read_field_set(owned_schema *self, compact_field_set *set)
{
    uint32_t *fields = new_list(self, &set->field_count, sizeof *fields);
    for (uint32_t i = 0; i < set->field_count && !self->in.failed; i++) {
        fields[i] = unpack_up_to(&self->in, UINT32_MAX);
        if (fields[i] >= self->schema.rule_field_count || (i > 0 && fields[i] <= fields[i - 1]) ||
            (set->value_count += self->schema.rule_fields[fields[i]].count) > MAX_SET_VALUES)
            unpack_fail(&self->in);
    }
    set->fields = fields;
}

static void read_schema(owned_schema *self)
{
    compact_schema *schema = &self->schema;
    schema->epoch = unpack_up_to(&self->in, UINT32_MAX);
    schema->tick_rate = read_positive(&self->in, UINT32_MAX);
    schema->snapshot_rate = read_positive(&self->in, UINT32_MAX);
    compact_layout *layouts = new_list(self, &schema->layout_count, sizeof *layouts);
    for (uint32_t i = 0; i < schema->layout_count && !self->in.failed; i++)
        read_layout(self, &layouts[i]);
    schema->layouts = layouts;
    compact_rule_field *fields = new_list(self, &schema->rule_field_count, sizeof *fields);
    for (uint32_t i = 0; i < schema->rule_field_count && !self->in.failed; i++)
        read_rule_field(self, &fields[i]);
    schema->rule_fields = fields;
    compact_field_set *sets = new_list(self, &schema->field_set_count, sizeof *sets);
    for (uint32_t i = 0; i < schema->field_set_count && !self->in.failed; i++)
        read_field_set(self, &sets[i]);
    schema->field_sets = sets;
    schema->buttons = read_texts(self, &schema->button_count);
}

// What follows the buttons is left for later releases.
compact_schema *compact_schema_read(unpacker *in)
{
    size_t size = unpack_left(in);
    owned_schema *self = calloc(1, sizeof *self);
    uint8_t *copy = self && size > 0 ? new_block(self, size) : NULL;
    if (copy) {
        self->in = unpacker_of(memcpy(copy, in->at, size), size);
        read_schema(self);
    }
    if (copy && !self->in.failed)
        return &self->schema;
    compact_schema_free((compact_schema *)self);
    return NULL;
}

void compact_schema_free(compact_schema *schema)
{
    owned_schema *self = (owned_schema *)schema;
    for (schema_block *block = self ? self->blocks : NULL, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    free(self);
}
