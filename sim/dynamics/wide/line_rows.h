// The rows of joints whose anchors may part, which are sliders and distances, and of motors and springs. A
// lane that has none of these has rows that never act.
#pragma once

#include "sim/dynamics/wide/rows.h"

// How fast a joint that was torn apart closes, and an angle returns to its range.
#define JOINT_TOP_SPEED 20.0f
// A spring is stepped explicitly, which loses no energy, and implicitly by a share that grows as this times
// (ωh)². That keeps any stiffness stable, with up to 128 springs on a body.
#define IMPLICIT_GROWTH 4.0f
#define LEAST_IMPLICIT 1e-3f

enum {
    LENGTHWISE, // a slider's Y, or the line between a distance's anchors
    ACROSS_X,
    ACROSS_Z,
    DRIVE, // a motor or a spring, which has no range
    LINE_COUNT,
};

typedef struct line_row {
    wide3 direction;
    lever a, b;
    wide mass;
    wide above_low, below_high; // how far it is inside each end of its range
    wide impulse;
} line_row;

typedef struct joint_lines {
    wide_mask slides, spans, is_rope;
    wide low, high;                  // of LENGTHWISE
    wide motor_speed, most_motor;    // the second is an impulse
    wide rest, stiffness, damping;   // of a spring; the last two are times a sub-step
    wide h;                          // a sub-step
    wide length;                     // between the anchors
    wide motor_target;               // its speed, short of passing a limit
    wide spring_push, spring_damper; // its impulse is the first, less the second times its speed
    line_row rows[LINE_COUNT];
    wide sway_impulse; // where the direct solver drops what its dampers gave
} joint_lines;

// Both ends of a joint, as they are now.
typedef struct joint_ends {
    const wide_mass *mass_a, *mass_b;
    wide3 arm_a, arm_b;
} joint_ends;

static void prepare_lines(joint_lines *l, const lane_records *poses, const sub_steps *steps)
{
    wide4 line = GATHER(poses, joint_pose, line), spring = GATHER(poses, joint_pose, spring);
    wide4 motor = GATHER(poses, joint_pose, motor), impulse = GATHER(poses, joint_pose, impulse);
    l->h = spread(steps->h);
    l->slides = line.v.x > 0.0f;
    l->spans = line.v.y > 0.0f;
    l->low = line.v.z;
    l->high = line.w;
    l->motor_speed = motor.v.x;
    l->most_motor = motor.v.y * l->h;
    l->rest = spring.v.x;
    l->stiffness = spring.v.y * l->h;
    l->damping = spring.v.z * l->h;
    l->is_rope = spring.w > 0.0f;
    l->rows[LENGTHWISE].impulse = only(l->slides | l->spans, impulse.v.x);
    l->rows[ACROSS_X].impulse = only(l->slides, impulse.v.y);
    l->rows[ACROSS_Z].impulse = only(l->slides, impulse.v.z);
    l->rows[DRIVE].impulse = impulse.w;
}

// It pushes along `direction` at the anchors, or turns about `axis`.
WIDE void aim_line(line_row *row, const joint_ends *ends, wide3 direction, wide3 axis)
{
    wide3 a = add3(cross3(ends->arm_a, direction), axis), b = add3(cross3(ends->arm_b, direction), axis);
    row->direction = direction;
    row->a = (lever){a, times3(&ends->mass_a->inverse_inertia, a)};
    row->b = (lever){b, times3(&ends->mass_b->inverse_inertia, b)};
    row->mass = reciprocal((ends->mass_a->inverse + ends->mass_b->inverse) * dot3(direction, direction) +
                           dot3(a, row->a.response) + dot3(b, row->b.response));
}

WIDE void aim_across(joint_lines *l, line_row *row, const joint_ends *ends, wide3 direction, wide3 error)
{
    wide offset = dot3(error, direction), far = spread(NO_LIMIT);
    aim_line(row, ends, direction, WIDE3_ZERO);
    row->above_low = pick(l->slides, offset, far);
    row->below_high = pick(l->slides, -offset, far);
}

static void measure_lines(joint_lines *l, const joint_ends *ends, wide3 error, wide4 frame_b)
{
    wide3 x = rotate3(frame_b, (wide3){spread(1), WIDE_ZERO, WIDE_ZERO});
    wide3 y = rotate3(frame_b, (wide3){WIDE_ZERO, spread(1), WIDE_ZERO});
    aim_across(l, &l->rows[ACROSS_X], ends, x, error);
    aim_across(l, &l->rows[ACROSS_Z], ends, cross3(x, y), error);

    l->length = wide_sqrt(dot3(error, error));
    line_row *along = &l->rows[LENGTHWISE];
    aim_line(along, ends, pick3(l->spans & (l->length > 1e-6f), scale3(error, reciprocal(l->length)), y),
             WIDE3_ZERO);
    wide at = dot3(error, along->direction), far = spread(NO_LIMIT);
    wide_mask parts = l->slides | l->spans;
    along->above_low = pick(parts & (l->low > -NO_LIMIT), at - l->low, far);
    along->below_high = pick(parts & (l->high < NO_LIMIT), l->high - at, far);
}

