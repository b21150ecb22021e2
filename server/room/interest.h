// Finds what is near each viewer, in time that grows with what it sees and not with the room.
#pragma once

#include "sim/orrery.h"

// What a viewer sees already counts as this many times nearer, so that nothing flickers at the edge.
#define INTEREST_HYSTERESIS 1.15

typedef struct interest_sphere {
    orr_vec3 center;
    double radius;
    orr_id id;
} interest_sphere;

// A tree of boxes, built anew for each snapshot. Start from zeroes.
typedef struct interest_tree {
    const interest_sphere *spheres;
    uint32_t count;
    struct interest_node *nodes;
    struct ranked *order, *nearest;
    interest_sphere *ordered; // copies, so that a leaf's lie together
    uint64_t *marks;
    uint32_t *found;
    size_t capacity;
} interest_tree;

typedef struct interest_query {
    orr_vec3 center;
    double radius;
    uint32_t limit;
    orr_id always[2];   // these come before all others; 0 is none
    const orr_id *seen; // rising
    uint32_t seen_count;
} interest_query;

void interest_free(interest_tree *tree);

// `spheres` must last until the next build.
void interest_build(interest_tree *tree, const interest_sphere *spheres, uint32_t count);

// Indices of spheres, rising. Valid until the next call.
const uint32_t *interest_find(interest_tree *tree, const interest_query *query, uint32_t *count);

// The first spheres, up to `limit`, in the same form.
const uint32_t *interest_first(interest_tree *tree, uint32_t limit, uint32_t *count);
