// How a scenario writes each kind of entity. Its definition's keys come from the field tables.
#include "proto/scenario/parts.h"

#define KEYS(...)                                                                                            \
    (const char *const[])                                                                                    \
    {                                                                                                        \
        "kind", "name", "data", "fields", "repeat", LOOKS_KEYS, PLACE_KEYS, __VA_ARGS__, NULL                \
    }
#define MOTION "velocity", "angular_velocity"

// A kind that is left out is written as a zone is.
static const kind_syntax kinds[ORR_KIND_COUNT] = {
    [ORR_PLAYER] = {KEYS(MOTION, "bones"), .has_tuning = true, .falls = true},
    [ORR_CAR] = {KEYS(MOTION, "driver", "shape"), .has_tuning = true, .falls = true},
    [ORR_BODY] = {KEYS(MOTION, "shape"), "shape", .falls = true},
    [ORR_STATIC] = {KEYS("shape"), "shape", .takes_mesh = true},
    [ORR_PLATFORM] = {KEYS(MOTION, "shape"), "shape", .takes_mesh = true},
    [ORR_ZONE] = {KEYS("shape"), "shape"},
    [ORR_JOINT] = {KEYS("between"), "between"},
};

const kind_syntax *syntax_of(int32_t kind)
{
    return &kinds[kinds[kind].keys ? kind : ORR_ZONE];
}

bool kind_has_key(int32_t kind, const char *key)
{
    return find_word(syntax_of(kind)->keys, key) >= 0;
}

bool needs_shape(int32_t kind)
{
    return kind != ORR_CAR && kind_has_key(kind, "shape");
}
