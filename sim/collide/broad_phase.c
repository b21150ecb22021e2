#include "sim/collide/broad_phase.h"

#include <assert.h>
#include <string.h>

#include "sim/math/hints.h"

#define LIST_SIZE 24
#define CROWD 4 // dense movers; one who is near more joins them
#define REFITS_A_TRY 32
#define STATICS_MARGIN 4.0
#define PLAYER_MARGIN 1.0
#define LEAST_MARGIN_SHARE 0.6 // that loose bounds have left before they are renewed
// Loose bounds last for about this many ticks of steady travel, but stretch no further than LONGEST_LEAD.
#define LEAD_TICKS 20
#define LONGEST_LEAD 4.0
#define CLEARANCE 1e-3 // more than rounding, wherever a static can be

typedef struct short_list {
    uint32_t count; // past LIST_SIZE, the list is of no use and the tree or grid is asked
    uint32_t items[LIST_SIZE];
} short_list;

typedef struct neighbours {
    aabb clear;              // overlaps no static that it could meet, so most searches end here
    uint64_t changes_seen;   // of statics
    const collider *touched; // the static that it last came near, or NULL
    const shape *touched_shape;
    uint32_t layer, mask; // for which its statics were listed
    bool is_dense;
    uint8_t refits;    // as one of the dense
    short_list movers; // at least every one in the grid whose loose bounds overlap this one's
    aabb statics_box;
    short_list statics; // every one that overlaps statics_box
} neighbours;

