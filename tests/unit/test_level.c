// Rooms share their scenario's level, and clients that have it are sent only what changes.
#include "proto/base/digest.h"
#include "proto/base/memory.h"
#include "proto/wire/encode.h"
#include "server/net/shared_output.h"
#include "tests/support/fake_room.h"
#include "tests/support/flatten.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REFEREE ",'role':'referee','snapshots':false"
#define FOLLOWER ",'image':true,'exact':true,'have_level':'%s','have_image':'%s'"
#define LEVEL_IDS 46

static void put(json_writer *out, const char *text)
{
    json_append(out, text, strlen(text));
}

// A strip of triangles that takes about 20 bytes of JSON for each.
static void put_mesh(json_writer *out, int count, int height)
{
    put(out, "{'points':[");
    for (int i = 0; i < count + 2; i++)
        json_vec3(out, NULL, (orr_vec3){i * 0.01, height, i % 2}, 2);
    put(out, "],'triangles':[");
    for (int i = 0; i < count; i++)
        json_vec3(out, NULL, (orr_vec3){i, i + 1, i + 2}, 0);
    put(out, "]}");
}

static room_options in_lockstep(void)
{
    room_options options = room_default_options();
    options.lockstep = true;
    return options;
}

static fake_room *open_level(int triangles, const char *log_path)
{
    json_writer more = {0};
    put(&more, ",'meshes':{'rock':");
    put_mesh(&more, triangles, 0);
    put(&more, "},'entities':[{'name':'ground','kind':'static','position':[0,230,0],'shape':{'mesh':");
    put_mesh(&more, triangles, 1);
    put(&more, "}},{'name':'door','kind':'static','shape':{'box':[4,4,1]},'position':[0,200,-3]},"
               "{'kind':'static','shape':{'mesh':'rock'},'position':[0,240,0]},"
               "{'kind':'platform','shape':{'mesh':'rock'},'position':[0,205,0],'velocity':[0,0,0.1]},"
               "{'kind':'zone','shape':{'sphere':2},'position':[0,200,0]},"
               "{'kind':'body','shape':{'ramp':[1,1,1]},'position':[0,200,9]},"
               "{'kind':'static','shape':{'sphere':1},'at':{},'repeat':[{'count':40,'lon_deg':9}]}]");
    fake_room *fake = fake_open(json_text(&more), in_lockstep(), log_path);
    json_writer_free(&more);
    return fake;
}

// A client that predicts, written from docs/protocol.md.
typedef struct follower {
    fake_client *client;
    const cJSON *read;
    uint8_t *image;
    size_t image_size;
    orr_predictor *predictor;
    uint32_t reconciled;
} follower;

static void take_message(follower *f, const cJSON *message)
{
    const char *type = text_at(message, "type");
    const char *text =
        cJSON_GetStringValue(json_get(message, strcmp(type, "snapshot") == 0 ? "exact" : "data"));
    if (strcmp(type, "welcome") == 0) {
        orr_destroy_predictor(f->predictor);
        f->predictor = NULL;
    }
    if (!text)
        return;
    size_t size;
    uint8_t *bytes = allocate(strlen(text), 1);
    ck_assert(base64_read(bytes, &size, text, strlen(text)));
    orr_error error = {0};
    orr_status status = ORR_OK;
    if (strcmp(type, "image") == 0) {
        f->image = reallocate(f->image, f->image_size = (size_t)number_at(message, "size"), 1);
        memcpy(f->image + (size_t)number_at(message, "offset"), bytes, size);
    } else if (strcmp(type, "scenery") == 0) {
        if (json_get(message, "level")) {
            orr_destroy_predictor(f->predictor);
            f->predictor = orr_create_level_predictor(f->image, f->image_size, f->client->entity, NULL);
        }
        status = orr_import_scenery(orr_predicted_world(f->predictor), bytes, size, &error);
    } else if (f->predictor) {
        status = orr_reconcile(f->predictor, 0, bytes, size, NULL, &error);
        f->reconciled++;
    }
    if (status != ORR_OK)
        ck_abort_msg("%s of tick %.0f: %s %s", type, number_at(message, "tick"), error.field, error.reason);
    free(bytes);
}

static void catch_up(follower *f)
{
    for (const cJSON *next; (next = f->read ? f->read->next : f->client->inbox->child); f->read = next)
        take_message(f, next);
}

