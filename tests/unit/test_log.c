#include "proto/log/torn_start.h"
#include "proto/replay/differences.h"
#include "proto/replay/dump.h"
#include "proto/replay/playback.h"
#include "proto/replay/resume.h"
#include "tests/support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_TICKS 256

static const char scene[] =
    "{\"planets\":[{\"radius\":50}],\"buttons\":[\"fire\"],\"entities\":["
    "{\"name\":\"ada\",\"kind\":\"player\",\"position\":[0,50.6,0]},"
    "{\"name\":\"crate\",\"kind\":\"body\",\"shape\":{\"box\":[1,1,1]},\"position\":[0,50.5,-2]}],"
    "\"script\":[{\"tick\":2,\"entity\":\"ada\",\"move\":[0.1,1],\"look\":[0.002,0]}]}";

static const char *const names[] = {"a.log", "a.log.zst"};

// A recording, and what was true at each of its ticks.
typedef struct take {
    scenario *plan;
    match *game;
    recorder *log;
    uint64_t hashes[MAX_TICKS], bytes[MAX_TICKS];
} take;

static json_error error;
static char folder[64];

#define MUST(condition) ck_assert_msg(condition, "%s: %s", #condition, error.message)

static void enter_folder(void)
{
    strcpy(folder, "/tmp/orrery-log-XXXXXX");
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static void leave_folder(void)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unlink(names[i]);
    unlink("cut");
    rmdir(folder);
}

static uint64_t tick_of(const match *game)
{
    return match_last_record(game)->tick;
}

static void note_tick(take *made)
{
    made->hashes[tick_of(made->game)] = match_last_record(made->game)->hash;
    made->bytes[tick_of(made->game)] = recorder_bytes(made->log);
}

static take begin(const char *path, const char *text, int keyframe_ticks)
{
    take made = {.plan = scenario_parse(text, strlen(text), NULL, &error)};
    MUST(made.plan && (made.game = match_create(made.plan, &error)));
    made.log = recorder_create(path, made.game, &(recorder_options){keyframe_ticks / 60.0}, &error);
    MUST(made.log);
    note_tick(&made);
    return made;
}

static void step(take *made, int ticks)
{
    for (int i = 0; i < ticks; i++) {
        match_step(made->game, NULL, 0);
        ck_assert(recorder_write(made->log, NULL));
        note_tick(made);
    }
}

static void command(take *made, const char *text)
{
    cJSON *object = json_parse(text, strlen(text), &error);
    MUST(object && match_command(made->game, object, NULL, &error));
    cJSON_Delete(object);
}

static void finish(scenario *plan, match *game, recorder *log)
{
    MUST(recorder_close(log, true, &error));
    match_destroy(game);
    scenario_destroy(plan);
}

static char *read_file(const char *path, size_t *size)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    ck_assert(file && fstat(fileno(file), &status) == 0);
    char *bytes = allocate((size_t)status.st_size + 1, 1);
    *size = fread(bytes, 1, (size_t)status.st_size, file);
    fclose(file);
    return bytes;
}