// In rising order, which for movers is mostly that of their ids, and so of a search's answer.
static void insert_in_list(short_list *list, uint32_t item)
{
    uint32_t at = list->count++;
    if (at >= LIST_SIZE)
        return;
    for (; at > 0 && list->items[at - 1] > item; at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = item;
}

// Planets, platforms and zones are few, and nobody keeps lists of them.
static inline void begin_search(const broad_phase *broad, const box_query *s)
{
    s->found->count = 0;
    s->found->cut_short = false;
    for (uint32_t i = 0; (s->kinds & COLLIDER_PLANET) && i < broad->planet_count; i++)
        if (aabb_overlaps(&broad->planets[i].bounds, &s->box))
            s->found->items[s->found->count++] = &broad->planets[i];
    if ((s->kinds & COLLIDER_PLATFORM) && broad->platforms.tree.root != NO_NODE)
        search_tree(s, &broad->platforms.tree);
    if (s->kinds & COLLIDER_ZONE)
        search_tree(s, &broad->zones.tree);
}

void find_nearby(const broad_phase *broad, const collider *asker, aabb box, uint32_t kinds,
                 collider_list *found)
{
    box_query s = {asker, box, kinds, found};
    found->triangles = NULL;
    begin_search(broad, &s);
    if (kinds & COLLIDER_STATIC)
        search_tree(&s, &broad->statics.tree);
    if (kinds & (COLLIDER_PLAYER | COLLIDERS_BODIES))
        search_movers(&s, &broad->grid, &broad->dense);
    finish_search(&s);
}

void visit_movers(const broad_phase *broad, const aabb *box, grid_visitor *visit, void *context)
{
    visit_grid(&broad->grid, box, visit, context);
    visit_tree(&broad->dense, box, visit, context);
}

// ---- A mover's statics ----

static_assert(LIST_SIZE <= PILE_LEVEL, "a list of statics is never cut short as a pile");

static void list_statics(const broad_phase *broad, neighbours *near, const box_query *s)
{
    near->statics_box = aabb_grown(s->box, STATICS_MARGIN);
    near->statics.count = 0;
    tree_walk walk;
    start_walk(&walk, &broad->statics.tree, s->asker, near->statics_box, COLLIDER_STATIC);
    for (const collider *c; near->statics.count <= LIST_SIZE && (c = next_in_walk(&walk));)
        insert_in_list(&near->statics, (uint32_t)(c - broad->statics.items));
}

void note_static_change(broad_phase *broad, aabb bounds)
{
    broad->static_changes[broad->static_change_count++ % STATIC_CHANGES] = bounds;
}

// `clear` may be from an earlier list, so it is judged by itself.
NEVER_INLINE static void see_static_changes(const broad_phase *broad, neighbours *near, const collider *mover)
{
    bool missed_some = broad->static_change_count - near->changes_seen > STATIC_CHANGES ||
                       near->layer != mover->layer || near->mask != mover->mask;
    near->layer = mover->layer;
    near->mask = mover->mask;
    if (missed_some)
        near->clear = near->statics_box = EMPTY_AABB;
    for (uint64_t i = near->changes_seen; !missed_some && i < broad->static_change_count; i++) {
        if (aabb_overlaps(&near->clear, &broad->static_changes[i % STATIC_CHANGES]))
            near->clear = EMPTY_AABB;
        if (aabb_overlaps(&near->statics_box, &broad->static_changes[i % STATIC_CHANGES]))
            near->statics_box = EMPTY_AABB;
    }
    near->changes_seen = broad->static_change_count;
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

NEVER_INLINE static void search_statics(const broad_phase *broad, neighbours *near, const box_query *s)
{
    if (!aabb_contains(&near->statics_box, &s->box))
        list_statics(broad, near, s);
    if (near->statics.count > LIST_SIZE) {
        search_tree(s, &broad->statics.tree);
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
        add_found(s, c);
    }
    if (!is_clear)
        return;
    near->clear = near->statics_box;
    for (uint32_t i = 0; i < near->statics.count; i++)
        cut_back(&near->clear, &s->box, &statics[near->statics.items[i]].bounds);
}

// ---- A mover's searches ----

NEVER_INLINE static bool has_match(const collider_tree *t, const box_query *s)
{
    tree_walk walk;
    start_walk(&walk, t, s->asker, s->box, s->kinds);
    return next_in_walk(&walk) != NULL;
}

// False if its list can't give the answer.
static inline bool search_listed_movers(const broad_phase *broad, size_t index, const box_query *s)
{
    const short_list *list = &broad->neighbours[index].movers;
    if (list->count > LIST_SIZE || !aabb_contains(&broad->grid.items[index].bounds, &s->box) ||
        (tree_overlaps(&broad->dense, &s->box) && has_match(&broad->dense, s)))
        return false;
    const collider *matched[LIST_SIZE];
    uint32_t count = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        matched[count] = &broad->movers[list->items[i]];
        count += matches(s, matched[count]);
    }
    if (count >= PILE_MOVERS)
        return false;
    for (uint32_t i = 0; i < count; i++)
        add_found(s, matched[i]);
    return true;
}

static inline void search_near_mover(broad_phase *broad, const box_query *s)
{
    size_t index = (size_t)(s->asker - broad->movers);
    assert(index < broad->mover_count);
    neighbours *near = &broad->neighbours[index];
    s->found->triangles = index < broad->triangles.started ? &broad->triangles.items[index] : NULL;
    begin_search(broad, s);
    if (near->changes_seen != broad->static_change_count || near->layer != s->asker->layer ||
        near->mask != s->asker->mask)
        see_static_changes(broad, near, s->asker);
    if ((s->kinds & COLLIDER_STATIC) && !aabb_contains(&near->clear, &s->box))
        search_statics(broad, near, s);
    bool has_bodies = broad->bodies < broad->movers + broad->mover_count;
    if ((s->kinds & (COLLIDER_PLAYER | (has_bodies ? COLLIDERS_BODIES : 0))) &&
        !search_listed_movers(broad, index, s))
        search_movers(s, &broad->grid, &broad->dense);
}

void find_few_near_mover(broad_phase *broad, const collider *mover, aabb box, uint32_t kinds, uint32_t most,
                         collider_list *found)
{
    assert(most == 0 || most > PILE_MOVERS);
    box_query s = {mover, box, kinds, found, most};
    search_near_mover(broad, &s);
    finish_search(&s);
}

NEVER_INLINE void widen_search(broad_phase *broad, const collider *mover, aabb box, uint32_t kinds,
                               collider_list *found)
{
    const collider *kept[MAX_NEARBY];
    uint32_t count = 0;
    for (uint32_t i = 0; i < found->count; i++)
        if (!(found->items[i]->kind & kinds))
            kept[count++] = found->items[i];
    box_query s = {mover, box, kinds, found};
    search_near_mover(broad, &s);
    for (uint32_t i = 0; i < count; i++)
        add_found(&s, kept[i]);
    finish_search(&s);
}

void expect_search(const broad_phase *broad, const collider *mover)
{
    const neighbours *near = &broad->neighbours[mover - broad->movers];
    for (size_t line = 0; near->touched && line < sizeof(collider); line += CACHE_LINE)
        PREFETCH((const char *)near->touched + line);
    const triangle_caches *all = &broad->triangles;
    size_t index = (size_t)(mover - broad->movers);
    for (size_t line = 0; index < all->started && line < offsetof(triangle_cache, meshes.cuts[2]);
         line += CACHE_LINE)
        PREFETCH((const char *)&all->items[index] + line);
    PREFETCH(near->touched_shape);
    PREFETCH(&near->statics_box);
    PREFETCH(&near->statics);
    PREFETCH(&broad->grid.items[mover - broad->movers]);
}

bool is_alone_within(const broad_phase *broad, const collider *player, double reach)
{
    size_t index = (size_t)(player - broad->movers);
    return reach <= LEAST_MARGIN_SHARE * PLAYER_MARGIN && broad->neighbours[index].movers.count == 0 &&
           !tree_overlaps(&broad->dense, &broad->grid.items[index].bounds);
}

// ---- Keeping lists of movers ----

void note_mover_bounds(broad_phase *broad, const collider *mover, vec3 travel)
{
    size_t index = (size_t)(mover - broad->movers);
    assert(index < broad->mover_count);
    broad->moved[index] = 1;
    // Players and cars ask about more than their own bounds: a stride and a step, or their wheels.
    double margin = mover->kind & (COLLIDER_PLAYER | COLLIDER_CAR) ? PLAYER_MARGIN : 0.15;
    aabb needed = aabb_grown(mover->bounds, LEAST_MARGIN_SHARE * margin);
    // A dense one has no loose bounds, and so escapes every time.
    if (mover->kind == 0 ? !broad->neighbours[index].is_dense
                         : aabb_contains(&broad->grid.items[index].bounds, &needed))
        return;
    vec3 lead = cap_length(scale(travel, LEAD_TICKS), LONGEST_LEAD);
    broad->wanted_bounds[index] = aabb_swept(aabb_grown(mover->bounds, margin), lead);
    broad->escaped[index] = 1;
}

// Drops those who have gone, to make room.
static void prune(const broad_phase *broad, short_list *list, const aabb *bounds)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++)
        if (aabb_overlaps(&broad->grid.items[list->items[i]].bounds, bounds))
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static void add_neighbour(broad_phase *broad, uint32_t mover, uint32_t added)
{
    short_list *list = &broad->neighbours[mover].movers;
    if (list->count > LIST_SIZE)
        return;
    for (uint32_t i = 0; i < list->count; i++)
        if (list->items[i] == added)
            return;
    if (list->count == LIST_SIZE) {
        prune(broad, list, &broad->grid.items[mover].bounds);
        broad->moved[mover] = 1;
    }
    insert_in_list(list, added);
    // With its list of no use, it is better off among the dense.
    broad->escaped[mover] |= list->count > LIST_SIZE;
}

