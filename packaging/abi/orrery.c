// An earlier release's liborrery, made of today's simulation: see docs/embedding.md. It is linked with that
// release's own orr_describe, whose tables say where its programs keep each field.
#include "packaging/abi/convert.h"
#include "packaging/abi/prefix.h"

#include <search.h>
#include <stdlib.h>

ASSERT_FIXED(vec3);
ASSERT_FIXED(quat);
ASSERT_FIXED(error);
ASSERT_FIXED(field);
ASSERT_FIXED(record);
ASSERT_FIXED(table);
ASSERT_FIXED(rows);
ASSERT_PREFIX(host, user);
ASSERT_PREFIX(input, buttons);
ASSERT_PREFIX(event, amount);
ASSERT_PREFIX(entity, joined);
ASSERT_PREFIX(player, camera_pitch);
ASSERT_PREFIX(wheel, forward);
ASSERT_PREFIX(bone, rotation);
ASSERT_PREFIX(contact_point, impulse);
ASSERT_PREFIX(query, at);
ASSERT_PREFIX(hit, normal);

#define RELEASED(what) orr_describe(ORR_DESCRIBE_##what)
#define TODAYS(what) ((const orr_record *)now_describe(NOW_DESCRIBE_##what))
#define TO_TODAY(what, from, to, blocks) convert(RELEASED(what), from, TODAYS(what), to, blocks)
#define TO_RELEASE(what, from, to, blocks) convert(TODAYS(what), from, RELEASED(what), to, blocks)
#define VEC3(v) ((now_vec3){(v).x, (v).y, (v).z})

// For what passes nothing that can grow.
#define FORWARD(type, name, parameters, ...)                                                                 \
    type orr_##name parameters                                                                               \
    {                                                                                                        \
        return (type)now_##name(__VA_ARGS__);                                                                \
    }

typedef struct buffer {
    void *items;
    size_t size;
} buffer;

// Whatever the program is handed by address is a copy that is kept here.
struct orr_world {
    now_world *now;
    orr_world_def def;
    void *definitions; // a search tree of released_definition
    block *blocks;
    buffer scratch, events;
};

struct orr_predictor {
    now_predictor *now;
    orr_world world;
};

typedef struct released_definition {
    const now_entity_def *source;
    now_entity_def contents; // tells a new definition at a freed one's address
    orr_entity_def def;
} released_definition;

// The functions that read a world have no way to report it.
static void *required(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

static void *resize(buffer *held, size_t count, size_t item_size)
{
    if (count * item_size >= held->size) {
        held->size = 2 * count * item_size + 1;
        held->items = required(realloc(held->items, held->size));
    }
    return held->items;
}

static orr_status out_of_memory(orr_error *error)
{
    if (error)
        *error = (orr_error){.status = ORR_NO_MEMORY, .reason = "there is not enough memory"};
    return ORR_NO_MEMORY;
}

// ---- Definitions ----------------------------------------------------------------------------------------

static const orr_record *record_of(const orr_record *outer, const char *name)
{
    return find_field(outer, name)->record;
}

orr_entity_def orr_default_entity_def(orr_kind kind)
{
    now_entity_def now = now_default_entity_def((now_kind)kind);
    orr_entity_def def = {0};
    TO_RELEASE(ENTITY_DEF, &now, &def, NULL);
    return def;
}

orr_planet_def orr_default_planet_def(void)
{
    now_planet_def now = now_default_planet_def();
    orr_planet_def def = {0};
    convert(record_of(TODAYS(WORLD_DEF), "planets"), &now, record_of(RELEASED(WORLD_DEF), "planets"), &def,
            NULL);
    return def;
}

orr_world_def orr_default_world_def(void)
{
    now_world_def now = now_default_world_def();
    orr_world_def def = {0};
    TO_RELEASE(WORLD_DEF, &now, &def, NULL);
    return def;
}

static bool update_definition(const orr_entity_def *def, now_entity_def *now, block **blocks)
{
    *now = now_default_entity_def((now_kind)def->kind);
    return TO_TODAY(ENTITY_DEF, def, now, blocks);
}

static int compare_definitions(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(released_definition, def));
}

