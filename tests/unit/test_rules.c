// What a module can do in a world, and what becomes of one that goes wrong.
#include <stdlib.h>
#include <string.h>

#include "sim/rules/rules.h"
#include "tests/rules/probe.h"
#include "tests/support/blocks.h"
#include "tests/support/busy.h"
#include "tests/support/modules.h"
#include "tests/support/suite.h"

#define GAME_BUTTON(index) (1U << (ORR_FIRST_GAME_BUTTON_BIT + (index)))

static site open_probe(uint32_t seed)
{
    site s = open_site(200, 60, seed);
    with_rules(s.world, "probe");
    return s;
}

static double ask(site *s, probe_action action, orr_id entity, orr_id other, vec3 vector)
{
    orr_clear_events(s->world);
    orr_event event = {
        .entity = entity, .other = other, .amount = action, .vector = vector, .text = "hello there"};
    ck_assert_int_eq(orr_send_event(s->world, &event, NULL), ORR_OK);
    return value_of(s->world, 0, "answer");
}

START_TEST(an_id_is_not_chosen_once_hooks_may_take_the_next)
{
    site s = open_probe(0);
    orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
    orr_command spawn = {ORR_SPAWN, .def = &def, .place = {ORR_PLACE_POSITION, .position = s.origin}};
    ck_assert_uint_eq(orr_spawn_as(s.world, &spawn, 50, NULL), 50);
    orr_step(s.world, NULL, 0);
    ck_assert_uint_eq(orr_spawn_as(s.world, &spawn, 40, NULL), 0);
    close_site(&s);
}
END_TEST

static const orr_event *first_event(const orr_world *world, orr_event_type type)
{
    uint32_t count;
    const orr_event *events = orr_events(world, &count);
    for (uint32_t i = 0; i < count; i++)
        if (events[i].type == (int32_t)type)
            return &events[i];
    ck_abort_msg("there is no event of type %d", type);
    return NULL;
}

static void require_trap(const site *s, const char *words)
{
    const char *text = first_event(s->world, ORR_EVENT_TRAP)->text;
    ck_assert_msg(strstr(text, words), "the trap says: %s", text);
}

START_TEST(rules_start_once_and_hear_each_player_once)
{
    site s = open_probe(1);
    put_walker(&s, NULL);
    ck_assert_double_eq(value_of(s.world, 0, "starts"), 0);
    step_with(&s, (orr_input){0}, 3);
    ck_assert_double_eq(value_of(s.world, 0, "heard"), 1);
    put_walker(&s, NULL);
    ck_assert_double_eq(value_of(s.world, 0, "heard"), 2);
    step_with(&s, (orr_input){0}, 2);
    ck_assert_double_eq(value_of(s.world, 0, "heard"), 2);
    ck_assert_double_eq(value_of(s.world, 0, "starts"), 1);
    ck_assert_double_eq(value_of(s.world, 0, "ticks"), 5);
    close_site(&s);
}
END_TEST

START_TEST(memory_is_forgotten_and_fields_are_hashed)
{
    site s = open_probe(2);
    orr_id p = put_walker(&s, NULL);
    ck_assert_double_eq(ask(&s, REMEMBER, 0, 0, ZERO), 5);
    ck_assert_double_eq(ask(&s, REMEMBER, 0, 0, ZERO), 5);
    ck_assert_double_eq(value_of(s.world, p, "ammo"), 3);
    ck_assert_double_eq(ask(&s, SET_AMMO, p, 0, splat(9)), 9);
    uint64_t hash = orr_hash(s.world);
    ck_assert_int_eq(orr_set_values(s.world, p, field_named(s.world, "ace"), &(double){1}, NULL), ORR_OK);
    ck_assert(orr_hash(s.world) != hash);
    ck_assert_int_eq(orr_set_values(s.world, p, field_named(s.world, "team"), &(double){3}, NULL),
                     ORR_INVALID);
    ck_assert_double_eq(ask(&s, READ_TEXT, 0, 0, ZERO), 11000 + 'h');

    ask(&s, SET_AMMO, p, 0, splat(4));
    ask(&s, SET_ALARM, p, 9, ZERO);
    must_apply(s.world, (orr_command){.type = ORR_DESPAWN, .entity = p});
    ck_assert_double_eq(value_of(s.world, 0, "answer"), 4);
    ck_assert_double_eq(value_of(s.world, p, "ammo"), 3);
    step_with(&s, (orr_input){0}, 20);
    ck_assert_double_eq(value_of(s.world, 0, "answer"), 4);
    close_site(&s);
}
END_TEST

