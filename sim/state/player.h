#pragma once

#include "sim/math/rotation.h"

// The rig has a heading of its own; it and the body never read each other's rotation.
typedef struct camera {
    vec3 heading; // at right angles to the player's up
    double pitch;
    double extent; // the share of its offset that it stands at
} camera;

enum {
    PLAYER_GROUNDED = 1 << 0,
    PLAYER_PLACED = 1 << 1,   // put here from outside: it may be inside something, or already standing
    PLAYER_ESCAPING = 1 << 2, // `shift` is taking it out of something, and nothing blocks that
    PLAYER_HELD_DOWN = 1 << 3,
    PLAYER_PINNED = 1 << 4,         // between a car and the world
    PLAYER_CAMERA_UNSWEPT = 1 << 5, // it or the level was moved after the camera's `extent` was found
};

typedef struct player {
    orr_id id;
    uint32_t def;
    vec3 position; // the capsule's centre, its seat or the pelvis's, by mode
    vec3 velocity; // in all, as others see it
    vec3 motion;   // its own velocity, which steering changes; level while it is grounded
    vec3 drift;    // level velocity from the ground that it left, or from a launch: steering leaves it alone
    vec3 up;       // the capsule's axis
    vec3 heading;  // the body's, at right angles to up
    camera camera;
    vec3 ground_normal; // of the plane that it walks along
    double ground_rise; // how far above its feet it touches the ground
    vec3 shift;         // an extra displacement in each of the next `shift_ticks`
    uint32_t shift_ticks;
    int32_t mode; // orr_mode
    uint32_t flags;
    uint32_t buttons; // held in the last tick
    uint32_t planet;  // whose gravity it is under
    orr_id ground;
    uint32_t jumps;        // since it last stood
    uint32_t coyote_ticks; // left in which a first jump still works in the air
    uint32_t buffer_ticks; // left in which an early press still jumps
    orr_id car;
    orr_id pelvis; // a ragdoll's bones have this id and the next ones
    uint32_t ragdoll_ticks;
} player;

extern const orr_record player_record, input_record;
extern const player default_player;

// What a player holds in a tick that brings it no frame.
typedef struct held_input {
    orr_id id;
    orr_input frame;
} held_input;

extern const orr_record held_input_record;
