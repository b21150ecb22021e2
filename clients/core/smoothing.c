#include "clients/core/smoothing.h"

#define FADE_SECONDS 0.1
// A longer jump is shown as it is, since gliding would pass through things.
#define MAX_GLIDE_METRES 8.0
#define NEGLIGIBLE 1e-4

typedef struct pose_error {
    orr_id id;
    vec3 offset;
    quat turn;
} pose_error;

void core_smoothing_init(core_smoothing *smoothing)
{
    *smoothing = (core_smoothing){CORE_LIST(pose_error), FADE_SECONDS};
}

void core_smooth_jump(core_smoothing *smoothing, orr_id id, core_pose from, core_pose to)
{
    pose_error *error = smoothing->seconds > 0 ? core_find_or_insert(&smoothing->errors, id) : NULL;
    if (!error)
        return;
    error->offset = add(error->offset, sub(from.position, to.position));
    error->turn = compose(unit_quat(error->turn), core_turn_between(to.rotation, from.rotation));
    if (!(length(error->offset) < MAX_GLIDE_METRES))
        core_remove(&smoothing->errors, id);
}

static bool fade(void *item, void *context)
{
    pose_error *error = item;
    double kept = *(const double *)context;
    error->offset = scale(error->offset, kept);
    error->turn = core_slerp(UNROTATED, error->turn, kept);
    return length(error->offset) + length((vec3){error->turn.x, error->turn.y, error->turn.z}) >= NEGLIGIBLE;
}

void core_smoothing_fade(core_smoothing *smoothing, double elapsed)
{
    double kept = smoothing->seconds > 0 ? exp(-elapsed / smoothing->seconds) : 0;
    core_filter(&smoothing->errors, fade, &kept);
}

void core_smoothing_apply(const core_smoothing *smoothing, core_list *rows)
{
    for (uint32_t i = 0; i < smoothing->errors.count; i++) {
        const pose_error *error = core_at(&smoothing->errors, i);
        double *row = core_find_row(rows, error->id);
        if (row)
            core_shift(row, error->offset, error->turn);
    }
}