START_TEST(a_trap_ends_one_hook_and_names_its_function)
{
    site s = open_probe(3);
    orr_id p = put_walker(&s, NULL), box = put_box(&s, splat(1), (vec3){9, 0, 0}, UNROTATED);
    ck_assert_double_eq(ask(&s, DIVIDE, 0, 0, ZERO), 1);
    ck_assert_str_eq(first_event(s.world, ORR_EVENT_TRAP)->name, "on_event");
    require_trap(&s, "function divide: an integer is divided by zero");
    ask(&s, SPIN, 0, 0, ZERO);
    require_trap(&s, "fuel");
    ask(&s, ECHO, 0, 0, ZERO);
    ck_assert_uint_eq(count_events(s.world, ORR_EVENT_TRAP), 1);
    ask(&s, RECURSE, 0, 0, ZERO);
    require_trap(&s, "function recurse");
    ask(&s, SET_AMMO, p, 0, splat(0.5));
    require_trap(&s, "ammo can't hold");
    ask(&s, SET_AMMO, box, 0, splat(1));
    require_trap(&s, "ammo is not a field of that kind");
    for (orr_id mix = 0; mix < 4; mix++) {
        ask(&s, MIX_HANDLES, p, mix, ZERO);
        require_trap(&s, "never declared");
    }
    ask(&s, TUNE_LATE, p, 0, ZERO);
    require_trap(&s, "tune may be called only in on_frame");
    ask(&s, SPAWN_CRATE, 0, 0, ZERO);
    require_trap(&s, "body.mass is set out of its range");
    ask(&s, CHATTER, 0, 2000, ZERO);
    ck_assert_uint_eq(count_events(s.world, ORR_EVENT_PRINT), 1024);
    require_trap(&s, "more than 1024 times");
    orr_clear_events(s.world);
    step_with(&s, (orr_input){p, .buttons = GAME_BUTTON(0)}, 1);
    require_trap(&s, "player.height is less than twice the radius");
    ck_assert_double_eq(value_of(s.world, 0, "ticks"), 1);
    ck_assert_double_eq(ask(&s, REMEMBER, 0, 0, ZERO), 5);
    close_site(&s);
}
END_TEST

START_TEST(a_timer_goes_off_once_unless_replaced)
{
    site s = open_probe(4);
    step_with(&s, (orr_input){0}, 10);
    ask(&s, SET_ALARM, 0, 3, ZERO);
    ck_assert_double_eq(ask(&s, SET_ALARM, 0, 5, ZERO), 5);
    step_with(&s, (orr_input){0}, 30);
    ck_assert_double_eq(value_of(s.world, 0, "answer"), 11 + 5);
    ask(&s, SET_ALARM, 0, 5, ZERO);
    ck_assert_double_eq(ask(&s, SET_ALARM, 0, 0, ZERO), 0);
    step_with(&s, (orr_input){0}, 30);
    ck_assert_double_eq(value_of(s.world, 0, "answer"), 0);
    close_site(&s);
}
END_TEST

