// What clients are shown: interest, deltas, events, images and the debug stream.
#include "proto/base/digest.h"
#include "proto/base/memory.h"
#include "proto/wire/encode.h"
#include "tests/support/fake_room.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <stdlib.h>
#include <string.h>

#define EVERY_KIND                                                                                           \
    ",'entities':[{'name':'wall','kind':'static','shape':{'box':[1,1,1]},'position':[0,200.5,-9]},"          \
    "{'name':'crate','kind':'body','shape':{'box':[1,1,1]},'position':[3,200.6,-3]},"                        \
    "{'name':'bo','kind':'player'},{'name':'car','kind':'car','position':[-8,201,0],'driver':'bo'},"         \
    "{'name':'lift','kind':'platform','shape':{'box':[2,0.2,2]},'position':[0,203,6],"                       \
    "'angular_velocity':[0,1,0]},{'name':'gate','kind':'zone','shape':{'sphere':4},'position':[0,200,-5]}]," \
    "'script':[{'tick':20,'entity':'bo','move':[0.4,1]}]"
#define REFEREE ",'role':'referee','snapshots':false"
#define MAX_ID 256
#define MAX_ROW 256

// A reader of deltas, written from docs/protocol.md.
typedef struct tracked {
    const cJSON *layout, *name; // no layout: not in view
    int64_t row[MAX_ROW], trend[MAX_ROW];
} tracked;

static void add_values(int64_t *sums, const cJSON *first)
{
    for (const cJSON *value = first; value; value = value->next)
        *sums++ += (int64_t)value->valuedouble;
}

static void apply_delta(tracked *known, const cJSON *layouts, const cJSON *delta)
{
    const cJSON *entry;
    if (cJSON_IsTrue(json_get(delta, "reset")))
        memset(known, 0, MAX_ID * sizeof *known);
    cJSON_ArrayForEach(entry, json_get(delta, "remove")) known[entry->valueint].layout = NULL;
    cJSON_ArrayForEach(entry, json_get(delta, "update"))
        add_values(known[entry->child->valueint].trend, entry->child->next);
    for (tracked *entity = known; entity < known + MAX_ID; entity++)
        for (int i = 0; entity->layout && i < MAX_ROW; i++)
            entity->row[i] += entity->trend[i];
    cJSON_ArrayForEach(entry, json_get(delta, "add"))
    {
        const cJSON *id = entry->child, *layout = id->next, *name = layout->next;
        known[id->valueint] =
            (tracked){.layout = cJSON_GetArrayItem(layouts, layout->valueint), .name = name};
        add_values(known[id->valueint].row, name->next);
    }
}

static cJSON *build_value(const cJSON *field, int64_t value)
{
    const char *type = text_at(field, "type");
    if (strcmp(type, "number") == 0)
        return cJSON_CreateNumber((double)value / number_at(field, "scale"));
    if (strcmp(type, "bool") == 0)
        return cJSON_CreateBool(value != 0);
    return value ? cJSON_CreateNumber((double)value) : cJSON_CreateNull();
}

static cJSON *build_entity(const tracked *known, int id)
{
    cJSON *entity = cJSON_Duplicate(json_get(known->layout, "base"), true);
    cJSON_AddNumberToObject(entity, "id", id);
    if (cJSON_IsString(known->name))
        cJSON_AddStringToObject(entity, "name", known->name->valuestring);
    const int64_t *row = known->row;
    for (const cJSON *field = json_get(known->layout, "fields")->child; field; field = field->next) {
        const cJSON *count = json_get(field, "count"), *step = json_get(field, "path")->child;
        cJSON *value = count ? cJSON_CreateArray() : build_value(field, *row++), *parent = entity;
        for (int i = 0; count && i < count->valueint; i++)
            cJSON_AddItemToArray(value, build_value(field, *row++));
        for (; step->next; step = step->next)
            parent = cJSON_IsString(step) ? cJSON_GetObjectItem(parent, step->valuestring)
                                          : cJSON_GetArrayItem(parent, step->valueint);
        cJSON_AddItemToObject(parent, step->valuestring, value);
    }
    return entity;
}

