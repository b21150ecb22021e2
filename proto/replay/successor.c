#include "proto/replay/successor.h"

#include "proto/log/torn_start.h"
#include "proto/replay/keyframe_check.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

// Puts ".physicsN" before the extension, and before any ".zst".
void successor_name(const char *path, uint32_t physics, char successor[PATH_MAX])
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    size_t stem = strlen(name);
    if (stem > 4 && strcmp(name + stem - 4, ".zst") == 0)
        stem -= 4;
    for (size_t dot = stem; dot-- > 1;) {
        if (name[dot] == '.') {
            stem = dot;
            break;
        }
    }
    snprintf(successor, PATH_MAX, "%.*s.physics%u%s", (int)(name + stem - path), path, physics, name + stem);
}

bool successor_find(const log_reader *reader, const char *path, char successor[PATH_MAX])
{
    uint32_t own = log_reader_header(reader)->physics;
    if (own == ORR_PHYSICS_REVISION || strcmp(path, "-") == 0)
        return false;
    for (uint32_t physics = revision_is_earlier(own) ? own + 1 : ORR_PHYSICS_REVISION;
         physics <= ORR_PHYSICS_REVISION; physics++) {
        successor_name(path, physics, successor);
        if (strlen(successor) > strlen(path) && access(successor, F_OK) == 0 && !log_is_torn_start(successor))
            return true;
    }
    return false;
}

bool skip_to_end(log_reader *reader, json_error *error)
{
    read_result result = log_reader_jump(reader, UINT64_MAX, error) == READ_FAILED ? READ_FAILED : READ_OK;
    while (result == READ_OK)
        result = log_reader_next(reader, error);
    return result == READ_END;
}

static bool starts_at(uint64_t last, const log_reader *ended, const log_reader *next, json_error *error)
{
    uint64_t first = log_reader_header(next)->first_tick;
    return last == first ||
           json_error_set(error, ORR_INVALID,
                          "%.100s ends at tick %" PRIu64 ", but %.100s starts at tick %" PRIu64
                          "; if that is of another match, move it away",
                          log_reader_name(ended), last, log_reader_name(next), first);
}

read_result successor_open(log_reader *reader, char path[PATH_MAX], log_reader **next, json_error *error)
{
    char found[PATH_MAX];
    uint64_t last;
    *next = NULL;
    if (!successor_find(reader, path, found) || !log_reader_last_tick(reader, &last))
        return READ_END;
    log_reader *opened = log_reader_open(found, error);
    if (!opened || !starts_at(last, reader, opened, error)) {
        log_reader_close(opened);
        return READ_FAILED;
    }
    memcpy(path, found, PATH_MAX);
    *next = opened;
    return READ_OK;
}

// As this release spells them, with its defaults.
static void compare_scenarios(difference_list *found, const log_header *a, const log_header *b)
{
    json_writer texts[2] = {0};
    scenario_write(&texts[0], NULL, a->plan);
    scenario_write(&texts[1], NULL, b->plan);
    find_text_differences(found, (difference_place){"scenario", 0, ""}, texts);
    json_writer_free(&texts[0]);
    json_writer_free(&texts[1]);
}

static join_verdict compare_states(match *game, rerun *earlier, const log_reader *next,
                                   difference_list *found, json_error *error)
{
    const log_header *header = log_reader_header(next);
    const cJSON *start = log_reader_tick(next)->keyframe;
    if (!rerun_restore(earlier, game, header->first_tick, 0, error))
        return JOIN_FAILED;
    if (start && keyframe_compare(game, start, header, found, error) == KEYFRAME_AGREES)
        return JOIN_AGREES;
    if (!start)
        json_error_set(error, ORR_INVALID, "it has no first keyframe");
    lines_blame(log_reader_lines(next), log_reader_tick(next)->keyframe_line, error);
    return found->total ? JOIN_DIFFERS : JOIN_FAILED;
}

join_verdict successor_check_join(const log_reader *ended, rerun *earlier, const log_reader *next,
                                  difference_list *found, json_error *error)
{
    if (!starts_at(log_reader_progress(ended).last_tick, ended, next, error))
        return JOIN_DIFFERS;
    match *game = match_create(log_reader_header(ended)->plan, error);
    join_verdict verdict = game ? compare_states(game, earlier, next, found, error) : JOIN_FAILED;
    match_destroy(game);
    if (verdict == JOIN_FAILED)
        return verdict;
    compare_scenarios(found, log_reader_header(next), log_reader_header(ended));
    if (!found->total)
        return JOIN_AGREES;
    json_error_set(error, ORR_INVALID, "%.140s does not start from the last state of %.140s",
                   log_reader_name(next), log_reader_name(ended));
    return JOIN_DIFFERS;
}
