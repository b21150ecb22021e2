// The compact form against the JSON: two rooms play the same match, and only the form and the network differ.
#include "clients/core/compact/decoder.h"
#include "proto/base/memory.h"
#include "proto/wire/pack.h"
#include "tests/support/lossy.h"
#include "tests/support/modules.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD                                                                                                \
    ",'buttons':['speak','mend','crouch'],'entities':["                                                      \
    "{'name':'wall','kind':'static','shape':{'box':[1,1,1]},'position':[0,200.5,-9]},"                       \
    "{'name':'gate','kind':'zone','shape':{'sphere':4},'position':[0,200,-5]},"                              \
    "{'name':'crate','kind':'body','shape':{'box':[1,1,1]},'position':[3,200.6,-3]},"                        \
    "{'name':'hat','kind':'body','shape':{'sphere':0.2},'position':[8,200.6,-3]},"                           \
    "{'name':'bo','kind':'player'},{'name':'car','kind':'car','position':[-8,201,0],'driver':'bo'},"         \
    "{'name':'van','kind':'car','position':[8,201,6]},"                                                      \
    "{'name':'lift','kind':'platform','shape':{'box':[2,0.2,2]},'position':[0,203,6],"                       \
    "'angular_velocity':[0,1,0]},{'name':'rope','kind':'joint','type':'ball','between':['crate'],'position'" \
    ":[3,202,-3]}],"                                                                                         \
    "'script':[{'tick':20,'entity':'bo','move':[0.4,1]}]"
#define TICKS 300

static const char *const views[] = {
    ",'name':'é\\'x','exact':true",
    ",'cameras':false,'view_radius':9,'far_events':false",
    ",'role':'spectator','follow':5,'view_limit':4,'debug':true",
    ",'role':'referee','inputs':true",
};
#define VIEWS COUNT_OF(views)

typedef struct twins {
    fake_room *rooms[2]; // JSON, and compact
    fake_client *clients[2][VIEWS], *referees[2];
    lossy_client *lossy[VIEWS];
} twins;

typedef struct coverage {
    uint32_t snapshots, stale, exacts, layouts;
} coverage;

static twins open_twins(bool has_rules, size_t path_size, lossy_way way, uint64_t seed)
{
    char module[PATH_MAX], world[PATH_MAX + sizeof WORLD + 16];
    test_module_path("herald", module);
    snprintf(world, sizeof world, has_rules ? WORLD ",'rules':'%s'" : WORLD, module);
    twins both;
    for (int side = 0; side < 2; side++) {
        both.rooms[side] = fake_open(world, room_default_options(), NULL);
        both.referees[side] = fake_join(both.rooms[side], ",'role':'referee','snapshots':false");
        for (size_t i = 0; i < VIEWS; i++)
            both.clients[side][i] =
                fake_join(both.rooms[side], "%s%s", views[i], side ? ",'compact':true" : "");
    }
    for (size_t i = 0; i < VIEWS; i++) {
        both.lossy[i] =
            lossy_attach(both.rooms[1], both.clients[1][i], path_size, (link_options){true}, seed + i);
        both.lossy[i]->up = both.lossy[i]->down = way;
    }
    return both;
}

static void stir(fake_room *fake, fake_client *const *players, fake_client *referee, test_random dice)
{
    static const char *const commands[] = {
        "'knock_down','entity':%u",
        "'seat','entity':%u,'car':'van'",
        "'teleport','entity':%u,'position':[9,201,-2]",
        "'attach','entity':'hat','to':%u",
        "'detach','entity':'hat'",
        "'teleport','entity':'wall','position':[%u,200.5,-9]",
        "'spawn','entity':{'kind':'body','shape':{'sphere':0.3},'position':[2,204,2],'lifetime':1}",
    };
    for (int i = 0; i < 2; i++)
        fake_send(fake, players[i], "{'type':'input','move':[%f,1],'look':[0.03,0],'jump':%s,'buttons':[%u]}",
                  random_between(&dice, -1, 1), random_below(&dice, 20) ? "false" : "true",
                  random_below(&dice, 15) ? 2 : random_below(&dice, 2));
    uint32_t choice = random_below(&dice, 100);
    char command[256];
    if (choice < COUNT_OF(commands)) {
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        snprintf(command, sizeof command, commands[choice], players[random_below(&dice, 2)]->entity);
        fake_send(fake, referee, "{'type':'command','command':%s}", command);
    }
    if (choice == 50)
        fake_send(fake, players[0], "{'type':'view','cameras':%s}",
                  random_below(&dice, 2) ? "true" : "false");
    if (choice == 51)
        fake_send(fake, players[1], "{'type':'rename','name':'n%u'}", random_below(&dice, 99));
    if (fake_tick(fake) == TICKS - 70)
        fake_send(fake, referee, "{'type':'command','command':'reset'}");
}

