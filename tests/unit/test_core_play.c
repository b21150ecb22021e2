// The client core against a real room, on made-up time.
#include "sim/math/vector.h"
#include "tests/support/fake_room.h"
#include "tests/support/modules.h"
#include "tests/support/rig.h"
#include "tests/support/suite.h"

#include <string.h>

#define PLAYER ",'exact':true,'cameras':false"
#define FLAT "'planets':[{'radius':200}],'spawns':[{'position':[0,200.5,0]},{'position':[30,199,0]}]"
#define HILLS "'planets':[{'radius':80,'terrain':{'type':'noise','height':3,'wavelength':40}}]"
#define WITH_CAR                                                                                             \
    HILLS ",'spawns':[{'at':{'lat_deg':0,'lon_deg':0}}],'entities':[{'kind':'car','at':{'lat_deg':0,'lon_"   \
          "deg':1.5}}]"
#define ATHLETE                                                                                              \
    ",'rules':'athlete.wasm','buttons':['sprint','dash','crouch','jet'],'axes':['a','b','c','d','e','f','g'" \
    ",'pace']"
#define EACH_FORM for (rig_form form = RIG_DELTAS; form <= RIG_DATAGRAMS; form++)

static rig *open_with(const char *scenario, room_options options)
{
    char path[PATH_MAX];
    test_module_path("scenario", path);
    return rig_open(scenario, path, options, 17);
}

static rig *open_room(const char *scenario)
{
    return open_with(scenario, room_default_options());
}

static rig_link slow(rig_form form)
{
    return (rig_link){form, 0.075, 0.02};
}

static double get(const rig_host *host, int32_t key)
{
    return orr_session_get(host->session, key);
}

static const double *own(const rig_host *host, const char *column)
{
    const double *row = orr_session_entity(host->session, (uint32_t)get(host, ORR_SESSION_ENTITY));
    ck_assert_ptr_nonnull(row);
    return row + orr_core_column(column);
}

static vec3 vector_at(const double *numbers)
{
    return (vec3){numbers[0], numbers[1], numbers[2]};
}

static void weave(rig_host *host, uint32_t frame)
{
    orr_session_control(host->session, ORR_CONTROL_RIGHT, sin(frame / 11.0) / 2);
    orr_session_control(host->session, ORR_CONTROL_FORWARD, 1);
    orr_session_control(host->session, ORR_CONTROL_JUMP, frame % 80 < 5);
    orr_session_turn(host->session, sin(frame / 17.0) / 50, sin(frame / 8.0) / 100);
}

static void drive(rig_host *host, uint32_t frame)
{
    if (frame > 40)
        weave(host, frame);
    orr_session_control(host->session, ORR_CONTROL_JUMP, 0);
    orr_session_control(host->session, ORR_CONTROL_INTERACT, frame > 20);
    orr_session_control(host->session, ORR_CONTROL_HANDBRAKE, frame % 100 > 90);
    orr_session_control(host->session, ORR_CONTROL_BRAKE, frame % 70 > 65 ? 0.3337 : 0);
}

static void aim(rig_host *host, uint32_t frame)
{
    weave(host, frame);
    for (int i = 0; i < 3; i++)
        orr_session_control(host->session, ORR_CONTROL_AIM + i,
                            frame % 40 < 20 ? 7 * sin(frame / 9.0 + i) : 0);
}

static void exercise(rig_host *host, uint32_t frame)
{
    weave(host, frame);
    for (uint32_t i = 0; i < 4; i++)
        orr_session_control(host->session, ORR_CONTROL_FIRST_BUTTON + (int32_t)i, frame % (31 + 14 * i) < 12);
    orr_session_control(host->session, ORR_CONTROL_FIRST_AXIS + 7, sin(frame / 5.0));
}