// Returns a bit for each layout that it met.
static uint32_t check_twins(fake_client *plain, fake_client *compact)
{
    tracked *known = allocate(MAX_ID, sizeof *known);
    uint32_t layouts_met = 0;
    for (const cJSON *snapshot; (snapshot = fake_next(plain, "snapshot"));) {
        const cJSON *delta = fake_next(compact, "delta"), *added;
        apply_delta(known, json_get(compact->welcome, "layouts"), delta);
        cJSON_ArrayForEach(added, json_get(delta, "add")) layouts_met |= 1u << added->child->next->valueint;
        cJSON *rebuilt = cJSON_CreateArray();
        for (int id = 0; id < MAX_ID; id++)
            if (known[id].layout)
                cJSON_AddItemToArray(rebuilt, build_entity(&known[id], id));
        if (!cJSON_Compare(rebuilt, json_get(snapshot, "entities"), true))
            ck_abort_msg("tick %.0f was rebuilt as %.3000s", number_at(snapshot, "tick"),
                         cJSON_PrintUnformatted(rebuilt));
        cJSON_Delete(rebuilt);
    }
    free(known);
    return layouts_met;
}

static void stir(fake_room *fake, fake_client *referee, fake_client *player, test_random *dice)
{
    fake_send(fake, player, "{'type':'input','move':[%f,1],'look':[0.03,0],'jump':%s}",
              random_between(dice, -1, 1), random_below(dice, 20) ? "false" : "true");
    uint32_t choice = random_below(dice, 60);
    if (choice == 0)
        fake_send(fake, referee, "{'type':'command','command':'knock_down','entity':%u}", player->entity);
    if (choice == 1)
        fake_send(fake, referee,
                  "{'type':'command','command':'teleport','entity':'crate','position':[%u,203,0]}",
                  random_below(dice, 30));
    if (choice == 2)
        fake_send(fake, referee,
                  "{'type':'command','command':'spawn','entity':{'kind':'body','shape':{'sphere':0.3},"
                  "'position':[2,204,2],'velocity':[9,0,0],'lifetime':1}}");
}

START_TEST(deltas_rebuild_every_snapshot_exactly)
{
    fake_room *fake = fake_open(EVERY_KIND, room_default_options(), NULL);
    fake_client *referee = fake_join(fake, REFEREE), *ada = fake_join(fake, ",'name':'é\\'x'");
    // Pairs that differ only in `deltas`. Each pair stalls at its own times, so they are out of step.
    static const char *const views[] = {"", ",'cameras':false", ",'center':[0,200,0],'view_radius':12",
                                        ",'follow':3,'view_limit':3,'cameras':false"};
    fake_client *pairs[COUNT_OF(views)][2];
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        pairs[i][0] = fake_join(fake, ",'role':'spectator'%s", views[i]);
        pairs[i][1] = fake_join(fake, ",'role':'spectator','deltas':true%s", views[i]);
    }
    test_random dice = {3};
    for (int tick = 0; tick < 450; tick++) {
        stir(fake, referee, ada, &dice);
        fake_client **pair = pairs[random_below(&dice, COUNT_OF(views))];
        pair[0]->stalled = pair[1]->stalled = random_below(&dice, 5) == 0;
        for (int i = 0; tick == 301 && i < 2; i++)
            fake_send(fake, pairs[0][i], "{'type':'view','cameras':false}");
        fake_ticks(fake, 1);
    }
    uint32_t layouts_met = 0;
    for (size_t i = 0; i < COUNT_OF(views); i++)
        layouts_met |= check_twins(pairs[i][0], pairs[i][1]);
    ck_assert_uint_eq(layouts_met, 0x6ff); // all but a static's and a joint's
    ck_assert_uint_gt(room_get_stats(fake->room).skipped_snapshots, 20);
    ck_assert_uint_lt(pairs[1][1]->received_bytes, pairs[1][0]->received_bytes / 2);
    fake_close(fake);
}

static bool is_seen_at(fake_room *fake, fake_client *referee, fake_client *viewer, double x)
{
    fake_send(fake, referee,
              "{'type':'command','command':'teleport','entity':'lift','position':[%f,200.5,0]}", x);
    fake_ticks(fake, 3);
    return entity_in(fake_last(viewer, "snapshot"), match_find_name(fake->game, "lift")) != NULL;
}

