#include "sim/world/scenery.h"

#include <assert.h>
#include <string.h>

#include "sim/math/mix.h"
#include "sim/world/colliders.h"

#define NO_SLOT UINT32_MAX
// A journal holds this share of the table's capacity. Past that, starting afresh costs little more.
#define ROWS_AN_EDIT 8
#define SHORTEST_JOURNAL 64

static scenery_cache *cache_of(orr_world *world, table_id which)
{
    assert(is_scenery(which));
    return &world->scenery[which == TABLE_ZONES];
}

bool reserve_scenery(orr_world *world, table_id which)
{
    scenery_cache *s = cache_of(world, which);
    uint32_t capacity = which == TABLE_ZONES ? world->def.limits.zones : world->def.limits.statics;
    s->journal_size = SHORTEST_JOURNAL + capacity / ROWS_AN_EDIT;
    s->journal = reserve(world, s->journal_size, sizeof *s->journal);
    s->by_slot = reserve(world, capacity, sizeof *s->by_slot);
    s->by_id.slots = reserve(world, index_slots_for(capacity), sizeof(collider *));
    return s->journal && s->by_slot && s->by_id.slots;
}

// ---- The journal ----

void note_scenery_edit(orr_world *world, table_id which, orr_id id)
{
    scenery_cache *s = cache_of(world, which);
    s->journal[++s->last_version % s->journal_size] = (scenery_edit){world->stamps.tables[which], id};
    world->stamps.tables[which] = s->last_version;
}

void note_scenery_rows(orr_world *world, table_id which, orr_rows rows)
{
    const fixture *old = world->tables[which].rows, *new = rows.rows;
    for (uint32_t i = 0, k = 0; i < row_count(world, which) || k < rows.count;) {
        orr_id old_id = i < row_count(world, which) ? old[i].id : UINT32_MAX;
        orr_id new_id = k < rows.count ? new[k].id : UINT32_MAX;
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a row has no padding, and -0 is not 0
        if (old_id != new_id || memcmp(&old[i], &new[k], sizeof *old) != 0)
            note_scenery_edit(world, which, old_id < new_id ? old_id : new_id);
        i += old_id <= new_id && i < row_count(world, which);
        k += new_id <= old_id && k < rows.count;
    }
}

// Two versions, which walk back through the journal until they meet.
typedef struct version_pair {
    uint64_t first, second;
} version_pair;

// 0 once they have met, or if the journal can't tell. An id may come more than once.
static orr_id next_edit(const scenery_cache *s, version_pair *pair)
{
    uint64_t *later = pair->first > pair->second ? &pair->first : &pair->second;
    if (pair->first == pair->second || s->last_version - *later >= s->journal_size)
        return 0;
    const scenery_edit *edit = &s->journal[*later % s->journal_size];
    assert(edit->parent < *later);
    *later = edit->id ? edit->parent : *later;
    return edit->id;
}

static bool knows_edits(const scenery_cache *s, version_pair pair)
{
    while (next_edit(s, &pair))
        continue;
    return pair.first == pair.second;
}

// ---- Copies ----

