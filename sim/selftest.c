// Catches the ways in which a compiler, its flags or the processor's modes change arithmetic. Inputs are
// volatile, so that the sums are done by the code that a step would run and not by the compiler.
#include "sim/math/mix.h"
#include "sim/math/rotation.h"
#include "sim/state/record.h"
#include "sim/state/tables.h"

#define KNOWN_ANSWER UINT64_C(0x5b5c821d4a6b8fb0)

static const char *check_arithmetic(void)
{
    volatile double near_one = 1 + 0x1p-30, below_one = 1 - 0x1p-30, one = 1, tiny = 0x1p-54, least = DBL_MIN;
    volatile float near_one_f = 1 + 0x1p-15F, below_one_f = 1 - 0x1p-15F, one_f = 1, tiny_f = 0x1p-25F,
                   least_f = FLT_MIN;
    if (one + tiny != 1 || one - tiny / 2 != 1 || one_f + tiny_f != 1)
        return "sums are kept wider than their type, or are not rounded to nearest";
    if (near_one * below_one - one != 0 || near_one_f * below_one_f - one_f != 0)
        return "multiplies and adds are fused: build sim/ with -ffp-contract=off";
    volatile double halved = least / 2;
    volatile float halved_f = least_f / 2;
    if (halved * 2 != least || halved_f * 2 != least_f)
        return "tiny numbers are flushed to zero: something in the process was built with -ffast-math";
    return NULL;
}

// A long chain of our own functions, in which one wrong bit anywhere reaches the end.
static uint64_t work_example(void)
{
    volatile double seed = 0.7;
    vec3 v = {seed, -0.3, 1.9};
    uint64_t hash = 0;
    for (int i = 0; i < 200; i++) {
        quat q = turn_by(add_scaled(v, Y_AXIS, i));
        v = add(rotate(q, unit_or(v, X_AXIS)), (vec3){arc_tangent(q.x, q.w), (double)(float)q.y, q.z / 3});
        hash = mix(hash, bits_of(dot(v, v)));
    }
    return hash;
}

const char *orr_selftest(void)
{
    const char *fault = check_arithmetic();
    if (fault)
        return fault;
    if (work_example() != KNOWN_ANSWER)
        return "a worked example gives other bits than on every sound build";
    for (table_id id = 0; id < TABLE_COUNT; id++) {
        const orr_record *record = orr_get_table(id)->record;
        if (!covers_every_byte(record) || record->size % 8 != 0 || record->size > MAX_ROW_SIZE)
            return "a row of the state has bytes that its field table leaves out";
    }
    return NULL;
}

const char *orr_version(void)
{
    return ORR_VERSION;
}

uint32_t orr_physics_revision(void)
{
    return ORR_PHYSICS_REVISION;
}