static void write_file(const char *path, const char *bytes, size_t size)
{
    unlink(path);
    FILE *file = fopen(path, "wb");
    ck_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

// Returns its last tick.
static uint64_t verify(const char *path, bool complete)
{
    playback *play = playback_open(path, &error);
    MUST(play);
    playback_result result;
    while ((result = playback_step(play, &error)) == PLAYBACK_STEPPED)
        ck_assert(!playback_last_check(play)->differs);
    MUST(result == PLAYBACK_END);
    ck_assert(log_reader_progress(playback_reader(play)).complete == complete);
    uint64_t last = playback_tick(play);
    playback_close(play);
    return last;
}

static uint64_t read_to_end(const char *path, bool *complete)
{
    log_reader *reader = log_reader_open(path, &error);
    MUST(reader);
    uint64_t skimmed = 0;
    ck_assert(log_reader_last_tick(reader, &skimmed));
    read_result result;
    while ((result = log_reader_next(reader, &error)) == READ_OK)
        continue;
    MUST(result == READ_END);
    log_progress progress = log_reader_progress(reader);
    ck_assert_uint_eq(skimmed, progress.last_tick);
    log_reader_close(reader);
    *complete = progress.complete;
    return progress.last_tick;
}

static take record_short_log(const char *path)
{
    take made = begin(path, scene, 4);
    step(&made, 10);
    finish(made.plan, made.game, made.log);
    return made;
}

// Every byte near the end of a write, where the cases are, and a sample of the rest.
static bool is_worth_cutting_at(const take *made, size_t size, size_t whole_size, size_t stride)
{
    for (int tick = 0; tick <= 10; tick++)
        if (size + 6 >= made->bytes[tick] && size <= made->bytes[tick] + 4)
            return true;
    return size % stride == 0 || size + 40 > whole_size;
}

static uint64_t last_tick_within(const take *made, size_t size)
{
    uint64_t tick = 0;
    while (tick < 10 && made->bytes[tick + 1] <= size)
        tick++;
    return tick;
}

START_TEST(a_log_cut_anywhere_keeps_every_tick_that_was_written)
{
    take made = record_short_log(names[_i]);
    size_t size;
    char *bytes = read_file(names[_i], &size);
    for (size_t cut = made.bytes[0]; cut <= size; cut++) {
        if (!is_worth_cutting_at(&made, cut, size, 31))
            continue;
        write_file("cut", bytes, cut);
        bool complete;
        uint64_t last = read_to_end("cut", &complete), written = last_tick_within(&made, cut);
        ck_assert_msg(last == written || last == written + 1, "cut at %zu", cut);
        // A plain log's last newline is not needed.
        ck_assert_msg(complete == (cut == size || (_i == 0 && cut == size - 1)), "cut at %zu", cut);
    }
    free(bytes);
}
END_TEST

START_TEST(a_log_cut_anywhere_resumes_in_place_and_then_verifies)
{
    take made = record_short_log(names[_i]);
    size_t size;
    char *bytes = read_file(names[_i], &size);
    for (size_t cut = made.bytes[0] - 20; cut <= size; cut++) {
        if (!is_worth_cutting_at(&made, cut, size, 211))
            continue;
        write_file("cut", bytes, cut);
        bool complete;
        uint64_t last = read_to_end("cut", &complete);
        resumed_match again;
        MUST(resume_match("cut", NULL, &(recorder_options){0}, &again, &error));
        ck_assert_uint_eq(tick_of(again.game), last);
        ck_assert_uint_eq(match_last_record(again.game)->hash, made.hashes[last]);
        // The script goes on too, so the resumed match is the one that was recorded.
        uint64_t hash = match_step(again.game, NULL, 0)->hash;
        ck_assert(last == 10 || hash == made.hashes[last + 1]);
        ck_assert(recorder_write(again.log, NULL));
        finish(again.plan, again.game, again.log);
        ck_assert_uint_eq(verify("cut", true), last + 1);
    }
    free(bytes);
}
END_TEST

START_TEST(a_log_is_a_torn_start_until_its_first_keyframe_can_be_read)
{
    take made = record_short_log(names[_i]);
    size_t size;
    char *bytes = read_file(names[_i], &size);
    for (size_t cut = 0; cut <= size; cut += cut < 20 || labs((long)(cut - made.bytes[0])) < 40 ? 1 : 17) {
        write_file("cut", bytes, cut);
        log_reader *reader = log_reader_open("cut", &error);
        bool has_keyframe = reader && log_reader_tick(reader)->keyframe;
        ck_assert_msg(log_is_torn_start("cut") == !has_keyframe, "cut at %zu", cut);
        log_reader_close(reader);
    }
    free(bytes);
}
END_TEST

static char *dump_text(const match *game)
{
    json_writer out = {0};
    dump_write(&out, game);
    json_text(&out);
    return out.text;
}

static void act(take *made, int tick)
{
    static const char *const commands[] = {
        ("{\"command\":\"spawn\",\"entity\":{\"name\":\"wall\",\"kind\":\"static\",\"shape\":{\"box\":[3,1,1]"
         "}"
         ","
         "\"position\":[5,50,0],\"color\":\"#cc8844\"}}"),
        "{\"command\":\"set_data\",\"entity\":\"ada\",\"data\":{\"score\":0.30000000000000004}}",
        "{\"command\":\"retune\",\"entity\":\"ada\",\"tuning\":{\"move_speed\":7}}",
        "{\"command\":\"set_data\",\"data\":[\"room\"]}",
        "{\"command\":\"knock_down\",\"entity\":\"ada\"}",
        "{\"command\":\"despawn\",\"entity\":\"wall\"}",
    };
    if (tick == 5)
        MUST(match_join(made->game, "bo", "a ticket", NULL, &error));
    if (tick % 12 == 11 && tick / 12 < (int)COUNT_OF(commands))
        command(made, commands[tick / 12]);
}

START_TEST(a_seek_in_any_direction_gives_the_state_that_was_recorded)
{
    enum {
        TICKS = 90
    };
    char *dumps[TICKS + 1];
    take made = begin(names[_i], scene, 7);
    for (int tick = 0; tick <= TICKS; tick++) {
        dumps[tick] = dump_text(made.game);
        act(&made, tick);
        step(&made, tick < TICKS);
    }
    finish(made.plan, made.game, made.log);
    playback *play = playback_open(names[_i], &error);
    MUST(play);
    unsigned seed = 1;
    for (int i = 0; i < 150; i++) {
        int tick = rand_r(&seed) % (TICKS + 3), reached = tick < TICKS ? tick : TICKS;
        MUST(playback_seek(play, (uint64_t)tick, &error) == (tick > TICKS ? PLAYBACK_END : PLAYBACK_STEPPED));
        char *text = dump_text(playback_match(play));
        ck_assert_msg(strcmp(text, dumps[reached]) == 0, "tick %d", tick);
        free(text);
    }
    playback_close(play);
    for (int tick = 0; tick <= TICKS; tick++)
        free(dumps[tick]);
}
END_TEST

static void spawn_statics(take *made, int count)
{
    for (int i = 0; i < count; i++) {
        char text[256];
        snprintf(text, sizeof text,
                 "{\"command\":\"spawn\",\"entity\":{\"name\":\"s%d\",\"kind\":\"static\","
                 "\"shape\":{\"sphere\":%g},\"position\":[%d,80,0]}}",
                 i, 0.2 + i * 1e-4, i);
        command(made, text);
    }
}

START_TEST(statics_that_stay_put_are_not_written_again)
{
    take made = begin(names[0], scene, 2);
    spawn_statics(&made, 500);
    step(&made, 7);
    command(&made, "{\"command\":\"despawn\",\"entity\":\"s100\"}");
    command(&made, "{\"command\":\"teleport\",\"entity\":\"s300\",\"position\":[0,90,0]}");
    step(&made, 4);
    finish(made.plan, made.game, made.log);
    ck_assert_uint_gt(made.bytes[2] - made.bytes[1], 100000);
    ck_assert_uint_lt(made.bytes[10] - made.bytes[9], 6000);
    playback *play = playback_open(names[0], &error);
    MUST(play && playback_seek(play, 11, &error) == PLAYBACK_STEPPED);
    ck_assert_uint_eq(match_last_record(playback_match(play))->hash, made.hashes[11]);
    ck_assert(match_find_name(playback_match(play), "s499") &&
              !match_find_name(playback_match(play), "s100"));
    playback_close(play);
    ck_assert_uint_eq(verify(names[0], true), 11);
}
END_TEST

START_TEST(inputs_notes_and_tickets_read_back)
{
    take made = begin(names[0], scene, 100);
    orr_id bo = match_join(made.game, "b\"o\n", "digest", NULL, &error),
           cy = match_join(made.game, NULL, NULL, NULL, &error);
    orr_input input = {bo, {-1000, 1}, {-314159, 7}, {0, -100000, 3}, 999, ORR_BUTTON_JUMP | 3 << 8};
    const frame_note notes[] = {{.entity = cy, .repeated = true}, {bo, 1ull << 40, false, 2, 3, 45678}};
    match_step(made.game, &input, 1);
    ck_assert(recorder_write(made.log, &(tick_notes){notes, 2, 1700000000123}));
    finish(made.plan, made.game, made.log);

    log_reader *reader = log_reader_open(names[0], &error);
    MUST(reader && log_reader_next(reader, &error) == READ_OK);
    const log_tick *tick = log_reader_tick(reader);
    ck_assert_uint_eq(tick->record.input_count, 1);
    ck_assert(memcmp(tick->record.inputs, &input, sizeof input) == 0);
    ck_assert_str_eq(tick->record.actions[0].text, "b\"o\n");
    const frame_note *read = tick->notes.frames;
    ck_assert(tick->notes.frame_count == 2 && tick->notes.wall_ms == 1700000000123);
    ck_assert(read[0].entity == bo && read[0].seq == 1ull << 40 && read[0].merged == 2 && read[0].late == 3 &&
              read[0].round_trip_us == 45678 && read[1].entity == cy && read[1].repeated);
    log_reader_close(reader);

    resumed_match again;
    MUST(resume_match(names[0], NULL, &(recorder_options){0}, &again, &error));
    ck_assert_str_eq(match_find_label(again.game, bo)->ticket, "digest");
    ck_assert(match_find_label(again.game, bo)->joined);
    finish(again.plan, again.game, again.log);
}
END_TEST

START_TEST(a_match_that_changed_after_its_last_tick_still_ends_its_log_soundly)
{
    take made = begin(names[0], scene, 100);
    step(&made, 3);
    command(&made, "{\"command\":\"despawn\",\"entity\":\"crate\"}");
    finish(made.plan, made.game, made.log);
    ck_assert_uint_eq(verify(names[0], true), 3);
}
END_TEST

START_TEST(a_live_recording_is_neither_overwritten_nor_resumed)
{
    take made = begin(names[_i], scene, 100);
    step(&made, 3);
    ck_assert(!recorder_create(names[_i], made.game, &(recorder_options){.overwrite = true}, &error));
    MUST(strstr(error.message, "another recording"));
    resumed_match again;
    ck_assert(!resume_match(names[_i], NULL, &(recorder_options){0}, &again, &error));
    MUST(strstr(error.message, "another recording"));
    ck_assert_uint_eq(verify(names[_i], false), 3);
    finish(made.plan, made.game, made.log);
}
END_TEST

static difference_list differences_between(const char *a, const char *b)
{
    cJSON *left = json_parse(a, strlen(a), &error), *right = json_parse(b, strlen(b), &error);
    MUST(left && right);
    difference_list list = {0};
    find_state_differences(&list, left, right);
    cJSON_Delete(left);
    cJSON_Delete(right);
    return list;
}

START_TEST(distances_are_counted_in_ulps_across_zero)
{
    difference_list list = differences_between(
        "{\"tables\":{\"bodies\":[{\"id\":4,\"position\":[3,0,5e-324]}]}}",
        "{\"tables\":{\"bodies\":[{\"id\":4,\"position\":[3.0000000000000004,-0.0,-1e-323]}]},"
        "\"labels\":[{\"id\":4,\"name\":\"a\\u001bb\"}]}");
    ck_assert_uint_eq(list.total, 3);
    ck_assert_str_eq(list.first[0].name, "a?b");
    ck_assert_str_eq(list.first[2].field, "position[2]");
    ck_assert_uint_eq(list.first[0].bits[1], 0x4008000000000001);
    ck_assert(list.first[0].ulps == 1 && list.first[1].ulps == 0 && list.first[2].ulps == 3);
}
END_TEST

START_TEST(rows_are_paired_by_key_and_entities_come_first)
{
    difference_list list = differences_between(
        "{\"tables\":{\"future\":[{\"x\":1}],\"bodies\":[{\"id\":1},{\"id\":2},{\"id\":3}]}}",
        "{\"tables\":{\"future\":[{\"x\":2}],\"bodies\":[{\"id\":1},{\"id\":3}]}}");
    ck_assert_uint_eq(list.total, 2);
    ck_assert_uint_eq(list.first[0].entity, 2);
    ck_assert_str_eq(list.first[0].field, "exists");
    ck_assert_str_eq(list.first[1].part, "future");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = SUITE_OF("log", distances_are_counted_in_ulps_across_zero,
                            rows_are_paired_by_key_and_entities_come_first);
    TCase *files = tcase_create("files");
    tcase_set_timeout(files, 300);
    tcase_add_checked_fixture(files, enter_folder, leave_folder);
    tcase_add_loop_test(files, a_log_cut_anywhere_keeps_every_tick_that_was_written, 0, 2);
    tcase_add_loop_test(files, a_log_cut_anywhere_resumes_in_place_and_then_verifies, 0, 2);
    tcase_add_loop_test(files, a_log_is_a_torn_start_until_its_first_keyframe_can_be_read, 0, 2);
    tcase_add_loop_test(files, a_seek_in_any_direction_gives_the_state_that_was_recorded, 0, 2);
    tcase_add_loop_test(files, a_live_recording_is_neither_overwritten_nor_resumed, 0, 2);
    tcase_add_test(files, statics_that_stay_put_are_not_written_again);
    tcase_add_test(files, inputs_notes_and_tickets_read_back);
    tcase_add_test(files, a_match_that_changed_after_its_last_tick_still_ends_its_log_soundly);
    suite_add_tcase(suite, files);
    return suite;
}