static void expect_no_correction(const char *scenario, void (*control)(rig_host *, uint32_t), double mode)
{
    EACH_FORM
    {
        rig *r = open_room(scenario);
        rig_host *host = rig_join(r, PLAYER, slow(form));
        host->control = control;
        rig_run(r, 1);
        vec3 start = vector_at(own(host, "position"));
        rig_run(r, 4);
        ck_assert_double_eq(get(host, ORR_SESSION_PREDICTION), ORR_PREDICTION_ON);
        ck_assert_double_eq(get(host, ORR_SESSION_ON_DATAGRAMS), form == RIG_DATAGRAMS);
        ck_assert_double_eq(get(host, ORR_SESSION_LATE_FRAMES), 0);
        ck_assert_double_eq(get(host, ORR_SESSION_CORRECTIONS), 0);
        ck_assert_double_eq(get(host, ORR_SESSION_MODE), mode);
        ck_assert_double_eq(*own(host, "predicted"), 1);
        ck_assert_double_gt(length(sub(vector_at(own(host, "position")), start)), 3);
        ck_assert_double_eq_tol(get(host, ORR_SESSION_ROUND_TRIP), 0.16, 0.07);
        rig_close(r);
    }
}

START_TEST(walking_driving_aiming_and_rules_need_no_correction)
{
    expect_no_correction("{" HILLS "}", weave, ORR_WALKING);
    expect_no_correction("{" HILLS ",'tick_rate':30}", aim, ORR_WALKING);
    expect_no_correction("{" HILLS ",'tick_rate':240}", weave, ORR_WALKING);
    expect_no_correction("{" HILLS ",'tick_rate':12}", weave, ORR_WALKING);
    expect_no_correction("{" WITH_CAR "}", drive, ORR_DRIVING);
    expect_no_correction("{" HILLS ATHLETE "}", exercise, ORR_WALKING);
}

// They are near enough to be predicted, so replays are spread over several ticks.
START_TEST(a_crowd_delays_a_correction_and_causes_none)
{
    EACH_FORM
    {
        rig *r = open_room("{'planets':[{'radius':200}],'spawns':[{'at':{'lat_deg':0,'lon_deg':0}}]" ATHLETE
                           ",'entities':[{'kind':'player','at':{'lat_deg':-1,'lon_deg':-1.5},'repeat':[{'"
                           "count':12,'lon_deg':0.3}]}]}");
        rig_host *host = rig_join(r, PLAYER, (rig_link){form, 0.065});
        rig_host *referee = rig_join_bare(r, ",'role':'referee'");
        host->control = exercise;
        rig_run(r, 1.5);
        host->control = NULL;
        for (int32_t control = 0; control < ORR_CONTROL_FIRST_AXIS; control++)
            orr_session_control(host->session, control, 0);
        ck_assert_double_eq(get(host, ORR_SESSION_CORRECTIONS), 0);
        rig_say(referee,
                "{'type':'command','id':1,'command':'teleport','entity':13,'at':{'lat_deg':0,'lon_deg':0}}");
        rig_run(r, 1.5);
        double corrections = get(host, ORR_SESSION_CORRECTIONS);
        rig_say(
            referee,
            "{'type':'command','id':2,'command':'teleport','entity':13,'at':{'lat_deg':0,'lon_deg':0.5}}");
        rig_run(r, 0.14); // the longest that the news can take
        ck_assert_double_eq(get(host, ORR_SESSION_CORRECTIONS), corrections);
        rig_run(r, 0.3);
        ck_assert_double_eq(get(host, ORR_SESSION_CORRECTIONS), corrections + 1);
        rig_close(r);
    }
}

static vec3 drawn_offset(const rig_host *host, uint32_t id, uint32_t from)
{
    int32_t position = orr_core_column("position");
    return sub(vector_at(orr_session_entity(host->session, id) + position),
               vector_at(orr_session_entity(host->session, from) + position));
}