static const orr_entity_def *released(const orr_world *constant, const now_entity_def *source)
{
    if (!source)
        return NULL;
    orr_world *world = (orr_world *)constant;
    released_definition key;
    memset(&key, 0, sizeof key);
    key.source = source;
    memcpy(&key.contents, source, sizeof *source);
    released_definition **found = tfind(&key, &world->definitions, compare_definitions);
    if (found)
        return &(*found)->def;
    released_definition *kept = memcpy(required(malloc(sizeof key)), &key, sizeof key);
    required(TO_RELEASE(ENTITY_DEF, source, &kept->def, &world->blocks)
                 ? tsearch(kept, &world->definitions, compare_definitions)
                 : NULL);
    return &kept->def;
}

orr_status orr_define(orr_world *world, const orr_entity_def *def, uint32_t *index, orr_error *error)
{
    now_entity_def now;
    block *blocks = NULL;
    orr_status status = !def || update_definition(def, &now, &blocks)
                            ? (orr_status)now_define(world->now, def ? &now : NULL, index, (now_error *)error)
                            : out_of_memory(error);
    free_blocks(blocks);
    return status;
}

const orr_entity_def *orr_get_definition(const orr_world *world, uint32_t index)
{
    return released(world, now_get_definition(world->now, index));
}

// ---- Worlds ---------------------------------------------------------------------------------------------

static bool attach(orr_world *world, now_world *now)
{
    world->now = now;
    return TO_RELEASE(WORLD_DEF, now_get_world_def(now), &world->def, &world->blocks);
}

static void detach(orr_world *world)
{
    tdestroy(world->definitions, free);
    free_blocks(world->blocks);
    free(world->scratch.items);
    free(world->events.items);
    *world = (orr_world){0};
}

static orr_world *wrap(now_world *now, orr_error *error)
{
    orr_world *world = now ? calloc(1, sizeof *world) : NULL;
    if (!now || (world && attach(world, now)))
        return world;
    if (world)
        detach(world);
    free(world);
    now_destroy_world(now);
    out_of_memory(error);
    return NULL;
}

orr_world *orr_create_world(const orr_world_def *def, orr_error *error)
{
    now_world_def now = now_default_world_def();
    block *blocks = NULL;
    orr_world *world = NULL;
    if (TO_TODAY(WORLD_DEF, def, &now, &blocks))
        world = wrap(now_create_world(&now, (now_error *)error), error);
    else
        out_of_memory(error);
    free_blocks(blocks);
    return world;
}

orr_world *orr_load_image(const void *bytes, size_t size, orr_error *error)
{
    return wrap(now_load_image(bytes, size, (now_error *)error), error);
}

void orr_destroy_world(orr_world *world)
{
    if (!world)
        return;
    now_destroy_world(world->now);
    detach(world);
    free(world);
}

const orr_world_def *orr_get_world_def(const orr_world *world)
{
    return &world->def;
}

void orr_set_host(orr_world *world, orr_host host)
{
    now_host now = {0};
    COPY_PREFIX(&now, &host);
    now_set_host(world->now, now);
}

orr_id orr_apply(orr_world *world, const orr_command *command, orr_error *error)
{
    // Other commands never read `def`, so it may point anywhere.
    bool defines = command->def && (command->type == ORR_SPAWN || command->type == ORR_RETUNE);
    now_entity_def def;
    now_command now = {.def = defines ? &def : NULL};
    block *blocks = NULL;
    orr_id id = 0;
    if (TO_TODAY(COMMAND, command, &now, &blocks) &&
        (!defines || update_definition(command->def, &def, &blocks)))
        id = now_apply(world->now, &now, (now_error *)error);
    else
        out_of_memory(error);
    free_blocks(blocks);
    return id;
}

static now_input update_input(const orr_input *input)
{
    now_input now = {0};
    COPY_PREFIX(&now, input);
    return now;
}