START_TEST(a_draft_is_spawned_and_turned_upright_anywhere)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        site s = open_probe(seed);
        orr_id p = put_walker(&s, NULL);
        orr_id id = (orr_id)ask(&s, SPAWN_CRATE, 0, 12, from_site(&s, (vec3){3, 2, 0}));
        ck_assert_str_eq(first_event(s.world, ORR_EVENT_SPAWN)->name, "pellet");
        ck_assert_double_eq(entity_on(&s, id).def->body.mass, 12);
        vec3 forward = unit_or(seed % 2 ? (vec3){1, 0, 2} : (vec3){-3, 0, -1}, ZERO);
        ask(&s, FACE, id, p, rotate(s.tilt, add(forward, Y_AXIS)));
        quat turned = entity_on(&s, id).rotation;
        ck_assert_double_lt(length(sub(rotate(turned, Y_AXIS), Y_AXIS)), 1e-6);
        ck_assert_double_lt(length(add(rotate(turned, Z_AXIS), forward)), 1e-6);
        close_site(&s);
    }
}
END_TEST

START_TEST(a_shot_hits_where_the_target_was)
{
    site s = open_probe(5);
    orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
    orr_id shooter = put(&s, &def, (vec3){0, 0.5, 0}, UNROTATED),
           target = put(&s, &def, (vec3){0, 0.5, -5}, UNROTATED);
    vec3 ahead = rotate(s.tilt, (vec3){0, 0, -8});
    step_with(&s, (orr_input){0}, 30);
    must_apply(s.world, command_from_site(&s, (orr_command){ORR_TELEPORT, target,
                                                            .place = {ORR_PLACE_POSITION, {4, 0.5, -5}}}));
    step_with(&s, (orr_input){0}, 6);
    ck_assert_double_eq(ask(&s, SHOOT, shooter, 0, ahead), 0);
    ck_assert_double_eq(ask(&s, SHOOT, shooter, 6, ahead), 0);
    ck_assert_double_eq(ask(&s, SHOOT, shooter, 7, ahead), target);
    ck_assert_double_eq(ask(&s, SHOOT, shooter, 7, rotate(s.tilt, (vec3){8, 0, -10})), 0);
    ck_assert_double_eq(ask(&s, SHOOT, shooter, 900, ahead), target);
    step_with(&s, (orr_input){0}, 14);
    ck_assert_double_eq(ask(&s, SHOOT, shooter, 900, ahead), 0);
    close_site(&s);
}
END_TEST

START_TEST(random_numbers_are_even_and_follow_the_tick)
{
    site s = open_probe(6);
    uint32_t tenths[10] = {0};
    for (int i = 0; i < 2000; i++) {
        double number = ask(&s, DRAW, 0, 0, ZERO);
        ck_assert(number >= 0 && number < 1);
        tenths[(int)(number * 10)]++;
        orr_step(s.world, NULL, 0);
    }
    for (int i = 0; i < 10; i++)
        ck_assert(tenths[i] > 150 && tenths[i] < 250);
    close_site(&s);
}
END_TEST

static orr_world *load_public_copy(orr_world *world)
{
    size_t size = orr_save_public_image(world, NULL, 0);
    void *image = malloc(size);
    orr_save_public_image(world, image, size);
    orr_world *copy = orr_load_image(image, size, NULL);
    ck_assert_ptr_nonnull(copy);
    free(image);
    return copy;
}

START_TEST(a_client_is_told_only_what_is_for_it)
{
    site s = open_probe(7);
    orr_id players[] = {put_walker(&s, NULL), put_walker(&s, NULL)};
    static const char *const names[] = {"team", "ammo", "ace"};
    for (int i = 0; i < 6; i++)
        orr_set_values(s.world, players[i % 2], field_named(s.world, names[i / 2]), &(double){1}, NULL);
    step_with(&s, (orr_input){0}, 2);
    orr_world *copy = load_public_copy(s.world);
    ck_assert(value_of(copy, players[0], "team") == 1 && value_of(copy, players[0], "ammo") == 3 &&
              value_of(copy, players[0], "ace") == 0 && value_of(s.world, players[0], "ace") == 1);

    unsigned char exported[8192];
    size_t size = orr_export_entity(s.world, players[0], 10, exported, sizeof exported);
    ck_assert_int_eq(orr_import_entity(copy, exported, size, NULL), ORR_OK);
    ck_assert(value_of(copy, players[0], "ammo") == 1 && value_of(copy, players[0], "ace") == 0);
    ck_assert(value_of(copy, players[1], "team") == 1 && value_of(copy, players[1], "ammo") == 3);
    ck_assert_double_eq(value_of(copy, 0, "ticks"), 2);
    with_rules(s.world, "athlete");
    size = orr_export_entity(s.world, players[0], 10, exported, sizeof exported);
    ck_assert_int_eq(orr_import_entity(copy, exported, size, NULL), ORR_STALE);
    orr_destroy_world(copy);
    close_site(&s);
}
END_TEST

