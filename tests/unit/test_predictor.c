// A client that runs ahead of the server is exactly right, unless somebody else has a hand in what happens.
#include <stdlib.h>

#include "tests/support/blocks.h"
#include "tests/support/busy.h"
#include "tests/support/suite.h"

#define LAG 11 // frames in flight
#define FRAMES 400
#define EXPORT_ROOM 65536

typedef struct session {
    site site;
    orr_id player;
    orr_predictor *predictor;
    orr_input frames[FRAMES + LAG + 1];
} session;

static orr_predictor *predictor_of(orr_world *world, orr_id player, orr_error *error)
{
    size_t size;
    void *image = save_image(world, &size);
    orr_predictor *predictor = orr_create_predictor(image, size, player, error);
    free(image);
    return predictor;
}

static orr_status reconcile(session *s, uint32_t ack, vec3 *correction)
{
    static unsigned char bytes[EXPORT_ROOM];
    size_t size = orr_export_entity(s->site.world, s->player, 4, bytes, sizeof bytes);
    if (size == 0 || size > sizeof bytes)
        ck_abort_msg("the export takes %zu bytes", size);
    return orr_reconcile(s->predictor, ack, bytes, size, correction, NULL);
}

// Plays with frames like `held`, and returns the longest correction.
static double play(session *s, orr_input held, uint32_t jump_every)
{
    s->predictor = predictor_of(s->site.world, s->player, NULL);
    ck_assert_ptr_nonnull(s->predictor);
    double longest = 0;
    for (uint32_t seq = 1; seq <= FRAMES + LAG; seq++) {
        s->frames[seq] = held;
        s->frames[seq].look[0] = (int32_t)(seq % 50) * 10 - 245;
        s->frames[seq].buttons = jump_every && seq % jump_every == 0 ? ORR_BUTTON_JUMP : 0;
        orr_predict(s->predictor, seq, &s->frames[seq]);
        if (seq > LAG)
            orr_step(s->site.world, &s->frames[seq - LAG], 1);
        vec3 correction = ZERO;
        if (seq >= LAG && (seq - LAG) % 3 == 0 && reconcile(s, seq - LAG, &correction) != ORR_OK)
            ck_abort_msg("frame %u could not be reconciled", seq);
        longest = maximum(longest, length(correction));
    }
    return longest;
}

static void end(session *s)
{
    orr_destroy_predictor(s->predictor);
    close_site(&s->site);
}

START_TEST(walking_over_steps_needs_no_correction)
{
    session s = {open_site(200, 60, 1)};
    for (int i = 0; i < 12; i++)
        put_block(&s.site, i % MATERIAL_COUNT, (vec3){9, 0.5, 1}, (vec3){0, -0.02 * i * i, -2.0 - 2 * i},
                  UNROTATED);
    s.player = put_walker(&s.site, NULL);
    ck_assert_double_eq(play(&s, stick(s.player, 0, 1), 70), 0);
    ck_assert_double_lt(entity_on(&s.site, s.player).position.z, -25);
    end(&s);
}
END_TEST

START_TEST(driving_needs_no_correction)
{
    session s = {open_site(200, 60, 2)};
    orr_entity_def car = orr_default_entity_def(ORR_CAR);
    s.player = put_walker(&s.site, NULL);
    orr_id buggy = put(&s.site, &car, (vec3){3, 1, 0}, UNROTATED);
    must_apply(s.site.world, (orr_command){.type = ORR_SEAT, .entity = s.player, .other = buggy});
    ck_assert_double_eq(play(&s, stick(s.player, 0.1, 1), 0), 0);
    ck_assert_double_gt(length(entity_on(&s.site, buggy).velocity), 5);
    end(&s);
}
END_TEST

START_TEST(riding_a_platform_needs_no_correction)
{
    session s = {open_site(FLAT_RADIUS, 60, 3)};
    orr_entity_def deck = box_def(ORR_PLATFORM, (vec3){30, 0.4, 30});
    orr_entity_def walker = orr_default_entity_def(ORR_PLAYER);
    put_moving(&s.site, &deck, (vec3){0, 1, 0}, UNROTATED, (vec3){2, 0.5, 0}, (vec3){0, 0.3, 0});
    s.player = put(&s.site, &walker, (vec3){2, 1.705, 0}, UNROTATED);
    ck_assert_double_eq(play(&s, stick(s.player, 0, 0.2), 90), 0);
    ck_assert_double_gt(entity_on(&s.site, s.player).position.y, 4);
    end(&s);
}
END_TEST