void orr_step(orr_world *world, const orr_input *inputs, uint32_t input_count)
{
    now_input *now = resize(&world->scratch, input_count, sizeof *now);
    for (uint32_t i = 0; i < input_count; i++)
        now[i] = update_input(&inputs[i]);
    now_step(world->now, now, input_count);
}

const orr_event *orr_events(const orr_world *world, uint32_t *count)
{
    const now_event *now = now_events(world->now, count);
    orr_event *events = resize((buffer *)&world->events, *count, sizeof *events);
    for (uint32_t i = 0; i < *count; i++) {
        COPY_PREFIX(&events[i], &now[i]);
        events[i].def = released(world, now[i].def);
    }
    return events;
}

void orr_clear_events(orr_world *world)
{
    now_clear_events(world->now);
}

// ---- Reading a world ------------------------------------------------------------------------------------

bool orr_get_entity(const orr_world *world, orr_id id, orr_entity *entity)
{
    now_entity now;
    if (!now_get_entity(world->now, id, &now))
        return false;
    COPY_PREFIX(entity, &now);
    entity->def = released(world, now.def);
    return true;
}

bool orr_get_player(const orr_world *world, orr_id id, orr_player *player)
{
    now_player now;
    if (!now_get_player(world->now, id, &now))
        return false;
    COPY_PREFIX(player, &now);
    return true;
}

bool orr_get_car(const orr_world *world, orr_id id, orr_car *car)
{
    now_car now;
    if (!now_get_car(world->now, id, &now))
        return false;
    car->driver = now.driver;
    for (size_t i = 0; i < sizeof car->wheels / sizeof *car->wheels; i++)
        COPY_PREFIX(&car->wheels[i], &now.wheels[i]);
    return true;
}

bool orr_get_bones(const orr_world *world, orr_id ragdoll, orr_bone bones[ORR_BONE_COUNT])
{
    now_bone now[NOW_BONE_COUNT];
    bool found = now_get_bones(world->now, ragdoll, now);
    for (int i = 0; found && i < ORR_BONE_COUNT; i++)
        COPY_PREFIX(&bones[i], &now[i]);
    return found;
}

void orr_standing_bones(const orr_player_def *def, orr_bone bones[ORR_BONE_COUNT])
{
    now_player_def player = now_default_entity_def(NOW_PLAYER).player;
    now_bone now[NOW_BONE_COUNT];
    convert(record_of(RELEASED(ENTITY_DEF), "player"), def, record_of(TODAYS(ENTITY_DEF), "player"), &player,
            NULL);
    now_standing_bones(&player, now);
    for (int i = 0; i < ORR_BONE_COUNT; i++)
        COPY_PREFIX(&bones[i], &now[i]);
}

uint32_t orr_list_contacts(const orr_world *world, orr_contact_point *points, uint32_t capacity)
{
    uint32_t count = now_list_contacts(world->now, NULL, 0), written = count < capacity ? count : capacity;
    now_contact_point *now = resize((buffer *)&world->scratch, written, sizeof *now);
    now_list_contacts(world->now, now, written);
    for (uint32_t i = 0; i < written; i++)
        COPY_PREFIX(&points[i], &now[i]);
    return count;
}

orr_query orr_default_query(void)
{
    now_query now = now_default_query();
    orr_query query;
    COPY_PREFIX(&query, &now);
    return query;
}

static now_query update_query(const orr_query *query)
{
    now_query now = now_default_query();
    if (query)
        COPY_PREFIX(&now, query);
    return now;
}

bool orr_cast(orr_world *world, const orr_query *query, orr_vec3 origin, orr_vec3 displacement, double radius,
              orr_hit *hit)
{
    now_query filter = update_query(query);
    now_hit now;
    if (!now_cast(world->now, &filter, VEC3(origin), VEC3(displacement), radius, &now))
        return false;
    COPY_PREFIX(hit, &now);
    return true;
}

uint32_t orr_overlap(orr_world *world, const orr_query *query, orr_vec3 center, double radius, orr_id *ids,
                     uint32_t capacity)
{
    now_query filter = update_query(query);
    return now_overlap(world->now, &filter, VEC3(center), radius, ids, capacity);
}

