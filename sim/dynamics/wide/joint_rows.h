// A joint in each lane: friction, three angles that each keep within a range, and the shared point. What
// has no shared point, or has a motor, or may break, has line rows too.
#pragma once

#include "sim/dynamics/wide/line_rows.h"

enum {
    SWING,      // about the axis of the swing; when locked, about b's X
    SWING_LOCK, // about b's Z, when locked
    TWIST,
    ANGLE_COUNT,
};

typedef struct angle_row {
    wide3 axis, response_a, response_b;
    wide mass;
    wide above_low, below_high; // how far the angle is inside each end of its range
    wide impulse;
} angle_row;

// Of half an angle.
typedef struct half_angle {
    wide sin, cos;
} half_angle;

typedef struct joint_bundle {
    pair_lanes lanes;
    bool any_locked, any_friction, any_lines;
    wide_mass mass_a, mass_b;
    wide3 start_arm_a, start_arm_b, start_error;
    wide4 start_frame_a, start_frame_b;
    half_angle twist_middle, twist_reach, swing_reach;
    half_angle twist; // from the middle, as last measured
    wide_mask locked, swings_freely, twists_freely;
    wide most_friction;
    wide_symmetric friction_mass, point_mass;
    wide3 friction_impulse, impulse;
    wide3 arm_a, arm_b, error;
    angle_row angles[ANGLE_COUNT];
    // Only with `any_lines`
    joint_lines lines;
    wide break_impulse; // 0 is never
} joint_bundle;

WIDE half_angle from_quarter_tangent(wide t)
{
    wide factor = 1.0f / (1.0f + t * t);
    return (half_angle){(t + t) * factor, (1.0f - t * t) * factor};
}

// Scaled first, so that the determinant of a very light or heavy pair stays within a float's range.
WIDE wide_symmetric inverted(wide_symmetric m)
{
    wide unit = reciprocal(m.xx + m.yy + m.zz);
    m = (wide_symmetric){m.xx * unit, m.yy * unit, m.zz * unit, m.xy * unit, m.xz * unit, m.yz * unit};
    wide xx = m.yy * m.zz - m.yz * m.yz, xy = m.xz * m.yz - m.xy * m.zz, xz = m.xy * m.yz - m.xz * m.yy;
    wide factor = unit / wide_max(m.xx * xx + m.xy * xy + m.xz * xz, spread(1e-9f));
    return (wide_symmetric){
        xx * factor, (m.xx * m.zz - m.xz * m.xz) * factor, (m.xx * m.yy - m.xy * m.xy) * factor, xy * factor,
        xz * factor, (m.xy * m.xz - m.xx * m.yz) * factor};
}

WIDE wide_symmetric summed(wide_symmetric a, wide_symmetric b)
{
    return (wide_symmetric){a.xx + b.xx, a.yy + b.yy, a.zz + b.zz, a.xy + b.xy, a.xz + b.xz, a.yz + b.yz};
}

// The change of velocity at an arm's end for a unit impulse there.
WIDE wide_symmetric mobility_at(const wide_mass *mass, wide3 r)
{
    const wide_symmetric *i = &mass->inverse_inertia;
    wide3 x = {i->xy * r.z - i->xz * r.y, i->yy * r.z - i->yz * r.y, i->yz * r.z - i->zz * r.y};
    wide3 y = {i->xz * r.x - i->xx * r.z, i->yz * r.x - i->xy * r.z, i->zz * r.x - i->xz * r.z};
    wide z_x = i->xx * r.y - i->xy * r.x, z_y = i->xy * r.y - i->yy * r.x;
    wide3 first = cross3(x, r);
    return (wide_symmetric){mass->inverse + first.x,
                            mass->inverse + (y.z * r.x - y.x * r.z),
                            mass->inverse + (z_x * r.y - z_y * r.x),
                            first.y,
                            first.z,
                            y.x * r.y - y.y * r.x};
}

