// Lists of ids that rise.
#pragma once

#include "sim/orrery.h"

static inline bool ids_contain(const orr_id *ids, uint32_t count, orr_id id)
{
    if (count == 0)
        return false;
    for (; count > 1; count -= count / 2)
        ids += ids[count / 2] <= id ? count / 2 : 0;
    return *ids == id;
}
