// Linked between the program and its simulation with the linker's --wrap, this writes what the program's
// newest world is told to the file that ORRERY_TAPE names.

#include <stdio.h>
#include <stdlib.h>

#include "sim/state/codec.h"
#include "tests/determinism/tape.h"

#define IMAGE_EVERY 500 // ticks

__typeof__(orr_create_world_sharing) __wrap_orr_create_world_sharing, __real_orr_create_world_sharing;
__typeof__(orr_apply) __wrap_orr_apply, __real_orr_apply;
__typeof__(orr_step) __wrap_orr_step, __real_orr_step;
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

orr_id __wrap_orr_apply(orr_world *world, const orr_command *command, orr_error *error)
{
    orr_id id = __real_orr_apply(world, command, error);
    if (world != taped)
        return id;
    byte_writer entry = begin_entry(TAPE_COMMAND);
    write_record(&entry, orr_describe(ORR_DESCRIBE_COMMAND), command);
    write_unsigned(&entry, command->def != NULL, 1);
    if (command->def)
        write_record(&entry, orr_describe(ORR_DESCRIBE_ENTITY_DEF), command->def);
    write_unsigned(&entry, id, 4);
    end_entry(&entry);
    return id;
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
