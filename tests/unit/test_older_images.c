// Images as a release with fewer fields and tables would have written them.
#include <stdio.h>
#include <string.h>

#include "sim/state/layout.h"
#include "sim/state/record.h"
#include "sim/world/world.h"
#include "tests/support/site.h"
#include "tests/support/suite.h"

static layout_pool pool;
static unsigned char bytes[1 << 16];

// Leaves out, at any depth, the fields that `lacking` names as " record.field ".
static const orr_record *older(const orr_record *record, const char *lacking)
{
    orr_record *cut = &pool.records[pool.record_count++];
    orr_field *fields = &pool.fields[pool.field_count];
    pool.field_count += record->field_count;
    *cut = (orr_record){record->name, record->size, fields, 0};
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++) {
        char name[96];
        snprintf(name, sizeof name, " %s.%s ", record->name, field->name);
        if (strstr(lacking, name))
            continue;
        fields[cut->field_count] = *field;
        fields[cut->field_count++].record = field->record ? older(field->record, lacking) : NULL;
    }
    return cut;
}

static const orr_record *write_older_layout(byte_writer *writer, const orr_record *record,
                                            const char *lacking)
{
    pool.field_count = pool.record_count = 0;
    record = older(record, lacking);
    write_layout(writer, record);
    return record;
}

static orr_world *through_older_image(orr_world *world, const char *lacking, table_id lacking_table)
{
    byte_writer writer = {bytes, sizeof bytes, 0};
    write_name(&writer, "orrery image");
    write_unsigned(&writer, 1, 4);
    write_unsigned(&writer, 1, 4);
    write_record(&writer, write_older_layout(&writer, &world_def_record, lacking), &world->def);
    const orr_record *record = write_older_layout(&writer, &entity_def_record, lacking);
    write_unsigned(&writer, world->definitions.count, 4);
    for (uint32_t i = 0; i < world->definitions.count; i++)
        write_record(&writer, record, orr_get_definition(world, i));
    write_unsigned(&writer, TABLE_COUNT - (lacking_table < TABLE_COUNT), 4);
    for (table_id id = 0; id < TABLE_COUNT; id++) {
        if (id == lacking_table)
            continue;
        write_name(&writer, table_list[id].name);
        byte_writer at_size = writer;
        write_unsigned(&writer, 0, 4);
        record = write_older_layout(&writer, table_list[id].record, lacking);
        write_unsigned(&writer, row_count(world, id), 4);
        for (uint32_t row = 0; row < row_count(world, id); row++)
            write_record(&writer, record, row_at(world, id, row));
        write_unsigned(&at_size, writer.size - at_size.size - 4, 4);
    }
    ck_assert_uint_le(writer.size, sizeof bytes);
    orr_error error;
    orr_world *loaded = orr_load_image(bytes, writer.size, &error);
    if (!loaded)
        ck_abort_msg("%s %s", error.field, error.reason);
    orr_destroy_world(world);
    return loaded;
}

// Nothing that the tests leave out is at its default here.
static orr_world *unusual_world(void)
{
    orr_planet_def planet = orr_default_planet_def();
    planet.gravity = 9;
    planet.terrain.octaves = 2;
    orr_place spawn = {ORR_PLACE_POSE, {0, 300, 0}, {0, 1, 0, 0}};
    orr_world_def def = orr_default_world_def();
    def.hit_speed = 1;
    def.limits.zones = 3;
    def.planets = &planet;
    def.spawns = &spawn;
    def.planet_count = def.spawn_count = 1;
    site s = open_site_in(&def, 1);
    orr_entity_def walker = orr_default_entity_def(ORR_PLAYER), wall = box_def(ORR_STATIC, splat(2));
    orr_entity_def zone = box_def(ORR_ZONE, splat(2));
    walker.player.move_speed = 1;
    wall.friction = 0.1;
    put(&s, &walker, Y_AXIS, UNROTATED);
    put(&s, &wall, splat(9), UNROTATED);
    put(&s, &zone, splat(9), UNROTATED);
    s.world->players[0].camera.extent = 0.5;
    return s.world;
}

START_TEST(a_row_takes_the_defaults_of_the_fields_that_it_lacks)
{
    orr_world *world = unusual_world();
    vec3 position = world->statics[0].position;
    world = through_older_image(world, " fixture.rotation camera.extent ", TABLE_COUNT);
    ck_assert_double_eq(world->statics[0].rotation.w, 1);
    ck_assert_double_eq(world->statics[0].position.y, position.y);
    ck_assert_double_eq(world->players[0].camera.extent, 1);
    orr_destroy_world(world);
}
END_TEST

START_TEST(so_do_definitions_their_parts_and_the_items_of_their_lists)
{
    orr_world *world = through_older_image(unusual_world(),
                                           " world.hit_speed limits.zones planet.gravity terrain.octaves "
                                           "place.rotation entity.friction player.move_speed ",
                                           TABLE_COUNT);
    ck_assert_double_eq(world->def.hit_speed, orr_default_world_def().hit_speed);
    ck_assert_uint_eq(world->def.limits.zones, orr_default_world_def().limits.zones);
    ck_assert_double_eq(world->def.planets[0].gravity, orr_default_planet_def().gravity);
    ck_assert_uint_eq(world->def.planets[0].terrain.octaves, orr_default_planet_def().terrain.octaves);
    ck_assert_double_eq(world->def.spawns[0].rotation.w, 1);
    ck_assert_double_eq(world->def.spawns[0].position.y, 300);
    ck_assert_double_eq(orr_get_definition(world, world->statics[0].def)->friction, 0.6);
    ck_assert_double_eq(orr_get_definition(world, world->players[0].def)->player.move_speed,
                        default_player_def().move_speed);
    orr_destroy_world(world);
}
END_TEST

START_TEST(a_missing_table_is_empty)
{
    orr_world *world = through_older_image(unusual_world(), "", TABLE_ZONES);
    ck_assert_uint_eq(row_count(world, TABLE_ZONES), 0);
    ck_assert_uint_eq(row_count(world, TABLE_STATICS), 1);
    orr_step(world, NULL, 0);
    orr_destroy_world(world);
}
END_TEST

static void require_defaults_in_range(const orr_record *record)
{
    unsigned char value[MAX_ROW_SIZE];
    orr_error error;
    set_defaults(record, value, 1);
    if (check_record(record, value, &error) != ORR_OK)
        ck_abort_msg("the default of %s.%s %s", record->name, error.field, error.reason);
}

static void check_list_items(const orr_record *record)
{
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++) {
        if (field->record && (field->flags & ORR_FIELD_LIST))
            require_defaults_in_range(field->record);
        if (field->record)
            check_list_items(field->record);
    }
}

START_TEST(every_default_is_in_its_range)
{
    for (table_id id = 0; id < TABLE_COUNT; id++)
        require_defaults_in_range(table_list[id].record);
    check_list_items(&world_def_record);
    check_list_items(&entity_def_record);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("older images", a_row_takes_the_defaults_of_the_fields_that_it_lacks,
                    so_do_definitions_their_parts_and_the_items_of_their_lists, a_missing_table_is_empty,
                    every_default_is_in_its_range);
}
