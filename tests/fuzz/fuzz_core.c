// Makes any calls, with any numbers, on a session that is alone or that a real room keeps alive. Its
// picture must stay finite and in order, and its messages must be JSON.
#include "tests/support/rig.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SECONDS 1.0
#define MAX_LIST 48

static const char scenario[] =
    "{'planets':[{'radius':20}],'rules':'athlete.wasm','spawns':[{'position':[0,20.5,0]}],"
    "'limits':{'players':2,'cars':1,'bodies':24,'statics':1,'platforms':1,'zones':1,'joints':20,"
    "'contacts':64,'occupants':8},'entities':[{'kind':'car','position':[2.5,21,0]}]}";

static const uint8_t *next, *end;

static uint8_t byte(void)
{
    return next < end ? *next++ : 0;
}

static double number(void)
{
    static const double edges[] = {NAN, INFINITY, -INFINITY, -1, 0.5, 1e300, 4294967295.0, 4e15, 9e15, 1e5};
    uint8_t choice = byte();
    return choice < 200 ? choice % 40 : edges[choice % 10];
}

static const char *word(void)
{
    static const char *const words[] = {
        "",    "player",  "car",     "walking",  "ragdoll",       "position",  "rotation", "camera.forward",
        "all", "lead",    "tick",    "entity",   "snapshot_rate", "tick_rate", "lockstep", "physics",
        "ab",  "release", "despawn", "teleport", "bad_resume",    "event_seq", "driving",  "history_ticks"};
    return words[byte() % (sizeof words / sizeof *words)];
}

static uint32_t list(double numbers[MAX_LIST])
{
    uint32_t count = byte() % MAX_LIST;
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = i < 8 ? number() : 0;
    return count;
}

static void describe_welcome(orr_session *session, double now)
{
    orr_session_begin_welcome(session);
    orr_session_welcome_value(session, "tick_rate", 60);
    orr_session_welcome_value(session, "snapshot_rate", 20);
    orr_session_welcome_value(session, "entity", 1);
    orr_session_add_layout(session, word(), "walking");
    orr_session_add_layout_field(session, "position", 1, 3);
    orr_session_add_layout_field(session, "camera.forward", 1, 3);
    for (int parts = byte() % 8; parts > 0; parts--) {
        const char *text = word();
        double value = number();
        uint8_t part = byte();
        if (part % 4 == 0)
            orr_session_add_layout_field(session, text, value, part / 4 % 6);
        else if (part % 4 == 1)
            orr_session_add_rule_field(session, text, "all", part / 4 % 3, value);
        else
            orr_session_welcome_value(session, text, value);
    }
    orr_session_end_welcome(session, now, number());
}

static void give_delta(orr_session *session, double now)
{
    double numbers[MAX_LIST];
    double tick = orr_session_get(session, ORR_SESSION_SERVER_TICK) + number();
    orr_session_begin_delta(session, tick, byte() & 1);
    for (int parts = byte() % 8; parts > 0; parts--) {
        uint8_t part = byte();
        uint32_t count = list(numbers);
        if (part % 8 == 0)
            orr_session_delta_remove(session, count);
        else if (part % 8 == 1)
            orr_session_delta_update(session, numbers, count);
        else if (part % 8 == 2)
            orr_session_delta_unset(session, count);
        else if (part % 8 == 3)
            orr_session_delta_set(session, part / 8 % 4, part / 32, numbers, count % 3);
        else if (part % 8 == 4)
            orr_session_delta_pace(session, "lead", -number());
        else
            orr_session_delta_add(session, numbers, count);
    }
    bool has_exact = byte() % 4 == 0;
    orr_session_end_delta(session, now, next, has_exact ? (uint32_t)(end - next) : 0);
}

static void give_event(rig_host *host, double now, double value, const char *kind)
{
    double tick = number();
    if (orr_session_take_event(host->session, now, value, tick, kind, byte() % 4) > 0 && host->waiting)
        cJSON_AddItemToArray(host->waiting, cJSON_CreateObject());
}

