#include "proto/replay/compare.h"

#include "proto/replay/data_differences.h"
#include "proto/replay/dump.h"
#include "proto/replay/dump_reader.h"
#include "proto/replay/playback.h"
#include "proto/replay/successor.h"

#include <stdio.h>
#include <string.h>

// One of the two files.
typedef struct side {
    log_reader *log; // or else it is a dump
    dump_reader dump;
    char path[PATH_MAX]; // the file that was named, or a successor
    bool ended;
    bool repeats; // it stands at a successor's first tick, which was the last of the file before
} side;

typedef struct contest {
    const char *const *paths;
    side sides[2];
    bool overlap, stops_early, shares_a_tick;
    uint64_t hash_at_parting, compared_at_data;
    comparison *result;
    json_error *error;
} contest;

void parting_add_part(state_parting *state, const char *name)
{
    if (state->part_count == LOG_MAX_TABLES)
        return;
    char *next = state->parts[state->part_count];
    snprintf(next, sizeof state->parts[0], "%s", name);
    make_printable(next);
    for (uint32_t i = 0; i < state->part_count; i++)
        if (strcmp(state->parts[i], next) == 0)
            return;
    state->part_count++;
}

void parting_find_fields(state_parting *state, uint64_t tick, const cJSON *a, const cJSON *b)
{
    state->has_fields = true;
    state->fields_tick = tick;
    state->fields.kept = 0;
    state->fields.total = 0;
    find_state_differences(&state->fields, a, b);
}

// ---- One file -------------------------------------------------------------------------------------------

static const log_tick *tick_of(const side *file)
{
    return file->log ? log_reader_tick(file->log) : &file->dump.tick;
}

static const json_lines *lines_of(const side *file)
{
    return file->log ? log_reader_lines(file->log) : &file->dump.lines;
}

static bool open_dump(side *file, json_lines *lines, compared_file *about, json_error *error)
{
    if (!dump_reader_adopt(&file->dump, lines, error))
        return false;
    json_reader in = {.root = file->dump.line, .error = error};
    build_info_read(json_get(in.root, "build"), &about->build);
    return json_read_u32(&in, json_get(in.root, "physics"), 0, UINT32_MAX, &about->physics) ||
           lines_blame(&file->dump.lines, file->dump.tick.line, error);
}

static bool open_log(side *file, json_lines *lines, compared_file *about, json_error *error)
{
    file->log = log_reader_adopt(lines, error);
    if (!file->log)
        return false;
    about->physics = log_reader_header(file->log)->physics;
    about->build = log_reader_header(file->log)->build;
    return true;
}

static bool open_side(side *file, const char *path, compared_file *about, json_error *error)
{
    json_lines lines;
    snprintf(file->path, sizeof file->path, "%s", path);
    if (!lines_open(&lines, path, error))
        return false;
    if (!(lines_type_is(&lines, "dump") ? open_dump : open_log)(file, &lines, about, error))
        return false;
    about->first_tick = tick_of(file)->record.tick;
    return true;
}

static void describe_ending(const side *file, compared_file *about)
{
    about->last_tick = tick_of(file)->record.tick;
    about->complete = file->log ? log_reader_progress(file->log).complete : !lines_are_torn(lines_of(file));
    if (!about->complete)
        lines_describe_cut(lines_of(file), about->last_tick, about->cut, sizeof about->cut);
}

// ---- The two together -----------------------------------------------------------------------------------

static void part(contest *both, parting_cause cause, uint64_t tick)
{
    if (both->result->cause != PARTED_NEVER)
        return;
    both->result->cause = cause;
    both->result->tick = tick;
    both->hash_at_parting = tick_of(&both->sides[0])->record.hash;
    for (int i = 0; i < 2; i++)
        if (both->sides[i].log)
            both->result->files[i].build = *log_reader_build(both->sides[i].log);
}

static void enter_successor(side *file, log_reader *next, const char *path)
{
    log_reader_close(file->log);
    file->log = next;
    memcpy(file->path, path, PATH_MAX);
}

