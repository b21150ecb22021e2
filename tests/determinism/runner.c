// Usage: runner TAPE [TICK] [--lanes N]
// Plays a tape on the bare simulation, checks every tick's hash, and prints the verdict as `orrery replay
// --json` does. With TICK it stops there and prints every field of the state, for comparing two machines.
// With --lanes the solver works that many floats at a time, and not as many as the processor can.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/dynamics/scratch.h"
#include "sim/state/codec.h"
#include "sim/state/record.h"
#include "tests/determinism/tape.h"

#define MAX_INPUTS 4096

static void fail(const char *what, const char *why)
{
    fprintf(stderr, "runner: %s: %s\n", what, why);
    exit(2);
}

static byte_reader read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    unsigned char *bytes = size > 0 ? malloc((size_t)size) : NULL;
    if (!bytes || fseek(file, 0, SEEK_SET) != 0 || fread(bytes, (size_t)size, 1, file) != 1)
        fail(path, "cannot be read");
    fclose(file);
    return (byte_reader){.bytes = bytes, .size = (size_t)size};
}

static orr_world *play_world(byte_reader *tape)
{
    if (read_unsigned(tape, 1) != TAPE_WORLD)
        fail("the file", "is not a tape");
    orr_world_def def = {0};
    orr_error error;
    read_record(tape, orr_describe(ORR_DESCRIBE_WORLD_DEF), &def);
    orr_world *world = orr_create_world(&def, &error);
    if (!world)
        fail(error.field, error.reason);
    release_record(orr_describe(ORR_DESCRIBE_WORLD_DEF), &def);
    return world;
}

// NULL if there are none. They stay in the tape.
static const void *read_sized(byte_reader *tape, size_t *size)
{
    *size = (size_t)read_unsigned(tape, 4);
    if (*size > tape->size - tape->at)
        fail("the tape", "is cut short");
    tape->at += *size;
    return *size ? tape->bytes + tape->at - *size : NULL;
}