orr_rows orr_get_rows(const orr_world *world, uint32_t table)
{
    now_rows now = now_get_rows(world->now, table);
    return (orr_rows){now.rows, now.count};
}

// ---- Prediction -----------------------------------------------------------------------------------------

orr_predictor *orr_create_predictor(const void *image, size_t size, orr_id player, orr_error *error)
{
    orr_predictor *predictor = calloc(1, sizeof *predictor);
    if (!predictor)
        out_of_memory(error);
    else if ((predictor->now = now_create_predictor(image, size, player, (now_error *)error)))
        return predictor;
    free(predictor);
    return NULL;
}

void orr_destroy_predictor(orr_predictor *predictor)
{
    if (!predictor)
        return;
    now_destroy_predictor(predictor->now);
    detach(&predictor->world);
    free(predictor);
}

orr_status orr_reload_predictor(orr_predictor *predictor, const void *image, size_t size, orr_error *error)
{
    now_status status = now_reload_predictor(predictor->now, image, size, (now_error *)error);
    if (status == NOW_OK)
        detach(&predictor->world);
    return (orr_status)status;
}

void orr_predict(orr_predictor *predictor, uint32_t seq, const orr_input *input)
{
    now_input now = update_input(input);
    now_predict(predictor->now, seq, &now);
}

orr_world *orr_predicted_world(orr_predictor *predictor)
{
    orr_world *world = &predictor->world;
    return required(world->now || attach(world, now_predicted_world(predictor->now)) ? world : NULL);
}

// ---- The rest -------------------------------------------------------------------------------------------

void orr_destroy_checkpoint(orr_checkpoint *checkpoint)
{
    now_destroy_checkpoint((now_checkpoint *)checkpoint);
}

// clang-format off
FORWARD(const char *, version, (void), )
FORWARD(uint32_t, physics_revision, (void), )
FORWARD(const char *, selftest, (void), )
FORWARD(uint64_t, tick, (const orr_world *world), world->now)
FORWARD(uint32_t, list_entities, (const orr_world *world, orr_kind kind, orr_id *ids, uint32_t capacity),
        world->now, (now_kind)kind, ids, capacity)
FORWARD(uint32_t, terrain_cells, (const orr_world *world, uint32_t planet), world->now, planet)
FORWARD(double, surface_radius, (const orr_world *world, uint32_t planet, orr_vec3 direction),
        world->now, planet, VEC3(direction))
FORWARD(uint64_t, hash, (orr_world *world), world->now)
FORWARD(orr_checkpoint *, create_checkpoint, (void), )
FORWARD(orr_status, save_checkpoint, (orr_world *world, orr_checkpoint *checkpoint),
        world->now, (now_checkpoint *)checkpoint)
FORWARD(orr_status, restore_checkpoint, (orr_world *world, const orr_checkpoint *checkpoint),
        world->now, (const now_checkpoint *)checkpoint)
FORWARD(size_t, save_image, (orr_world *world, void *bytes, size_t capacity), world->now, bytes, capacity)
FORWARD(size_t, export_entity, (orr_world *world, orr_id id, double reach, void *bytes, size_t capacity),
        world->now, id, reach, bytes, capacity)
FORWARD(orr_status, import_entity, (orr_world *world, const void *bytes, size_t size, orr_error *error),
        world->now, bytes, size, (now_error *)error)
FORWARD(orr_status, reconcile, (orr_predictor *predictor, uint32_t ack, const void *exported, size_t size,
                                orr_vec3 *correction, orr_error *error),
        predictor->now, ack, exported, size, (now_vec3 *)correction, (now_error *)error)
FORWARD(uint32_t, table_count, (void), )
FORWARD(const orr_table *, get_table, (uint32_t table), table)
FORWARD(uint64_t, hash_tables, (orr_world *world, uint64_t *hashes), world->now, hashes)
FORWARD(orr_status, set_rows, (orr_world *world, const orr_rows *tables, orr_error *error),
        world->now, (const now_rows *)tables, (now_error *)error)
FORWARD(orr_id, owner, (const orr_world *world, orr_id id), world->now, id)
// clang-format on
