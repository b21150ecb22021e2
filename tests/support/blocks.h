// The same block as a box, a hull or a mesh, since a level should play the same whichever it is made of.
#pragma once

#include "tests/support/site.h"

typedef enum material {
    AS_BOX,
    AS_HULL,
    AS_MESH,
    MATERIAL_COUNT,
} material;

orr_id put_block(site *s, material made_of, vec3 size, vec3 position, quat rotation);
// A slab whose top rises toward -Z from the ground at z = -2.
orr_id put_ramp(site *s, material made_of, double degrees);
// A default player who stands on the ground at the origin and faces -Z, unless `def` is given.
orr_id put_walker(site *s, const orr_entity_def *def);
