#include "clients/core/blend.h"

#include <string.h>

#include "clients/core/orrery_core.h"

// What a step, a push or a knock may add to the travel that velocity explains.
#define SLACK_METRES 1.0
#define SLACK_SPEED 20.0

static quat quat_at(const double *row, uint32_t column)
{
    return (quat){row[column], row[column + 1], row[column + 2], row[column + 3]};
}

static void put_quat(double *row, uint32_t column, quat q)
{
    core_put_vector(row, column, (vec3){q.x, q.y, q.z});
    row[column + 3] = q.w;
}

core_pose core_pose_of(const double *row)
{
    return (core_pose){core_vector_at(row, core_columns.position), quat_at(row, core_columns.rotation)};
}

bool core_has_camera(const double *row)
{
    return !is_zero(core_vector_at(row, core_columns.camera_forward));
}

quat core_slerp(quat from, quat to, double share)
{
    double cosine = from.x * to.x + from.y * to.y + from.z * to.z + from.w * to.w;
    double a = 1 - share;
    double b = share;
    // A small turn is straight enough, and its sine is too small to divide by.
    if (magnitude(cosine) < 0.9995) {
        double arc = acos(magnitude(cosine));
        a = sin(a * arc);
        b = sin(b * arc);
    }
    b = cosine < 0 ? -b : b;
    return unit_quat(
        (quat){a * from.x + b * to.x, a * from.y + b * to.y, a * from.z + b * to.z, a * from.w + b * to.w});
}

quat core_turn_between(quat from, quat to)
{
    return unit_quat(compose(to, inverse(from)));
}

// The bit of the layout in wire_fields that is most like the row's, whatever the server's release.
static uint32_t layout_bit(const double *row)
{
    uint32_t kind = core_id_at(row, COLUMN_KIND);
    if (row[COLUMN_KIND] == ORR_PLAYER)
        return 1U << (2 * (core_id_at(row, COLUMN_MODE) % (WIRE_PLAYER_LAYOUTS / 2)) + core_has_camera(row));
    return 1U << (WIRE_PLAYER_LAYOUTS - 1 + (kind > 0 && kind < ORR_KIND_COUNT ? kind : ORR_STATIC));
}

// As in a teleport or a change of seat.
static bool has_jumped(const double *from, const double *to, double seconds)
{
    double speed = maximum(length(core_vector_at(from, core_columns.velocity)),
                           length(core_vector_at(to, core_columns.velocity)));
    double travel = length(sub(core_pose_of(to).position, core_pose_of(from).position));
    return from[COLUMN_KIND] != to[COLUMN_KIND] || from[COLUMN_MODE] != to[COLUMN_MODE] ||
           travel > SLACK_METRES + (2 * speed + SLACK_SPEED) * seconds;
}

static void blend_span(const core_span *span, const double *from, const double *to, double share, double *row)
{
    uint32_t at = span->first;
    if (span->blending == BLEND_ROTATION)
        put_quat(row, at, core_slerp(quat_at(from, at), quat_at(to, at), share));
    else if (span->blending == BLEND_ANGLE)
        row[at] = from[at] + remainder(to[at] - from[at], 2 * PI) * share;
    else if (span->blending != BLEND_NONE)
        for (uint32_t i = at; i < at + span->count; i++)
            row[i] = from[i] + (to[i] - from[i]) * share;
}

void orr_core_blend(const double *from, const double *to, double share, double seconds, double *row)
{
    memcpy(row, to, core_row_size());
    if ((from[core_columns.asleep] != 0 && to[core_columns.asleep] != 0 &&
         is_zero(sub(core_pose_of(to).position, core_pose_of(from).position))) ||
        has_jumped(from, to, seconds))
        return;
    uint32_t before = layout_bit(from);
    uint32_t after = layout_bit(to);
    for (uint32_t i = 0; i < core_columns.span_count; i++)
        if (core_columns.spans[i].layouts & before && core_columns.spans[i].layouts & after)
            blend_span(&core_columns.spans[i], from, to, share, row);
    if (from[COLUMN_HEIGHT] > 0 && to[COLUMN_HEIGHT] > 0)
        row[COLUMN_HEIGHT] += (from[COLUMN_HEIGHT] - to[COLUMN_HEIGHT]) * maximum(1 - share, 0);
}

void core_shift(double *row, vec3 offset, quat turn)
{
    uint32_t layout = layout_bit(row);
    for (uint32_t i = 0; i < core_columns.span_count; i++) {
        const core_span *span = &core_columns.spans[i];
        if (span->blending == BLEND_POINT && span->layouts & layout)
            core_put_vector(row, span->first, add(core_vector_at(row, span->first), offset));
    }
    put_quat(row, core_columns.rotation, compose(turn, quat_at(row, core_columns.rotation)));
}

void core_carry(double *row, core_pose from, core_pose to)
{
    quat turn = core_turn_between(from.rotation, to.rotation);
    vec3 position = core_pose_of(row).position;
    core_shift(row, sub(add(rotate(turn, sub(position, from.position)), to.position), position), turn);
}
