#include "sim/dynamics/narrow/footing.h"

#include <string.h>

#include "sim/dynamics/narrow/polygon.h"

static void add_points(footing *f, const patch *added, vec3 center)
{
    if (f->count + added->count > FOOTING_POINTS) {
        reduce_points(&f->patch, f->points, f->count, center);
        f->count = f->patch.count;
        memcpy(f->points, f->patch.points, f->count * sizeof *f->points);
    }
    memcpy(f->points + f->count, added->points, added->count * sizeof *f->points);
    f->count += added->count;
    f->normal_sum = add_scaled(f->normal_sum, added->normal, normal_weight(least_gap_of(added)));
}

bool join_footing(footing_list *list, const patch *added, uint32_t label)
{
    // Parts that have yet to arrive may each do so at another time.
    if (!is_zero(added->advance))
        return false;
    footing *f = list->items;
    while (f < list->items + list->count && dot(f->patch.normal, added->normal) <= SAME_PATCH)
        f++;
    if (f == list->items + MAX_FOOTINGS)
        return false;
    if (f == list->items + list->count) {
        list->count++;
        f->patch = *added;
        f->label = label;
        f->normal_sum = ZERO;
        f->count = 0;
    }
    add_points(f, added, list->center);
    return true;
}

const patch *finish_footing(footing *f, vec3 center)
{
    f->patch.normal = unit_or(f->normal_sum, f->patch.normal);
    reduce_points(&f->patch, f->points, f->count, center);
    return &f->patch;
}