WIDE void aim_angle(const joint_bundle *j, angle_row *row, wide3 axis, wide above_low, wide below_high)
{
    row->axis = axis;
    row->response_a = times3(&j->mass_a.inverse_inertia, axis);
    row->response_b = times3(&j->mass_b.inverse_inertia, axis);
    row->mass = reciprocal(dot3(axis, add3(row->response_a, row->response_b)));
    row->above_low = above_low;
    row->below_high = below_high;
}

WIDE wide3 y_axis_of(wide4 q)
{
    wide3 v = q.v;
    return (wide3){2.0f * (v.x * v.y - v.z * q.w), 1.0f - 2.0f * (v.x * v.x + v.z * v.z),
                   2.0f * (v.y * v.z + v.x * q.w)};
}

// How far an angle is below a limit: the chord, which near the limit is the arc. Past half a turn the chord
// would shrink again.
WIDE wide short_of(half_angle limit, wide sin, wide cos)
{
    return pick(limit.cos * cos + limit.sin * sin < 0.0f, spread(2),
                2.0f * (limit.sin * cos - limit.cos * sin));
}

// Twist from the middle of its range is taken the short way round, unless it has just gone on past half a
// turn. A hinge that overshot a limit of 179° would otherwise be inside the other one, and free to go on.
WIDE void follow_twist(joint_bundle *j, wide4 turn, wide factor)
{
    wide sin = (turn.v.y * j->twist_middle.cos - turn.w * j->twist_middle.sin) * factor;
    wide cos = (turn.w * j->twist_middle.cos + turn.v.y * j->twist_middle.sin) * factor;
    wide likeness = sin * j->twist.sin + cos * j->twist.cos;
    wide_mask follows = (wide_abs(cos) < 0.5f) & (wide_abs(likeness) > 0.7f);
    wide sign = pick(pick(follows, likeness, cos) < 0.0f, spread(-1), spread(1));
    j->twist = (half_angle){sin * sign, cos * sign};
}

WIDE void measure_angles(joint_bundle *j, wide4 frame_a, wide4 frame_b)
{
    wide4 turn = compose4((wide4){frame_b.v, -frame_b.w}, frame_a);
    wide3 y_a = y_axis_of(frame_a), y_b = y_axis_of(frame_b);
    wide swing_cos = wide_sqrt(turn.v.y * turn.v.y + turn.w * turn.w);
    wide swing_sin = wide_sqrt(turn.v.x * turn.v.x + turn.v.z * turn.v.z);
    wide3 swing = cross3(y_b, y_a);
    wide far = spread(NO_LIMIT);

    wide3 axis = scale3(swing, reciprocal(wide_sqrt(dot3(swing, swing))));
    wide above_low = far;
    wide below_high = pick(j->swings_freely, far, short_of(j->swing_reach, swing_sin, swing_cos));
    if (j->any_locked) {
        wide3 x_b = rotate3(frame_b, (wide3){spread(1), WIDE_ZERO, WIDE_ZERO}), z_b = cross3(x_b, y_b);
        wide about_x = dot3(swing, x_b), about_z = dot3(swing, z_b);
        axis = pick3(j->locked, x_b, axis);
        above_low = pick(j->locked, about_x, above_low);
        below_high = pick(j->locked, -about_x, below_high);
        aim_angle(j, &j->angles[SWING_LOCK], z_b, pick(j->locked, about_z, far),
                  pick(j->locked, -about_z, far));
    }
    aim_angle(j, &j->angles[SWING], axis, above_low, below_high);

    // Twist has no meaning near a swing of 180°.
    wide_mask unlimited = j->twists_freely | (swing_cos < 0.2f);
    follow_twist(j, turn, only(~unlimited, reciprocal(swing_cos)));
    aim_angle(j, &j->angles[TWIST],
              scale3(add3(y_a, y_b), 0.5f / wide_max(swing_cos * swing_cos, spread(0.04f))),
              pick(unlimited, far, short_of(j->twist_reach, -j->twist.sin, j->twist.cos)),
              pick(unlimited, far, short_of(j->twist_reach, j->twist.sin, j->twist.cos)));
}

