// What spender.c does, by its field "action".
#pragma once

enum {
    SPEND_ON_STORES = 1,
    SPEND_ON_SCATTERED_STORES,
    SPEND_ON_SHORT_RAYS,
    SPEND_ON_PAST_RAYS,
    SPEND_ON_LONG_RAYS,
    SPEND_ON_WIDE_SWEEPS,
    SPEND_ON_OVERLAPS,
    SPEND_ON_TELEPORTS,
    SPEND_ON_SPAWNS,
    SPEND_ON_TIMERS,
    SPEND_ON_RETUNES, // of entity 1, as is the next
    SPEND_ON_MAKING_A_BOX,
};
