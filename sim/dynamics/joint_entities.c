// Joints as entities: made where a command puts them, between things as they then stand.
#include "sim/dynamics/joint_entities.h"

#include "sim/dynamics/joints.h"
#include "sim/state/record.h"

static orr_status check_end(const orr_world *world, orr_id id, const char *field, orr_error *error)
{
    orr_entity end;
    if (id == 0)
        return ORR_OK;
    const body *b = find_row(world, TABLE_BODIES, id);
    if (b && b->asleep == BODY_CARRIED)
        return refuse(error, ORR_BLOCKED, field, "is carried");
    if (!orr_get_entity(world, id, &end))
        return refuse(error, ORR_NO_ENTITY, field, "does not exist");
    if (end.kind != ORR_BODY && end.kind != ORR_CAR && end.kind != ORR_STATIC && end.kind != ORR_PLATFORM)
        return refuse(error, ORR_WRONG_KIND, field, "is not a body, car, static or platform");
    return ORR_OK;
}

orr_status check_joint_ends(const orr_world *world, orr_id entity, orr_id other, orr_error *error)
{
    if (check_end(world, entity, "entity", error) != ORR_OK ||
        check_end(world, other, "other", error) != ORR_OK)
        return error->status;
    if (!find_row(world, TABLE_BODIES, entity) && !find_row(world, TABLE_BODIES, other))
        return refuse(error, ORR_WRONG_KIND, "entity", "is not a body or a car, and nor is the other end");
    if (entity == other)
        return refuse(error, ORR_INVALID, "other", "is the joint's first end too");
    return ORR_OK;
}

// End 0 is the world, whose axes are its own.
static orr_entity pose_of(const orr_world *world, orr_id end)
{
    orr_entity now = {.rotation = UNROTATED};
    orr_get_entity(world, end, &now);
    return now;
}

static joint_end end_at(const orr_world *world, orr_id end, vec3 position, quat rotation)
{
    orr_entity now = pose_of(world, end);
    quat back = inverse(now.rotation);
    return (joint_end){end, rotate(back, sub(position, now.position)), unit_quat(compose(back, rotation))};
}

// A distance holds each entity by an offset from its centre, and only the world at the joint's own place.
static joint_end span_end(orr_id end, vec3 offset, vec3 position)
{
    return (joint_end){end, end ? offset : position, UNROTATED};
}

static vec3 anchor_in_world(const orr_world *world, orr_id end, vec3 anchor)
{
    orr_entity now = pose_of(world, end);
    return add(now.position, rotate(now.rotation, anchor));
}

void move_joint(orr_world *world, const joint *j, vec3 position, quat rotation)
{
    joint was = *j;
    remove_rows(world, TABLE_JOINTS, was.id, was.id);
    const orr_joint_def *def = &definition_at(world, was.def)->def.joint;
    if (def->type != ORR_JOINT_DISTANCE) {
        add_joint(world, was.id, was.def, def, end_at(world, was.a, position, rotation),
                  end_at(world, was.b, position, rotation));
        return;
    }
    add_joint(world, was.id, was.def, def, span_end(was.a, def->anchor, position),
              span_end(was.b, def->other_anchor, position));
    joint *made = find_row(world, TABLE_JOINTS, was.id);
    made->made_length = (float)length(
        sub(anchor_in_world(world, was.a, made->anchor_a), anchor_in_world(world, was.b, made->anchor_b)));
}

static bool anchors_may_part(const orr_joint_def *def)
{
    return def->type == ORR_JOINT_SLIDER || def->type == ORR_JOINT_DISTANCE;
}

void retune_joint_entity(orr_world *world, joint *j, const orr_joint_def *before)
{
    const orr_joint_def *def = &definition_at(world, j->def)->def.joint;
    bool remade = def->type != before->type ? anchors_may_part(def) || anchors_may_part(before)
                                            : !is_zero(sub(def->anchor, before->anchor)) ||
                                                  !is_zero(sub(def->other_anchor, before->other_anchor));
    if (remade) {
        orr_entity now;
        view_joint(world, j, &now);
        move_joint(world, j, j->a ? now.position : j->anchor_a, now.rotation);
        return;
    }
    if (def->motor_strength == 0 && def->stiffness == 0)
        j->drive_impulse = 0;
    retune_joint(world, j);
}

orr_status check_joint_def(const orr_entity_def *def, orr_error *error)
{
    const orr_joint_def *j = &def->joint;
    const char *of_motor = j->motor_strength > 0 ? "joint.motor_strength"
                           : j->motor_speed != 0 ? "joint.motor_speed"
                                                 : NULL;
    if (of_motor && j->type != ORR_JOINT_HINGE && j->type != ORR_JOINT_SLIDER)
        return refuse(error, ORR_INVALID, of_motor, "is only for a hinge or a slider");
    const char *of_distance = j->length > 0               ? "joint.length"
                              : j->rope                   ? "joint.rope"
                              : j->stiffness > 0          ? "joint.stiffness"
                              : !is_zero(j->anchor)       ? "joint.anchor"
                              : !is_zero(j->other_anchor) ? "joint.other_anchor"
                                                          : NULL;
    if (of_distance && j->type != ORR_JOINT_DISTANCE)
        return refuse(error, ORR_INVALID, of_distance, "is only for a distance joint");
    if (j->damping > 0 && j->stiffness == 0)
        return refuse(error, ORR_INVALID, "joint.damping", "is only for a spring, which has a stiffness");
    return ORR_OK;
}

void view_joint(const orr_world *world, const void *row, orr_entity *entity)
{
    const joint *j = row;
    orr_entity end = pose_of(world, j->b);
    entity->position = add(end.position, rotate(end.rotation, j->anchor_b));
    entity->rotation = unit_quat(compose(end.rotation, frame_of(j->frame_b)));
    entity->joined[0] = j->a;
    entity->joined[1] = j->b;
}

static bool is_unit_frame(const float frame[4])
{
    quat q = frame_of(frame);
    return magnitude(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) < 1e-3;
}

static orr_status check_bone_joint(const orr_world *world, const joint *j, orr_error *error)
{
    const body *a = find_row(world, TABLE_BODIES, j->a), *b = find_row(world, TABLE_BODIES, j->b);
    if (!a || !b || a == b || a->part == 0 || a->owner != b->owner || j->id != j->a)
        return refuse(error, ORR_INVALID, "a", "and b are not two bones of one ragdoll");
    return ORR_OK;
}

orr_status check_joint(const orr_world *world, const void *row, orr_error *error)
{
    const joint *j = row;
    if (!is_unit_frame(j->frame_a) || !is_unit_frame(j->frame_b))
        return refuse(error, ORR_INVALID, is_unit_frame(j->frame_a) ? "frame_b" : "frame_a",
                      "is not of length 1");
    if (definition_at(world, j->def)->def.kind != (j->is_entity ? ORR_JOINT : ORR_PLAYER))
        return refuse(error, ORR_INVALID, "def", "is of another kind");
    if (!j->is_entity)
        return check_bone_joint(world, j, error);
    if (check_joint_ends(world, j->a, j->b, error) != ORR_OK)
        return refuse(error, ORR_INVALID, "a", "and b are not two things that a joint can tie");
    return ORR_OK;
}
