#include "proto/wire/pack.h"

#include <float.h>
#include <math.h>

static void add_field(void *context, const wire_field *group, uint32_t index, const wire_field *field,
                      const char *items)
{
    (void)group, (void)index, (void)items;
    row_shape *shape = context;
    shape->counts[shape->field_count++] = (uint8_t)field->count;
}

void row_shape_of(uint32_t layout, row_shape *shape)
{
    shape->field_count = 0;
    wire_visit_row(&(wire_entity){.layout = layout}, add_field, shape);
}

static void pack_errors(packer *out, bool follows_trend, const uint64_t *errors, uint32_t count, uint64_t all)
{
    uint32_t width = all ? 64 - (uint32_t)__builtin_clzll(all) : 0;
    uint64_t bits = 1u | (uint32_t)follows_trend << 1 | (width < COMPACT_WIDE ? width : COMPACT_WIDE) << 2;
    uint32_t used = 6;
    if (width >= COMPACT_WIDE) {
        bits |= (width - 1) << used;
        used += 6;
    }
    for (uint32_t i = 0; i < count && width > 0; i++, used += width) {
        if (used + width > 64) {
            pack_bits(out, bits, used);
            bits = used = 0;
        }
        bits |= errors[i] << used;
    }
    pack_bits(out, bits, used);
}

// Each field is predicted either to stay or to follow its trend, whichever leaves less to say.
static void pack_field(packer *out, const int64_t *values, const row_baseline *base, uint32_t first,
                       uint32_t count)
{
    uint64_t steps[UINT8_MAX], errors[UINT8_MAX], all_steps = 0, all_errors = 0;
    for (uint32_t i = 0, at = first; i < count; i++, at++) {
        uint64_t old = base->values ? (uint64_t)base->values[at] : 0, step = (uint64_t)values[at] - old;
        uint64_t trend =
            base->before ? compact_trend(old - (uint64_t)base->before[at], base->elapsed, base->span) : 0;
        all_steps |= steps[i] = zigzag(step);
        all_errors |= errors[i] = zigzag(step - trend);
    }
    if (all_steps == 0)
        pack_bits(out, 0, 1);
    else if (all_errors < all_steps)
        pack_errors(out, true, errors, count, all_errors);
    else
        pack_errors(out, false, steps, count, all_steps);
}

void pack_row(packer *out, const row_shape *shape, const int64_t *values, const row_baseline *base)
{
    for (uint32_t field = 0, first = 0; field < shape->field_count; first += shape->counts[field++])
        pack_field(out, values, base, first, shape->counts[field]);
    pack_end_bits(out);
}

void pack_rule_number(packer *out, double value)
{
    if (fabs(value) < 0x1p40 && value == (double)(int64_t)value && !(value == 0 && signbit(value))) {
        pack_varint(out, zigzag((uint64_t)(int64_t)value) << COMPACT_SPELLING_BITS | SPELT_WHOLE);
    } else if (fabs(value) <= FLT_MAX && (double)(float)value == value) {
        uint32_t bits;
        memcpy(&bits, &(float){(float)value}, sizeof bits);
        pack_varint(out, SPELT_FLOAT);
        pack_fixed(out, bits, sizeof bits);
    } else {
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        pack_varint(out, SPELT_DOUBLE);
        pack_fixed(out, bits, sizeof bits);
    }
}
