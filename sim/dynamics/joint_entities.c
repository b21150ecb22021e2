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

void move_joint(orr_world *world, const joint *j, vec3 position, quat rotation)
{
    joint was = *j;
    remove_rows(world, TABLE_JOINTS, was.id, was.id);
    add_joint(world, was.id, was.def, &definition_at(world, was.def)->def.joint,
              end_at(world, was.a, position, rotation), end_at(world, was.b, position, rotation));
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