static void follow(fake_room *fake, follower *f, const char *digest)
{
    f->client = fake_join(fake, FOLLOWER, digest, digest);
    f->read = NULL;
    orr_destroy_predictor(f->predictor);
    f->predictor = NULL;
    fake_wait(fake, FAKE_SECOND / 10);
    catch_up(f);
    ck_assert_ptr_nonnull(f->predictor);
}

static void step(fake_room *fake, follower *f)
{
    fake_send(fake, f->client, "{'type':'input','move':[0,1]}");
    fake_advance(fake);
    catch_up(f);
}

static void stop_following(follower *f)
{
    orr_destroy_predictor(f->predictor);
    free(f->image);
}

// The whole scenario, from a welcome that has only the changes.
static cJSON *merge(const cJSON *level, const cJSON *welcome, int last_id)
{
    cJSON *whole = cJSON_Duplicate(level, true), *list = cJSON_CreateArray();
    for (int id = 1; id <= last_id; id++) {
        const cJSON *first = entity_in(level, (orr_id)id), *removed;
        const cJSON *now = entity_in(json_get(welcome, "scenario"), (orr_id)id);
        cJSON_ArrayForEach(removed, value_at(welcome, "level.removed")) first =
            removed->valueint == id ? NULL : first;
        cJSON *entity = cJSON_Duplicate(now ? now : first, true);
        if (json_get(first, "shape") && !json_get(entity, "shape"))
            cJSON_AddItemToObject(entity, "shape", cJSON_Duplicate(json_get(first, "shape"), true));
        cJSON_AddItemToArray(list, entity);
    }
    cJSON_ReplaceItemInObject(whole, "entities", list);
    return whole;
}

static void check_welcomes(fake_room *fake, const cJSON *level, const char *digest)
{
    json_writer out = {0};
    encode_world(&out, NULL, fake->game);
    cJSON *fresh = cJSON_Parse(json_text(&out));
    fake_client *plain = fake_join(fake, ",'role':'spectator'");
    fake_client *brief = fake_join(fake, ",'role':'spectator','have_level':'%s'", digest);
    ck_assert(cJSON_Compare(json_get(plain->welcome, "scenario"), fresh, true));
    ck_assert(!json_get(plain->welcome, "level") && !value_at(brief->welcome, "level.scenario"));
    cJSON *merged = merge(level, brief->welcome, 300);
    ck_assert(cJSON_Compare(merged, fresh, true));
    fake_drop(fake, plain);
    fake_drop(fake, brief);
    cJSON_Delete(merged);
    cJSON_Delete(fresh);
    json_writer_free(&out);
}

// Many of these are refused, which does no harm.
static void change_something(fake_room *fake, fake_client *referee, test_random *dice, uint32_t last_id)
{
    static const char *const kinds[] = {"static", "static", "platform", "zone"};
    static const char *const shapes[] = {"'sphere':1", "'mesh':'rock'", "'ramp':[1,2,3]",
                                         "'mesh':{'points':[[0,0,0],[1,0,0],[0,0,2]],'triangles':[[0,1,2]]}"};
    uint32_t ids[] = {1 + random_below(dice, LEVEL_IDS),
                      LEVEL_IDS + 2 + random_below(dice, last_id - LEVEL_IDS)};
    uint32_t id = random_below(dice, 4) ? ids[random_below(dice, 2)] : 1 + random_below(dice, 6);
    orr_player player;
    if (orr_get_player(match_world(fake->game), id, &player))
        return;
    const char *shape = shapes[random_below(dice, 4)];
    double x = random_between(dice, -9, 9);
    char text[256];
    switch (random_below(dice, 7)) {
    case 0:
    case 1:
        snprintf(text, sizeof text, "'spawn','entity':{'kind':'%s','shape':{%s},'position':[%f,204,0]}",
                 kinds[random_below(dice, 4)], shape, x);
        break;
    case 2:
        snprintf(text, sizeof text, "'teleport','entity':%u,'position':[%f,204,-5]", id, x);
        break;
    case 3:
        snprintf(text, sizeof text, "'retune','entity':%u,'shape':{%s}", id, shape);
        break;
    case 4:
        snprintf(text, sizeof text,
                 x > 0 ? "'retune','entity':%u,'friction':%f" : "'set_data','entity':%u,'data':%f", id,
                 x / 9);
        break;
    default:
        snprintf(text, sizeof text, "'despawn','entity':%u", id);
    }
    fake_send(fake, referee, "{'type':'command','command':%s}", text);
}

