#include "sim/collide/broad_phase.h"

#include <assert.h>
#include <string.h>

#include "sim/math/hints.h"

#define CACHE_LINE 64
#define LIST_SIZE 24
#define STATICS_MARGIN 4.0
// Loose bounds last for about this many ticks of steady travel, but stretch no further than LONGEST_LEAD.
#define LEAD_TICKS 20
#define LONGEST_LEAD 4.0
#define CLEARANCE 1e-3 // more than rounding, wherever a static can be

typedef struct short_list {
    uint32_t count; // past LIST_SIZE, the list is of no use and the tree or grid is asked
    uint32_t items[LIST_SIZE];
} short_list;

typedef struct neighbours {
    aabb clear;              // overlaps no static, so most searches end here
    const collider *touched; // the static that it last came near, or NULL
    const shape *touched_shape;
    short_list movers; // at least every one whose loose bounds overlap this one's
    aabb statics_box;
    short_list statics; // every one that overlaps statics_box
} neighbours;

static void append(short_list *list, uint32_t item)
{
    if (list->count < LIST_SIZE)
        list->items[list->count] = item;
    list->count++;
}

typedef struct search {
    const collider *asker;
    const collider *movers;
    aabb box;
    uint32_t kinds;
    collider_list *found;
} search;

static double distance_rank(const search *s, const collider *c)
{
    return c->kind == COLLIDER_PLANET ? -1 : aabb_distance_squared(&c->bounds, aabb_center(s->box));
}

// Drops the furthest of those found, unless the new one is further still. Of equals the highest id goes.
NEVER_INLINE static bool make_room_for(const search *s, const collider *added)
{
    collider_list *found = s->found;
    uint32_t last = 0;
    double furthest = -1;
    for (uint32_t i = 0; i < found->count; i++) {
        if (distance_rank(s, found->items[i]) >= furthest) {
            furthest = distance_rank(s, found->items[i]);
            last = i;
        }
    }
    double own = distance_rank(s, added);
    if (own > furthest || (own == furthest && added->id > found->items[last]->id))
        return false;
    for (found->count--; last < found->count; last++)
        found->items[last] = found->items[last + 1];
    return true;
}

static void insert_by_id(const search *s, const collider *c)
{
    collider_list *found = s->found;
    if (found->count == MAX_NEARBY && !make_room_for(s, c))
        return;
    uint32_t at = found->count++;
    for (; at > 0 && found->items[at - 1]->id > c->id; at--)
        found->items[at] = found->items[at - 1];
    found->items[at] = c;
}

// The kind comes first, since other threads may be moving colliders of the kinds that are not asked for.
static inline void consider(const search *s, const collider *c)
{
    if ((c->kind & s->kinds) && aabb_overlaps(&c->bounds, &s->box) && c->id != s->asker->id &&
        layers_meet(c, s->asker))
        insert_by_id(s, c);
}

static void consider_mover(void *context, uint32_t mover)
{
    const search *s = context;
    consider(s, &s->movers[mover]);
}

NEVER_INLINE static void search_set(const search *s, const collider_set *set)
{
    uint32_t row;
    for (uint32_t cursor = 0; next_in_tree(&set->tree, &s->box, &cursor, &row);)
        consider(s, &set->items[row]);
}

// Planets, platforms and zones are few, and nobody keeps lists of them.
static inline void begin_search(const broad_phase *broad, const search *s)
{
    s->found->count = 0;
    for (uint32_t i = 0; (s->kinds & COLLIDER_PLANET) && i < broad->planet_count; i++)
        if (aabb_overlaps(&broad->planets[i].bounds, &s->box))
            s->found->items[s->found->count++] = &broad->planets[i];
    if ((s->kinds & COLLIDER_PLATFORM) && broad->platforms.tree.count > 0)
        search_set(s, &broad->platforms);
    if (s->kinds & COLLIDER_ZONE)
        search_set(s, &broad->zones);
}

void find_nearby(const broad_phase *broad, const collider *asker, aabb box, uint32_t kinds,
                 collider_list *found)
{
    search s = {asker, broad->movers, box, kinds, found};
    found->terrain = NULL;
    begin_search(broad, &s);
    if (kinds & COLLIDER_STATIC)
        search_set(&s, &broad->statics);
    if (kinds & (COLLIDER_PLAYER | COLLIDERS_BODIES))
        visit_grid(&broad->grid, &box, consider_mover, &s);
}

