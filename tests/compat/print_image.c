// Loads the image in the file named, prints its definitions and state as JSON, and steps it.
// It is built against a release and against today's library, so it goes by the field tables alone.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "orrery.h"

static void print_record(const orr_world *world, const orr_record *record, const char *bytes);

static size_t item_size(const orr_field *field)
{
    static const size_t sizes[] = {[ORR_F64] = 8, [ORR_F32] = 4, [ORR_I32] = 4, [ORR_U16] = 2,
                                   [ORR_U32] = 4, [ORR_U64] = 8, [ORR_BOOL] = 1};
    return field->type == ORR_RECORD ? field->record->size : sizes[field->type];
}

static uint32_t read_u32(const char *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static void print_item(const orr_world *world, const orr_field *field, const char *bytes)
{
    if (field->type == ORR_RECORD) {
        print_record(world, field->record, bytes);
    } else if (field->flags & ORR_FIELD_DEFINITION) {
        print_record(world, orr_describe(ORR_DESCRIBE_ENTITY_DEF),
                     (const char *)orr_get_definition(world, read_u32(bytes)));
    } else {
        putchar('"');
        for (size_t i = 0; i < item_size(field); i++)
            printf("%02x", (unsigned char)bytes[i]);
        putchar('"');
    }
}

static void print_record(const orr_world *world, const orr_record *record, const char *bytes)
{
    putchar('{');
    for (uint32_t i = 0; bytes && i < record->field_count; i++) {
        const orr_field *field = &record->fields[i];
        if (field->kinds && !(field->kinds >> ((const orr_entity_def *)bytes)->kind & 1))
            continue;
        const char *items = bytes + field->offset;
        uint32_t count = field->count;
        if (field->flags & ORR_FIELD_LIST) {
            memcpy(&items, bytes + field->offset, sizeof items);
            count = read_u32(bytes + field->count_offset);
        }
        printf("%s\"%s\":[", i ? "," : "", field->name);
        for (uint32_t item = 0; item < count; item++) {
            fputs(item ? "," : "", stdout);
            print_item(world, field, items + item * item_size(field));
        }
        putchar(']');
    }
    putchar('}');
}

static void print_table(const orr_world *world, uint32_t index)
{
    const orr_table *table = orr_get_table(index);
    orr_rows rows = orr_get_rows(world, index);
    printf(",\"%s\":[", table->name);
    for (uint32_t row = 0; row < rows.count; row++) {
        fputs(row ? "," : "", stdout);
        print_record(world, table->record, (const char *)rows.rows + (size_t)row * table->record->size);
    }
    putchar(']');
}

int main(int count, char **arguments)
{
    static char image[1 << 26];
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file)
        return 2;
    size_t size = fread(image, 1, sizeof image, file);
    fclose(file);
    orr_error error;
    orr_world *world = orr_load_image(image, size, &error);
    if (!world) {
        fprintf(stderr, "%s: %s\n", error.field, error.reason);
        return 1;
    }
    printf("{\"tick\":%" PRIu64 ",\"definition\":", orr_tick(world));
    print_record(world, orr_describe(ORR_DESCRIBE_WORLD_DEF), (const char *)orr_get_world_def(world));
    for (uint32_t table = 0; table < orr_table_count(); table++)
        if (!orr_get_table(table)->cache)
            print_table(world, table);
    puts("}");
    for (int tick = 0; tick < 10; tick++)
        orr_step(world, NULL, 0);
    orr_destroy_world(world);
    return 0;
}
