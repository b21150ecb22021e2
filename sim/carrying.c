#include "sim/carrying.h"

#include "sim/collide/sweep.h"
#include "sim/controllers/player/player.h"
#include "sim/dynamics/dynamics.h"
#include "sim/state/record.h"
#include "sim/world/colliders.h"
#include "sim/world/gravity.h"
#include "sim/world/scan.h"

static attachment *attachment_at(const orr_world *world, uint32_t row)
{
    return row_at(world, TABLE_ATTACHMENTS, row);
}

// A player turns with what it sits in or lies as. Its turns on foot fling nothing.
static const body *body_moving(const orr_world *world, orr_id carrier)
{
    const player *p = find_row(world, TABLE_PLAYERS, carrier);
    return find_row(world, TABLE_BODIES, !p ? carrier : p->car ? p->car : p->pelvis);
}

// Returns the carrier's position.
static vec3 follow_carrier(const orr_world *world, const attachment *a, body *b)
{
    orr_entity carrier;
    orr_get_entity(world, a->carrier, &carrier);
    vec3 pivot = carrier.position, velocity = carrier.velocity, spin = carrier.angular_velocity;
    const body *moving = body_moving(world, a->carrier);
    if (moving) {
        pivot = add(moving->position, rotate(moving->rotation, solid_of(world, moving)->mass.center));
        velocity = moving->velocity;
        spin = moving->angular_velocity;
    }
    b->position = add(carrier.position, rotate(carrier.rotation, a->offset));
    b->rotation = unit_quat(compose(carrier.rotation, a->rotation));
    vec3 center = add(b->position, rotate(b->rotation, solid_of(world, b)->mass.center));
    b->velocity = cap_length(add(velocity, cross(spin, sub(center, pivot))), MAX_SPEED);
    b->angular_velocity = cap_length(spin, MAX_SPIN);
    return carrier.position;
}

void carry_bodies(orr_world *world)
{
    if (row_count(world, TABLE_ATTACHMENTS) == 0)
        return;
    for (uint32_t i = 0; i < row_count(world, TABLE_ATTACHMENTS); i++) {
        uint32_t row = collider_by_id(world, attachment_at(world, i)->id)->row;
        follow_carrier(world, attachment_at(world, i), &world->bodies[row]);
        place_body_collider(world, row);
    }
    update_neighbours(&world->broad);
}

void bring_along(orr_world *world, orr_id carrier)
{
    for (uint32_t i = 0; i < row_count(world, TABLE_ATTACHMENTS); i++) {
        const attachment *a = attachment_at(world, i);
        if (a->carrier != carrier)
            continue;
        follow_carrier(world, a, find_row(world, TABLE_BODIES, a->id));
        note_state_changed(world);
    }
}

// ---- Attaching ----

static orr_status check_carrier(const orr_world *world, const attachment *a, const char *field,
                                orr_error *error)
{
    entity_ref carrier = find_entity(world, a->carrier);
    if (!carrier.row)
        return refuse(error, ORR_NO_ENTITY, field, "does not exist");
    if (!(CARRIER_KINDS >> carrier.kind & 1))
        return refuse(error, ORR_WRONG_KIND, field, "is not a player, car, body, static or platform");
    if (a->carrier == a->id)
        return refuse(error, ORR_INVALID, field, "is the entity itself");
    return is_carried(carrier) ? refuse(error, ORR_WRONG_KIND, field, "is carried itself") : ORR_OK;
}

orr_status check_attachment(const orr_world *world, const attachment *a, orr_error *error)
{
    if (!is_carried(find_entity(world, a->id)))
        return refuse(error, ORR_INVALID, "id", "is not that of a carried body");
    return check_carrier(world, a, "carrier", error) == ORR_OK ? ORR_OK : (error->status = ORR_INVALID);
}