START_TEST(changing_planets_needs_no_correction)
{
    orr_planet_def planets[] = {orr_default_planet_def(), orr_default_planet_def()};
    planets[0].radius = planets[1].radius = 20;
    planets[1].center = (vec3){0, 43.5, 0};
    orr_world_def def = orr_default_world_def();
    def.planets = planets;
    def.planet_count = 2;
    session s = {{orr_create_world(&def, NULL), UNROTATED, {0, 20, 0}, 60}};
    s.player = put_walker(&s.site, NULL);
    ck_assert_double_eq(play(&s, stick(s.player, 0, 0.05), 250), 0);
    ck_assert_double_lt(player_on(&s.site, s.player).up.y, -0.9);
    end(&s);
}
END_TEST

START_TEST(what_the_client_could_not_know_is_corrected)
{
    session s = {open_site(200, 60, 4)};
    s.player = put_walker(&s.site, NULL);
    play(&s, stick(s.player, 0, 0), 0);
    orr_place aside = {.type = ORR_PLACE_POSITION, .position = from_site(&s.site, (vec3){2, 0.5, 0})};
    must_apply(s.site.world, (orr_command){.type = ORR_TELEPORT, .entity = s.player, .place = aside});
    vec3 correction;
    ck_assert_int_eq(reconcile(&s, FRAMES, &correction), ORR_OK);
    ck_assert_double_eq_tol(length(correction), 2, 0.01);
    end(&s);
}
END_TEST

START_TEST(a_changed_level_asks_for_a_new_image)
{
    session s = {open_site(200, 60, 5)};
    s.player = put_walker(&s.site, NULL);
    play(&s, stick(s.player, 0, 0), 0);
    orr_id box = put_box(&s.site, splat(1), (vec3){5, 0, 0}, UNROTATED);
    vec3 correction;
    ck_assert_int_eq(reconcile(&s, FRAMES, &correction), ORR_STALE);
    size_t size;
    void *image = save_image(s.site.world, &size);
    ck_assert_int_eq(orr_reload_predictor(s.predictor, image, size, NULL), ORR_OK);
    ck_assert_int_eq(reconcile(&s, FRAMES, &correction), ORR_OK);
    ck_assert_uint_eq(orr_tick(orr_predicted_world(s.predictor)), FRAMES + LAG);
    orr_error error;
    ck_assert_ptr_null(predictor_of(s.site.world, box, &error));
    ck_assert_int_eq(error.status, ORR_NO_ENTITY);
    free(image);
    end(&s);
}
END_TEST

START_TEST(any_player_of_a_busy_world_exports_exactly)
{
    static unsigned char sent[EXPORT_ROOM * 4], again[EXPORT_ROOM * 4];
    orr_world *server = create_busy_world(3, 16);
    for (uint32_t tick = 0; tick < 500; tick++) {
        step_busy_world(server, 3);
        orr_id players[BUSY_PLAYERS];
        orr_id player = players[tick % orr_list_entities(server, ORR_PLAYER, players, BUSY_PLAYERS)];
        orr_error error;
        orr_predictor *predictor = predictor_of(server, player, &error);
        size_t size = orr_export_entity(server, player, 6, sent, sizeof sent);
        if (!predictor || orr_reconcile(predictor, 0, sent, size, NULL, &error) != ORR_OK)
            ck_abort_msg("tick %u: %s %s", tick, error.field, error.reason);
        ck_assert_uint_eq(orr_export_entity(orr_predicted_world(predictor), player, 6, again, sizeof again),
                          size);
        ck_assert_mem_eq(sent, again, size);
        orr_predict(predictor, 1, &(orr_input){0});
        orr_destroy_predictor(predictor);
    }
    orr_destroy_world(server);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("predictor", walking_over_steps_needs_no_correction, driving_needs_no_correction,
                    riding_a_platform_needs_no_correction, changing_planets_needs_no_correction,
                    what_the_client_could_not_know_is_corrected, a_changed_level_asks_for_a_new_image,
                    any_player_of_a_busy_world_exports_exactly);
}
