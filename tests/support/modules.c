#include "tests/support/modules.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_BYTES 65536

void test_module_path(const char *name, char path[PATH_MAX])
{
    const char *program = getenv("ORRERY");
    ck_assert_msg(program && strrchr(program, '/'), "ORRERY must be the program's path");
    snprintf(path, PATH_MAX, "%.*s/rules/%s.wasm", (int)(strrchr(program, '/') - program), program, name);
}

orr_rules_def read_test_rules(const char *name)
{
    static orr_entity_def pellet;
    static const orr_template templates[] = {{"pellet", &pellet}};
    pellet = orr_default_entity_def(ORR_BODY);
    pellet.shape = (orr_shape){.type = ORR_SPHERE, .radius = 0.2};
    pellet.body.lifetime = 1;

    char path[PATH_MAX];
    test_module_path(name, path);
    FILE *file = fopen(path, "rb");
    void *bytes = malloc(MOST_BYTES);
    ck_assert_msg(file && bytes, "could not read %s", path);
    orr_rules_def def = orr_default_rules_def();
    def.module = bytes;
    def.size = fread(bytes, 1, MOST_BYTES, file);
    def.templates = templates;
    def.template_count = 1;
    fclose(file);
    return def;
}

orr_world *with_rules(orr_world *world, const char *name)
{
    orr_rules_def def = read_test_rules(name);
    orr_error error;
    if (orr_set_rules(world, &def, &error) != ORR_OK)
        ck_abort_msg("%s: %s %s", name, error.field, error.reason);
    free((void *)def.module);
    return world;
}

uint32_t field_named(const orr_world *world, const char *name)
{
    uint32_t field = 0;
    while (orr_get_rule_field(world, field) && strcmp(orr_get_rule_field(world, field)->name, name) != 0)
        field++;
    if (!orr_get_rule_field(world, field))
        ck_abort_msg("there is no field %s", name);
    return field;
}

double value_of(const orr_world *world, orr_id entity, const char *name)
{
    double values[ORR_MAX_FIELD_NUMBERS];
    orr_get_values(world, entity, field_named(world, name), values);
    return values[0];
}