// After measure_lines. What is given is the row of twist, which a hinge's motor turns.
static void measure_drive(joint_lines *l, const joint_ends *ends, wide3 axis, wide above_low, wide below_high)
{
    const line_row *along = &l->rows[LENGTHWISE];
    line_row *row = &l->rows[DRIVE];
    wide_mask pushes = l->slides | l->spans;
    aim_line(row, ends, pick3(pushes, along->direction, WIDE3_ZERO), pick3(pushes, WIDE3_ZERO, axis));
    // A strong motor would otherwise fight its own limit.
    wide least = wide_min(-pick(pushes, along->above_low, above_low) / l->h, WIDE_ZERO);
    wide most = wide_max(pick(pushes, along->below_high, below_high) / l->h, WIDE_ZERO);
    l->motor_target = wide_min(wide_max(l->motor_speed, least), most);

    wide stretch = l->length - l->rest, stiff = l->stiffness * l->h;
    wide implicit = wide_min(
        wide_max(IMPLICIT_GROWTH * stiff * reciprocal(row->mass), spread(LEAST_IMPLICIT)), spread(1));
    wide_mask taut = (l->stiffness > 0.0f) & (~l->is_rope | (stretch > 0.0f));
    l->spring_push = only(taut, -l->stiffness * stretch);
    l->spring_damper = only(taut, l->damping + implicit * stiff);
    row->impulse = only(taut | (l->most_motor > 0.0f), row->impulse);
}

// The square of what they push with. A hinge's motor only turns.
WIDE wide squared_line_impulse(const joint_lines *l)
{
    const line_row *r = l->rows;
    wide3 sum = {r[LENGTHWISE].impulse + only(l->slides | l->spans, r[DRIVE].impulse), r[ACROSS_X].impulse,
                 r[ACROSS_Z].impulse};
    return dot3(sum, sum);
}

// Leaves those lanes a distance with no limits.
static void release_lines(joint_lines *l, wide_mask lanes)
{
    l->spans |= lanes;
    l->slides &= ~lanes;
    l->low = pick(lanes, spread(-NO_LIMIT), l->low);
    l->high = pick(lanes, spread(NO_LIMIT), l->high);
    l->most_motor = only(~lanes, l->most_motor);
    l->stiffness = only(~lanes, l->stiffness);
    for (line_row *row = l->rows; row < l->rows + LINE_COUNT; row++)
        row->impulse = only(~lanes, row->impulse);
}

// ---- Passes ----

WIDE wide line_speed(const line_row *row, const wide_motion *a, const wide_motion *b)
{
    return dot3(row->direction, sub3(a->linear, b->linear)) + dot3(row->a.moment, a->angular) -
           dot3(row->b.moment, b->angular);
}

WIDE void push_line(const line_row *row, const joint_ends *ends, wide_motion *a, wide_motion *b, wide impulse)
{
    a->linear = add_scaled3(a->linear, row->direction, impulse * ends->mass_a->inverse);
    b->linear = sub_scaled3(b->linear, row->direction, impulse * ends->mass_b->inverse);
    a->angular = add_scaled3(a->angular, row->a.response, impulse);
    b->angular = sub_scaled3(b->angular, row->b.response, impulse);
}

// A spring acts once in a sub-step, so relaxing leaves it be.
WIDE wide drive_impulse(const joint_lines *l, wide speed, bool relaxing)
{
    const line_row *row = &l->rows[DRIVE];
    wide motor = row->impulse - row->mass * (speed - l->motor_target);
    wide spring = (l->spring_push * row->mass - l->spring_damper * (speed * row->mass - row->impulse)) *
                  reciprocal(row->mass + l->spring_damper);
    spring = relaxing ? row->impulse : pick(l->is_rope, wide_min(spring, WIDE_ZERO), spring);
    return pick(l->spring_damper > 0.0f, spring, wide_min(wide_max(motor, -l->most_motor), l->most_motor));
}

// Limits come after the drive, so that they have the last word.
static void solve_lines(joint_lines *l, const joint_ends *ends, wide_motion *a, wide_motion *b, float per_h,
                        const softness *soft)
{
    for (int i = DRIVE; i >= 0; i--) {
        line_row *row = &l->rows[i];
        wide speed = line_speed(row, a, b), top = spread(JOINT_TOP_SPEED);
        wide impulse = i == DRIVE ? drive_impulse(l, speed, !soft)
                                  : solve_row(target_of(row->mass, row->above_low, per_h, soft, top),
                                              row->impulse, speed) -
                                        solve_row(target_of(row->mass, row->below_high, per_h, soft, top),
                                                  -row->impulse, -speed);
        push_line(row, ends, a, b, impulse - row->impulse);
        row->impulse = impulse;
    }
}