static void call(rig_host *host)
{
    orr_session *session = host->session;
    double now = rig_now(host->rig);
    uint8_t choice = byte();
    uint8_t small = byte();
    double value = number();
    const char *text = word();
    uint32_t rest = (uint32_t)(end - next);
    switch (choice % 16) {
    case 0:
        describe_welcome(session, now);
        break;
    case 1:
    case 2:
        give_delta(session, now);
        break;
    case 3:
        give_event(host, now, value, text);
        break;
    case 4:
        orr_session_take_image(session, text, small, small % 3, next, rest < small ? rest : small);
        break;
    case 5:
        orr_session_take_scenery(session, now, value, small & 1 ? orr_session_level_digest(session) : text,
                                 next, rest);
        break;
    case 6:
        orr_session_take_datagram(session, now, next, rest);
        orr_session_take_message(session, now, next, rest);
        break;
    case 7:
        orr_session_set(session, small % 12 - 2, value);
        orr_session_get(session, small - 2);
        break;
    case 8:
        orr_session_control(session, small % 44 - 2, value);
        orr_session_turn(session, value, -value);
        break;
    case 9:
        orr_session_take_pong(session, now, value);
        orr_session_take_height(session, small % 4, value);
        break;
    case 10:
        orr_session_closed(session, now, text);
        break;
    case 11:
        orr_session_advance(session, value);
        break;
    default:
        if (host->rig->room)
            rig_run(host->rig, now < MAX_SECONDS ? small / 2000.0 : 0);
        else
            host->rig->now_ns += small * UINT64_C(4000000);
    }
}

static void inspect(rig_host *host, uint32_t count)
{
    orr_session *session = host->session;
    size_t columns = orr_core_columns();
    const double *rows = orr_session_picture(session), *eye = orr_session_eye(session);
    for (size_t i = 0; i < count * columns; i++)
        rig_require(isfinite(rows[i]), "the picture is not finite");
    for (size_t i = 1; i < count; i++)
        rig_require(rows[(i - 1) * columns] < rows[i * columns], "the picture is out of order");
    for (size_t i = 0; eye && i < 9; i++)
        rig_require(isfinite(eye[i]), "the eye is not finite");
    for (size_t i = 0; i < orr_session_change_count(session); i++) {
        const uint32_t *change = orr_session_changes(session) + 2 * i;
        rig_require(isfinite(*orr_session_field(session, change[0], change[1])), "a field is not finite");
    }
    for (uint32_t size; (size = orr_session_next_message(session)) > 0;) {
        json_error error;
        cJSON *message = json_parse((const char *)orr_session_output(session), size, &error);
        rig_require(message, error.message);
        cJSON_Delete(message);
    }
}

static void make_calls(rig_host *host)
{
    while (next < end) {
        call(host);
        inspect(host, orr_session_draw(host->session, rig_now(host->rig)));
        while (!host->waiting && orr_session_next_event(host->session))
            continue;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    next = data;
    end = data + size;
    uint32_t lot = 0;
    for (size_t i = 0; i < size; i++)
        lot = 31 * lot + data[i];
    // A room reaches prediction and the compact form, but takes a hundred times as long, so it goes by lot.
    if (lot % 101 != 1) {
        static rig no_room;
        rig_host alone = {.rig = &no_room, .session = orr_session_create()};
        no_room.now_ns = 0;
        describe_welcome(alone.session, 0);
        make_calls(&alone);
        orr_session_destroy(alone.session);
        return 0;
    }
    rig *r = rig_open(scenario, MODULE_FOLDER "/scenario.json", room_default_options(), 1);
    rig_host *host = rig_join(r, ",'exact':true", (rig_link){(rig_form)(lot % 3), 0.01});
    host->lenient = true;
    rig_run(r, 0.12);
    make_calls(host);
    rig_close(r);
    return 0;
}