static void list_mover(void *list, uint32_t mover)
{
    insert_in_list(list, mover);
}

// A crowd that was spread over both the grid and the tree would have to search both.
static bool enter_grid(broad_phase *broad, uint32_t index)
{
    const aabb *wanted = &broad->wanted_bounds[index];
    uint32_t dense = count_in_tree(&broad->dense, wanted, CROWD + 1);
    if (dense > CROWD)
        return false;
    short_list *list = &broad->neighbours[index].movers;
    list->count = 0;
    visit_grid(&broad->grid, wanted, list_mover, list);
    if (list->count > LIST_SIZE || !put_in_grid(&broad->grid, index, *wanted))
        return false;
    for (uint32_t i = 0; i < list->count; i++)
        add_neighbour(broad, list->items[i], index);
    return true;
}

// A dense one tries the grid again whenever it has to move in the tree, and now and then if it never has to.
static void update_mover(broad_phase *broad, uint32_t index)
{
    neighbours *near = &broad->neighbours[index];
    bool is_solid = broad->movers[index].kind != 0;
    if (near->is_dense && is_solid && ++near->refits % REFITS_A_TRY != 0 &&
        refit_in_tree(&broad->dense, index))
        return;
    if (near->is_dense)
        remove_from_tree(&broad->dense, index);
    take_from_grid(&broad->grid, index);
    near->is_dense = is_solid && !enter_grid(broad, index);
    if (near->is_dense) {
        near->movers.count = LIST_SIZE + 1;
        insert_in_tree(&broad->dense, index);
    }
}

