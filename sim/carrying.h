// Bodies that are attached to a carrier: they take their pose from it, and meet nothing but zones.
#pragma once

#include "sim/entities.h"

#define CARRIER_KINDS (1 << ORR_PLAYER | 1 << ORR_CAR | 1 << ORR_BODY | 1 << ORR_STATIC | 1 << ORR_PLATFORM)

static inline bool is_carried(entity_ref entity)
{
    return entity.kind == ORR_BODY && ((const body *)entity.row)->asleep == BODY_CARRIED;
}

// `wanted->id` is a body's.
orr_status attach_body(orr_world *world, const attachment *wanted, orr_error *error);
void detach_body(orr_world *world, body *b);

// In a step, once every carrier has moved.
void carry_bodies(orr_world *world);
// After a command has moved `carrier`.
void bring_along(orr_world *world, orr_id carrier);
// Before `carrier` goes.
void drop_all(orr_world *world, orr_id carrier);

// Of a row from outside.
orr_status check_attachment(const orr_world *world, const attachment *a, orr_error *error);
