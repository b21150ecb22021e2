#include "proto/base/memory.h"
#include "proto/scenario/command.h"
#include "proto/wire/encode.h"
#include "tests/support/modules.h"
#include "tests/support/suite.h"

#include <stdlib.h>
#include <string.h>

// JSON here is written with ' for ".
static const char world[] =
    "{'planets':[{'name':'home','radius':200}],'buttons':['fire'],'data':{'round':1},"
    "'meshes':{'plate':{'points':[[0,0,0],[1,0,0],[0,0,-1]],'triangles':[[0,1,2]]}},"
    "'entities':[{'name':'ada','kind':'player','position':[0,200.51,0],'color':'#f80'},"
    "{'name':'bo','kind':'player','position':[5,200.51,5]},"
    "{'name':'crate','kind':'body','shape':{'box':[1,1,1]},'position':[4,200.5,0]},"
    "{'name':'buggy','kind':'car','position':[-6,201,0]},"
    "{'name':'wall','kind':'static','shape':{'box':[1,1,1]},'position':[0,200.5,9]}],"
    "'rules':'probe.wasm','templates':{'pellet':{'kind':'body','shape':{'sphere':0.2}}},"
    "'script':[{'tick':2,'entity':'ada','move':[0,1]},{'tick':4,'entity':'ada','buttons':['fire']},"
    "{'tick':6,'command':'impulse','entity':'crate','impulse':[0,90,0]}]}";

static const char *const every_command[] = {
    "{'command':'set_name','entity':6,'name':'Ada L.'}", // the guest
    ("{'command':'spawn','entity':{'name':'ball','kind':'body','shape':{'sphere':0.3},"
     "'at':{'lat_deg':88},'velocity':[0.1,-0.0,0],'data':[1]}}"),
    ("{'command':'spawn','entity':{'kind':'static','shape':{'mesh':'plate'},'position':[9,201,9],"
     "'rotation':[0,0.7,0,0.7]}}"),
    "{'command':'spawn','entity':{'kind':'joint','between':['ball'],'position':[0,203,7],'type':'hinge'}}",
    "{'command':'spawn','entity':{'kind':'car','position':[20,201,0],'driver':'bo','tuning':{'mass':900}}}",
    "{'command':'teleport','entity':'wall','position':[1,200.5,9],'rotation_deg':[0,33,0]}",
    "{'command':'impulse','entity':3,'impulse':[1,20,0],'point':[4.3,200.5,0],'type':'command','id':4}",
    "{'command':'set_velocity','entity':'crate','angular_velocity':[0,3,0]}",
    "{'command':'displace','entity':'ada','displacement':[1,0,0],'ticks':3}",
    "{'command':'retune','entity':'ada','tuning':{'move_speed':7},'camera':{'offset':[0,2,4]}}",
    "{'command':'retune','entity':'wall','shape':{'ramp':[1,1,2]},'friction':0.1}",
    ("{'command':'spawn','entity':{'kind':'platform','shape':{'box':[2,1,2]},'at':{'lat_deg':9},'waypoints':["
     "{'at':{'planet':'home','lat_deg':9.01,'heading_deg':0},'wait':0.1},{'position':[0,40,200]},{'at':{}}]}"
     "}"),
    ("{'command':'retune','entity':'buggy','shape':{'compound':[{'shape':{'box':[2,0.5,4]}},"
     "{'shape':{'ramp':[2,1,1]},'position':[0,0.7,1],'rotation_deg':[0,180,0]}]}}"),
    "{'command':'seat','entity':'bo','car':null}",
    "{'command':'seat','entity':'bo','car':'buggy'}",
    "{'command':'retune','entity':'buggy','tuning':{'seats':[[-0.4,0.4,0],[0.4,0.4,0.1]]}}",
    "{'command':'input','entity':'bo','move':[0.25,1],'handbrake':true,'buttons':['fire']}",
    "{'command':'attach','entity':'crate','to':'ada','offset':[0,1,0]}",
    "{'command':'attach','entity':'crate','to':'buggy','rotation':[0,0.7,0,0.7]}",
    "{'command':'detach','entity':'crate'}",
    "{'command':'knock_down','entity':'ada','impulse':[0,100,0],'hold':true}",
    "{'command':'get_up','entity':'ada'}",
    "{'command':'set_data','entity':'crate','data':{'hp':0.30000000000000004}}",
    "{'command':'set_data','data':null}",
    "{'command':'set_looks','entity':'ada','appearance':{'hat':true}}",
    "{'command':'set_looks','entity':'ada','color':null}",
    "{'command':'set_team','entity':'ada','team':'red'}",
    "{'command':'set_private','team':'red','data':[1]}",
    "{'command':'set_private','entity':'ada','data':2}",
    "{'command':'event','event':'alarm','entity':'ada','other':3,'amount':0.1,'vector':[1,2,3],'text':'hi'}",
    "{'command':'set_field','entity':'ada','fields':{'team':'red','ace':true}}",
    "{'command':'set_field','fields':{'answer':0.30000000000000004}}",
    "{'command':'teleport','entity':'crate','respawn':true}",
    "{'command':'despawn','entity':'ball'}",
};

