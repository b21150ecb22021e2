// Joins the patches of parts that rest side by side, such as a table's feet. The solver balances the points
// of one patch at once, but takes many passes to share a load among small patches, so a stack would rock.
#pragma once

#include "sim/dynamics/narrow/narrow_phase.h"

#define MAX_FOOTINGS 6
#define FOOTING_POINTS 32

typedef struct footing {
    patch patch;     // its points are chosen by finish_footing
    uint32_t label;  // its first patch's
    vec3 normal_sum; // the nearer a patch, the more its normal counts
    uint32_t count;
    patch_point points[FOOTING_POINTS];
} footing;

typedef struct footing_list {
    vec3 center; // of the body's mass
    uint32_t count;
    footing items[MAX_FOOTINGS];
} footing_list;

// False if the patch must stay one of its own.
bool join_footing(footing_list *list, const patch *added, uint32_t label);
const patch *finish_footing(footing *f, vec3 center);