START_TEST(welcomes_and_predictors_follow_any_changes_across_reconnects_and_a_restart)
{
    char path[] = "/tmp/orrery-level-XXXXXX", log_path[64];
    ck_assert_ptr_nonnull(mkdtemp(path));
    snprintf(log_path, sizeof log_path, "%s/match.log", path);
    test_random dice = {1};
    fake_room *fake = open_level(40, log_path);
    follower ada = {0};
    follow(fake, &ada, "");
    cJSON *first = cJSON_Duplicate(json_get(ada.client->welcome, "level"), true);
    const char *digest = text_at(first, "digest");
    fake_client *referee = fake_join(fake, REFEREE);
    for (uint32_t tick = 1; tick <= 160; tick++) {
        for (uint32_t count = random_below(&dice, 5); count > 0; count--)
            change_something(fake, referee, &dice, LEVEL_IDS + 1 + tick / 3);
        if (tick % 16 == 0)
            check_welcomes(fake, json_get(first, "scenario"), digest);
        if (tick % 40 == 0) {
            fake_drop(fake, ada.client);
            follow(fake, &ada, digest);
            ck_assert_ptr_null(fake_next(ada.client, "image"));
        }
        step(fake, &ada);
        if (tick == 100) {
            fake_close(fake);
            fake = fake_reopen(log_path, in_lockstep());
            referee = fake_join(fake, REFEREE);
            check_welcomes(fake, json_get(first, "scenario"), digest);
            follow(fake, &ada, digest);
        }
    }
    ck_assert_uint_eq(ada.reconciled, 160);
    cJSON_Delete(first);
    stop_following(&ada);
    fake_close(fake);
    ck_assert(unlink(log_path) == 0 && rmdir(path) == 0);
}

static void order(fake_room *fake, fake_client *referee, const char *command)
{
    fake_send(fake, referee, "{'type':'command','command':%s}", command);
}

static uint32_t count_definitions(const orr_world *world)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < 4096; i++)
        count += orr_get_definition(world, i) != NULL;
    return count;
}

// Every tick gives the door and a body near the player definitions that nothing has had before.
// The room's last second keeps 120 of them for queries, and more gather between passes.
// Returns the fewest that the room held in the second half.
static uint32_t churn(fake_room *fake, fake_client *referee, follower *f)
{
    uint32_t fewest = UINT32_MAX;
    char text[128];
    for (int i = 0; i < 200; i++) {
        double size = 1 + (double)orr_tick(match_world(fake->game)) / 4096;
        snprintf(text, sizeof text, "'retune','entity':'door','shape':{'ramp':[%f,1,1]}", size);
        order(fake, referee, text);
        snprintf(text, sizeof text, "'retune','entity':6,'shape':{'ramp':[1,%f,1]}", size);
        order(fake, referee, text);
        step(fake, f);
        uint32_t held = count_definitions(match_world(fake->game));
        ck_assert_uint_lt(held, 300);
        if (i >= 100 && held < fewest)
            fewest = held;
    }
    return fewest;
}

START_TEST(meshes_stay_known_while_unused_definitions_are_freed)
{
    fake_room *fake = open_level(40, NULL);
    follower ada = {0};
    follow(fake, &ada, "");
    const cJSON *level = json_get(ada.client->welcome, "level");
    fake_client *referee = fake_join(fake, REFEREE);
    order(fake, referee, "'despawn','entity':3");
    order(fake, referee, "'despawn','entity':4");
    order(fake, referee,
          "'spawn','entity':{'name':'raft','kind':'platform','position':[0,900,0],"
          "'shape':{'mesh':{'points':[[0,0,0],[1,0,0],[0,0,2]],'triangles':[[0,1,2]]}}}");
    ck_assert_uint_lt(churn(fake, referee, &ada), 150);
    order(fake, referee, "'spawn','entity':{'kind':'static','shape':{'mesh':'rock'},'position':[0,209,0]}");
    order(fake, referee, "'teleport','entity':'raft','position':[0,204,0]");
    fake_send(fake, referee, "{'type':'command','command':'teleport','entity':%u,'position':[0,201,0]}",
              ada.client->entity);
    step(fake, &ada);

    ck_assert_uint_eq(ada.reconciled, 201);
    const orr_world *predicted = orr_predicted_world(ada.predictor);
    ck_assert_uint_eq(orr_list_entities(predicted, ORR_PLATFORM, NULL, 0), 1);
    ck_assert_uint_lt(count_definitions(predicted), 150);
    check_welcomes(fake, json_get(level, "scenario"), text_at(level, "digest"));
    stop_following(&ada);
    fake_close(fake);
}