void update_neighbours(broad_phase *broad)
{
    const uint8_t *end = broad->escaped + broad->mover_count;
    for (uint8_t *flag = broad->escaped; (flag = memchr(flag, 1, (size_t)(end - flag))); *flag++ = 0)
        update_mover(broad, (uint32_t)(flag - broad->escaped));
}

// ---- Watching for change ----

bool has_platform_in(const broad_phase *broad, const collider *asker, const aabb *box)
{
    return tree_overlaps(&broad->platforms.tree, box) &&
           has_match(&broad->platforms.tree, &(box_query){asker, *box, COLLIDER_PLATFORM});
}

// Those are on nobody's list.
static inline bool has_dense_neighbour(const broad_phase *broad, size_t index)
{
    const aabb *loose = &broad->grid.items[index].bounds;
    return tree_overlaps(&broad->dense, loose) &&
           has_match(&broad->dense, &(box_query){&broad->movers[index], *loose, COLLIDERS_SOLID});
}

bool watch_neighbours(broad_phase *broad, const collider *mover, const aabb *box)
{
    size_t index = (size_t)(mover - broad->movers);
    neighbours *near = &broad->neighbours[index];
    const aabb *loose = &broad->grid.items[index].bounds;
    if (near->is_dense || has_dense_neighbour(broad, index))
        return false;
    if (near->movers.count > LIST_SIZE || !aabb_contains(loose, box)) {
        broad->wanted_bounds[index] = aabb_merged(*box, aabb_grown(mover->bounds, PLAYER_MARGIN));
        broad->escaped[index] = 1;
        return false;
    }
    prune(broad, &near->movers, loose);
    return true;
}

bool has_neighbour_moved(const broad_phase *broad, const collider *mover)
{
    size_t index = (size_t)(mover - broad->movers);
    const short_list *list = &broad->neighbours[index].movers;
    if (broad->moved[index] || list->count > LIST_SIZE)
        return true;
    for (uint32_t i = 0; i < list->count; i++)
        if (broad->moved[list->items[i]])
            return true;
    return has_dense_neighbour(broad, index);
}

bool has_any_moved(const broad_phase *broad)
{
    return memchr(broad->moved, 1, broad->mover_count) != NULL;
}

void forget_moves(broad_phase *broad)
{
    memset(broad->moved, 0, broad->mover_count);
}

// ---- Memory ----

// Players come first among the movers.
static size_t corners_before(const triangle_caches *all, size_t mover)
{
    size_t players = mover < all->with_many ? mover : all->with_many;
    return players * PLAYER_CORNER_SIDE * PLAYER_CORNER_SIDE +
           (mover - players) * BODY_CORNER_SIDE * BODY_CORNER_SIDE;
}

