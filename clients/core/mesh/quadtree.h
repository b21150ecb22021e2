// Which tiles of a planet are drawn: the leaves of a quadtree on each face. It is a restricted one, in which
// leaves that share an edge differ by one level at most.
#pragma once

#include "clients/core/mesh/globe.h"

typedef struct quad {
    tile tile;
    vec3 middle;    // on the ground, from the planet's centre
    uint32_t patch; // the id that the host knows a leaf by, or 0 until it is meshed
    uint32_t child_count;
    struct quad *children;
    uint64_t held; // the round in which it was split for a neighbour's sake
} quad;

#define FACE_COUNT 6

typedef struct quadtree {
    globe globe;
    quad top;             // has no tile, and the faces as its children once it is split
    vec3 eye;             // from the planet's centre, and not under the ground
    double ground_radius; // under the eye
} quadtree;

void quadtree_look_from(quadtree *tree, vec3 eye);

// The leaf that most needs splitting, if its need is more than `*need`, which is then raised. Else NULL.
quad *neediest_leaf(quadtree *tree, double *need);
// A leaf that has to be split before this one can be, or else this one.
quad *first_to_split(quadtree *tree, quad *leaf);
uint32_t count_children(const quadtree *tree, const quad *leaf);
// False if memory runs out.
bool split_quad(quadtree *tree, quad *leaf);

// Whether its children are all leaves, and neither the eye nor a neighbour needs them.
bool may_merge(quadtree *tree, const quad *parent);
void free_children(quad *parent);