static orr_status check_free(const orr_world *world, orr_id id, orr_error *error)
{
    for (const joint *j = world->joints; j < world->joints + row_count(world, TABLE_JOINTS); j++)
        if (j->a == id || j->b == id)
            return refuse(error, ORR_BLOCKED, "entity", "is held by a joint");
    for (uint32_t i = 0; i < row_count(world, TABLE_ATTACHMENTS); i++)
        if (attachment_at(world, i)->carrier == id)
            return refuse(error, ORR_BLOCKED, "entity", "carries something itself");
    return ORR_OK;
}

// What leant or stood on it has to look again.
static void lift(orr_world *world, body *b)
{
    wake_body(world, b);
    wake_bodies_in(world, aabb_grown(collider_of_row(world, TABLE_BODIES, b).bounds, 0.1));
    for (player *p = world->players; p < world->players + row_count(world, TABLE_PLAYERS); p++) {
        if (p->ground == b->id) {
            p->ground = 0;
            p->flags = (p->flags & ~(uint32_t)PLAYER_GROUNDED) | PLAYER_PLACED;
        }
    }
    b->asleep = BODY_CARRIED;
    b->island[0] = b->island[1] = b->id;
    insert_row(world, TABLE_ATTACHMENTS, b->id, 0);
}

orr_status attach_body(orr_world *world, const attachment *wanted, orr_error *error)
{
    body *b = find_row(world, TABLE_BODIES, wanted->id);
    if (check_carrier(world, wanted, "to", error) != ORR_OK)
        return error->status;
    if (b->asleep != BODY_CARRIED) {
        if (check_free(world, b->id, error) != ORR_OK)
            return error->status;
        lift(world, b);
    }
    *(attachment *)find_row(world, TABLE_ATTACHMENTS, b->id) = *wanted;
    follow_carrier(world, wanted, b);
    return ORR_OK;
}

// ---- Detaching ----

typedef struct reach_check {
    collider own;
    capsule line;
    cast_hit first;
} reach_check;

static void check_reach(void *context, const collider *c)
{
    reach_check *check = context;
    if (layers_meet(c, &check->own))
        cast_ray_at(c, NULL, check->line.a, sub(check->line.b, check->line.a), &check->first);
}

// It may have been held through a wall or under the ground.
static void bring_within_reach(const orr_world *world, body *b, vec3 carrier)
{
    reach_check check = {collider_of_row(world, TABLE_BODIES, b), {carrier, b->position, 0}, {.fraction = 1}};
    if (!is_zero(sub(b->position, carrier)))
        scan_present(world, COLLIDERS_LEVEL, &check.line, check_reach, &check);
    if (check.first.fraction >= 1)
        return;
    const aabb *own = &check.own.shape->bounds;
    vec3 half = highest(own->high, negate(own->low));
    double depth = dot(magnitudes(to_local(&check.own.axes, check.first.normal)), half);
    b->position = add_scaled(check.first.point, check.first.normal, minimum(depth, check.own.shape->reach));
}

void detach_body(orr_world *world, body *b)
{
    assert(b->asleep == BODY_CARRIED);
    const attachment *a = find_row(world, TABLE_ATTACHMENTS, b->id);
    vec3 carrier = follow_carrier(world, a, b);
    if (find_row(world, TABLE_PLAYERS, a->carrier) || find_row(world, TABLE_BODIES, a->carrier))
        bring_within_reach(world, b, carrier);
    b->asleep = b->island[0] = b->island[1] = b->still_ticks = 0;
    b->planet = nearest_planet(world, b->position);
    remove_rows(world, TABLE_ATTACHMENTS, b->id, b->id);
}

void drop_all(orr_world *world, orr_id carrier)
{
    for (uint32_t i = row_count(world, TABLE_ATTACHMENTS); i-- > 0;)
        if (attachment_at(world, i)->carrier == carrier)
            detach_body(world, find_row(world, TABLE_BODIES, attachment_at(world, i)->id));
}