// The files in which inputs or states parted are the ones to look closer at, so their successors are left.
static bool advance(contest *both, int which)
{
    side *file = &both->sides[which];
    parting_cause cause = both->result->cause;
    read_result result =
        file->log ? log_reader_next(file->log, both->error) : dump_reader_next(&file->dump, both->error);
    file->repeats = false;
    if (result == READ_END && file->log && (cause == PARTED_NEVER || cause == PARTED_IN_LENGTH)) {
        char path[PATH_MAX];
        log_reader *next;
        result = successor_open(file->log, memcpy(path, file->path, PATH_MAX), &next, both->error);
        file->repeats = next != NULL;
        if (next)
            enter_successor(file, next, path);
    }
    file->ended = result != READ_OK;
    return result != READ_FAILED;
}

// A log that starts at a change of revision is compared with the other's successor, and not with its end.
static bool skip_to_revision(contest *both, int which)
{
    side *file = &both->sides[which];
    const log_header *other = log_reader_header(both->sides[!which].log);
    uint64_t last;
    while (log_reader_header(file->log)->physics < other->physics && log_reader_last_tick(file->log, &last) &&
           last <= other->first_tick) {
        char path[PATH_MAX];
        log_reader *next;
        read_result result =
            successor_open(file->log, memcpy(path, file->path, PATH_MAX), &next, both->error);
        if (!next)
            return result == READ_END;
        if (!both->overlap && both->result->cause == PARTED_NEVER && tick_of(file)->record.tick < last) {
            both->result->longer = which;
            part(both, PARTED_IN_LENGTH, tick_of(file)->record.tick);
        }
        enter_successor(file, next, path);
    }
    return true;
}

// Those of the last ticks compared, or of the first whose revisions differed.
static void note_revisions(contest *both)
{
    compared_file *files = both->result->files;
    if (both->result->are_dumps || (both->shares_a_tick && files[0].physics != files[1].physics))
        return;
    for (int i = 0; i < 2; i++) {
        const log_header *header = log_reader_header(both->sides[i].log);
        if (files[i].physics != header->physics)
            files[i].build = header->build;
        files[i].physics = header->physics;
    }
}

static void name_parts(contest *both, const log_tick *a, const log_tick *b)
{
    state_parting *state = &both->result->state;
    state->spans_revisions = both->result->files[0].physics != both->result->files[1].physics;
    if (both->result->are_dumps || state->spans_revisions)
        return;
    const log_header *header = log_reader_header(both->sides[0].log);
    for (uint32_t i = 0; i < a->part_count && i < b->part_count && i < header->table_count; i++)
        if (a->parts[i] != b->parts[i])
            parting_add_part(state, header->tables[i]);
}

static void add_parts_of_fields(state_parting *state)
{
    for (uint32_t i = 0; i < state->fields.kept; i++)
        parting_add_part(state, state->fields.first[i].part);
}

// Names, looks and tuning come from the scenarios, which decide nothing if they differ.
static void compare_data(contest *both, uint64_t tick, uint64_t hash, const cJSON *a, const cJSON *b)
{
    difference_list fields = {0};
    find_data_differences(&fields, a, b);
    if (!both->result->scenarios.total)
        find_description_differences(&fields, a, b);
    if (!fields.total)
        return;
    both->result->data = (state_parting){.found = true,
                                         .tick = tick,
                                         .hashes = {hash, hash},
                                         .has_fields = true,
                                         .fields_tick = tick,
                                         .fields = fields};
    add_parts_of_fields(&both->result->data);
    both->compared_at_data = both->result->compared;
}

// A state is compared wherever both files hold it, since a line that was edited keeps its hash.
static void compare_states(contest *both, const log_tick *a, const log_tick *b)
{
    state_parting *state = &both->result->state;
    if (state->found && state->has_fields)
        return;
    if (a->keyframe && b->keyframe)
        parting_find_fields(state, a->record.tick, a->keyframe, b->keyframe);
    if (state->found)
        return;
    state->found = state->fields.total || (a->has_hash && b->has_hash && a->record.hash != b->record.hash);
    state->has_fields &= state->found;
    if (!state->found && !both->result->data.found && a->keyframe && b->keyframe)
        compare_data(both, a->record.tick, a->record.hash, a->keyframe, b->keyframe);
    if (!state->found)
        return;
    state->tick = a->record.tick;
    state->hashes[0] = a->record.hash;
    state->hashes[1] = b->record.hash;
    name_parts(both, a, b);
    add_parts_of_fields(state);
    part(both, PARTED_IN_STATE, state->tick);
}

