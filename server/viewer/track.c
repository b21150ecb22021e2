#include "server/viewer/track.h"

#include "proto/replay/remarks.h"
#include "proto/scenario/expectation.h"
#include "server/viewer/inspect.h"

typedef void sampler(json_writer *out, track *along, orr_id id);

static void write_condition(json_writer *out, const char *name, bool holds)
{
    if (holds)
        json_bool(out, name, true);
}

// A tick with no frame repeats the last one's held fields, and after a while lets go of them.
static void write_notes(json_writer *out, frame_note note, orr_input frame)
{
    frame.lag = 0;
    json_begin_object(out, "notes");
    if (note.late)
        json_uint(out, "late", note.late);
    if (note.merged)
        json_uint(out, "merged", note.merged);
    write_condition(out, input_is_empty(&frame) ? "missing" : "held", note.repeated);
    json_end_object(out);
    if (note.seq)
        json_uint(out, "seq", note.seq);
}

static void sample_frame(json_writer *out, track *along, orr_id id)
{
    static const char *const weights[] = {
        [REMARK_NOTABLE] = "press", [REMARK_FRAMES] = "frames", [REMARK_JUMP] = "jump"};
    const playback *play = cursor_playback(&along->at);
    commentary_hear(&along->voice, play);
    const stance *now = commentary_stance(&along->voice, id);
    if (!now)
        return;
    orr_input frame = applied_frame(play, id);
    json_begin_object(out, "frame");
    input_write(out, &frame, NULL, scenario_buttons(match_scenario(playback_match(play))));
    json_end_object(out);
    write_notes(out, note_of(playback_logged(play), id), frame);
    json_begin_object(out, "footing");
    write_condition(out, "grounded", now->grounded);
    write_condition(out, mode_names[now->mode], now->mode != ORR_WALKING);
    json_end_object(out);
    json_writer remarks = {0};
    remark_weight weight = commentary_remark(&along->voice, play, id, &remarks);
    if (remarks.size)
        json_string(out, "remark", json_text(&remarks));
    if (weight != REMARK_SLIGHT)
        json_string(out, "weight", weights[weight]);
    json_writer_free(&remarks);
}

static void sample_state(json_writer *out, track *along, orr_id id)
{
    json_begin_object(out, "state");
    inspect_entity(out, cursor_playback(&along->at), id);
    json_end_object(out);
}

// The tick before the first tells what was pressed anew. If it is damaged, its keyframe will do.
static bool approach(track *along, uint64_t from, json_error *error)
{
    cursor *at = &along->at;
    if (!cursor_seek(at, from ? from - 1 : 0, error) && cursor_pass_damage(at, error).resumes != from)
        return cursor_seek(at, from, error) && cursor_make_exact(at, 1, error);
    if (!cursor_make_exact(at, 1, error))
        return false;
    commentary_hear(&along->voice, cursor_playback(at));
    return cursor_tick(at) >= from ||
           (cursor_step(at, error) != PLAYBACK_FAILED && cursor_make_exact(at, 1, error));
}

static bool write_samples(json_writer *out, track *along, const track_request *request, sampler *sample,
                          json_error *error)
{
    cursor *at = &along->at;
    while (cursor_tick(at) >= request->from && cursor_tick(at) <= request->to) {
        json_begin_object(out, NULL);
        json_uint(out, "tick", cursor_tick(at));
        sample(out, along, (orr_id)request->entity);
        json_end_object(out);
        if (cursor_tick(at) == request->to || out->size >= ANSWER_FULL_BYTES)
            break;
        playback_result result = cursor_step(at, error);
        if (result != PLAYBACK_STEPPED)
            return result == PLAYBACK_END;
        if (!cursor_make_exact(at, 1, error))
            return false;
    }
    return true;
}

static void write_track(json_writer *out, track *along, const track_request *request, sampler *sample)
{
    json_error error = {0};
    json_begin_object(out, NULL);
    json_begin_array(out, "samples");
    bool ok = approach(along, request->from, &error) && write_samples(out, along, request, sample, &error);
    json_end_array(out);
    if (!ok)
        cursor_write_failure(out, &along->at, &error);
    json_end_object(out);
}

void track_write_frames(json_writer *out, track *along, const track_request *request)
{
    write_track(out, along, request, sample_frame);
}

void track_write_states(json_writer *out, track *along, const track_request *request)
{
    write_track(out, along, request, sample_state);
}
