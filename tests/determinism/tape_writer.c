// Linked between the program and its simulation with the linker's --wrap, this writes what the program's
// newest world is told to the file that ORRERY_TAPE names.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/state/codec.h"
#include "tests/determinism/tape.h"

#define IMAGE_EVERY 500 // ticks

__typeof__(orr_create_world_sharing) __wrap_orr_create_world_sharing, __real_orr_create_world_sharing;
__typeof__(orr_apply) __wrap_orr_apply, __real_orr_apply;
__typeof__(orr_step) __wrap_orr_step, __real_orr_step;
__typeof__(orr_spawn_with_values) __wrap_orr_spawn_with_values, __real_orr_spawn_with_values;
__typeof__(orr_set_rules) __wrap_orr_set_rules, __real_orr_set_rules;
__typeof__(orr_set_values) __wrap_orr_set_values, __real_orr_set_values;
__typeof__(orr_send_event) __wrap_orr_send_event, __real_orr_send_event;
void __wrap_add_build_check(const char *(*find_fault)(void));

static unsigned char entry_bytes[1 << 26];
static FILE *tape;
static const orr_world *taped;

static byte_writer begin_entry(tape_tag tag)
{
    byte_writer entry = {entry_bytes, sizeof entry_bytes, 0};
    write_unsigned(&entry, tag, 1);
    return entry;
}

static void end_entry(const byte_writer *entry)
{
    if (!tape || entry->size > entry->capacity || fwrite(entry->bytes, entry->size, 1, tape) != 1) {
        fputs("cannot write the tape that ORRERY_TAPE names\n", stderr);
        exit(2);
    }
}

// The self-test's scene would be the newest world.
void __wrap_add_build_check(const char *(*find_fault)(void))
{
    (void)find_fault;
}

orr_world *__wrap_orr_create_world_sharing(const orr_world_def *def, const orr_assets *assets,
                                           orr_error *error)
{
    orr_world *world = __real_orr_create_world_sharing(def, assets, error);
    const char *path = getenv("ORRERY_TAPE");
    if (tape)
        fclose(tape);
    tape = path ? fopen(path, "wb") : NULL;
    taped = world;
    byte_writer entry = begin_entry(TAPE_WORLD);
    write_record(&entry, orr_describe(ORR_DESCRIBE_WORLD_DEF), def);
    end_entry(&entry);
    return world;
}

static void write_sized(byte_writer *entry, const void *bytes, size_t size)
{
    write_unsigned(entry, size, 4);
    for (size_t i = 0; i < size; i++)
        write_unsigned(entry, ((const unsigned char *)bytes)[i], 1);
}

static void write_doubles(byte_writer *entry, const double *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        write_unsigned(entry, bits, 8);
    }
}

static void write_values(byte_writer *entry, orr_field_values given)
{
    uint32_t count = orr_get_rule_field(taped, given.field)->count;
    write_unsigned(entry, given.field, 4);
    write_unsigned(entry, count, 4);
    write_doubles(entry, given.values, count);
}

static void write_command(const orr_command *command, const orr_field_values *fields, uint32_t count,
                          orr_id id)
{
    byte_writer entry = begin_entry(TAPE_COMMAND);
    write_record(&entry, orr_describe(ORR_DESCRIBE_COMMAND), command);
    write_unsigned(&entry, command->def != NULL, 1);
    if (command->def)
        write_record(&entry, orr_describe(ORR_DESCRIBE_ENTITY_DEF), command->def);
    write_unsigned(&entry, count, 1);
    for (uint32_t i = 0; i < count; i++)
        write_values(&entry, fields[i]);
    write_unsigned(&entry, id, 4);
    end_entry(&entry);
}

orr_id __wrap_orr_apply(orr_world *world, const orr_command *command, orr_error *error)
{
    orr_id id = __real_orr_apply(world, command, error);
    if (world == taped)
        write_command(command, NULL, 0, id);
    return id;
}

orr_id __wrap_orr_spawn_with_values(orr_world *world, const orr_command *command,
                                    const orr_field_values *fields, uint32_t count, orr_error *error)
{
    orr_id id = __real_orr_spawn_with_values(world, command, fields, count, error);
    if (world == taped)
        write_command(command, fields, count, id);
    return id;
}

// With only the templates that the module names.
orr_status __wrap_orr_set_rules(orr_world *world, const orr_rules_def *def, orr_error *error)
{
    orr_status status = __real_orr_set_rules(world, def, error);
    if (world != taped || status != ORR_OK)
        return status;
    def = &orr_get_rules(world)->def;
    byte_writer entry = begin_entry(TAPE_RULES);
    write_unsigned(&entry, def->fuel, 4);
    write_sized(&entry, def->module, def->size);
    write_unsigned(&entry, def->template_count, 1);
    for (uint32_t i = 0; i < def->template_count; i++) {
        write_sized(&entry, def->templates[i].name, strlen(def->templates[i].name) + 1);
        write_record(&entry, orr_describe(ORR_DESCRIBE_ENTITY_DEF), def->templates[i].def);
    }
    end_entry(&entry);
    return status;
}

orr_status __wrap_orr_set_values(orr_world *world, orr_id entity, uint32_t field, const double *values,
                                 orr_error *error)
{
    orr_status status = __real_orr_set_values(world, entity, field, values, error);
    if (world != taped)
        return status;
    byte_writer entry = begin_entry(TAPE_VALUES);
    write_unsigned(&entry, entity, 4);
    write_values(&entry, (orr_field_values){field, values});
    write_unsigned(&entry, status, 1);
    end_entry(&entry);
    return status;
}

orr_status __wrap_orr_send_event(orr_world *world, const orr_event *event, orr_error *error)
{
    orr_status status = __real_orr_send_event(world, event, error);
    if (world != taped)
        return status;
    byte_writer entry = begin_entry(TAPE_EVENT);
    write_unsigned(&entry, event->rule_event, 4);
    write_unsigned(&entry, event->entity, 4);
    write_unsigned(&entry, event->other, 4);
    write_doubles(&entry, (double[]){event->amount, event->vector.x, event->vector.y, event->vector.z}, 4);
    write_sized(&entry, event->text, event->text ? strlen(event->text) + 1 : 0);
    write_unsigned(&entry, status, 1);
    end_entry(&entry);
    return status;
}

static void write_image(orr_world *world)
{
    byte_writer entry = begin_entry(TAPE_IMAGE);
    write_unsigned(&entry, orr_save_image(world, NULL, 0), 4);
    entry.size += orr_save_image(world, entry.bytes + entry.size, entry.capacity - entry.size);
    end_entry(&entry);
}

void __wrap_orr_step(orr_world *world, const orr_input *inputs, uint32_t input_count)
{
    __real_orr_step(world, inputs, input_count);
    if (world != taped)
        return;
    byte_writer entry = begin_entry(TAPE_STEP);
    write_unsigned(&entry, input_count, 4);
    for (uint32_t i = 0; i < input_count; i++)
        write_record(&entry, orr_describe(ORR_DESCRIBE_INPUT), &inputs[i]);
    write_unsigned(&entry, orr_hash(world), 8);
    end_entry(&entry);
    if (orr_tick(world) % IMAGE_EVERY == 0)
        write_image(world);
}