// The deck is drawn a third of a second later than they are known, which is metres.
START_TEST(others_stay_on_a_predicted_platform_and_in_a_predicted_car)
{
    rig *r =
        open_room("{'planets':[{'radius':2000}],'spawns':[{'position':[0,2004,0]},{'position':[0,2004,2]}],"
                  "'entities':[{'kind':'platform','shape':{'box':[40,0.5,40]},'position':[0,2003,0],"
                  "'speed':8,'waypoints':[{'position':[90,2003,0]}]}]}");
    rig_host *host = rig_join(r, PLAYER, slow(RIG_COMPACT));
    rig_join_bare(r, "");
    rig_run(r, 3);
    ck_assert_double_gt(*own(host, "position"), 15);
    ck_assert_double_eq_tol(drawn_offset(host, 3, 2).x, 0, 0.1);
    rig_close(r);

    r = open_room("{'planets':[{'radius':2000}],'spawns':[{'position':[2,2001,0]},{'position':[-2,2001,0]}],"
                  "'car':{'seats':[[0,0,0],[0.5,0,0]]},'entities':[{'kind':'car','position':[0,2001,0]}]}");
    host = rig_join(r, PLAYER, slow(RIG_COMPACT));
    rig_host *passenger = rig_join_bare(r, "");
    rig_run(r, 1);
    orr_session_control(host->session, ORR_CONTROL_INTERACT, 1);
    rig_run(r, 0.5);
    rig_say(passenger, "{'type':'input','interact':true}");
    orr_session_control(host->session, ORR_CONTROL_FORWARD, 1);
    rig_run(r, 3);
    ck_assert_double_gt(length(vector_at(own(host, "velocity"))), 8);
    ck_assert_double_eq_tol(length(drawn_offset(host, 3, 1)), 0.5, 0.05);
    rig_close(r);
}

START_TEST(a_push_is_a_correction_and_glides)
{
    rig *r = open_room("{" FLAT "}");
    rig_host *host = rig_join(r, PLAYER, slow(RIG_COMPACT));
    rig_host *referee = rig_join_bare(r, ",'role':'referee'");
    rig_run(r, 1);
    rig_say(referee, "{'type':'command','id':1,'command':'teleport','entity':1,'position':[2,200.5,0]}");
    double x = 0;
    for (int i = 0; i < 90; i++) {
        rig_run(r, 1.0 / RIG_PICTURE_RATE);
        ck_assert_double_lt(fabs(*own(host, "position") - x), 0.7);
        x = *own(host, "position");
    }
    ck_assert_double_eq_tol(x, 2, 0.01);
    ck_assert_double_ge(get(host, ORR_SESSION_CORRECTIONS), 1);
    rig_close(r);
}

START_TEST(a_predicted_field_answers_at_once_and_is_reported)
{
    EACH_FORM
    {
        rig *r = open_room("{" FLAT ATHLETE "}");
        rig_host *host = rig_join(r, PLAYER, slow(form));
        rig_host *watcher = rig_join(r, ",'role':'spectator'", slow(form));
        rig_run(r, 1);
        orr_session_control(host->session, ORR_CONTROL_FIRST_BUTTON + 3, 1);
        rig_run(r, 0.05);
        ck_assert_double_lt(*orr_session_field(host->session, 1, 1), 1);
        ck_assert_double_eq(*orr_session_field(watcher->session, 1, 1), 1);
        rig_run(r, 0.5);
        ck_assert_double_lt(*orr_session_field(watcher->session, 1, 1), 0.9);
        ck_assert_uint_eq(orr_session_change_count(host->session), 1);
        ck_assert(orr_session_changes(host->session)[0] == 1 && orr_session_changes(host->session)[1] == 1);
        ck_assert_ptr_null(orr_session_field(host->session, 1, 3));
        ck_assert_double_eq(get(watcher, ORR_SESSION_PREDICTION), ORR_PREDICTION_OFF);
        ck_assert_double_eq(get(watcher, ORR_SESSION_FRAMES), 0);
        ck_assert_ptr_null(orr_session_eye(watcher->session));
        orr_session_set(watcher->session, ORR_SESSION_FOLLOW, 1);
        ck_assert_double_gt(orr_session_eye(watcher->session)[1], 200);
        rig_close(r);
    }
}

