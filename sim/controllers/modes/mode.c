#include "sim/controllers/modes/mode.h"

#include "sim/controllers/player/rest.h"
#include "sim/dynamics/dynamics.h"
#include "sim/world/colliders.h"

void change_mode(orr_world *world, player *p, orr_mode mode)
{
    if (p->mode == ORR_WALKING && world->clock->tick > 0)
        wake_bodies_in(world,
                       aabb_grown(collider_of_row(world, TABLE_PLAYERS, p).bounds, BODY_BOUNDS_MARGIN));
    wake_player(world, (uint32_t)(p - world->players));
    *p = (player){
        .id = p->id,
        .def = p->def,
        .position = p->position,
        .velocity = p->velocity,
        .up = p->up,
        .heading = p->heading,
        .camera = p->camera,
        .ground_normal = p->up,
        .mode = mode,
        .flags = PLAYER_CAMERA_UNSWEPT,
        .buttons = p->buttons,
        .planet = p->planet,
    };
}

void update_player_collider(orr_world *world, const player *p)
{
    if (world->collider_edits != world->edits)
        return;
    place_player_collider(world, (uint32_t)(p - world->players));
    update_neighbours(&world->broad);
}

capsule player_capsule(const orr_world *world, const player *p, vec3 position)
{
    return capsule_at(&definition_at(world, p->def)->solids[0].shape, position, p->up);
}

bool cast_for_player(const orr_world *world, const player *p, vec3 from, vec3 to, uint32_t kinds,
                     cast_hit *first)
{
    collider_list nearby;
    find_nearby(&world->broad, collider_by_id(world, p->id), aabb_between(from, to), kinds, &nearby);
    *first = (cast_hit){.fraction = 1};
    return cast_ray(&nearby, from, sub(to, from), first);
}

bool is_line_clear(const orr_world *world, const player *p, vec3 from, vec3 to, uint32_t kinds)
{
    cast_hit first;
    return !cast_for_player(world, p, from, to, kinds, &first);
}

vec3 standing_over(const orr_world *world, const player *p, const cast_hit *floor)
{
    assert(floor->collider);
    const orr_player_def *def = &definition_at(world, p->def)->def.player;
    double slope_lift = def->radius * (1 / maximum(dot(floor->normal, p->up), 0.5) - 1);
    return add_scaled(floor->point, p->up, def->height / 2 + slope_lift + def->skin / 2);
}

bool lower_onto_ground(const orr_world *world, const player *p, vec3 *position, double reach)
{
    double margin = definition_at(world, p->def)->def.player.skin / 2;
    capsule self = player_capsule(world, p, *position);
    vec3 drop = scale(p->up, -reach);
    collider_list nearby;
    find_nearby(&world->broad, collider_by_id(world, p->id),
                aabb_grown(aabb_swept(capsule_bounds(&self), drop), margin), COLLIDERS_SOLID & ~COLLIDER_BONE,
                &nearby);
    cast_hit first = {.fraction = 1};
    if (!sweep_capsule(&nearby, &self, drop, margin, &first))
        return false;
    *position = add_scaled(*position, drop, first.fraction);
    return true;
}
