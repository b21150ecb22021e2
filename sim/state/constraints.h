// The rows of what ties bodies together. Impulses are those of a tick's last sub-step, on `a`, in world axes;
// the next tick starts from them.
#pragma once

#include "sim/math/rotation.h"

// One patch of a touching pair. It keeps what the whole patch pushed with and nothing of its points, so it is
// small, and still fits when the points change.
typedef struct contact {
    orr_id a;      // an awake body
    orr_id b;      // a body with a lower id, anything else solid, or 0 for a planet
    uint32_t part; // from the top: a planet's index in 8 bits, a key for the triangle or parts in 22, its
                   // place in 2
    uint32_t on_b; // whether `moment` is about b's centre of mass, and not a's: it is the smaller one's
    float impulse[3];
    float moment[3];
} contact;

// A slider with this much travel has no limit.
#define MAX_TRAVEL 1e6

// A joint entity, or the joint of a ragdoll's bone to its parent, under that bone's id. Anchors and frames
// are in each end's own axes, which for end 0 are the world's.
typedef struct joint {
    orr_id id;
    uint32_t def;
    orr_id a, b;
    vec3 anchor_a, anchor_b;
    float frame_a[4], frame_b[4];
    // Angles are kept as the tangent of their quarter, which gives a half angle's sine and cosine with no
    // trigonometry. A reach of 1 is no limit, and one of 0 is a lock.
    float twist_middle, twist_reach, swing_reach;
    float friction_torque;
    float impulse[3]; // of a slider or a distance, along its line and then across it
    float friction_impulse[3];
    float limit_impulses[3]; // about two axes of swing, and of twist
    uint32_t is_entity;
    // The sine and cosine of half the twist from its middle, which may be past 180°; or zeroes
    float twist[2];
    float made_length;   // of a distance
    float drive_impulse; // of a motor or a spring
} joint;

static inline quat frame_of(const float kept[4])
{
    return (quat){kept[0], kept[1], kept[2], kept[3]};
}

extern const orr_record contact_record, joint_record;
extern const contact default_contact;
extern const joint default_joint;