static void require_same(const cJSON *rebuilt, const cJSON *wanted, uint64_t tick)
{
    if (!cJSON_Compare(rebuilt, wanted, true))
        ck_abort_msg("tick %d was rebuilt as %.1800s\nand not %.1800s", (int)tick,
                     cJSON_PrintUnformatted(rebuilt), cJSON_PrintUnformatted(wanted));
}

// An item that was deferred must be as it was at its own tick.
static void check_partial(cJSON *rebuilt, const cJSON *const *by_tick, uint64_t tick, coverage *seen)
{
    for (cJSON *entity = cJSON_GetObjectItem(rebuilt, "entities")->child; entity; entity = entity->next) {
        orr_id id = (orr_id)number_at(entity, "id");
        uint64_t own_tick = json_get(entity, "tick") ? (uint64_t)number_at(entity, "tick") : tick;
        seen->stale += own_tick != tick;
        cJSON_DeleteItemFromObject(entity, "tick");
        ck_assert_ptr_nonnull(entity_in(by_tick[tick], id));
        require_same(entity, entity_in(by_tick[own_tick], id), tick);
    }
}

static void note_layouts(const cJSON *snapshot, coverage *seen)
{
    static const char *const signs[] = {"bones", "seat", "wheels", "carrier", "camera", "asleep", "fields"};
    for (const cJSON *entity = json_get(snapshot, "entities")->child; entity; entity = entity->next)
        for (size_t i = 0; i < COUNT_OF(signs); i++)
            seen->layouts |= (uint32_t)(json_get(entity, signs[i]) != NULL) << i;
    seen->layouts |= (uint32_t)(json_get(snapshot, "statics") != NULL) << COUNT_OF(signs);
}

static void gather_events(cJSON *events, cJSON *message)
{
    for (cJSON *event; (event = cJSON_DetachItemFromArray(cJSON_GetObjectItem(message, "events"), 0));)
        cJSON_AddItemToArray(events, event);
}

static void compare(fake_client *plain, lossy_client *lossy, bool is_whole, coverage *seen)
{
    cJSON *by_tick[TICKS + 1] = {0}, *events[2] = {cJSON_CreateArray(), cJSON_CreateArray()}, *message;
    int events_by_tick[TICKS + 1] = {0};
    cJSON_ArrayForEach(message, plain->inbox)
    {
        gather_events(events[0], message);
        if (strcmp(text_at(message, "type"), "snapshot") != 0)
            continue;
        by_tick[(int)number_at(message, "tick")] = message;
        events_by_tick[(int)number_at(message, "tick")] = cJSON_GetArraySize(events[0]);
    }
    cJSON_ArrayForEach(message, lossy->received)
    {
        gather_events(events[1], message);
        if (strcmp(text_at(message, "type"), "snapshot") != 0)
            continue;
        uint64_t tick = (uint64_t)number_at(message, "tick");
        ck_assert_int_ge(cJSON_GetArraySize(events[1]), events_by_tick[tick]);
        seen->snapshots++;
        seen->exacts += json_get(message, "exact") != NULL;
        note_layouts(message, seen);
        if (!json_get(message, "exact") && lossy->client->path_size > 0)
            cJSON_DeleteItemFromObject(by_tick[tick], "exact");
        if (is_whole)
            require_same(message, by_tick[tick], tick);
        else
            check_partial(message, (const cJSON *const *)by_tick, tick, seen);
        if (json_get(message, "exact"))
            ck_assert_str_eq(text_at(message, "exact"), text_at(by_tick[tick], "exact"));
    }
    // The last few are still on their way.
    for (const cJSON *a = events[0]->child, *b = events[1]->child; b; a = a->next, b = b->next)
        ck_assert(number_at(a, "seq") == number_at(b, "seq"));
    cJSON_Delete(events[0]);
    cJSON_Delete(events[1]);
}

