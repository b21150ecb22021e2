// The camera. The picture lags the controls by part of a tick, or by a round trip without prediction, so the
// view is swung by the turn that the picture does not show yet.
#include "clients/core/session.h"

typedef struct eye {
    vec3 position, forward, up;
} eye;

typedef struct swing {
    double right, pitch;
    double min_pitch, max_pitch;
} swing;

static eye eye_of(const double *row)
{
    return (eye){core_vector_at(row, core_columns.camera_position),
                 unit_or(core_vector_at(row, core_columns.camera_forward), negate(Z_AXIS)),
                 unit_or(core_vector_at(row, core_columns.up), Y_AXIS)};
}

static double pitch_of(eye view)
{
    return asin(clamp(dot(view.forward, view.up), -1, 1));
}

static void turn(swing *total, double right, double up)
{
    total->right += right;
    total->pitch = clamp(total->pitch + up, total->min_pitch, total->max_pitch);
}

static swing no_swing(const orr_session *session, eye view)
{
    double low = session->settings.min_pitch_deg;
    double high = session->settings.max_pitch_deg;
    const core_prediction *prediction = &session->prediction;
    orr_entity own;
    if (core_own_row(prediction) &&
        orr_get_entity(orr_predicted_world(prediction->predictor), prediction->player, &own) &&
        own.kind == ORR_PLAYER) {
        low = own.def->camera.min_pitch_deg;
        high = own.def->camera.max_pitch_deg;
    }
    return (swing){0, pitch_of(view), low * RADIANS_PER_DEGREE, high * RADIANS_PER_DEGREE};
}

static swing unshown_turn(const orr_session *session, eye view)
{
    const core_pacing *pacing = &session->pacing;
    core_between shown = session->picture.own;
    swing total = no_swing(session, view);
    for (uint32_t age = (uint32_t)clamp(pacing->tick - shown.from, 0, ORR_MAX_PREDICTED_FRAMES); age-- > 0;) {
        const orr_input *input = core_input_at(pacing, pacing->tick - age);
        double radians_a_step = (pacing->tick - age <= shown.to ? 1 - shown.share : 1) / ORR_LOOK_STEPS;
        turn(&total, input->look[0] * radians_a_step, input->look[1] * radians_a_step);
    }
    turn(&total, session->controls.turn[0], session->controls.turn[1]);
    return total;
}

static quat about(vec3 axis, double radians)
{
    vec3 part = scale(axis, sin(radians / 2));
    return (quat){part.x, part.y, part.z, cos(radians / 2)};
}

static eye swung(eye view, vec3 pivot, swing by)
{
    vec3 right = unit_or(cross(view.forward, view.up), any_perpendicular(view.up));
    quat rotation = compose(about(view.up, -by.right), about(right, by.pitch - pitch_of(view)));
    return (eye){add(rotate(rotation, sub(view.position, pivot)), pivot), rotate(rotation, view.forward),
                 view.up};
}

const double *orr_session_eye(orr_session *session)
{
    core_picture *picture = &session->picture;
    double id = session->settings.follow != 0 ? session->settings.follow : session->welcome.entity;
    const double *row = core_find_row(&picture->rows, (orr_id)id);
    if (!row || !core_has_camera(row))
        return NULL;
    eye view = eye_of(row);
    if (id == session->welcome.entity && !core_aims(core_input_at(&session->pacing, session->pacing.tick)))
        view = swung(view, core_pose_of(row).position, unshown_turn(session, view));
    core_put_vector(picture->eye, 0, view.position);
    core_put_vector(picture->eye, 3, view.forward);
    core_put_vector(picture->eye, 6, view.up);
    return picture->eye;
}