// What a cache holds is true for anyone, so it is only ever started once.
static void start_triangle_caches(broad_phase *broad)
{
    triangle_caches *all = &broad->triangles;
    for (size_t i = all->started; all->items && i < broad->mover_count; i = ++all->started) {
        all->items[i] = (triangle_cache){.meshes.mover = &broad->movers[i]};
        // No planet has that row, so the slots are cleared when they are first used.
        if (all->corners)
            all->items[i].corners =
                (corner_cache){all->corners + corners_before(all, i),
                               i < all->with_many ? PLAYER_CORNER_SIDE : BODY_CORNER_SIDE, ORR_MAX_PLANETS};
    }
}

bool reserve_triangle_caches(broad_phase *broad, const orr_limits *limits, const allocator *from)
{
    triangle_caches *all = &broad->triangles;
    if (!all->items)
        all->items = from->allocate(from->owner, limits->players + limits->bodies, sizeof *all->items);
    start_triangle_caches(broad);
    return all->items != NULL;
}

void reset_movers(broad_phase *broad, uint32_t players, uint32_t bodies)
{
    broad->players = broad->movers;
    broad->bodies = broad->movers + players;
    broad->mover_count = players + bodies;
    reset_grid(&broad->grid, broad->mover_count);
    clear_tree(&broad->dense);
    memset(broad->escaped, 0, broad->mover_count);
    memset(broad->moved, 1, broad->mover_count);
    // Lists of statics outlast this, or each spawn would have everybody search for them again.
    for (; broad->most_movers < broad->mover_count; broad->most_movers++)
        broad->neighbours[broad->most_movers] = (neighbours){EMPTY_AABB, .statics_box = EMPTY_AABB};
    for (uint32_t i = 0; i < broad->mover_count; i++) {
        broad->neighbours[i].is_dense = false;
        broad->neighbours[i].refits = (uint8_t)i; // so that their tries are spread over ticks
        broad->neighbours[i].movers.count = 0;
    }
    start_triangle_caches(broad);
}

static bool reserve_tree(const allocator *from, collider_tree *t, const collider *items, uint32_t capacity)
{
    t->items = items;
    t->nodes = from->allocate(from->owner, capacity, 2 * sizeof *t->nodes);
    clear_tree(t);
    return t->items && t->nodes;
}

static bool reserve_set(const allocator *from, collider_set *set, uint32_t capacity)
{
    set->items = from->allocate(from->owner, capacity, sizeof *set->items);
    return reserve_tree(from, &set->tree, set->items, capacity);
}

bool reserve_broad_phase(broad_phase *broad, const orr_limits *limits, bool has_terrain,
                         const allocator *from)
{
    uint32_t movers = limits->players + limits->bodies;
    triangle_caches *all = &broad->triangles;
    all->with_many = limits->players;
    if (has_terrain &&
        !((all->corners = from->allocate(from->owner, corners_before(all, movers), sizeof *all->corners)) &&
          reserve_triangle_caches(broad, limits, from)))
        return false;
    broad->planets = from->allocate(from->owner, broad->planet_count, sizeof *broad->planets);
    broad->movers = from->allocate(from->owner, movers, sizeof *broad->movers);
    broad->neighbours = from->allocate(from->owner, movers, sizeof *broad->neighbours);
    broad->wanted_bounds = from->allocate(from->owner, movers, sizeof *broad->wanted_bounds);
    broad->escaped = from->allocate(from->owner, movers, sizeof *broad->escaped);
    broad->moved = from->allocate(from->owner, movers, sizeof *broad->moved);
    broad->grid.items = from->allocate(from->owner, movers, sizeof *broad->grid.items);
    broad->grid.buckets = from->allocate(from->owner, grid_buckets_for(movers), sizeof *broad->grid.buckets);
    return broad->planets && broad->movers && broad->neighbours && broad->wanted_bounds && broad->escaped &&
           broad->moved && broad->grid.items && broad->grid.buckets &&
           reserve_tree(from, &broad->dense, broad->movers, movers) &&
           reserve_set(from, &broad->statics, limits->statics) &&
           reserve_set(from, &broad->zones, limits->zones) &&
           reserve_set(from, &broad->platforms, limits->platforms);
}