static coverage play_twins(bool has_rules, size_t path_size, lossy_way way, uint64_t seed)
{
    twins both = open_twins(has_rules, path_size, way, seed);
    test_random dice = {seed};
    for (int tick = 0; tick < TICKS; tick++) {
        test_random same = {(uint64_t)random_bits(&dice) * 0x9e3779b97f4a7c15u};
        for (int side = 0; side < 2; side++)
            stir(both.rooms[side], both.clients[side], both.referees[side], same);
        for (size_t i = 0; way.loss > 0 && i < VIEWS; i++)
            both.lossy[i]->down.stream_stops = tick % 70 > 55;
        fake_ticks(both.rooms[0], 1);
        lossy_tick(both.rooms[1], both.lossy, VIEWS);
    }
    coverage seen = {0};
    bool is_cut =
        path_size != LINK_MAX_DATAGRAM || room_get_stats(both.rooms[1]->room).datagrams.backoffs > 0;
    for (size_t i = 0; i < VIEWS; i++) {
        compare(both.clients[0][i], both.lossy[i], path_size == 0 || (!is_cut && i < 2), &seen);
        ck_assert(way.cuts > 0 || link_get_stats(both.lossy[i]->link).malformed == 0);
        lossy_free(both.lossy[i]);
    }
    ck_assert(path_size == 0 || room_get_stats(both.rooms[1]->room).datagrams.sent > 150);
    fake_close(both.rooms[0]);
    fake_close(both.rooms[1]);
    return seen;
}

START_TEST(a_stream_rebuilds_every_snapshot_exactly)
{
    uint32_t layouts = 0;
    for (uint64_t seed = 1; seed <= 3; seed++) {
        coverage seen = play_twins(seed > 1, 0, (lossy_way){0}, seed);
        ck_assert_uint_eq(seen.snapshots, VIEWS * TICKS / 3);
        ck_assert_uint_eq(seen.exacts, TICKS / 3);
        layouts |= seen.layouts;
    }
    ck_assert_uint_eq(layouts, 0xff);
}

START_TEST(datagrams_rebuild_those_that_arrive)
{
    static const lossy_way ways[] = {
        {.delay = 0.02, .loss = 0.05},
        {.delay = 0.05, .jitter = 0.12, .loss = 0.1, .repeats = 0.1, .cuts = 0.05},
        {.delay = 0.03, .loss = 0.06, .burst = 0.8},
    };
    for (size_t i = 0; i < trials(COUNT_OF(ways)); i++) {
        coverage seen = play_twins(true, LINK_MAX_DATAGRAM, ways[i], 10 + i);
        ck_assert_uint_gt(seen.snapshots, VIEWS * TICKS / 6);
        ck_assert_uint_gt(seen.exacts, TICKS / 20);
    }
}

START_TEST(what_a_small_datagram_defers_is_right_for_its_own_tick)
{
    for (uint64_t seed = 20; seed < 20 + trials(2); seed++) {
        coverage seen = play_twins(true, 230 + 40 * (seed % 2),
                                   (lossy_way){.delay = 0.04, .jitter = 0.03, .loss = 0.1}, seed);
        ck_assert_uint_gt(seen.stale, 50);
        ck_assert_uint_gt(seen.exacts, 5);
    }
}

// ---- Exact states ---------------------------------------------------------------------------------------

// Returns the size of the patch.
static size_t check_patch(compact_decoder *decoder, const uint8_t *bytes, size_t size)
{
    const compact_history *past = &decoder->exacts;
    const compact_buffer *base = past->count ? &compact_history_newest(past)->data : &(compact_buffer){0};
    packer out = {0};
    pack_reserve(&out, 64);
    uint64_t head[] = {past->newest + 1, past->count > 0, 1, 0, size};
    for (size_t i = 0; i < COUNT_OF(head); i++)
        pack_varint(&out, head[i]);
    pack_patch(&out, bytes, size, base->bytes, base->size);
    ck_assert_int_eq(compact_decode_exact(decoder, unpacker_of(out.bytes, out.size - 1)), COMPACT_MALFORMED);
    ck_assert_int_eq(compact_decode_exact(decoder, unpacker_of(out.bytes, out.size)), COMPACT_DECODED);
    ck_assert_uint_eq(compact_history_newest(past)->data.size, size);
    ck_assert(memcmp(compact_history_newest(past)->data.bytes, bytes, size) == 0);
    free(out.bytes);
    return out.size;
}