WIDE joint_ends ends_of(const joint_bundle *j)
{
    return (joint_ends){&j->mass_a, &j->mass_b, j->arm_a, j->arm_b};
}

// Where the anchors may part, the shared point is left with no mass, and so does nothing.
static void measure_joint_lines(joint_bundle *j, wide4 frame_b)
{
    wide_mask shared = ~(j->lines.slides | j->lines.spans);
    wide_symmetric *m = &j->point_mass;
    *m = (wide_symmetric){only(shared, m->xx), only(shared, m->yy), only(shared, m->zz),
                          only(shared, m->xy), only(shared, m->xz), only(shared, m->yz)};
    j->impulse = pick3(shared, j->impulse, WIDE3_ZERO);
    // A rail pushes where the carriage is.
    j->arm_b = pick3(j->lines.slides, add3(j->arm_b, j->error), j->arm_b);
    joint_ends ends = ends_of(j);
    const angle_row *twist = &j->angles[TWIST];
    measure_lines(&j->lines, &ends, j->error, frame_b);
    measure_drive(&j->lines, &ends, twist->axis, twist->above_low, twist->below_high);
}

// Once for each pose of the bodies.
static void measure_joints(joint_bundle *j)
{
    wide4 turn_a = GATHER(&j->lanes.a, solver_body, rotation),
          turn_b = GATHER(&j->lanes.b, solver_body, rotation);
    wide3 shift = sub3(GATHER(&j->lanes.a, solver_body, shift).v, GATHER(&j->lanes.b, solver_body, shift).v);
    j->arm_a = rotate3(turn_a, j->start_arm_a);
    j->arm_b = rotate3(turn_b, j->start_arm_b);
    j->error = add3(add3(j->start_error, shift),
                    sub3(sub3(j->arm_a, j->start_arm_a), sub3(j->arm_b, j->start_arm_b)));
    j->point_mass = inverted(summed(mobility_at(&j->mass_a, j->arm_a), mobility_at(&j->mass_b, j->arm_b)));
    measure_angles(j, compose4(turn_a, j->start_frame_a), compose4(turn_b, j->start_frame_b));
    if (j->any_lines)
        measure_joint_lines(j, compose4(turn_b, j->start_frame_b));
}

static void prepare_joints(joint_bundle *j, const sub_steps *steps)
{
    const lane_records *poses = &j->lanes.records;
    j->mass_a = load_mass(&j->lanes.a);
    j->mass_b = load_mass(&j->lanes.b);
    j->start_arm_a = GATHER(poses, joint_pose, arm_a).v;
    j->start_arm_b = GATHER(poses, joint_pose, arm_b).v;
    j->start_error = GATHER(poses, joint_pose, error).v;
    j->start_frame_a = GATHER(poses, joint_pose, frame_a);
    j->start_frame_b = GATHER(poses, joint_pose, frame_b);

    wide4 limits = GATHER(poses, joint_pose, limits);
    j->twist_middle = from_quarter_tangent(limits.v.x);
    j->twist_reach = from_quarter_tangent(limits.v.y);
    j->swing_reach = from_quarter_tangent(limits.v.z);
    j->twists_freely = limits.v.y >= 1.0f;
    j->swings_freely = limits.v.z >= 1.0f;
    j->locked = limits.v.z == 0.0f;
    j->any_locked = any(j->locked);
    j->most_friction = limits.w * steps->h;
    j->any_friction = any(limits.w > 0.0f);
    j->friction_mass = inverted(summed(j->mass_a.inverse_inertia, j->mass_b.inverse_inertia));

    wide3 twist = GATHER(poses, joint_pose, twist).v;
    j->twist = (half_angle){twist.x, twist.y};

    wide3 angles = GATHER(poses, joint_pose, limit_impulses).v;
    j->impulse = GATHER(poses, joint_pose, impulse).v;
    j->friction_impulse = pick3(limits.w > 0.0f, GATHER(poses, joint_pose, friction_impulse).v, WIDE3_ZERO);
    j->angles[SWING].impulse = angles.x;
    j->angles[SWING_LOCK].impulse = only(j->locked, angles.y);
    j->angles[TWIST].impulse = angles.z;

    wide4 motor = GATHER(poses, joint_pose, motor);
    j->any_lines = any(motor.w > 0.0f);
    if (j->any_lines) {
        j->break_impulse = motor.v.z * steps->h;
        prepare_lines(&j->lines, poses, steps);
    }
    measure_joints(j);
}