static scenario *plan;
static match *game;
static json_error error;
static json_writer out;

static char *requote(const char *text)
{
    char *copy = copy_text(text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

static void start(void)
{
    match_destroy(game);
    scenario_destroy(plan);
    char *text = requote(world), path[PATH_MAX];
    test_module_path("probe", path);
    plan = scenario_parse(text, strlen(text), path, &error);
    free(text);
    ck_assert_msg(plan, "%s", error.message);
    game = match_create(plan, &error);
    ck_assert_ptr_nonnull(game);
}

static bool command(const char *quoted)
{
    char *text = requote(quoted);
    cJSON *object = json_parse(text, strlen(text), &error);
    ck_assert_msg(object, "%s", error.message);
    bool applied = match_command(game, object, NULL, &error);
    cJSON_Delete(object);
    free(text);
    return applied;
}

// Whether what has been written holds this, and forgets it.
static void check_written(const char *quoted)
{
    char *wanted = requote(quoted);
    ck_assert_msg(strstr(json_text(&out), wanted), "%s is not in %.3000s", wanted, out.text);
    free(wanted);
    out.size = 0;
}

static void check_same_match(const match *copy)
{
    json_writer other = {0};
    out.size = 0;
    encode_trace(&out, game);
    encode_world(&out, NULL, game);
    encode_trace(&other, copy);
    encode_world(&other, NULL, copy);
    ck_assert_msg(strcmp(json_text(&out), json_text(&other)) == 0, "the matches differ");
    json_writer_free(&other);
    out.size = 0;
}

START_TEST(records_alone_give_the_same_match)
{
    start();
    scenario_write(&out, NULL, plan);
    cJSON *header = json_parse(out.text, out.size, &error);
    scenario *copied_plan = scenario_read(&(json_reader){.root = header, .error = &error}, header);
    ck_assert_msg(copied_plan, "%s", error.message);
    match *copy = match_create(copied_plan, &error);
    orr_id guest = match_join(game, "ada", "ticket", NULL, &error);
    for (size_t tick = 0; tick < COUNT_OF(every_command) + 5; tick++) {
        if (tick < COUNT_OF(every_command))
            ck_assert_msg(command(every_command[tick]), "%s: %s", every_command[tick], error.message);
        if (tick == 9)
            ck_assert(match_leave(game, guest, "dropped"));
        const match_record *record = match_step(game, &(orr_input){.entity = guest, .move = {5000, 1}}, 1);
        bool malformed;
        const match_record *again = match_replay(copy, record, &malformed, &error);
        ck_assert_msg(!malformed, "%s", error.message);
        ck_assert_uint_eq(again->action_count, record->action_count);
        for (uint32_t i = 0; i < record->action_count; i++)
            ck_assert_pstr_eq(again->actions[i].text, record->actions[i].text);
        check_same_match(copy);
    }
    match_destroy(copy);
    scenario_destroy(copied_plan);
    cJSON_Delete(header);
}

START_TEST(every_described_command_is_tried_here_and_refused_by_other_kinds)
{
    start();
    for (uint32_t type = 0; command_at(type); type++) {
        const orr_command_info *info = command_at(type);
        bool tried = false;
        for (size_t i = 0; i < COUNT_OF(every_command); i++)
            tried |= strstr(every_command[i], info->name) == every_command[i] + strlen("{'command':'");
        ck_assert_msg(tried, "every_command lacks %s", info->name);
        orr_entity entity;
        for (orr_id id = 1;
             orr_describe_command(type) && info->kinds && orr_get_entity(match_world(game), id, &entity);
             id++) {
            orr_error refusal = {0};
            orr_apply(match_world(game), &(orr_command){.type = (int32_t)type, .entity = id, .ticks = 1},
                      &refusal);
            if (!(info->kinds >> entity.kind & 1))
                ck_assert_msg(refusal.status == ORR_WRONG_KIND, "entity %u took %s", id, info->name);
        }
    }
    orr_error refusal;
    ck_assert(!orr_apply(match_world(game), &(orr_command){.type = 99, .entity = 1}, &refusal));
    ck_assert_str_eq(refusal.field, "type");
}

START_TEST(a_refused_command_says_why_and_changes_nothing)
{
    static const struct {
        const char *command, *message;
        orr_status status;
    } cases[] = {
        {"{'command':'telport'}", "did you mean \"teleport\"", ORR_INVALID},
        {"{'command':'teleport','entity':'ada','postion':[0,0,0]}", "needs one of \"position\"", ORR_INVALID},
        {"{'command':'despawn','entity':'crat'}", "did you mean \"crate\"", ORR_NO_ENTITY},
        {"{'command':'despawn','entity':'guest'}", "no entity is named", ORR_NO_ENTITY},
        {"{'command':'despawn','entity':99}", "no entity has the id 99", ORR_NO_ENTITY},
        {"{'command':'knock_down','entity':'wall'}", "", ORR_WRONG_KIND},
        {"{'command':'set_team','entity':'wall','team':'red'}", "must be a player", ORR_WRONG_KIND},
        {"{'command':'set_private','entity':'buggy','data':1}", "must be a player", ORR_WRONG_KIND},
        {"{'command':'input','entity':'ada','move':[0,2]}", "move[1]: must be from", ORR_INVALID},
        {"{'command':'input','entity':'ada','buttons':['fir']}", "buttons[0]: ", ORR_INVALID},
        {"{'command':'attach','entity':'crate','to':'crate'}", "to: is the entity itself", ORR_INVALID},
        {"{'command':'attach','entity':'crate','to':'ada','offset':[0,1e4,0]}", "offset[1]: must",
         ORR_INVALID},
        {"{'command':'detach','entity':'crate'}", "entity: is not attached", ORR_WRONG_KIND},
        {"{'command':'retune','entity':'buggy','tuning':{'seats':[[0,0,0],[0,99,0]]}}", "seats[1][1]: must",
         ORR_INVALID},
        {"{'command':'spawn','entity':{'kind':'platform','shape':{'sphere':1},'waypoints':[{'at':{'lat_deg':"
         "91}}]}}",
         "waypoints[0].at.lat_deg: must", ORR_INVALID},
        {"{'command':'impulse','entity':'crate','impulse':[1e300,0,0]}", "impulse[0]: must be from",
         ORR_INVALID},
        {"{'command':'retune','entity':'ada','tuning':{'sped':1}}", "tuning.sped: unknown key", ORR_INVALID},
        {"{'command':'retune','entity':'ada','move_speed':1}", "belongs in the player's \"tuning\"",
         ORR_INVALID},
        {"{'command':'retune','entity':'ada'}", "needs a key to change", ORR_INVALID},
        {"{'command':'spawn','entity':{'kind':'car','name':'ada'}}", "another entity", ORR_BLOCKED},
        {"{'command':'spawn','entity':{'kind':'car','driver':'crate'}}", "player on foot", ORR_WRONG_KIND},
        {"{'command':'spawn','entity':{'kind':'static','shape':{'mesh':'rock.obj'}}}", "no file may be read",
         ORR_INVALID},
        {"{'command':'retune','entity':'crate','shape':{'hull':{'file':'rock.obj'}}}", "no file may be read",
         ORR_INVALID},
    };
    start();
    match_join(game, "guest", NULL, NULL, &error);
    uint64_t hash = match_step(game, NULL, 0)->hash;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_msg(!command(cases[i].command), "%s was applied", cases[i].command);
        ck_assert_msg(strstr(error.message, cases[i].message) && error.status == cases[i].status,
                      "%s gave %d, %s", cases[i].command, error.status, error.message);
    }
    ck_assert_uint_eq(orr_hash(match_world(game)), hash);
    ck_assert_uint_eq(match_step(game, NULL, 0)->action_count, 0);
}

static void write_events(const match_record *record)
{
    for (uint32_t i = 0; i < record->event_count; i++)
        encode_event(&out, game, &record->events[i], ENCODE_WIRE);
}

START_TEST(events_tell_what_changed)
{
    start();
    orr_id guest = match_join(game, "a\"b", "secret", NULL, &error);
    ck_assert(match_leave(game, guest, "kicked") && !match_leave(game, guest, "kicked"));
    write_events(match_step(game, NULL, 0));
    ck_assert_ptr_null(strstr(json_text(&out), "secret"));
    check_written("{'seq':2,'tick':1,'kind':'join','entity':6,'name':'a\\'b'},"
                  "{'seq':3,'tick':1,'kind':'despawn','entity':6,'name':'a\\'b'},"
                  "{'seq':4,'tick':1,'kind':'leave','entity':6,'name':'a\\'b','reason':'kicked'}");
    ck_assert(command("{'command':'teleport','entity':'wall','position':[1,200.5,9]}"));
    write_events(match_step(game, NULL, 0));
    check_written("'definition':{'id':5,'kind':'static','name':'wall','position':[1,200.5,9],'rotation':[0,0,"
                  "0,1],'shape':{'box':[1,1,1]}}");
    match_step(game, NULL, 0);
    write_events(match_step(game, NULL, 0));
    check_written("'kind':'button','entity':1,'name':'ada','button':'fire','position':[");
}

START_TEST(a_welcome_shows_the_world_as_it_is_now)
{
    start();
    ck_assert(command("{'command':'retune','entity':'ada','tuning':{'move_speed':7}}"));
    ck_assert(command("{'command':'despawn','entity':'wall'}"));
    encode_world(&out, NULL, game);
    ck_assert_ptr_null(strstr(json_text(&out), "wall"));
    ck_assert_ptr_null(strstr(out.text, "script"));
    ck_assert_ptr_nonnull(strstr(out.text, "\"tuning\":{\"move_speed\":7}"));
    check_written("'data':{'round':1},'entities':[{'id':1,'kind':'player','name':'ada','color':'#ff8800','"
                  "position':[0,200.51,0]");
}

START_TEST(a_camera_can_be_cut_off_an_entity)
{
    start();
    size_t camera_at = encode_entity(&out, game, 1, ENCODE_WIRE);
    ck_assert_uint_eq(encode_entity(&out, game, 99, ENCODE_WIRE), 0);
    ck_assert_str_eq(json_text(&out) + camera_at,
                     ",\"camera\":{\"position\":[0,202.01,3],\"forward\":[0,0,-1]}}");
    out.size = 0;
}

static uint64_t step_to(uint64_t tick)
{
    while (match_last_record(game)->tick < tick)
        match_step(game, NULL, 0);
    return match_last_record(game)->hash;
}

START_TEST(the_script_goes_on_from_a_restored_tick)
{
    for (uint64_t tick = 3; tick <= 6; tick += 3) {
        start();
        step_to(tick);
        orr_checkpoint *saved = orr_create_checkpoint();
        ck_assert_int_eq(orr_save_checkpoint(match_world(game), saved), ORR_OK);
        uint64_t hash = step_to(20);
        ck_assert_int_eq(orr_restore_checkpoint(match_world(game), saved), ORR_OK);
        match_state state = {.label_count = 0};
        state.labels = match_labels(game, &state.label_count);
        ck_assert(match_restore(game, &state, &error));
        ck_assert_uint_eq(step_to(20), hash);
        orr_destroy_checkpoint(saved);
    }
    ck_assert(!match_restore(game, &(match_state){.room_data = "{"}, &error));
    ck_assert(!match_restore(game, &(match_state){&(match_label){.id = 77}, 1}, &error));
}

START_TEST(inputs_are_recorded_in_order_and_win_over_the_script)
{
    start();
    step_to(2);
    const match_record *record =
        match_step(game, (orr_input[]){{.entity = 2, .move = {9999}}, {.entity = 1, .brake = 5}}, 2);
    ck_assert_uint_eq(record->input_count, 2);
    ck_assert_mem_eq(record->inputs,
                     ((orr_input[]){{.entity = 1, .brake = 5}, {.entity = 2, .move = {1000}}}),
                     2 * sizeof(orr_input));
}

Suite *test_suite(void)
{
    return SUITE_OF("match", records_alone_give_the_same_match,
                    every_described_command_is_tried_here_and_refused_by_other_kinds,
                    a_refused_command_says_why_and_changes_nothing, events_tell_what_changed,
                    a_welcome_shows_the_world_as_it_is_now, a_camera_can_be_cut_off_an_entity,
                    the_script_goes_on_from_a_restored_tick,
                    inputs_are_recorded_in_order_and_win_over_the_script);
}
