// The benchmark's things, built from Jolt Physics as its documentation advises.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/Vehicle/VehicleConstraint.h>

#include <vector>

extern "C" {
#include "tests/bench/sim/engine.h"
}

using namespace JPH;

// Both the object layers and the broad phase's.
enum : ObjectLayer {
    FIXED,
    MOVING,
    LAYER_COUNT
};

constexpr float TICK_SECONDS = 1.0f / TICK_RATE;
constexpr float FRICTION = 0.6f;

inline Vec3 to_jolt(orr_vec3 v)
{
    return Vec3(float(v.x), float(v.y), float(v.z));
}

inline Quat to_jolt(orr_quat q)
{
    return Quat(float(q.x), float(q.y), float(q.z), float(q.w)).Normalized();
}

inline Vec3 gravity_at(Vec3 position)
{
    return -float(GRAVITY) * position.Normalized();
}

// A mass of 0 makes a static.
BodyCreationSettings body_settings(const Shape *shape, Vec3 position, Quat rotation, float mass);
Body *add_body(PhysicsSystem &physics, const BodyCreationSettings &settings);

struct Walker {
    // Only solid ones meet each other.
    Walker(PhysicsSystem &physics, const spot &place, double ground, bool solid);
    void step(PhysicsSystem &physics, TempAllocator &allocator, const walker_control &control);

    Ref<CharacterVirtual> character;
    Vec3 heading;
};

struct Car {
    Car(PhysicsSystem &physics, const spot &place, double ground);
    void steer(const car_control &control);

    Body *chassis;
    Ref<VehicleConstraint> vehicle;
};

struct Doll {
    Doll(PhysicsSystem &physics, const spot &place, double ground, uint32_t group);
    float widest_gap() const;

    std::vector<Body *> parts;
    std::vector<Ref<TwoBodyConstraint>> joints;
};
