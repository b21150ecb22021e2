// A keyframe as a release with fewer fields and tables would have written it.
#include "proto/log/keyframe.h"
#include "tests/support/suite.h"

#include <string.h>

static const char scene[] = "{\"planets\":[{\"radius\":50}]}";
static const char keyframe[] =
    "{\"tick\":7,\"event_seq\":0,\"labels\":[],\"tables\":{\"clock\":[{\"tick\":7,\"next_id\":3}"
    "],"
    "\"players\":[{\"id\":1,\"def\":0,\"position\":[0,51,0],\"camera\":{\"pitch\":0.25}}],"
    "\"bodies\":[{\"id\":2,\"def\":1,\"owner\":2,\"position\":[5,51,0]}]},\"definitions\":["
    "{\"index\":0,\"definition\":{\"kind\":\"player\",\"tuning\":{\"mass\":70}}},"
    "{\"index\":1,\"definition\":{\"kind\":\"body\",\"shape\":{\"sphere\":1}}}]}";

START_TEST(what_a_keyframe_lacks_takes_its_default)
{
    json_error error;
    scenario *plan = scenario_parse(scene, strlen(scene), NULL, &error);
    match *game = match_create(plan, &error);
    cJSON *line = json_parse(keyframe, strlen(keyframe), &error);
    log_header header = {.physics = 1, .build = *this_build()};
    ck_assert_msg(keyframe_restore(game, line, &header, &error), "%s", error.message);

    orr_entity walker, ball;
    orr_player view;
    ck_assert(orr_get_entity(match_world(game), 1, &walker) && orr_get_player(match_world(game), 1, &view));
    ck_assert(orr_get_entity(match_world(game), 2, &ball));
    ck_assert_double_eq(ball.rotation.w, 1);
    ck_assert_double_eq(ball.def->body.mass, orr_default_entity_def(ORR_BODY).body.mass);
    ck_assert_double_eq(walker.def->player.mass, 70);
    ck_assert_double_eq(walker.def->player.move_speed, orr_default_entity_def(ORR_PLAYER).player.move_speed);
    ck_assert_double_eq(view.up.y, 1);
    ck_assert_double_eq(view.camera_pitch, 0.25);
    // With an extent of zero it would be at the player's centre.
    ck_assert_double_gt(view.camera_position.z, 1);
    ck_assert_uint_eq(match_step(game, NULL, 0)->tick, 8);
    cJSON_Delete(line);
    match_destroy(game);
    scenario_destroy(plan);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("older keyframes", what_a_keyframe_lacks_takes_its_default);
}