static void list_statics(const broad_phase *broad, neighbours *near, const aabb *box)
{
    near->statics_box = aabb_grown(*box, STATICS_MARGIN);
    near->statics.count = 0;
    uint32_t row;
    for (uint32_t cursor = 0; next_in_tree(&broad->statics.tree, &near->statics_box, &cursor, &row);)
        append(&near->statics, row);
}

// Cuts `room` back from an obstacle, on the side where that is furthest from `box`.
static void cut_back(aabb *room, const aabb *box, const aabb *obstacle)
{
    vec3 above = sub(obstacle->low, box->high), below = sub(box->low, obstacle->high);
    vec3 gaps = highest(above, below);
    double widest = maximum(gaps.x, maximum(gaps.y, gaps.z));
    vec3 low = add(obstacle->high, splat(CLEARANCE)), high = sub(obstacle->low, splat(CLEARANCE));
    room->low =
        highest(room->low, (vec3){below.x == widest ? low.x : -DBL_MAX, below.y == widest ? low.y : -DBL_MAX,
                                  below.z == widest ? low.z : -DBL_MAX});
    room->high =
        lowest(room->high, (vec3){above.x == widest ? high.x : DBL_MAX, above.y == widest ? high.y : DBL_MAX,
                                  above.z == widest ? high.z : DBL_MAX});
}

NEVER_INLINE static void search_statics(const broad_phase *broad, neighbours *near, const search *s)
{
    if (!aabb_contains(&near->statics_box, &s->box))
        list_statics(broad, near, &s->box);
    if (near->statics.count > LIST_SIZE) {
        search_set(s, &broad->statics);
        return;
    }
    const collider *statics = broad->statics.items;
    bool is_clear = true;
    for (uint32_t i = 0; i < near->statics.count; i++) {
        const collider *c = &statics[near->statics.items[i]];
        if (!aabb_overlaps(&c->bounds, &s->box))
            continue;
        is_clear = false;
        near->touched = c;
        near->touched_shape = c->shape;
        consider(s, c);
    }
    if (!is_clear)
        return;
    near->clear = near->statics_box;
    for (uint32_t i = 0; i < near->statics.count; i++)
        cut_back(&near->clear, &s->box, &statics[near->statics.items[i]].bounds);
}

void find_near_mover(broad_phase *broad, const collider *mover, aabb box, uint32_t kinds,
                     collider_list *found)
{
    size_t index = (size_t)(mover - broad->movers);
    assert(index < broad->mover_count);
    neighbours *near = &broad->neighbours[index];
    search s = {mover, broad->movers, box, kinds, found};
    found->terrain = broad->terrain ? &broad->terrain[index] : NULL;
    begin_search(broad, &s);
    if ((kinds & COLLIDER_STATIC) && !aabb_contains(&near->clear, &box))
        search_statics(broad, near, &s);
    if (kinds & (COLLIDER_PLAYER | COLLIDERS_BODIES)) {
        if (near->movers.count > LIST_SIZE || !aabb_contains(&broad->grid.items[index].bounds, &box))
            visit_grid(&broad->grid, &s.box, consider_mover, &s);
        else
            for (uint32_t i = 0; i < near->movers.count; i++)
                consider(&s, &broad->movers[near->movers.items[i]]);
    }
}

void expect_search(const broad_phase *broad, const collider *mover)
{
    const neighbours *near = &broad->neighbours[mover - broad->movers];
    for (size_t line = 0; near->touched && line < sizeof(collider); line += CACHE_LINE)
        PREFETCH((const char *)near->touched + line);
    PREFETCH(near->touched_shape);
    PREFETCH(&near->statics_box);
    PREFETCH(&near->statics);
    PREFETCH(&broad->grid.items[mover - broad->movers]);
}

bool is_alone(const broad_phase *broad, const collider *mover)
{
    return broad->neighbours[mover - broad->movers].movers.count == 0;
}

void note_mover_bounds(broad_phase *broad, const collider *mover, vec3 travel)
{
    size_t index = (size_t)(mover - broad->movers);
    assert(index < broad->mover_count);
    // Players and cars ask about more than their own bounds: a stride and a step, or their wheels.
    double margin = mover->kind & (COLLIDER_PLAYER | COLLIDER_CAR) ? 1.0 : 0.15;
    aabb needed = aabb_grown(mover->bounds, 0.6 * margin);
    if (mover->kind == 0 || aabb_contains(&broad->grid.items[index].bounds, &needed))
        return;
    vec3 lead = cap_length(scale(travel, LEAD_TICKS), LONGEST_LEAD);
    broad->wanted_bounds[index] = aabb_swept(aabb_grown(mover->bounds, margin), lead);
    broad->escaped[index] = 1;
}