static void compare_tick(contest *both, const log_tick *a, const log_tick *b)
{
    comparison *result = both->result;
    note_revisions(both);
    both->shares_a_tick = true;
    if (result->cause == PARTED_NEVER) {
        result->compared += a->record.tick > 0 && !both->sides[0].repeats;
        if (a->json && b->json)
            find_input_differences(&result->inputs, &a->record, &b->record,
                                   scenario_buttons(log_reader_header(both->sides[0].log)->plan));
        if (result->inputs.total)
            part(both, PARTED_IN_INPUTS, a->record.tick);
    }
    compare_states(both, a, b);
}

// Which side has the next tick alone, or -1 if both have it.
static int find_loner(const side sides[2])
{
    if (sides[0].ended || sides[1].ended)
        return sides[0].ended;
    uint64_t a = tick_of(&sides[0])->record.tick, b = tick_of(&sides[1])->record.tick;
    return a == b ? -1 : b < a;
}

static bool take_turn(contest *both)
{
    side *sides = both->sides;
    int loner = find_loner(sides);
    if (loner < 0) {
        compare_tick(both, tick_of(&sides[0]), tick_of(&sides[1]));
        int late_keyframes = 0;
        for (int i = 0; i < 2 && sides[i].log; i++)
            late_keyframes += log_reader_finish_tick(sides[i].log);
        if (late_keyframes)
            compare_states(both, tick_of(&sides[0]), tick_of(&sides[1]));
        return advance(both, 0) && advance(both, 1);
    }
    if (!both->overlap && both->result->cause == PARTED_NEVER && !sides[loner].repeats) {
        both->result->longer = loner;
        part(both, PARTED_IN_LENGTH, tick_of(&sides[loner])->record.tick);
    }
    return advance(both, loner);
}

static bool run_contest(contest *both, compare_progress *report, void *user)
{
    side *sides = both->sides;
    while (!sides[0].ended || !sides[1].ended) {
        if (!take_turn(both))
            return false;
        if (both->stops_early && both->result->state.has_fields)
            break;
        const side *going = &sides[sides[0].ended];
        if (report)
            report(user, tick_of(going)->record.tick, source_share(lines_of(going)->source));
    }
    return both->shares_a_tick || !both->overlap ||
           json_error_set(both->error, ORR_INVALID, "the two files have no tick in common");
}

static cJSON *step_here(const char *path, uint64_t tick, reproduction *verdict)
{
    json_error ignored;
    playback *play = playback_open(path, &ignored);
    cJSON *state = NULL;
    if (play && playback_seek(play, tick, &ignored) == PLAYBACK_STEPPED) {
        state = dump_tree(playback_match(play));
        if (header_is_verifiable(log_reader_header(playback_reader(play))))
            *verdict = playback_last_check(play)->differs ? REPRODUCTION_DIFFERS : REPRODUCTION_AGREES;
    }
    playback_close(play);
    return state;
}

static cJSON *step_earlier(rerun *earlier, uint64_t tick, uint64_t logged_hash, reproduction *verdict)
{
    json_error ignored;
    const cJSON *state = rerun_state(earlier, tick, 0, &ignored);
    if (!state)
        return NULL;
    *verdict = rerun_hash(earlier) == logged_hash ? REPRODUCTION_AGREES : REPRODUCTION_DIFFERS;
    return cJSON_Duplicate(state, true);
}