START_TEST(a_change_costs_a_client_with_the_level_no_geometry)
{
    static const char *const changes[] = {
        "'teleport','entity':'door','position':[0,190,0]",
        "'despawn','entity':'door'",
        "'teleport','entity':'ground','position':[0,231,0]",
        "'retune','entity':'ground','friction':0.1",
        "'spawn','entity':{'kind':'platform','shape':{'mesh':'rock'},'position':[0,203,0],'friction':0.2}",
    };
    fake_room *fake = open_level(3000, NULL);
    follower ada = {0};
    follow(fake, &ada, "");
    fake_client *referee = fake_join(fake, REFEREE);
    ck_assert_uint_gt(ada.client->received_bytes, 300000);
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        size_t before = ada.client->received_bytes;
        fake_send(fake, referee, "{'type':'command','command':%s}", changes[i]);
        step(fake, &ada);
        ck_assert_uint_eq(ada.reconciled, i + 1);
        ck_assert_uint_lt(ada.client->received_bytes - before, 6000);
    }
    const char *digest = text_at(ada.client->welcome, "level.digest");
    fake_drop(fake, ada.client);
    follow(fake, &ada, digest);
    step(fake, &ada);
    ck_assert_uint_lt(ada.client->received_bytes, 9000);
    stop_following(&ada);
    fake_close(fake);
}

START_TEST(other_clients_get_geometry_whole_but_by_reference)
{
    fake_room *fake = open_level(3000, NULL);
    fake_client *referee = fake_join(fake, REFEREE), *ada = fake_join(fake, ",'image':true");
    fake_send(fake, referee,
              "{'type':'command','command':'teleport','entity':'ground','position':[0,231,0]}");
    fake_send(fake, ada, "{'type':'input'}");
    fake_wait(fake, FAKE_SECOND);
    ck_assert_int_eq(
        cJSON_GetArraySize(value_at(fake_event(ada, "teleport"), "definition.shape.mesh.triangles")), 3000);
    ck_assert_ptr_null(fake_next(ada, "scenery"));
    ck_assert_uint_gt(ada->received_bytes, 500000);
    ck_assert_uint_lt(ada->copied_bytes, 8000);
    fake_close(fake);
}

START_TEST(another_digest_gets_the_level_and_a_malformed_one_an_error)
{
    fake_room *fake = open_level(40, NULL), *other = open_level(41, NULL);
    const char *digest = text_at(fake_join(other, ",'have_level':''")->welcome, "level.digest");
    fake_client *ada = fake_join(fake, FOLLOWER, digest, digest);
    fake_wait(fake, FAKE_SECOND);
    ck_assert(value_at(ada->welcome, "level.scenario.meshes.rock") && fake_next(ada, "image"));
    fake_send(fake, ada, "{'type':'image','have_image':true}");
    ck_assert_str_eq(text_at(fake_next(ada, "error"), "code"), "bad_field");
    fake_close(other);
    fake_close(fake);
}

