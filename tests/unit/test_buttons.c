// A game's buttons, as the C API reports them.
#include "tests/support/blocks.h"
#include "tests/support/suite.h"

// The step's one event, or NULL if it has none.
static const orr_event *hold(orr_world *world, orr_id player, uint32_t buttons)
{
    orr_step(world, &(orr_input){player, .move = {0, 1000}, .buttons = buttons << ORR_FIRST_GAME_BUTTON_BIT},
             1);
    uint32_t count;
    const orr_event *events = orr_events(world, &count);
    ck_assert_uint_le(count, 1);
    return count ? events : NULL;
}

START_TEST(a_release_is_reported_on_request_and_again_after_a_rollback)
{
    site place = open_site(200, 60, 1);
    orr_world *world = place.world;
    orr_id player = put_walker(&place, NULL);
    orr_clear_events(world);
    ck_assert_int_eq(hold(world, player, 4)->type, ORR_EVENT_BUTTON);
    orr_checkpoint *held = orr_create_checkpoint();
    ck_assert_int_eq(orr_save_checkpoint(world, held), ORR_OK);
    ck_assert_ptr_null(hold(world, player, 0));
    uint64_t hash = orr_hash(world);

    orr_report_releases(world, true);
    ck_assert_int_eq(orr_restore_checkpoint(world, held), ORR_OK);
    orr_event release = *hold(world, player, 0);
    orr_player seen;
    ck_assert(orr_get_player(world, player, &seen));
    ck_assert(release.type == ORR_EVENT_RELEASE && release.amount == 2 && orr_hash(world) == hash);
    ck_assert_mem_eq(&release.camera, &seen.camera_position, sizeof release.camera);
    ck_assert_ptr_null(hold(world, player, 0));
    orr_destroy_checkpoint(held);
    close_site(&place);
}

Suite *test_suite(void)
{
    return SUITE_OF("buttons", a_release_is_reported_on_request_and_again_after_a_rollback);
}