// Whatever the picture lags by, the view is where all the turns so far have put it.
START_TEST(the_view_answers_at_once_with_or_without_prediction)
{
    for (int physics = 0; physics < 2; physics++) {
        rig *r = open_room("{" FLAT ",'camera':{'max_pitch_deg':40}}");
        rig_host *host = rig_join(r, PLAYER, slow(RIG_DELTAS));
        host->physics = physics;
        if (physics)
            orr_session_set(host->session, ORR_SESSION_MAX_PITCH_DEG, 40);
        rig_run(r, 1);
        for (int i = 1; i <= 60; i++) {
            orr_session_turn(host->session, 0.02, 0.02);
            vec3 forward = vector_at(orr_session_eye(host->session) + 3);
            ck_assert_double_eq_tol(atan2(forward.x, -forward.z), 0.02 * i, 0.003);
            ck_assert_double_eq_tol(asin(forward.y), fmin(0.02 * i, 40 * RADIANS_PER_DEGREE), 0.003);
            rig_run(r, 0.011);
        }
        rig_close(r);
    }
}

START_TEST(another_revision_plays_on_and_says_so)
{
    rig *r = open_room("{" FLAT "}");
    rig_host *host = rig_join(r, PLAYER, slow(RIG_DELTAS));
    host->physics = 1;
    host->control = weave;
    rig_run(r, 2);
    size_t before = host->bytes_down;
    rig_run(r, 1);
    ck_assert_double_eq(get(host, ORR_SESSION_PREDICTION), ORR_PREDICTION_OTHER_REVISION);
    ck_assert_ptr_nonnull(strstr(orr_session_error(host->session), "physics revision 1"));
    ck_assert_double_eq(*own(host, "predicted"), 0);
    ck_assert_double_lt(own(host, "position")[2], -5);
    ck_assert_uint_lt(host->bytes_down - before, 8000); // it has declined exact states

    host->physics = 0;
    rig_cut(host);
    rig_resume(host);
    rig_run(r, 1);
    ck_assert_double_eq(*own(host, "predicted"), 1);
    rig_close(r);
}

static void press_often(rig_host *host, uint32_t frame)
{
    rig_say(host, frame % 6 < 3 ? "{'type':'input','buttons':[0]}" : "{'type':'input'}");
}

static void expect_never_empty(rig_host *host, uint32_t rows)
{
    ck_assert(rows > 0 || host->frames < 60);
}

START_TEST(events_come_once_and_in_order_across_resumes_resets_and_reloads)
{
    EACH_FORM
    {
        rig *r = open_room("{" FLAT "}");
        rig_host *host = rig_join(r, PLAYER, (rig_link){form, 0.075, 0.02, 0.05});
        rig_host *referee = rig_join_bare(r, ",'role':'referee'");
        rig_join_bare(r, "")->control = press_often;
        host->control = weave;
        host->look = expect_never_empty;
        rig_run(r, 1);
        for (int round = 0; round < 6; round++) {
            if (round % 3 == 0) {
                rig_cut(host);
                rig_run(r, 0.4);
                rig_resume(host);
            } else if (round % 3 == 1) {
                rig_say(referee, "{'type':'command','id':1,'command':'reset'}");
            } else {
                room_reload(r->room,
                            round < 3 ? "{\"planets\":[{\"radius\":50}]}" : "{\"planets\":[{\"radius\":70}]}",
                            NULL);
            }
            rig_run(r, 1.2);
            ck_assert_double_eq(*own(host, "predicted"), 1);
        }
        ck_assert_double_eq_tol(length(vector_at(own(host, "position"))), 71, 2);
        double seq = number_at(host->told, "0.seq");
        int news = 0;
        for (const cJSON *event = host->told->child; event; event = event->next) {
            ck_assert_double_eq(number_at(event, "seq"), seq++);
            news += cJSON_IsTrue(json_get(event, "news"));
        }
        ck_assert_double_gt(seq, 80);
        ck_assert_int_ge(news, 6);
        rig_close(r);
    }
}