START_TEST(the_edge_of_the_view_has_hysteresis)
{
    room_options options = room_default_options();
    options.view_radius = 100;
    fake_room *fake = fake_open(
        ",'entities':[{'name':'lift','kind':'platform','shape':{'sphere':10},'position':[500,0,0]}]", options,
        NULL);
    fake_client *referee = fake_join(fake, REFEREE), *ada = fake_join(fake, ",'view_radius':1e6");
    ck_assert(!is_seen_at(fake, referee, ada, 111));
    ck_assert(is_seen_at(fake, referee, ada, 109));
    ck_assert(is_seen_at(fake, referee, ada, 124));
    ck_assert(!is_seen_at(fake, referee, ada, 126));
    ck_assert(!is_seen_at(fake, referee, ada, 124));
    fake_close(fake);
}

START_TEST(a_limit_keeps_the_nearest_and_cameras_can_be_left_out)
{
    fake_room *fake = fake_open("", room_default_options(), NULL);
    fake_client *far = fake_join(fake, ",'name':'a'");
    fake_join(fake, ",'name':'b'");
    fake_client *near = fake_join(fake, ",'name':'c'"),
                *own = fake_join(fake, ",'view_limit':2,'cameras':false");
    fake_ticks(fake, 3);
    const cJSON *snapshot = fake_last(own, "snapshot");
    ck_assert_int_eq(cJSON_GetArraySize(json_get(snapshot, "entities")), 2);
    ck_assert_ptr_nonnull(json_get(entity_in(snapshot, own->entity), "camera"));
    ck_assert(entity_in(snapshot, near->entity) && !json_get(entity_in(snapshot, near->entity), "camera"));
    ck_assert_ptr_nonnull(json_get(entity_in(fake_last(far, "snapshot"), own->entity), "camera"));
    fake_close(fake);
}

static void make_events(fake_room *fake, fake_client *referee, int ticks, int bytes)
{
    for (int i = 0; i < ticks; i++) {
        fake_send(fake, referee, "{'type':'command','command':'set_data','data':'%0*d'}", bytes, i);
        fake_ticks(fake, 1);
    }
}

START_TEST(a_slow_reader_skips_snapshots_and_loses_no_event)
{
    fake_room *fake = fake_open("", room_default_options(), NULL);
    fake_client *referee = fake_join(fake, REFEREE), *slow = fake_join(fake, ",'name':'slow'");
    fake_ticks(fake, 2);
    slow->stalled = true;
    make_events(fake, referee, 100, 20000);
    ck_assert_uint_lt(slow->pending, 100000);
    ck_assert_double_eq(number_at(fake_last(slow, "snapshot"), "tick"), 3);
    slow->stalled = false;
    fake_ticks(fake, 6);
    ck_assert_double_gt(number_at(fake_next(slow, "snapshot"), "tick"), 102);
    ck_assert_uint_eq(fake_check_events(slow, 0), match_event_seq(fake->game));
    ck_assert_uint_eq(fake_check_events(referee, 0), match_event_seq(fake->game));
    fake_close(fake);
}

START_TEST(a_reader_past_the_kept_events_is_cut_off_and_told_what_it_missed)
{
    fake_room *fake = fake_open("", room_default_options(), NULL);
    fake_client *referee = fake_join(fake, REFEREE), *slow = fake_join(fake, ",'name':'slow'");
    slow->stalled = true;
    make_events(fake, referee, 200, 30000);
    ck_assert_pstr_eq(slow->closed, "too_slow");
    fake_client *back = fake_join(fake, ",'resume':'%s','since':0", text_at(slow->welcome, "resume"));
    uint64_t missed = (uint64_t)number_at(back->welcome, "missed");
    ck_assert(missed > 0 && missed < 80);
    fake_ticks(fake, 12);
    ck_assert_uint_eq(fake_check_events(back, missed), match_event_seq(fake->game));
    fake_close(fake);
}

static double events_missed_since_the_start(fake_room *fake)
{
    return number_at(fake_join(fake, REFEREE ",'since':0")->welcome, "missed");
}

START_TEST(old_events_are_forgotten_down_to_a_mebibyte)
{
    fake_room *fake = fake_open(",'tick_rate':10", room_default_options(), NULL);
    fake_client *referee = fake_join(fake, REFEREE);
    make_events(fake, referee, 60, 30000);
    ck_assert_double_eq(events_missed_since_the_start(fake), 0);
    fake_ticks(fake, 1201);
    make_events(fake, referee, 1, 10);
    ck_assert_double_eq(events_missed_since_the_start(fake), 25);
    fake_close(fake);
}