// ---- Breaking ----

// What it pushes with in a sub-step.
WIDE wide joint_load(const joint_bundle *j)
{
    return wide_sqrt(dot3(j->impulse, j->impulse) + squared_line_impulse(&j->lines));
}

// As a multiple of what breaks it.
WIDE wide joint_strain(const joint_bundle *j)
{
    return j->any_lines ? only(j->break_impulse > 0.0f, joint_load(j) / j->break_impulse) : WIDE_ZERO;
}

// Those lanes hold nothing for the rest of the tick.
static void break_joints(joint_bundle *j, wide_mask lanes)
{
    const lane_records *poses = &j->lanes.records;
    wide load = pick(lanes, joint_load(j), GATHER(poses, joint_pose, broken).v.x);
    SCATTER(poses, joint_pose, broken, settled4((wide3){load, WIDE_ZERO, WIDE_ZERO}, WIDE_ZERO));
    release_lines(&j->lines, lanes);
    j->locked &= ~lanes;
    j->swings_freely |= lanes;
    j->twists_freely |= lanes;
    j->most_friction = only(~lanes, j->most_friction);
    j->friction_impulse = pick3(lanes, WIDE3_ZERO, j->friction_impulse);
    for (int i = 0; i < ANGLE_COUNT; i++)
        j->angles[i].impulse = only(~lanes, j->angles[i].impulse);
    j->impulse = pick3(lanes, WIDE3_ZERO, j->impulse);
}

WIDE void break_strained_joints(joint_bundle *j)
{
    if (!j->any_lines || !any(joint_strain(j) > 1.0f))
        return;
    break_joints(j, joint_strain(j) > 1.0f);
}

// ---- Passes ----

WIDE void apply_at_anchors(const joint_bundle *j, wide_motion *a, wide_motion *b, wide3 impulse, wide3 torque)
{
    a->linear = add_scaled3(a->linear, impulse, j->mass_a.inverse);
    b->linear = sub_scaled3(b->linear, impulse, j->mass_b.inverse);
    a->angular =
        add3(a->angular, times3(&j->mass_a.inverse_inertia, add3(cross3(j->arm_a, impulse), torque)));
    b->angular =
        sub3(b->angular, times3(&j->mass_b.inverse_inertia, add3(cross3(j->arm_b, impulse), torque)));
}

static void warm_start_joints(const joint_bundle *j)
{
    wide_motion a = load_velocity(&j->lanes.a), b = load_velocity(&j->lanes.b);
    wide3 torque = j->friction_impulse;
    for (int i = 0; i < ANGLE_COUNT; i++)
        if (i != SWING_LOCK || j->any_locked)
            torque = add_scaled3(torque, j->angles[i].axis, j->angles[i].impulse);
    apply_at_anchors(j, &a, &b, j->impulse, torque);
    if (j->any_lines) {
        joint_ends ends = ends_of(j);
        for (const line_row *row = j->lines.rows; row < j->lines.rows + LINE_COUNT; row++)
            push_line(row, &ends, &a, &b, row->impulse);
    }
    store_velocity(&j->lanes.a, a);
    store_velocity(&j->lanes.b, b);
}

WIDE void solve_joint_friction(joint_bundle *j, wide_motion *a, wide_motion *b)
{
    wide3 wanted = sub3(j->friction_impulse, times3(&j->friction_mass, sub3(a->angular, b->angular)));
    wanted = scale3(wanted, share_within(dot3(wanted, wanted), j->most_friction));
    wide3 change = sub3(wanted, j->friction_impulse);
    j->friction_impulse = wanted;
    a->angular = add3(a->angular, times3(&j->mass_a.inverse_inertia, change));
    b->angular = sub3(b->angular, times3(&j->mass_b.inverse_inertia, change));
}