typedef struct pairing {
    broad_phase *broad;
    uint32_t added;
} pairing;

// Drops those who have gone, to make room.
static void prune(const broad_phase *broad, short_list *list, const aabb *bounds)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++)
        if (aabb_overlaps(&broad->grid.items[list->items[i]].bounds, bounds))
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static void add_pair(void *context, uint32_t other)
{
    const pairing *pair = context;
    broad_phase *broad = pair->broad;
    if (other == pair->added)
        return;
    append(&broad->neighbours[pair->added].movers, other);
    short_list *theirs = &broad->neighbours[other].movers;
    if (theirs->count > LIST_SIZE)
        return;
    for (uint32_t i = 0; i < theirs->count; i++)
        if (theirs->items[i] == pair->added)
            return;
    if (theirs->count == LIST_SIZE)
        prune(broad, theirs, &broad->grid.items[other].bounds);
    append(theirs, pair->added);
}

void update_neighbours(broad_phase *broad)
{
    const uint8_t *end = broad->escaped + broad->mover_count;
    for (uint8_t *flag = broad->escaped; (flag = memchr(flag, 1, (size_t)(end - flag))); *flag++ = 0) {
        uint32_t index = (uint32_t)(flag - broad->escaped);
        put_in_grid(&broad->grid, index, broad->wanted_bounds[index]);
        broad->neighbours[index].movers.count = 0;
        visit_grid(&broad->grid, &broad->wanted_bounds[index], add_pair, &(pairing){broad, index});
    }
}

void reset_movers(broad_phase *broad, uint32_t players, uint32_t bodies)
{
    broad->players = broad->movers;
    broad->bodies = broad->movers + players;
    broad->mover_count = players + bodies;
    reset_grid(&broad->grid, broad->mover_count);
    memset(broad->escaped, 0, broad->mover_count);
    for (uint32_t i = 0; i < broad->mover_count; i++) {
        broad->neighbours[i].clear = broad->neighbours[i].statics_box = EMPTY_AABB;
        broad->neighbours[i].movers.count = 0;
        broad->neighbours[i].touched = NULL;
        broad->neighbours[i].touched_shape = NULL;
    }
    // What a terrain cache holds is true for anyone, so it is only ever cleared once.
    for (; broad->terrain && broad->terrain_ready < broad->mover_count; broad->terrain_ready++)
        memset(&broad->terrain[broad->terrain_ready], 0, sizeof *broad->terrain);
}

void rebuild_collider_tree(collider_set *set, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        set_tree_item(&set->tree, i, set->items[i].bounds);
    build_tree(&set->tree, count);
}

static bool reserve_set(const allocator *from, collider_set *set, uint32_t capacity)
{
    set->items = from->allocate(from->owner, capacity, sizeof *set->items);
    set->tree.nodes = from->allocate(from->owner, tree_nodes_for(capacity), sizeof *set->tree.nodes);
    return set->items && set->tree.nodes;
}

bool reserve_broad_phase(broad_phase *broad, const orr_limits *limits, bool has_terrain,
                         const allocator *from)
{
    uint32_t movers = limits->players + limits->bodies;
    if (has_terrain && !(broad->terrain = from->allocate(from->owner, movers, sizeof *broad->terrain)))
        return false;
    broad->planets = from->allocate(from->owner, broad->planet_count, sizeof *broad->planets);
    broad->movers = from->allocate(from->owner, movers, sizeof *broad->movers);
    broad->neighbours = from->allocate(from->owner, movers, sizeof *broad->neighbours);
    broad->wanted_bounds = from->allocate(from->owner, movers, sizeof *broad->wanted_bounds);
    broad->escaped = from->allocate(from->owner, movers, sizeof *broad->escaped);
    broad->grid.items = from->allocate(from->owner, movers, sizeof *broad->grid.items);
    broad->grid.buckets = from->allocate(from->owner, grid_buckets_for(movers), sizeof *broad->grid.buckets);
    return broad->planets && broad->movers && broad->neighbours && broad->wanted_bounds && broad->escaped &&
           broad->grid.items && broad->grid.buckets && reserve_set(from, &broad->statics, limits->statics) &&
           reserve_set(from, &broad->zones, limits->zones) &&
           reserve_set(from, &broad->platforms, limits->platforms);
}