START_TEST(far_events_can_be_declined)
{
    fake_room *fake = fake_open(",'buttons':['fire']", room_default_options(), NULL);
    fake_client *ada = fake_join(fake, ",'far_events':false,'view_radius':2");
    fake_client *bo = fake_join(fake, ",'far_events':false,'view_radius':2");
    fake_send(fake, bo, "{'type':'input','buttons':['fire']}");
    fake_ticks(fake, 3);
    ck_assert(fake_event(bo, "button") && !fake_event(ada, "button") && fake_event(ada, "join"));
    fake_close(fake);
}

static size_t decode(const char *base64, uint8_t *bytes)
{
    size_t size;
    ck_assert(base64_read(bytes, &size, base64, strlen(base64)));
    return size;
}

static orr_predictor *load_predictor(fake_client *client)
{
    const cJSON *part = fake_next(client, "image");
    size_t size = (size_t)number_at(part, "size"), done = 0;
    uint8_t *image = allocate(size + 2, 1);
    for (; part && done < size; part = done < size ? fake_next(client, "image") : part) {
        ck_assert_uint_eq((size_t)number_at(part, "offset"), done);
        done += decode(text_at(part, "data"), image + done);
    }
    ck_assert_uint_eq(done, size);
    orr_predictor *predictor = orr_create_predictor(image, size, client->entity, NULL);
    ck_assert_ptr_nonnull(predictor);
    free(image);
    return predictor;
}

static orr_status reconcile(orr_predictor *predictor, const cJSON *snapshot, orr_vec3 *correction)
{
    static uint8_t exact[1 << 16];
    ck_assert_uint_lt(strlen(text_at(snapshot, "exact")), sizeof exact);
    size_t size = decode(text_at(snapshot, "exact"), exact);
    return orr_reconcile(predictor, (uint32_t)number_at(snapshot, "ack"), exact, size, correction, NULL);
}

START_TEST(an_image_and_exact_states_predict_with_no_correction)
{
    fake_room *fake = fake_open("", room_default_options(), NULL);
    fake_client *referee = fake_join(fake, REFEREE), *ada = fake_join(fake, ",'image':true,'exact':true");
    fake_ticks(fake, 3);
    orr_predictor *predictor = load_predictor(ada);
    orr_vec3 correction;
    ck_assert_int_eq(reconcile(predictor, fake_last(ada, "snapshot"), &correction), ORR_OK);
    for (uint32_t seq = 1; seq <= 90; seq++) {
        fake_send(fake, ada, "{'type':'input','seq':%u,'tick':%u,'move':[0,1],'look':[0.01,0],'jump':%s}",
                  seq, seq + 3, seq == 40 ? "true" : "false");
        orr_predict(
            predictor, seq,
            &(orr_input){ada->entity, {0, 1000}, {1000, 0}, .buttons = seq == 40 ? ORR_BUTTON_JUMP : 0});
        if (seq < 9 || seq % 3)
            continue;
        fake_ticks(fake, 3);
        ck_assert_int_eq(reconcile(predictor, fake_last(ada, "snapshot"), &correction), ORR_OK);
        ck_assert(correction.x == 0 && correction.y == 0 && correction.z == 0);
    }
    fake_send(fake, referee,
              "{'type':'command','command':'spawn','entity':{'kind':'static','shape':{'sphere':1},"
              "'position':[0,300,0]}}");
    fake_send(fake, ada, "{'type':'image'}");
    fake_ticks(fake, 3);
    ck_assert_int_eq(reconcile(predictor, fake_last(ada, "snapshot"), &correction), ORR_STALE);
    orr_destroy_predictor(predictor);
    fake_close(fake);
}

static fake_room *open_large(size_t max_pending_bytes)
{
    json_writer more = {0};
    json_append(&more, ",'entities':[", strlen(",'entities':["));
    for (int i = 0; i < 3000; i++) {
        json_begin_object(&more, NULL);
        json_splice(&more, "'kind':'static','shape':{'sphere':1}",
                    strlen("'kind':'static','shape':{'sphere':1}"));
        json_vec3(&more, "position", (orr_vec3){3 * i, 900, 0}, 0);
        json_end_object(&more);
    }
    json_end_array(&more);
    room_options options = room_default_options();
    options.max_pending_bytes = max_pending_bytes;
    fake_room *fake = fake_open(json_text(&more), options, NULL);
    json_writer_free(&more);
    return fake;
}