// Rewrites the first place where a module has some text, as a new build of it might.
static orr_status set_patched(orr_world *world, const char *from, const char *to, orr_error *error)
{
    orr_rules_def def = read_test_rules("probe");
    void *place = memmem(def.module, def.size, from, strlen(from));
    ck_assert(place && strlen(from) == strlen(to));
    memcpy(place, to, strlen(to));
    orr_status status = orr_set_rules(world, &def, error);
    free((void *)def.module);
    return status;
}

START_TEST(new_rules_keep_the_fields_that_they_share)
{
    site s = open_probe(8);
    orr_id p = put_walker(&s, NULL);
    step_with(&s, (orr_input){p, .buttons = GAME_BUTTON(1)}, 4);
    ask(&s, SET_AMMO, p, 0, splat(8));
    ask(&s, SET_ALARM, p, 3, ZERO);
    orr_checkpoint *checkpoint = orr_create_checkpoint();
    orr_save_checkpoint(s.world, checkpoint);
    ck_assert_int_eq(set_patched(s.world, "none|red|blue", "blue|red|none", NULL), ORR_OK);
    ck_assert_int_eq(orr_restore_checkpoint(s.world, checkpoint), ORR_INVALID);
    orr_destroy_checkpoint(checkpoint);
    ck_assert(value_of(s.world, p, "team") == 0 && value_of(s.world, p, "ammo") == 8);
    ck_assert_int_eq(set_patched(s.world, "ammo", "guns", NULL), ORR_OK);
    ck_assert(value_of(s.world, p, "team") == 2 && value_of(s.world, p, "guns") == 3);
    step_with(&s, (orr_input){0}, 6);
    ck_assert(value_of(s.world, 0, "starts") == 1 && value_of(s.world, 0, "ticks") == 10);
    ck_assert_double_eq(value_of(s.world, 0, "answer"), 8);
    close_site(&s);
}
END_TEST

START_TEST(a_bad_module_is_refused_with_its_fault)
{
    static const char *const cases[][4] = {
        {"asm", "elf", "byte", "WebAssembly"},
        {"orrery_1", "wasi_one", "the import wasi_one.", "nothing else"},
        {"declare_choice", "declare_wishes", "declare_wishes", "not a call"},
        {"random", "cosine", "cosine", "wrong parameters"},
        {"on_frame", "on_start", "byte", "export"},
        {"on_frame", "on_frmae", "the export on_frmae", "not a hook"},
        {"on_frame", "onFrames", "the export onFrames", "not a hook"},
        {"ticks_left", "ticks\xffleft", "byte", "UTF-8"},
        {"answer", "starts", "starts", "declared twice"},
        {"none|red|blue", "none|red|none", "team", "twice"},
        {"body.mass", "body.mess", "body.mess", "not one number"},
        {"pellet", "bullet", "the template bullet", "none of that name"},
    };
    site s = open_probe(9);
    ask(&s, REMEMBER, 0, 0, ZERO);
    uint64_t hash = orr_hash(s.world);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        orr_error error;
        ck_assert_int_eq(set_patched(s.world, cases[i][0], cases[i][1], &error), ORR_INVALID);
        ck_assert_msg(strstr(error.field, cases[i][2]) && strstr(error.reason, cases[i][3]), "%s: %s %s",
                      cases[i][1], error.field, error.reason);
    }
    ck_assert(orr_hash(s.world) == hash);
    ck_assert_double_eq(ask(&s, SET_ALARM, 0, 2, ZERO), 2);
    close_site(&s);
}
END_TEST