START_TEST(shared_output_keeps_its_order_however_it_is_written)
{
    test_random dice = {7};
    char *letters = allocate(4096, 1);
    for (int i = 0; i < 4096; i++)
        letters[i] = (char)random_below(&dice, 128);
    shared_text block = shared_adopt(letters, 4096);
    shared_output shared = {0};
    byte_queue own = {0};
    json_writer sent = {0}, written = {0};
    for (int turn = 0; turn < 3000 || own.size > 0; turn++) {
        splice_list splices = {0};
        for (size_t at = 0; turn < 3000 && (at += random_below(&dice, 9)) < 10;)
            splices_add(&splices, at,
                        shared_slice(block, random_below(&dice, 4000), 1 + random_below(&dice, 40)));
        if (turn < 3000) {
            json_writer whole = flatten("0123456789", 10, &splices);
            json_append(&sent, whole.text, whole.size);
            json_writer_free(&whole);
            shared_output_add(&shared, &splices, own.size);
            byte_queue_add(&own, "0123456789", 10);
        }
        splices_free(&splices);
        struct iovec pieces[8];
        size_t count = shared_output_front(&shared, &own, pieces, COUNT_OF(pieces));
        size_t before = written.size, most = before + random_below(&dice, 160);
        for (size_t i = 0; i < count; i++)
            json_append(&written, pieces[i].iov_base, pieces[i].iov_len);
        written.size = written.size < most ? written.size : most;
        shared_output_drop(&shared, &own, written.size - before);
    }
    ck_assert(written.size == sent.size && memcmp(written.text, sent.text, sent.size) == 0);
    ck_assert(shared.parts.count == 0 && shared.parts.bytes == 0);
    json_writer_free(&sent);
    json_writer_free(&written);
    byte_queue_free(&own);
    shared_release(&block);
}

static void spoil_level(fake_room *fake, fake_client *referee, bool removes)
{
    fake_send(fake, referee, "{'type':'command','command':'teleport','entity':'door','position':[1,200,-5]}");
    fake_send(fake, referee, "{'type':'command','command':'%s','entity':3,'shape':{'sphere':1}}",
              removes ? "despawn" : "retune");
    fake_send(fake, referee, "{'type':'command','command':'%s','entity':4,'shape':{'sphere':1}}",
              removes ? "despawn" : "retune");
    fake_send(fake, referee,
              "{'type':'command','command':'spawn','entity':{'kind':'static','shape':{'sphere':1},'position':"
              "[3,200,3]}}");
}

// The follower fails the test if it is ever stale.
START_TEST(a_predictor_follows_resets_and_reloads)
{
    fake_room *fake = open_level(50, NULL);
    fake_client *referee = fake_join(fake, REFEREE);
    follower f = {0};
    follow(fake, &f, "");
    for (int round = 0; round < 40; round++) {
        spoil_level(fake, referee, round % 2);
        if (round % 3)
            step(fake, &f);
        fake_send(fake, referee, "{'type':'command','command':'reset'}");
        ck_assert(cJSON_IsTrue(value_at(fake_last(referee, "result"), "ok")));
        step(fake, &f);
        ck_assert_uint_eq(orr_list_entities(orr_predicted_world(f.predictor), ORR_STATIC, NULL, 0), 43);
    }
    fake_client *newcomer = fake_join(fake, ",'role':'spectator','have_level':''");
    ck_assert_int_eq(cJSON_GetArraySize(value_at(newcomer->welcome, "level.removed")), 0);

    // With more entities than there were when the player joined.
    room_reload(fake->room,
                "{\"planets\":[{\"radius\":30}],\"entities\":[{\"kind\":\"static\",\"shape\":{\"sphere\":1},"
                "\"at\":{},\"repeat\":[{\"count\":60,\"lon_deg\":6}]}]}",
                NULL);
    uint32_t before = f.reconciled;
    for (int i = 0; i < 10; i++)
        step(fake, &f);
    ck_assert_uint_eq(f.reconciled, before + 9);
    orr_world *predicted = orr_predicted_world(f.predictor);
    ck_assert_uint_eq(orr_list_entities(predicted, ORR_STATIC, NULL, 0), 60);
    ck_assert(orr_get_world_def(predicted)->planets->radius == 30);
    fake_check_events(f.client, 0);
    newcomer = fake_join(fake, ",'role':'spectator'");
    ck_assert_int_eq(cJSON_GetArraySize(value_at(newcomer->welcome, "scenario.entities")), 61);
    stop_following(&f);
    fake_close(fake);
}

Suite *test_suite(void)
{
    return SUITE_OF(
        "level", welcomes_and_predictors_follow_any_changes_across_reconnects_and_a_restart,
        a_predictor_follows_resets_and_reloads, meshes_stay_known_while_unused_definitions_are_freed,
        a_change_costs_a_client_with_the_level_no_geometry, other_clients_get_geometry_whole_but_by_reference,
        another_digest_gets_the_level_and_a_malformed_one_an_error,
        shared_output_keeps_its_order_however_it_is_written);
}
