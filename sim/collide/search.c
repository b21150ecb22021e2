#include "sim/collide/search.h"

#include "sim/collide/mass.h"
#include "sim/math/hints.h"
#include "sim/math/mix.h"

// How many times over a pile fills its box. Levels are often built of parts that run into each other.
#define MOVERS_OVERFILL 1.25
#define LEVEL_OVERFILL 4.0
// Up to this many are sorted by insertion.
#define FEW 32

// ---- Sorting ----

typedef struct entry {
    sort_key key;
    const collider *collider;
} entry;

// Shell's sort, with Ciura's gaps.
static void sort_entries(entry *entries, uint32_t count)
{
    static const uint32_t gaps[] = {701, 301, 132, 57, 23, 10, 4, 1};
    for (const uint32_t *gap = gaps; gap < gaps + sizeof gaps / sizeof *gaps; gap++) {
        for (uint32_t i = *gap; i < count; i++) {
            entry held = entries[i];
            uint32_t at = i;
            for (; at >= *gap && key_is_less(held.key, entries[at - *gap].key); at -= *gap)
                entries[at] = entries[at - *gap];
            entries[at] = held;
        }
    }
}

// Planets all have id 0.
static uint64_t id_order(const collider *c)
{
    return c->kind == COLLIDER_PLANET ? c->row : (uint64_t)c->id << 32;
}

// By distance, keeping the nearest MAX_NEARBY, or else by id.
NEVER_INLINE static void sort_found(const box_query *s, bool by_distance)
{
    collider_list *found = s->found;
    entry entries[MAX_NEARBY + LIST_SLACK];
    for (uint32_t i = 0; i < found->count; i++) {
        const collider *c = found->items[i];
        bool ranked = by_distance && c->kind != COLLIDER_PLANET;
        uint64_t distance = ranked ? bits_of(aabb_distance_squared(&c->bounds, aabb_center(s->box))) : 0;
        entries[i] = (entry){{distance, id_order(c)}, c};
    }
    sort_entries(entries, found->count);
    found->count = found->count < MAX_NEARBY ? found->count : MAX_NEARBY;
    for (uint32_t i = 0; i < found->count; i++)
        found->items[i] = entries[i].collider;
}

void add_found(const box_query *s, const collider *c)
{
    collider_list *found = s->found;
    if (found->count == MAX_NEARBY + LIST_SLACK)
        sort_found(s, true);
    uint32_t at = found->count++;
    for (; found->count <= FEW && at > 0 && found->items[at - 1]->id > c->id; at--)
        found->items[at] = found->items[at - 1];
    found->items[at] = c;
}

void finish_search(const box_query *s)
{
    if (s->found->count > MAX_NEARBY)
        sort_found(s, true);
    if (s->found->count > FEW)
        sort_found(s, false);
}

// ---- Piles ----

// What a search has taken of the class that it has come to.
typedef struct tally {
    uint32_t class, count;
    double volume;
    aabb bounds;
} tally;

// Zones are meant to overlap.
static bool completes_pile(tally *t, const collider *c, uint32_t class)
{
    if (t->class != class || t->count == 0)
        *t = (tally){class, .bounds = EMPTY_AABB};
    t->count++;
    t->volume += volume_of(c->shape);
    t->bounds = aabb_merged(t->bounds, c->bounds);
    bool of_level = c->kind & COLLIDERS_LEVEL;
    vec3 size = sub(t->bounds.high, t->bounds.low);
    return c->kind != COLLIDER_ZONE && t->count >= (of_level ? PILE_LEVEL : PILE_MOVERS) &&
           t->volume > (of_level ? LEVEL_OVERFILL : MOVERS_OVERFILL) * size.x * size.y * size.z;
}

// ---- Taking by rank ----

// The matches in a grid by rising rank, read MAX_NEARBY at a time.
typedef struct grid_walk {
    const box_query *search;
    const grid *grid;
    const tree_walk *ranks;
    sort_key floor; // ranks under this are passed over
    bool has_more;  // than those listed
    uint32_t next, count;
    entry entries[MAX_NEARBY + LIST_SLACK];
} grid_walk;

static void keep_first_ranks(grid_walk *w)
{
    for (entry *e = w->entries; e < w->entries + w->count; e++)
        e->key = rank_in_walk(w->ranks, e->collider);
    sort_entries(w->entries, w->count);
    w->has_more |= w->count > MAX_NEARBY;
    w->count = w->count < MAX_NEARBY ? w->count : MAX_NEARBY;
}

static void list_match(void *context, uint32_t mover)
{
    grid_walk *w = context;
    const collider *c = &w->ranks->tree->items[mover];
    if (!matches(w->search, c) || (w->floor.high && key_is_less(rank_in_walk(w->ranks, c), w->floor)))
        return;
    if (w->count == MAX_NEARBY + LIST_SLACK)
        keep_first_ranks(w);
    w->entries[w->count++].collider = c;
}

static void list_matches(grid_walk *w)
{
    w->has_more = false;
    w->next = w->count = 0;
    visit_grid(w->grid, &w->search->box, list_match, w);
}

// The first that is not under the floor, or NULL.
static const entry *peek(grid_walk *w)
{
    while (w->next < w->count && key_is_less(w->entries[w->next].key, w->floor))
        w->next++;
    if (w->next == w->count && w->has_more) {
        list_matches(w);
        keep_first_ranks(w);
    }
    return w->next < w->count ? &w->entries[w->next] : NULL;
}

// Takes from a tree and, unless it is NULL, a grid, as if they were one.
static void take_by_rank(const box_query *s, tree_walk *walk, grid_walk *sparse)
{
    tally taken = {0};
    const collider *walked = next_in_walk(walk);
    for (uint32_t examined = 0; examined < MAX_EXAMINED; examined++) {
        const entry *listed = sparse ? peek(sparse) : NULL;
        if (!listed && !walked)
            return;
        bool from_grid = listed && (!walked || key_is_less(listed->key, walk->rank));
        entry next = from_grid ? *listed : (entry){walk->rank, walked};
        uint32_t class = class_of(next.key);
        add_found(s, next.collider);
        bool piled = completes_pile(&taken, next.collider, class);
        if (sparse && (piled || taken.count == s->most))
            piled = s->found->cut_short = true;
        if (sparse)
            sparse->floor = piled ? (sort_key){(uint64_t)(class + 1) << (64 - CLASS_BITS)}
                                  : (sort_key){next.key.high, next.key.low + 1};
        if (piled)
            skip_class(walk, class);
        if (!from_grid || (piled && walked && class_of(walk->rank) == class))
            walked = next_in_walk(walk);
    }
}

void search_tree(const box_query *s, const collider_tree *t)
{
    if (!tree_overlaps(t, &s->box))
        return;
    tree_walk walk;
    start_walk(&walk, t, s->asker, s->box, s->kinds);
    take_by_rank(s, &walk, NULL);
}

void search_movers(const box_query *s, const grid *sparse, const collider_tree *dense)
{
    tree_walk walk;
    start_walk(&walk, dense, s->asker, s->box, s->kinds);
    grid_walk listed; // large, and starts unset
    listed.search = s;
    listed.grid = sparse;
    listed.ranks = &walk;
    listed.floor = (sort_key){0};
    list_matches(&listed);
    if (listed.count >= PILE_MOVERS || tree_overlaps(dense, &s->box)) {
        keep_first_ranks(&listed);
        take_by_rank(s, &walk, &listed);
        return;
    }
    for (uint32_t i = 0; i < listed.count; i++)
        add_found(s, listed.entries[i].collider);
}