static uint32_t place_of(const table *t, orr_id id)
{
    const fixture *rows = t->rows;
    uint32_t low = 0;
    for (uint32_t high = t->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (rows[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// An edited row is copied alone if it kept its place. From the first that came or went, all have moved.
void copy_scenery(const orr_world *world, table_id id, table *to, uint64_t to_version, const table *from,
                  uint64_t from_version)
{
    const scenery_cache *s = &world->scenery[id == TABLE_ZONES];
    fixture *target = to->rows;
    const fixture *source = from->rows;
    version_pair pair = {to_version, from_version};
    uint32_t first_moved = knows_edits(s, pair) ? from->count : 0;
    for (orr_id edited; first_moved > 0 && (edited = next_edit(s, &pair));) {
        uint32_t row = place_of(from, edited);
        if (row < from->count && row < to->count && source[row].id == edited && target[row].id == edited)
            target[row] = source[row];
        else if (row < first_moved)
            first_moved = row;
    }
    to->count = from->count;
    if (first_moved < from->count)
        memcpy(target + first_moved, source + first_moved, (from->count - first_moved) * sizeof *source);
}

// ---- Colliders and hashes ----

static collider_set *set_of(orr_world *world, table_id which)
{
    return which == TABLE_ZONES ? &world->broad.zones : &world->broad.statics;
}

static void add_fixture(orr_world *world, table_id which, const fixture *row)
{
    scenery_cache *s = cache_of(world, which);
    collider_set *set = set_of(world, which);
    uint32_t slot = s->free_slot == NO_SLOT ? s->slot_count++ : s->free_slot;
    assert(slot < world->tables[which].capacity);
    collider *c = &set->items[slot];
    if (slot == s->free_slot)
        s->free_slot = c->row;
    *c = collider_of_row(world, which, row);
    c->row = row->def;
    insert_in_tree(&set->tree, slot);
    add_to_index(&s->by_id, c);
    if (which == TABLE_STATICS) {
        note_static_change(&world->broad, c->bounds);
        c->version = world->broad.static_change_count;
    }

    uint64_t hash = hash_row(which, row, scramble(row->id));
    s->by_slot[slot] = (scenery_hashes){hash, mix(hash, definition_at(world, row->def)->hash)};
    s->total.rows += s->by_slot[slot].rows;
    s->total.with_definitions += s->by_slot[slot].with_definitions;
}

// A free slot holds the next one in its collider's `row`.
static void remove_fixture(orr_world *world, table_id which, const collider *c)
{
    scenery_cache *s = cache_of(world, which);
    collider_set *set = set_of(world, which);
    uint32_t slot = (uint32_t)(c - set->items);
    remove_from_tree(&set->tree, slot);
    remove_from_index(&s->by_id, c);
    if (which == TABLE_STATICS)
        note_static_change(&world->broad, c->bounds);
    s->total.rows -= s->by_slot[slot].rows;
    s->total.with_definitions -= s->by_slot[slot].with_definitions;
    set->items[slot].row = s->free_slot;
    s->free_slot = slot;
}

static void rebuild(orr_world *world, table_id which)
{
    scenery_cache *s = cache_of(world, which);
    s->slot_count = 0;
    s->free_slot = NO_SLOT;
    s->total = (scenery_hashes){0};
    clear_index(&s->by_id, row_count(world, which));
    clear_tree(&set_of(world, which)->tree);
    if (which == TABLE_STATICS)
        note_static_change(&world->broad, aabb_around(ZERO, splat(DBL_MAX)));
    for (uint32_t row = 0; row < row_count(world, which); row++)
        add_fixture(world, which, row_at(world, which, row));
}

// All go before any comes, since the table may be full.
static void apply_edits(orr_world *world, table_id which, version_pair pair)
{
    const scenery_cache *s = cache_of(world, which);
    version_pair again = pair;
    for (orr_id id; (id = next_edit(s, &pair));) {
        const collider *old = find_in_index(&s->by_id, id);
        if (old)
            remove_fixture(world, which, old);
    }
    for (orr_id id; (id = next_edit(s, &again));) {
        const fixture *row = find_row(world, which, id);
        if (row && !find_in_index(&s->by_id, id))
            add_fixture(world, which, row);
    }
}

scenery_hashes sync_scenery(orr_world *world, table_id which)
{
    scenery_cache *s = cache_of(world, which);
    version_pair pair = {s->synced, world->stamps.tables[which]};
    if (pair.first == pair.second)
        return s->total;
    if (knows_edits(s, pair) && row_count(world, which) <= index_room(&s->by_id))
        apply_edits(world, which, pair);
    else
        rebuild(world, which);
    s->synced = pair.second;
    return s->total;
}
