// Saved worlds and exported entities: whatever is accepted can be stepped, and stays a valid state.
//
// An input is a list of edits to a good image or export, since random bytes would never get past the layouts.
#include "proto/match/match.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_BYTES 65536
#define EDIT_SIZE 11 // a place, a count, and up to eight bytes
#define TICKS 4

typedef struct sample {
    uint8_t bytes[MOST_BYTES];
    size_t size;
} sample;

enum {
    IMAGE,
    EXPORT,
    IMAGE_WITH_RULES,
    EXPORT_WITH_RULES,
    SAMPLE_COUNT
};

static sample samples[SAMPLE_COUNT];

// Something in every table, and no more room than that needs. Quotes are written as apostrophes.
static char scene[] =
    "{'limits': {'players': 3, 'cars': 1, 'bodies': 26, 'statics': 2, 'platforms': 1, 'zones': 1,"
    "            'joints': 22, 'contacts': 64, 'occupants': 8},"
    " 'planets': [{'center': [0, -50, 0], 'radius': 50, 'terrain': {'height': 0.2}},"
    "             {'center': [0, 40, 0], 'radius': 9,"
    "              'terrain': {'height': 1, 'height_map': {'columns': 2, 'samples': [0, 9, 65535, 4]}}}],"
    " 'meshes': {'wedge': {'points': [[0, 0, 0], [1, 0, 0], [0, 0, -1], [0, 1, 0]],"
    "                      'triangles': [[0, 1, 2], [0, 1, 3]]}},"
    " 'entities': ["
    "  {'kind': 'player', 'position': [0, 1, 0]},"
    "  {'kind': 'player', 'name': 'driver'},"
    "  {'kind': 'player', 'name': 'fallen', 'position': [-2, 1, 0]},"
    "  {'kind': 'car', 'position': [3, 1, 0], 'driver': 'driver'},"
    "  {'kind': 'body', 'name': 'crate', 'shape': {'box': [1, 1, 1]}, 'position': [0, 0.7, 1]},"
    "  {'kind': 'body', 'shape': {'hull': 'wedge'}, 'position': [0, 0.3, 3]},"
    "  {'kind': 'joint', 'between': ['crate', null], 'position': [0, 2, 1]},"
    "  {'kind': 'static', 'shape': {'mesh': 'wedge'}, 'position': [0, 0.2, -0.5]},"
    "  {'kind': 'platform', 'shape': {'capsule': [0.5, 2]}, 'position': [-1, 1, -1],"
    "   'waypoints': [{'position': [-1, 2, -1]}, {'position': [-1, 1, -1]}]},"
    "  {'kind': 'zone', 'shape': {'sphere': 1}, 'position': [0, 1, 0], 'boost': [0, 1, 0]}],"
    " 'script': [{'tick': 1, 'command': 'knock_down', 'entity': 'fallen'}]}";

static void take_samples(orr_world *world, sample *image, sample *exported)
{
    orr_id player;
    orr_list_entities(world, ORR_PLAYER, &player, 1);
    image->size = orr_save_image(world, image->bytes, MOST_BYTES);
    exported->size = orr_export_entity(world, player, 100, exported->bytes, MOST_BYTES);
    if (image->size > MOST_BYTES || exported->size > MOST_BYTES || exported->size == 0)
        abort();
}

// These keep fields, timers and a history.
static void add_rules(orr_world *world)
{
    static sample module;
    FILE *file = fopen(MODULE_FOLDER "/meddler.wasm", "rb");
    if (!file)
        abort();
    module.size = fread(module.bytes, 1, MOST_BYTES, file);
    fclose(file);
    orr_entity_def pellet = orr_default_entity_def(ORR_BODY);
    pellet.shape = (orr_shape){.type = ORR_SPHERE, .radius = 0.2};
    orr_rules_def def = {module.bytes, module.size, &(orr_template){"pellet", &pellet}, 1, 100000};
    if (orr_set_rules(world, &def, NULL) != ORR_OK)
        abort();
}

static void make_samples(void)
{
    for (char *quote = scene; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_error error;
    scenario *plan = scenario_parse(scene, strlen(scene), NULL, &error);
    match *game = match_create(plan, &error);
    for (int tick = 0; tick < 20; tick++)
        match_step(game, NULL, 0);
    orr_world *world = match_world(game);
    take_samples(world, &samples[IMAGE], &samples[EXPORT]);
    add_rules(world);
    for (int tick = 0; tick < 20; tick++)
        orr_step(world, NULL, 0);
    take_samples(world, &samples[IMAGE_WITH_RULES], &samples[EXPORT_WITH_RULES]);
    match_destroy(game);
    scenario_destroy(plan);
}

// Exactly sized, so that a read past the end is seen.
static uint8_t *edited(const sample *original, const uint8_t *edits, size_t edits_size, size_t *size)
{
    *size = original->size;
    for (size_t at = 0; at + EDIT_SIZE <= edits_size; at += EDIT_SIZE)
        if (edits[at + 2] == 0xff)
            *size = 1 + (edits[at] | (size_t)edits[at + 1] << 8) % *size;
    uint8_t *bytes = memcpy(malloc(*size), original->bytes, *size);
    for (size_t at = 0; at + EDIT_SIZE <= edits_size; at += EDIT_SIZE) {
        size_t place = (edits[at] | (size_t)edits[at + 1] << 8) % *size;
        size_t count = 1 + edits[at + 2] % 8;
        memcpy(bytes + place, edits + at + 3, count < *size - place ? count : *size - place);
    }
    return bytes;
}

static void exercise(orr_world *world)
{
    orr_id players[4];
    orr_input inputs[4];
    uint32_t count = orr_list_entities(world, ORR_PLAYER, players, 4);
    count = count < 4 ? count : 4;
    for (int tick = 0; tick < TICKS; tick++) {
        for (uint32_t i = 0; i < count; i++)
            inputs[i] = (orr_input){players[i], {300, 1000}, {900, 50}, .buttons = (uint32_t)tick};
        orr_step(world, inputs, count);
    }
    orr_rows tables[32];
    for (uint32_t i = 0; i < orr_table_count(); i++)
        tables[i] = orr_get_rows(world, i);
    orr_error error;
    if (orr_set_rows(world, tables, &error) != ORR_OK) {
        fprintf(stderr, "after stepping, %s %s\n", error.field, error.reason);
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *edits, size_t edits_size)
{
    if (samples[IMAGE].size == 0)
        make_samples();
    bool of_export = edits_size % 2;
    const sample *original = &samples[edits_size % SAMPLE_COUNT], *image = original - of_export;
    size_t size;
    uint8_t *bytes = edited(original, edits, edits_size, &size);
    orr_error error = {0};
    orr_world *world =
        of_export ? orr_load_image(image->bytes, image->size, NULL) : orr_load_image(bytes, size, &error);
    if (world && (!of_export || orr_import_entity(world, bytes, size, &error) == ORR_OK))
        exercise(world);
    else if (!error.reason)
        abort();
    orr_destroy_world(world);
    free(bytes);
    return 0;
}