START_TEST(a_shot_into_the_past_passes_through_what_was_carried)
{
    site s = open_probe(10);
    s.world->rules->about.history_kinds |= 1U << ORR_BODY;
    orr_entity_def def = orr_default_entity_def(ORR_PLAYER), shield = orr_default_entity_def(ORR_BODY);
    orr_id shooter = put(&s, &def, (vec3){0, 0.5, 0}, UNROTATED),
           target = put(&s, &def, (vec3){0, 0.5, -5}, UNROTATED),
           held = put(&s, &shield, (vec3){9, 1, 0}, UNROTATED);
    must_apply(s.world, (orr_command){ORR_ATTACH, held, .other = target, .place.rotation = UNROTATED});
    step_with(&s, (orr_input){0}, 10);
    for (orr_id ticks_ago = 0; ticks_ago < 3; ticks_ago++)
        ck_assert_double_eq(ask(&s, SHOOT, shooter, ticks_ago, rotate(s.tilt, (vec3){0, 0, -8})), target);
    close_site(&s);
}
END_TEST

START_TEST(a_reported_event_can_be_sent_again)
{
    site s = open_probe(11);
    ask(&s, REMEMBER, 0, 0, ZERO);
    orr_step(s.world, NULL, 0);
    ck_assert_int_eq(orr_send_event(s.world, first_event(s.world, ORR_EVENT_GAME), NULL), ORR_OK);
    ck_assert_str_eq(first_event(s.world, ORR_EVENT_GAME)->text, "hello there");
    close_site(&s);
}
END_TEST

START_TEST(a_static_that_a_patch_removes_takes_its_timers_and_drops_its_load)
{
    site s = open_probe(12);
    orr_entity_def crate = orr_default_entity_def(ORR_BODY);
    orr_id post = put_box(&s, splat(1), ZERO, UNROTATED), load = put(&s, &crate, (vec3){9, 1, 0}, UNROTATED);
    must_apply(s.world, (orr_command){ORR_ATTACH, load, .other = post, .place.rotation = UNROTATED});
    ck_assert_double_eq(ask(&s, SET_ALARM, post, 50, ZERO), 50);
    size_t size;
    void *image = save_image(s.world, &size);
    orr_world *copy = orr_load_image(image, size, NULL);
    free(image);

    must_apply(s.world, (orr_command){ORR_DESPAWN, post});
    unsigned char patch[1024];
    size = orr_export_scenery(s.world, &(orr_scenery_change){post}, 1, patch, sizeof patch);
    ck_assert_int_eq(orr_import_scenery(copy, patch, size, NULL), ORR_OK);
    ck_assert_uint_eq(row_count(copy, TABLE_ATTACHMENTS), 0);
    ck_assert_uint_eq(row_count(copy, TABLE_TIMERS), 0);
    orr_destroy_world(copy);
    close_site(&s);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("rules", an_id_is_not_chosen_once_hooks_may_take_the_next,
                    rules_start_once_and_hear_each_player_once, memory_is_forgotten_and_fields_are_hashed,
                    a_trap_ends_one_hook_and_names_its_function, a_timer_goes_off_once_unless_replaced,
                    a_draft_is_spawned_and_turned_upright_anywhere, a_shot_hits_where_the_target_was,
                    random_numbers_are_even_and_follow_the_tick, a_client_is_told_only_what_is_for_it,
                    new_rules_keep_the_fields_that_they_share, a_bad_module_is_refused_with_its_fault,
                    a_shot_into_the_past_passes_through_what_was_carried, a_reported_event_can_be_sent_again,
                    a_static_that_a_patch_removes_takes_its_timers_and_drops_its_load);
}