START_TEST(an_image_larger_than_the_allowance_goes_as_fast_as_it_is_read)
{
    fake_room *fake = open_large(20000);
    fake_client *ada = fake_join(fake, ",'name':'ada'"), *stuck = fake_join(fake, ",'name':'stuck'");
    fake_ticks(fake, 1);
    stuck->stalled = true;
    fake_send(fake, stuck, "{'type':'image'}");
    for (int i = 0; i < 30; i++) {
        fake_send(fake, ada, "{'type':'image'}");
        fake_ticks(fake, 1);
    }
    ck_assert_uint_lt(stuck->pending, 70000);
    orr_destroy_predictor(load_predictor(ada));
    ck_assert_double_gt(number_at(ada->read, "size"), 100000);
    ck_assert_ptr_null(fake_next(ada, "image"));
    fake_wait(fake, 11 * FAKE_SECOND);
    orr_destroy_predictor(load_predictor(ada));
    ck_assert_ptr_null(fake_next(ada, "image"));
    ck_assert_pstr_eq(stuck->closed, "too_slow");
    fake_close(fake);
}

START_TEST(each_welcome_shows_the_world_as_it_is_then)
{
    static const char *const changes[] = {
        "'command':'set_data','entity':'wall','data':1",
        "'command':'set_data','entity':'wall','data':2",
        "'command':'teleport','entity':'wall','position':[0,210,0]",
        "'command':'retune','entity':'wall','shape':{'sphere':2}",
        "'command':'seat','entity':'bo','car':null",
        "'command':'set_velocity','entity':'lift','angular_velocity':[0,2,0]",
        "'command':'despawn','entity':'crate'",
        "'command':'set_data','data':3",
    };
    room_options options = room_default_options();
    options.lockstep = true;
    fake_room *fake = fake_open(EVERY_KIND, options, NULL);
    fake_client *referee = fake_join(fake, REFEREE);
    const cJSON *before = json_get(referee->welcome, "scenario");
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        fake_send(fake, referee, "{'type':'command',%s}", changes[i]);
        const cJSON *shown = json_get(fake_join(fake, ",'role':'spectator'")->welcome, "scenario");
        json_writer out = {0};
        encode_world(&out, NULL, fake->game);
        cJSON *fresh = cJSON_Parse(json_text(&out));
        ck_assert_msg(cJSON_Compare(shown, fresh, true) && !cJSON_Compare(shown, before, true), "%s",
                      changes[i]);
        cJSON_Delete(fresh);
        json_writer_free(&out);
        before = shown;
    }
    fake_close(fake);
}

START_TEST(the_debug_stream_shows_contacts_and_wheels_in_view)
{
    fake_room *fake = fake_open(EVERY_KIND, room_default_options(), NULL);
    fake_client *all = fake_join(fake, ",'role':'spectator'");
    fake_client *far = fake_join(fake, ",'role':'spectator','debug':true,'center':[0,-200,0]");
    fake_ticks(fake, 3);
    ck_assert_ptr_null(json_get(fake_last(all, "snapshot"), "debug"));
    fake_send(fake, all, "{'type':'view','debug':true}");
    fake_ticks(fake, 21);
    const cJSON *debug = json_get(fake_last(all, "snapshot"), "debug");
    ck_assert_int_eq(cJSON_GetArraySize(json_get(debug, "wheels")), 4);
    ck_assert_double_gt(number_at(debug, "wheels.3.grip"), 0);
    ck_assert_double_eq(number_at(debug, "contacts.0.a") + number_at(debug, "contacts.0.b"),
                        match_find_name(fake->game, "crate"));
    debug = json_get(fake_last(far, "snapshot"), "debug");
    ck_assert(debug && !value_at(debug, "wheels.0") && !value_at(debug, "contacts.0"));
    fake_close(fake);
}

Suite *test_suite(void)
{
    return SUITE_OF("room_views", deltas_rebuild_every_snapshot_exactly, the_edge_of_the_view_has_hysteresis,
                    a_limit_keeps_the_nearest_and_cameras_can_be_left_out,
                    a_slow_reader_skips_snapshots_and_loses_no_event,
                    a_reader_past_the_kept_events_is_cut_off_and_told_what_it_missed,
                    old_events_are_forgotten_down_to_a_mebibyte, far_events_can_be_declined,
                    an_image_and_exact_states_predict_with_no_correction,
                    an_image_larger_than_the_allowance_goes_as_fast_as_it_is_read,
                    each_welcome_shows_the_world_as_it_is_then,
                    the_debug_stream_shows_contacts_and_wheels_in_view);
}
