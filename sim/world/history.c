#include "sim/world/history.h"

#include <string.h>

#include "sim/state/rules.h"
#include "sim/world/colliders.h"

// Returns how many there are, and writes them unless `poses` is NULL. Ids rise within each table, not across.
static uint32_t list_poses(const orr_world *world, uint32_t kinds, past_pose *poses)
{
    const player *p = world->players, *players_end = p + row_count(world, TABLE_PLAYERS);
    const body *b = world->bodies, *bodies_end = b + row_count(world, TABLE_BODIES);
    const platform *f = world->platforms, *platforms_end = f + row_count(world, TABLE_PLATFORMS);
    p = kinds & 1U << ORR_PLAYER ? p : players_end;
    b = kinds & (1U << ORR_CAR | 1U << ORR_BODY) ? b : bodies_end;
    f = kinds & 1U << ORR_PLATFORM ? f : platforms_end;
    uint32_t count = 0;
    while (p < players_end || b < bodies_end || f < platforms_end) {
        orr_id player_id = p < players_end ? p->id : UINT32_MAX,
               body_id = b < bodies_end ? b->id : UINT32_MAX;
        orr_id platform_id = f < platforms_end ? f->id : UINT32_MAX;
        past_pose pose = {0};
        if (player_id < body_id && player_id < platform_id) {
            const orr_player_def *def = &definition_at(world, p->def)->def.player;
            if (p->mode == ORR_WALKING)
                pose =
                    (past_pose){1, p->id, p->position, facing(p->heading, p->up), def->radius, def->height};
            p++;
        } else if (body_id < platform_id) {
            // Queries pass through what is carried.
            if (b->part == 0 && b->asleep != BODY_CARRIED &&
                kinds >> definition_at(world, b->def)->def.kind & 1)
                pose = (past_pose){1, b->id, b->position, b->rotation};
            b++;
        } else {
            pose = (past_pose){1, f->id, f->position, f->rotation};
            f++;
        }
        if (poses && pose.id)
            poses[count] = pose;
        count += pose.id != 0;
    }
    return count;
}

void record_history(orr_world *world, uint32_t ticks, uint32_t kinds)
{
    table *t = &world->tables[TABLE_HISTORY];
    past_pose *poses = t->rows;
    uint32_t added = ticks > 0 ? list_poses(world, kinds, NULL) : 0;
    if (ticks == 0 || added > t->capacity) {
        t->count = 0;
        return;
    }
    uint32_t kept = first_row_from(world, TABLE_HISTORY, ticks);
    if (kept > t->capacity - added)
        kept = first_row_from(world, TABLE_HISTORY, poses[t->capacity - added].age);
    memmove(poses + added, poses, kept * sizeof *poses);
    t->count = added + kept;
    for (uint32_t i = added; i < t->count; i++)
        poses[i].age++;
    list_poses(world, kinds, poses);
}

past_tick find_past_tick(const orr_world *world, uint32_t age)
{
    const past_pose *poses = world->tables[TABLE_HISTORY].rows;
    uint32_t count = row_count(world, TABLE_HISTORY);
    if (age == 0 || count == 0)
        return (past_tick){0};
    age = age < poses[count - 1].age ? age : poses[count - 1].age;
    uint32_t first = first_row_from(world, TABLE_HISTORY, age);
    return (past_tick){poses + first, first_row_from(world, TABLE_HISTORY, age + 1) - first};
}

bool was_recorded(const past_tick *past, orr_id id)
{
    uint32_t low = 0, high = past->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (past->poses[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low < past->count && past->poses[low].id == id;
}

void scan_past(const orr_world *world, const past_tick *past, const capsule *reach, collider_visitor *visit,
               void *context)
{
    static const table_id moving_tables[] = {TABLE_PLAYERS, TABLE_BODIES, TABLE_PLATFORMS};
    aabb box = capsule_bounds(reach);
    for (const past_pose *pose = past->poses; pose && pose < past->poses + past->count; pose++) {
        for (size_t i = 0; i < sizeof moving_tables / sizeof *moving_tables; i++) {
            const void *row = find_row(world, moving_tables[i], pose->id);
            if (!row)
                continue;
            collider c = collider_of_row(world, moving_tables[i], row);
            shape walking = capsule_shape(pose->radius, maximum(pose->height, 2 * pose->radius));
            if (moving_tables[i] == TABLE_PLAYERS) {
                c.kind = COLLIDER_PLAYER;
                c.shape = &walking;
            }
            c.position = pose->position;
            c.axes = axes_of(pose->rotation);
            c.bounds = tight_bounds(&c);
            if (aabb_overlaps(&c.bounds, &box))
                visit(context, &c);
            break;
        }
    }
}