START_TEST(events_wait_for_the_picture_unless_they_are_about_the_present)
{
    rig *r = open_room("{" FLAT "}");
    rig_host *host = rig_join(r, PLAYER, slow(RIG_COMPACT));
    rig_host *other = rig_join_bare(r, "");
    rig_run(r, 1);
    int first = cJSON_GetArraySize(host->told);
    rig_say(other, "{'type':'input','buttons':[0]}");
    rig_run(r, 1);
    orr_session_control(host->session, ORR_CONTROL_FIRST_BUTTON, 1);
    orr_session_control(host->session, ORR_CONTROL_FIRST_BUTTON, 0);
    rig_run(r, 1);
    const cJSON *theirs = cJSON_GetArrayItem(host->told, first), *mine = theirs->next;
    ck_assert_double_eq_tol(number_at(theirs, "picture_tick") - number_at(theirs, "tick"), 0.55, 0.56);
    ck_assert_double_eq(number_at(mine, "entity"), 1);
    ck_assert_double_lt(number_at(mine, "picture_tick"), number_at(mine, "tick"));
    rig_close(r);
}

START_TEST(changed_scenery_reaches_the_predictor)
{
    EACH_FORM
    {
        rig *r = open_room("{" FLAT "}");
        rig_host *host = rig_join(r, PLAYER, slow(form));
        rig_host *referee = rig_join_bare(r, ",'role':'referee'");
        rig_run(r, 1);
        rig_say(referee, "{'type':'command','id':1,'command':'spawn','entity':{'kind':'static',"
                         "'shape':{'box':[9,9,1]},'position':[0,201,-4]}}");
        rig_run(r, 0.5);
        orr_session_control(host->session, ORR_CONTROL_FORWARD, 1);
        rig_run(r, 2);
        ck_assert_double_eq_tol(own(host, "position")[2], -3.1, 0.3);
        ck_assert_double_eq(get(host, ORR_SESSION_CORRECTIONS), 0);
        ck_assert_uint_eq(host->images_asked, 0);
        rig_close(r);
    }
}

// Seeded links and stalls of the host. Once they are over, frames are in time again, and no earlier than
// needed.
START_TEST(pacing_recovers_from_stalls_and_changes_of_route)
{
    for (uint64_t seed = 0; seed < trials(9); seed++) {
        rig *r = rig_open("{" FLAT "}", NULL, room_default_options(), seed);
        rig_host *host = rig_join(r, PLAYER, (rig_link){(rig_form)(seed % 3), 0.05, 0.01, 0.03});
        host->control = weave;
        rig_run(r, 1);
        host->asleep = true;
        rig_run(r, random_between(&r->dice, 0.1, 4));
        host->asleep = false;
        host->link.delay = random_between(&r->dice, 0.01, 0.3);
        rig_run(r, 9);
        double late = get(host, ORR_SESSION_LATE_FRAMES), frames = get(host, ORR_SESSION_FRAMES);
        rig_run(r, 2);
        ck_assert_double_le(get(host, ORR_SESSION_LATE_FRAMES) - late, host->link.form == RIG_DATAGRAMS);
        ck_assert_double_eq_tol(get(host, ORR_SESSION_FRAMES) - frames, 120, 5);
        double ahead = get(host, ORR_SESSION_FRAME_TICK) - (double)room_get_stats(r->room).tick;
        ck_assert_double_lt(ahead / 60, host->link.delay + 0.13);
        rig_close(r);
    }
}