// The state of a log's tick, if it can be made again here. Names the differing inputs meanwhile.
static cJSON *reproduce(contest *both, int which, uint64_t tick)
{
    if (source_share(lines_of(&both->sides[which])->source) < 0)
        return NULL;
    const char *path = both->sides[which].path;
    reproduction *verdict = &both->result->files[which].reproduced;
    rerun earlier;
    json_error ignored;
    cJSON *state = rerun_init(&earlier, both->sides[which].log, path, &ignored)
                       ? step_earlier(&earlier, tick,
                                      both->result->state.found ? both->result->state.hashes[which]
                                                                : both->hash_at_parting,
                                      verdict)
                       : step_here(path, tick, verdict);
    rerun_free(&earlier);
    name_differences(&both->result->inputs, state);
    return state;
}

static void look_closer(contest *both)
{
    comparison *result = both->result;
    if (result->cause != PARTED_IN_INPUTS && result->cause != PARTED_IN_STATE)
        return;
    uint64_t tick = result->state.found ? result->state.tick : result->tick;
    cJSON *a = reproduce(both, 0, tick), *b = reproduce(both, 1, tick);
    bool has_them_already = result->state.has_fields && result->state.fields_tick == tick;
    bool are_exact = result->files[0].reproduced == REPRODUCTION_AGREES &&
                     result->files[1].reproduced == REPRODUCTION_AGREES;
    if (are_exact && result->state.found && !has_them_already)
        parting_find_fields(&result->state, tick, a, b);
    // A command can change game data and no hash, and the next keyframe may no longer show it.
    if (are_exact && !result->state.found && !(result->data.found && result->data.tick <= tick))
        compare_data(both, tick, both->hash_at_parting, a, b);
    cJSON_Delete(a);
    cJSON_Delete(b);
}

// A tick whose hash differs leads, since it is exact, and data is seen only now and then.
static void let_data_decide(contest *both)
{
    comparison *result = both->result;
    if (!result->data.found || result->state.found)
        return;
    result->state = result->data;
    result->data.found = false;
    if (result->cause == PARTED_NEVER)
        result->compared = both->compared_at_data;
    part(both, PARTED_IN_STATE, result->state.tick);
}

static bool check_kinds(contest *both)
{
    const side *sides = both->sides;
    both->result->are_dumps = !sides[0].log;
    if (!sides[0].log == !sides[1].log)
        return true;
    int log = !sides[0].log;
    return json_error_set(both->error, ORR_INVALID,
                          "%.120s is a log and %.120s is a dump: compare two of a kind (`orrery replay LOG "
                          "--dump` makes a dump)",
                          both->paths[log], both->paths[!log]);
}

static const cJSON *scenario_of(const side *file)
{
    return json_get(log_reader_header(file->log)->json, "scenario");
}

static void compare_scenarios(contest *both)
{
    const cJSON *a = scenario_of(&both->sides[0]), *b = scenario_of(&both->sides[1]);
    const cJSON *left = json_get(json_get(a, "rules"), "module"),
                *right = json_get(json_get(b, "rules"), "module");
    find_scenario_differences(&both->result->scenarios, a, b);
    both->result->modules_differ = (left || right) && !cJSON_Compare(left, right, true);
}

bool compare_files(const char *const paths[2], compare_extent extent, compare_progress *report, void *user,
                   comparison *result, json_error *error)
{
    contest both = {.paths = paths,
                    .overlap = extent != COMPARE_ALL,
                    .stops_early = extent == COMPARE_UNTIL_PARTED,
                    .result = result,
                    .error = error};
    memset(result, 0, sizeof *result);
    bool ok = open_side(&both.sides[0], paths[0], &result->files[0], error) &&
              open_side(&both.sides[1], paths[1], &result->files[1], error) && check_kinds(&both);
    ok = ok && (result->are_dumps || (skip_to_revision(&both, 0) && skip_to_revision(&both, 1)));
    if (ok && !result->are_dumps)
        compare_scenarios(&both);
    ok = ok && run_contest(&both, report, user);
    if (ok && !result->are_dumps)
        look_closer(&both);
    if (ok)
        let_data_decide(&both);
    for (int i = 0; i < 2; i++) {
        if (ok)
            describe_ending(&both.sides[i], &result->files[i]);
        log_reader_close(both.sides[i].log);
        dump_reader_close(&both.sides[i].dump);
    }
    return ok;
}