START_TEST(a_patch_costs_what_changed_though_the_rest_shifts)
{
    test_random dice = {4};
    compact_decoder decoder = {0};
    uint8_t bytes[16384];
    size_t size = 0;
    for (int round = 0; round < 200; round++) {
        size_t at = random_below(&dice, (uint32_t)size + 1),
               gone = random_below(&dice, (uint32_t)(size - at) / 4 + 1);
        size_t fresh = 1 + random_below(&dice, 300);
        memmove(bytes + at + fresh, bytes + at + gone, size - at - gone);
        for (size_t i = 0; i < fresh; i++)
            bytes[at + i] = random_below(&dice, 4) ? (uint8_t)random_bits(&dice) : 0;
        size += fresh - gone;
        ck_assert_uint_le(check_patch(&decoder, bytes, size), fresh + 110);
        ck_assert_uint_le(check_patch(&decoder, bytes, size), 12);
    }
    compact_decoder_clear(&decoder);
}

// ---- Numbers --------------------------------------------------------------------------------------------

START_TEST(extreme_numbers_come_back_to_the_bit)
{
    static const double numbers[] = {0, -0.0, -1, 0x1p40, -0x1p53, 0.5, 0.1, 1e300, -5e-324};
    const compact_field field = {"", 0, "x", COMPACT_NUMBER, 1, 3};
    const compact_schema schema = {.layouts = &(compact_layout){"", "", &field, 1, 3},
                                   .layout_count = 1,
                                   .field_sets = &(compact_field_set){.value_count = 1},
                                   .field_set_count = 1};
    compact_state states[2] = {0};
    int64_t rows[3][3] = {0};
    test_random dice = {5};
    for (uint64_t tick = 1; tick < 400; tick++) {
        memmove(rows[1], rows[0], 2 * sizeof *rows);
        for (int i = 0; i < 3; i++)
            rows[0][i] =
                (int64_t)((uint64_t)random_bits(&dice) << 32 | random_bits(&dice)) >> random_below(&dice, 64);
        uint8_t bytes[64];
        packer out = {bytes, sizeof bytes};
        pack_bytes(&out, tick == 1 ? (uint8_t[]){OP_ADD, 1, 1, 0} : (uint8_t[]){8 | OP_UPDATE},
                   tick == 1 ? 4 : 1);
        pack_row(&out, &(row_shape){1, {3}}, rows[0],
                 &(row_baseline){rows[1], tick > 2 ? rows[2] : NULL, 1, 1});
        pack_varint(&out, 1);
        pack_rule_number(&out, numbers[tick % COUNT_OF(numbers)]);
        pack_bytes(&out, (uint8_t[]){0, OP_END}, 2);
        compact_state *next = &states[tick % 2];
        next->items.size = next->data.size = 0;
        unpacker in = unpacker_of(bytes, out.size);
        ck_assert(compact_items_read(&in, &schema, tick, &(compact_step){&states[1 - tick % 2], next, 1000}));
        ck_assert(memcmp(next->data.bytes, rows[0], sizeof *rows) == 0);
        ck_assert(memcmp(next->data.bytes + 2 * sizeof *rows,
                         (const uint8_t *)&numbers[tick % COUNT_OF(numbers)], 8) == 0);
    }
    for (int i = 0; i < 2; i++) {
        free(states[i].items.bytes);
        free(states[i].data.bytes);
    }
}

Suite *test_suite(void)
{
    return SUITE_OF("compact", a_stream_rebuilds_every_snapshot_exactly, datagrams_rebuild_those_that_arrive,
                    what_a_small_datagram_defers_is_right_for_its_own_tick,
                    a_patch_costs_what_changed_though_the_rest_shifts, extreme_numbers_come_back_to_the_bit);
}
