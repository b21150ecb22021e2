// Rough ground of triangles, whose size and fineness follow from a seed.
#pragma once

#include "tests/support/site.h"

site open_hills(uint32_t seed);
// A crumpled sheet, lying askew near the site's origin.
orr_id put_sheet(site *s, test_random *dice);
