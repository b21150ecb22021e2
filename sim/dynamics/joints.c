#include "sim/dynamics/joints.h"

#include <assert.h>
#include <string.h>

#include "sim/dynamics/scratch.h"
#include "sim/state/record.h"
#include "sim/world/colliders.h"

// ---- Rows ----

static float quarter_tangent(double degrees)
{
    angle quarter = angle_of_degrees(degrees / 4);
    return (float)clamp(quarter.sin / quarter.cos, -1, 1);
}

static void set_limits(joint *j, const orr_joint_def *def)
{
    if (def->type == ORR_JOINT_DISTANCE) {
        orr_joint_def turns = {ORR_JOINT_BALL, -180, 180, 180, def->friction_torque};
        set_limits(j, &turns);
        j->twist_reach = j->swing_reach = 1;
        return;
    }
    bool fixed = def->type == ORR_JOINT_FIXED || def->type == ORR_JOINT_SLIDER;
    j->twist_middle = fixed ? 0 : quarter_tangent((def->min_twist_deg + def->max_twist_deg) / 2);
    j->twist_reach = fixed ? 0 : quarter_tangent((def->max_twist_deg - def->min_twist_deg) / 2);
    j->swing_reach = def->type == ORR_JOINT_BALL ? quarter_tangent(def->max_swing_deg) : 0;
    j->friction_torque = (float)def->friction_torque;
    j->twist[0] = j->twist[1] = 0;
}

static void keep_frame(float kept[4], quat frame)
{
    quad rounded = quad_of_quat(frame);
    memcpy(kept, &rounded, sizeof rounded);
}

static void wake_end(orr_world *world, orr_id end)
{
    body *b = find_row(world, TABLE_BODIES, end);
    if (b)
        wake_body(world, b);
}

void wake_joint_ends(orr_world *world, const joint *j)
{
    wake_end(world, j->a);
    wake_end(world, j->b);
}

void add_joint(orr_world *world, orr_id id, uint32_t def, const orr_joint_def *limits, joint_end a,
               joint_end b)
{
    assert(a.entity != b.entity);
    joint *j = insert_row(world, TABLE_JOINTS, id, def);
    j->a = a.entity;
    j->b = b.entity;
    j->anchor_a = a.anchor;
    j->anchor_b = b.anchor;
    keep_frame(j->frame_a, a.frame);
    keep_frame(j->frame_b, b.frame);
    j->is_entity = definition_at(world, def)->def.kind == ORR_JOINT;
    set_limits(j, limits);
    wake_joint_ends(world, j);
}

void retune_joint(orr_world *world, joint *j)
{
    set_limits(j, &definition_at(world, j->def)->def.joint);
    wake_joint_ends(world, j);
}

static void remove_joint(orr_world *world, const joint *j)
{
    wake_joint_ends(world, j);
    orr_entity now;
    if (j->is_entity && orr_get_entity(world, j->id, &now))
        emit_event(world, (orr_event){ORR_EVENT_DESPAWN, j->id, .def = now.def, .position = now.position,
                                      .rotation = now.rotation});
    remove_rows(world, TABLE_JOINTS, j->id, j->id);
}

bool remove_broken_joints(orr_world *world)
{
    const dynamics *d = world->dynamics;
    bool any = false;
    for (const joint_tick *t = d->batch_joints; t < d->batch_joints + d->joint_count; t++) {
        orr_entity now;
        if (t->broken_by == 0 || !orr_get_entity(world, t->id, &now))
            continue;
        emit_event(world, (orr_event){ORR_EVENT_JOINT_BREAK, t->id, now.joined[0], .position = now.position,
                                      .amount = t->broken_by});
        remove_joint(world, find_row(world, TABLE_JOINTS, t->id));
        any = true;
    }
    return any;
}

static bool has_end_in(const joint *j, orr_id first, orr_id last)
{
    return (j->a >= first && j->a <= last) || (j->b >= first && j->b <= last);
}

void remove_joints_of(orr_world *world, orr_id first, orr_id last)
{
    for (uint32_t row = 0; row < row_count(world, TABLE_JOINTS);) {
        if (has_end_in(&world->joints[row], first, last))
            remove_joint(world, &world->joints[row]);
        else
            row++;
    }
}

void wake_joined(orr_world *world, orr_id id)
{
    for (const joint *j = world->joints; j < world->joints + row_count(world, TABLE_JOINTS); j++)
        if (has_end_in(j, id, id))
            wake_end(world, j->a == id ? j->b : j->a);
}

// ---- Each tick ----

static void add_joint_edge(dynamics *d, const collider *end, orr_id other, uint32_t joint_row)
{
    if (is_body(end)) {
        d->joint_edges[d->joint_edge_count] = (joint_edge){other, joint_row, d->first_joint_edge[end->row]};
        d->first_joint_edge[end->row] = d->joint_edge_count++;
    }
}

static void wake_if_other_moves(orr_world *world, const collider *end, const collider *other)
{
    vec3 velocity, spin;
    if (is_body(end) && steady_motion(world, other, &velocity, &spin))
        wake_body(world, &world->bodies[end->row]);
}

