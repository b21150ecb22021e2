#include "proto/replay/clip.h"

#include "proto/log/keyframe_writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct clip {
    log_reader *reader;
    log_sink *sink;
    json_writer out;
    double base_id; // of the last base that was copied, or -1
    bool ends_in_keyframe;
};

static void copy_line(clip *cut, const cJSON *line, bool ends_frame)
{
    json_tree(&cut->out, NULL, line);
    json_end_line(&cut->out);
    sink_write(cut->sink, &cut->out, ends_frame);
}

static void copy_header(clip *cut, uint64_t first_tick)
{
    json_begin_object(&cut->out, NULL);
    for (const cJSON *member = log_reader_header(cut->reader)->json->child; member; member = member->next) {
        json_key(&cut->out, member->string);
        if (strcmp(member->string, "first_tick") == 0)
            json_uint(&cut->out, NULL, first_tick);
        else
            json_tree(&cut->out, NULL, member);
    }
    json_end_object(&cut->out);
    json_end_line(&cut->out);
    sink_write(cut->sink, &cut->out, true);
}

static void copy_keyframe(clip *cut)
{
    const cJSON *base, *keyframe;
    log_reader_keyframe_lines(cut->reader, &base, &keyframe);
    double id = cJSON_GetNumberValue(json_get(base, "id"));
    if (id != cut->base_id)
        copy_line(cut, base, true);
    cut->base_id = id;
    copy_line(cut, keyframe, true);
}

static void write_own_keyframe(clip *cut, const match *game)
{
    keyframe_writer *writer = keyframe_writer_create(game);
    keyframe_write(writer, cut->sink);
    keyframe_writer_destroy(writer);
}

static bool find_start(playback *play, uint64_t from, json_error *error)
{
    playback_result result = playback_jump(play, from, error) ? PLAYBACK_STEPPED : PLAYBACK_FAILED;
    while (result == PLAYBACK_STEPPED && playback_tick(play) < from)
        result = playback_step(play, error);
    log_reader *reader = playback_reader(play);
    if (result == PLAYBACK_END)
        return json_error_set(error, ORR_INVALID, "--from %" PRIu64 " is past the log's last tick, %" PRIu64,
                              from, playback_tick(play));
    bool is_exact = header_is_verifiable(log_reader_header(reader)) && !playback_last_check(play)->differs;
    return result == PLAYBACK_STEPPED && (is_exact || playback_logged(play)->keyframe ||
                                          playback_jump(play, playback_tick(play) - 1, error));
}

clip *clip_begin(playback *play, uint64_t from, const char *path, bool overwrite, json_error *error)
{
    log_sink *sink = find_start(play, from, error) ? sink_create(path, overwrite, error) : NULL;
    if (!sink)
        return NULL;
    clip *cut = allocate(1, sizeof *cut);
    *cut = (clip){.reader = playback_reader(play), .sink = sink, .base_id = -1, .ends_in_keyframe = true};
    if (log_reader_header(cut->reader)->physics == 1)
        sink_keep_meshes_inline(sink);
    copy_header(cut, playback_tick(play));
    if (playback_logged(play)->keyframe)
        copy_keyframe(cut);
    else
        write_own_keyframe(cut, playback_match(play));
    return cut;
}

read_result clip_copy_tick(clip *cut, json_error *error)
{
    read_result result = log_reader_next(cut->reader, error);
    if (result != READ_OK)
        return result;
    const log_tick *tick = log_reader_tick(cut->reader);
    // The keyframe that it promises may have been cut off.
    if (!tick->keyframe)
        cJSON_DeleteItemFromObjectCaseSensitive((cJSON *)tick->json, "keyframe");
    copy_line(cut, tick->json, tick->keyframe != NULL);
    cut->ends_in_keyframe = tick->keyframe != NULL;
    if (tick->keyframe)
        copy_keyframe(cut);
    return sink_failure(cut->sink) ? READ_END : READ_OK;
}

bool clip_end(clip *cut, bool complete, json_error *error)
{
    const log_tick *last = log_reader_tick(cut->reader);
    bool adds_keyframe = !cut->ends_in_keyframe && last->keyframe;
    if (adds_keyframe)
        copy_keyframe(cut);
    if (complete) {
        write_end_line(&cut->out, last->record.tick, adds_keyframe);
        sink_write(cut->sink, &cut->out, true);
    }
    bool ok = sink_close(cut->sink, error);
    json_writer_free(&cut->out);
    free(cut);
    return ok;
}