START_TEST(lockstep_waits_for_a_stalled_player_and_skips_nothing)
{
    room_options options = room_default_options();
    options.lockstep = true;
    for (rig_form form = RIG_DELTAS; form <= RIG_COMPACT; form++) {
        rig *r = open_with("{" FLAT "}", options);
        rig_host *hosts[] = {rig_join(r, PLAYER, slow(form)), rig_join(r, PLAYER, (rig_link){form, 0.01})};
        hosts[0]->control = hosts[1]->control = weave;
        rig_run(r, 2);
        hosts[1]->asleep = true;
        rig_run(r, 3);
        hosts[1]->asleep = false;
        rig_run(r, 6);
        uint64_t tick = room_get_stats(r->room).tick;
        rig_run(r, 1);
        ck_assert_double_eq_tol((double)(room_get_stats(r->room).tick - tick), 60, 15);
        for (int i = 0; i < 2; i++) {
            ck_assert_double_eq(get(hosts[i], ORR_SESSION_CORRECTIONS), 0);
            ck_assert_double_eq(get(hosts[i], ORR_SESSION_FRAMES), get(hosts[i], ORR_SESSION_FRAME_TICK));
            ck_assert_double_lt(get(hosts[i], ORR_SESSION_FRAME_TICK) - (double)room_get_stats(r->room).tick,
                                30);
        }
        rig_close(r);
    }
}

// The link's flags send every allocation through these.
static bool is_counting;
static unsigned allocations;

#define COUNTED(name, parameters, arguments)                                                                 \
    void *__real_##name parameters;                                                                          \
    void *__wrap_##name parameters;                                                                          \
    void *__wrap_##name parameters                                                                           \
    {                                                                                                        \
        allocations += is_counting;                                                                          \
        return __real_##name arguments;                                                                      \
    }
// NOLINTBEGIN
COUNTED(malloc, (size_t size), (size))
COUNTED(calloc, (size_t count, size_t size), (count, size))
COUNTED(realloc, (void *old, size_t size), (old, size))
// NOLINTEND

static void count_in_core(rig_host *host, bool in_core)
{
    static unsigned before;
    static double snapshots;
    if (!in_core && host->physics == 0 && get(host, ORR_SESSION_SNAPSHOTS) > snapshots)
        allocations = before;
    before = allocations;
    snapshots = get(host, ORR_SESSION_SNAPSHOTS);
    is_counting = in_core;
}

// The simulation does, while it reads an exact state.
START_TEST(a_steady_frame_allocates_nothing)
{
    for (rig_form form = RIG_COMPACT; form <= RIG_DATAGRAMS; form++) {
        rig *r = open_room("{" WITH_CAR ATHLETE "}");
        rig_host *host = rig_join(r, PLAYER, slow(form));
        rig_join_bare(r, "")->control = press_often;
        host->physics = form == RIG_COMPACT;
        host->control = drive;
        host->mark = count_in_core;
        rig_run(r, 6);
        ck_assert_uint_gt(allocations, 0);
        allocations = 0;
        rig_run(r, 3);
        ck_assert_uint_eq(allocations, 0);
        rig_close(r);
    }
}

Suite *test_suite(void)
{
    return SUITE_OF("core play", walking_driving_aiming_and_rules_need_no_correction,
                    a_crowd_delays_a_correction_and_causes_none,
                    others_stay_on_a_predicted_platform_and_in_a_predicted_car,
                    a_push_is_a_correction_and_glides, a_predicted_field_answers_at_once_and_is_reported,
                    the_view_answers_at_once_with_or_without_prediction,
                    another_revision_plays_on_and_says_so,
                    events_come_once_and_in_order_across_resumes_resets_and_reloads,
                    events_wait_for_the_picture_unless_they_are_about_the_present,
                    changed_scenery_reaches_the_predictor, pacing_recovers_from_stalls_and_changes_of_route,
                    lockstep_waits_for_a_stalled_player_and_skips_nothing, a_steady_frame_allocates_nothing);
}