static double read_double(byte_reader *tape)
{
    uint64_t bits = read_unsigned(tape, 8);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// One entity's numbers all fit in one array, of which `used` are taken.
static orr_field_values read_values(byte_reader *tape, uint32_t *used)
{
    static double numbers[ORR_MAX_FIELD_NUMBERS];
    orr_field_values given = {(uint32_t)read_unsigned(tape, 4), numbers + *used};
    uint64_t end = *used + read_unsigned(tape, 4);
    if (end > ORR_MAX_FIELD_NUMBERS)
        fail("a field", "has too many numbers");
    while (*used < end)
        numbers[(*used)++] = read_double(tape);
    return given;
}

// These return whether this machine agrees with the tape.

static bool play_command(byte_reader *tape, orr_world *world)
{
    orr_command command = {0};
    orr_entity_def def;
    memset(&def, 0, sizeof def);
    read_record(tape, orr_describe(ORR_DESCRIBE_COMMAND), &command);
    if (read_unsigned(tape, 1)) {
        read_record(tape, orr_describe(ORR_DESCRIBE_ENTITY_DEF), &def);
        command.def = &def;
    }
    orr_field_values fields[UINT8_MAX];
    uint32_t count = (uint32_t)read_unsigned(tape, 1), used = 0;
    for (uint32_t i = 0; i < count; i++)
        fields[i] = read_values(tape, &used);
    orr_id id = count ? orr_spawn_with_values(world, &command, fields, count, NULL)
                      : orr_apply(world, &command, NULL);
    release_record(orr_describe(ORR_DESCRIBE_ENTITY_DEF), &def);
    return id == read_unsigned(tape, 4);
}

static bool play_rules(byte_reader *tape, orr_world *world)
{
    static orr_entity_def defs[UINT8_MAX];
    orr_template templates[UINT8_MAX];
    orr_rules_def def = {.templates = templates, .fuel = (uint32_t)read_unsigned(tape, 4)};
    def.module = read_sized(tape, &def.size);
    def.template_count = (uint32_t)read_unsigned(tape, 1);
    memset(defs, 0, sizeof defs);
    for (uint32_t i = 0; i < def.template_count; i++) {
        templates[i] = (orr_template){read_sized(tape, &(size_t){0}), &defs[i]};
        read_record(tape, orr_describe(ORR_DESCRIBE_ENTITY_DEF), &defs[i]);
    }
    orr_status status = orr_set_rules(world, &def, NULL);
    for (uint32_t i = 0; i < def.template_count; i++)
        release_record(orr_describe(ORR_DESCRIBE_ENTITY_DEF), &defs[i]);
    return status == ORR_OK;
}

static bool play_values(byte_reader *tape, orr_world *world)
{
    orr_id entity = (orr_id)read_unsigned(tape, 4);
    orr_field_values given = read_values(tape, &(uint32_t){0});
    return orr_set_values(world, entity, given.field, given.values, NULL) == read_unsigned(tape, 1);
}

static bool play_event(byte_reader *tape, orr_world *world)
{
    orr_event event = {.rule_event = (uint32_t)read_unsigned(tape, 4)};
    event.entity = (orr_id)read_unsigned(tape, 4);
    event.other = (orr_id)read_unsigned(tape, 4);
    event.amount = read_double(tape);
    event.vector.x = read_double(tape);
    event.vector.y = read_double(tape);
    event.vector.z = read_double(tape);
    event.text = read_sized(tape, &(size_t){0});
    return orr_send_event(world, &event, NULL) == read_unsigned(tape, 1);
}

static bool play_step(byte_reader *tape, orr_world *world)
{
    static orr_input inputs[MAX_INPUTS];
    uint32_t count = (uint32_t)read_unsigned(tape, 4);
    if (count > MAX_INPUTS)
        fail("a step", "has too many inputs");
    for (uint32_t i = 0; i < count; i++)
        read_record(tape, orr_describe(ORR_DESCRIBE_INPUT), &inputs[i]);
    orr_step(world, inputs, count);
    return orr_hash(world) == read_unsigned(tape, 8);
}

// This machine must save the same bytes, and goes on in a world loaded from the other's.
static bool play_image(byte_reader *tape, orr_world **world)
{
    size_t size;
    const void *theirs = read_sized(tape, &size);
    if (!theirs)
        fail("an image", "is cut short");
    unsigned char *ours = malloc(size);
    bool same = ours && orr_save_image(*world, ours, size) == size && memcmp(ours, theirs, size) == 0;
    free(ours);
    orr_destroy_world(*world);
    orr_error error;
    *world = orr_load_image(theirs, size, &error);
    if (!*world)
        fail(error.field, error.reason);
    return same;
}

static const kernel *find_kernel(const char *lanes)
{
    for (const kernel *k = widest_kernel(); k; k = k->narrower)
        if (k->lanes == strtoul(lanes, NULL, 10))
            return k;
    fail("--lanes", "this processor has no solver of that width");
    return NULL;
}

static bool play_entry(byte_reader *tape, orr_world **world)
{
    uint64_t tag = read_unsigned(tape, 1);
    static bool (*const players[UINT8_MAX + 1])(byte_reader *, orr_world *) = {[TAPE_COMMAND] = play_command,
                                                                               [TAPE_STEP] = play_step,
                                                                               [TAPE_RULES] = play_rules,
                                                                               [TAPE_VALUES] = play_values,
                                                                               [TAPE_EVENT] = play_event};
    if (tag != TAPE_IMAGE && !players[tag])
        fail("the tape", "has an unknown entry");
    bool same = tag == TAPE_IMAGE ? play_image(tape, world) : players[tag](tape, *world);
    if (tape->failed)
        fail("the tape", "is cut short");
    return same;
}

static void print_fields(const char *path, const orr_record *record, const void *value)
{
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++) {
        field_items items = items_of(field, value);
        for (uint32_t i = 0; i < items.count; i++) {
            const unsigned char *item = items.bytes + i * items.size;
            char name[256];
            snprintf(name, sizeof name, items.count > 1 ? "%s.%s[%u]" : "%s.%s", path, field->name, i);
            uint64_t wide = 0;
            uint32_t narrow = 0;
            if (field->type == ORR_RECORD) {
                print_fields(name, field->record, item);
            } else {
                memcpy(items.size == 8 ? (void *)&wide : (void *)&narrow, item, items.size);
                printf("%s %llx\n", name, (unsigned long long)(wide | narrow));
            }
        }
    }
}

static void print_state(const orr_world *world)
{
    for (uint32_t index = 0; index < orr_table_count(); index++) {
        const orr_table *about = orr_get_table(index);
        orr_rows rows = orr_get_rows(world, index);
        for (uint32_t row = 0; row < rows.count; row++) {
            const unsigned char *bytes = (const unsigned char *)rows.rows + row * about->record->size;
            uint32_t key = 0;
            memcpy(&key, bytes, about->key_fields ? sizeof key : 0);
            char path[64];
            snprintf(path, sizeof path, "%s[%u]", about->name, key);
            print_fields(path, about->record, bytes);
        }
    }
}

int main(int argc, char **argv)
{
    const kernel *solver = widest_kernel();
    if (argc > 2 && strcmp(argv[argc - 2], "--lanes") == 0) {
        solver = find_kernel(argv[argc - 1]);
        argc -= 2;
    }
    if (argc < 2)
        fail("usage", "runner TAPE [TICK] [--lanes N]");
    const char *fault = orr_selftest();
    if (fault)
        fail("selftest", fault);
    uint64_t last_tick = argc > 2 ? strtoull(argv[2], NULL, 10) : UINT64_MAX;
    byte_reader tape = read_file(argv[1]);
    orr_world *world = play_world(&tape);
    bool same = true;
    while (same && tape.at < tape.size && orr_tick(world) < last_tick) {
        world->dynamics->kernel = solver;
        same = play_entry(&tape, &world);
    }
    unsigned long long tick = orr_tick(world), hash = orr_hash(world);
    if (argc > 2)
        print_state(world);
    else if (same)
        printf("{\"identical\":true,\"ticks\":%llu,\"hash\":\"%016llx\"}\n", tick, hash);
    else
        printf("{\"identical\":false,\"tick\":%llu}\n", tick);
    orr_destroy_world(world);
    free((void *)tape.bytes);
    return same ? 0 : 1;
}