WIDE void solve_angle(angle_row *row, wide_motion *a, wide_motion *b, float per_h, const softness *soft)
{
    wide speed = dot3(row->axis, sub3(a->angular, b->angular)), top = spread(JOINT_TOP_SPEED);
    wide impulse = solve_row(target_of(row->mass, row->above_low, per_h, soft, top), row->impulse, speed) -
                   solve_row(target_of(row->mass, row->below_high, per_h, soft, top), -row->impulse, -speed);
    wide change = impulse - row->impulse;
    row->impulse = impulse;
    a->angular = add_scaled3(a->angular, row->response_a, change);
    b->angular = sub_scaled3(b->angular, row->response_b, change);
}

WIDE void solve_anchors(joint_bundle *j, wide_motion *a, wide_motion *b, const softness *soft)
{
    wide3 speed =
        sub3(add3(a->linear, cross3(a->angular, j->arm_a)), add3(b->linear, cross3(b->angular, j->arm_b)));
    wide3 change;
    if (soft) {
        wide3 bias = scale3(j->error, spread(soft->bias_rate));
        speed = add_scaled3(speed, bias, share_within(dot3(bias, bias), spread(JOINT_TOP_SPEED)));
        change = sub_scaled3(scale3(times3(&j->point_mass, speed), spread(-soft->mass_scale)), j->impulse,
                             spread(soft->impulse_scale));
    } else {
        change = scale3(times3(&j->point_mass, speed), spread(-1));
    }
    j->impulse = add3(j->impulse, change);
    apply_at_anchors(j, a, b, change, WIDE3_ZERO);
}

// Apart from solve_joints, so that a ragdoll's velocities can stay in registers there.
static void solve_joint_lines(joint_bundle *j, const sub_steps *steps, const softness *soft)
{
    wide_motion a = load_velocity(&j->lanes.a), b = load_velocity(&j->lanes.b);
    joint_ends ends = ends_of(j);
    solve_lines(&j->lines, &ends, &a, &b, steps->per_h, soft);
    store_velocity(&j->lanes.a, a);
    store_velocity(&j->lanes.b, b);
}

// With no softness it relaxes.
WIDE void solve_joints(joint_bundle *j, const sub_steps *steps, const softness *soft)
{
    if (j->any_lines)
        solve_joint_lines(j, steps, soft);
    wide_motion a = load_velocity(&j->lanes.a), b = load_velocity(&j->lanes.b);
    if (j->any_friction)
        solve_joint_friction(j, &a, &b);
    for (int i = 0; i < ANGLE_COUNT; i++)
        if (i != SWING_LOCK || j->any_locked)
            solve_angle(&j->angles[i], &a, &b, steps->per_h, soft);
    solve_anchors(j, &a, &b, soft);
    store_velocity(&j->lanes.a, a);
    store_velocity(&j->lanes.b, b);
}

static void store_joint_impulses(const joint_bundle *j)
{
    const lane_records *poses = &j->lanes.records;
    wide3 angles = {j->angles[SWING].impulse, j->angles[SWING_LOCK].impulse, j->angles[TWIST].impulse};
    wide4 impulse = {j->impulse, WIDE_ZERO};
    if (j->any_lines) {
        const line_row *r = j->lines.rows;
        wide3 lines = {r[LENGTHWISE].impulse, r[ACROSS_X].impulse, r[ACROSS_Z].impulse};
        impulse = (wide4){pick3(j->lines.slides | j->lines.spans, lines, j->impulse), r[DRIVE].impulse};
    }
    SCATTER(poses, joint_pose, impulse, settled4(impulse.v, impulse.w));
    SCATTER(poses, joint_pose, friction_impulse, settled4(j->friction_impulse, WIDE_ZERO));
    SCATTER(poses, joint_pose, limit_impulses, settled4(angles, WIDE_ZERO));
    SCATTER(poses, joint_pose, twist, settled4((wide3){j->twist.sin, j->twist.cos, WIDE_ZERO}, WIDE_ZERO));
}