void list_joint_edges(orr_world *world)
{
    dynamics *d = world->dynamics;
    d->joint_edge_count = 0;
    for (const joint *j = world->joints; j < world->joints + row_count(world, TABLE_JOINTS); j++) {
        if (!j->is_entity)
            continue;
        const collider *a = collider_by_id(world, j->a), *b = collider_by_id(world, j->b);
        wake_if_other_moves(world, a, b);
        wake_if_other_moves(world, b, a);
        // A tethered ball still hits its pole.
        if (definition_at(world, j->def)->def.joint.type == ORR_JOINT_DISTANCE)
            continue;
        if (d->joint_edge_count == 0)
            memset(d->first_joint_edge, 0xff, row_count(world, TABLE_BODIES) * sizeof *d->first_joint_edge);
        add_joint_edge(d, a, j->b, (uint32_t)(j - world->joints));
        add_joint_edge(d, b, j->a, (uint32_t)(j - world->joints));
    }
}

bool are_jointed(const dynamics *d, uint32_t row, orr_id other)
{
    for (uint32_t at = first_joint_edge_of(d, row); at != NO_ROW; at = d->joint_edges[at].next)
        if (d->joint_edges[at].other == other)
            return other != 0; // planets have the world's id
    return false;
}

static bool sleeps(const orr_world *world, const collider *end)
{
    return is_body(end) && world->bodies[end->row].asleep;
}

void list_joints(orr_world *world)
{
    dynamics *d = world->dynamics;
    d->joint_count = 0;
    for (uint32_t row = 0; row < row_count(world, TABLE_JOINTS); row++) {
        const collider *a = collider_by_id(world, world->joints[row].a);
        if (sleeps(world, a))
            continue;
        const collider *b = collider_by_id(world, world->joints[row].b);
        if (!sleeps(world, b))
            d->joints[d->joint_count++] =
                (joint_tick){a, b, row, is_body(a) ? a->row : b->row, world->joints[row].id};
    }
}

// An end's anchor and frame in the world, as the tick begins.
typedef struct placed_end {
    vec3 anchor, arm;
    quat frame;
} placed_end;

static placed_end place_end(const orr_world *world, const collider *c, vec3 anchor, const float frame[4])
{
    if (!c)
        return (placed_end){anchor, ZERO, frame_of(frame)};
    anchor = point_to_world(collider_at_start(world, c), anchor);
    if (is_body(c))
        return (placed_end){anchor, sub(anchor, world->dynamics->ticks[c->row].center),
                            compose(world->bodies[c->row].rotation, frame_of(frame))};
    quat rotation = c->kind == COLLIDER_PLATFORM
                        ? platform_start_rotation(world, c->row)
                        : ((const fixture *)find_row(world, TABLE_STATICS, c->id))->rotation;
    return (placed_end){anchor, sub(anchor, center_of_mass(world, c)), compose(rotation, frame_of(frame))};
}

static quad quad_of_floats(const float kept[3])
{
    return (quad){kept[0], kept[1], kept[2], 0};
}

static void pose_lines(joint_pose *pose, const joint *j, const orr_joint_def *def)
{
    if (def->type == ORR_JOINT_SLIDER)
        pose->line = (quad){1, 0, (float)def->min_travel, (float)def->max_travel};
    if (def->type == ORR_JOINT_DISTANCE) {
        float length = def->length > 0 ? (float)def->length : j->made_length;
        bool rigid = def->stiffness == 0;
        pose->line = (quad){0, 1, rigid && !def->rope ? length : -NO_LIMIT, rigid ? length : NO_LIMIT};
        pose->spring = (quad){length, (float)def->stiffness, (float)def->damping, def->rope};
    }
    bool has_lines = pose->line.x + pose->line.y > 0 || def->motor_strength > 0 || def->break_force > 0;
    pose->motor =
        (quad){(float)def->motor_speed, (float)def->motor_strength, (float)def->break_force, has_lines};
    pose->impulse.w = j->drive_impulse;
}

joint_pose pose_joint(const orr_world *world, const joint_tick *ends)
{
    const joint *j = &world->joints[ends->row];
    assert(is_body(ends->a) || is_body(ends->b));
    placed_end a = place_end(world, ends->a, j->anchor_a, j->frame_a);
    placed_end b = place_end(world, ends->b, j->anchor_b, j->frame_b);
    joint_pose pose = {quad_of(a.arm, 0),
                       quad_of(b.arm, 0),
                       quad_of(sub(a.anchor, b.anchor), 0),
                       quad_of_quat(a.frame),
                       quad_of_quat(b.frame),
                       {j->twist_middle, j->twist_reach, j->swing_reach, j->friction_torque},
                       quad_of_floats(j->impulse),
                       quad_of_floats(j->friction_impulse),
                       quad_of_floats(j->limit_impulses),
                       {j->twist[0], j->twist[1]}};
    if (j->is_entity)
        pose_lines(&pose, j, &definition_at(world, j->def)->def.joint);
    return pose;
}
