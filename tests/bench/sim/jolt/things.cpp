#include "tests/bench/sim/jolt/peer.h"

#include <Jolt/Physics/Collision/GroupFilterTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>
#include <Jolt/Physics/Vehicle/WheeledVehicleController.h>

BodyCreationSettings body_settings(const Shape *shape, Vec3 position, Quat rotation, float mass)
{
    bool moves = mass > 0;
    BodyCreationSettings settings(shape, position, rotation,
                                  moves ? EMotionType::Dynamic : EMotionType::Static, moves ? MOVING : FIXED);
    settings.mFriction = FRICTION;
    settings.mAllowSleeping = false;
    settings.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
    settings.mMassPropertiesOverride.mMass = mass;
    return settings;
}

Body *add_body(PhysicsSystem &physics, const BodyCreationSettings &settings)
{
    BodyInterface &bodies = physics.GetBodyInterfaceNoLock();
    Body *body = bodies.CreateBody(settings);
    bodies.AddBody(body->GetID(), body->IsDynamic() ? EActivation::Activate : EActivation::DontActivate);
    return body;
}

// ---- Walkers: Orrery's default player, without its camera ------------------------------------------------

constexpr float WALKER_RADIUS = 0.3f, WALKER_HEIGHT = 1, STEP_HEIGHT = 0.3f;
constexpr float MOVE_SPEED = 5, ACCELERATION = 30, JUMP_SPEED = 9.8f;

Walker::Walker(PhysicsSystem &physics, const spot &place, double ground, bool solid)
    : heading(-to_jolt(place.back))
{
    static RefConst<Shape> capsule = new CapsuleShape(WALKER_HEIGHT / 2 - WALKER_RADIUS, WALKER_RADIUS);
    CharacterVirtualSettings settings;
    settings.mShape = capsule;
    settings.mUp = to_jolt(place.up);
    settings.mMaxSlopeAngle = DegreesToRadians(50);
    settings.mMaxStrength = 400;
    settings.mInnerBodyShape = solid ? capsule : nullptr;
    settings.mInnerBodyLayer = MOVING;
    Vec3 position = to_jolt(point_at(&place, ground, {0, WALKER_HEIGHT / 2 + 0.02, 0}));
    character = new CharacterVirtual(&settings, position, to_jolt(place.rotation), &physics);
}

void Walker::step(PhysicsSystem &physics, TempAllocator &allocator, const walker_control &control)
{
    Vec3 up = character->GetPosition().Normalized();
    heading = (heading - up * heading.Dot(up)).Normalized();
    Vec3 right = heading.Cross(up);
    character->SetUp(up);
    character->SetRotation(
        Mat44(Vec4(right, 0), Vec4(up, 0), Vec4(-heading, 0), Vec4(0, 0, 0, 1)).GetQuaternion().Normalized());

    float rise = character->GetLinearVelocity().Dot(up);
    Vec3 level = character->GetLinearVelocity() - up * rise;
    Vec3 change = MOVE_SPEED * (right * float(control.right) + heading * float(control.forward)) - level;
    level += change * min(1.0f, ACCELERATION * TICK_SECONDS / max(change.Length(), 1e-6f));
    if (character->GetGroundState() == CharacterBase::EGroundState::OnGround && rise < 0.1f)
        rise = control.jump ? JUMP_SPEED : 0;
    character->SetLinearVelocity(level + up * (rise - float(GRAVITY) * TICK_SECONDS));

    CharacterVirtual::ExtendedUpdateSettings settings;
    settings.mStickToFloorStepDown = -STEP_HEIGHT * up;
    settings.mWalkStairsStepUp = STEP_HEIGHT * up;
    character->ExtendedUpdate(TICK_SECONDS, -float(GRAVITY) * up, settings,
                              physics.GetDefaultBroadPhaseLayerFilter(MOVING),
                              physics.GetDefaultLayerFilter(MOVING), {}, {}, allocator);
}

// ---- Cars: the size and mass of Orrery's default, with four driven wheels on rays ------------------------

static WheelSettings *wheel_settings(int index)
{
    bool front = index < 2, left = index % 2 == 0;
    auto *wheel = new WheelSettingsWV;
    wheel->mPosition = Vec3(left ? -0.8f : 0.8f, -0.1f, front ? -1.3f : 1.3f);
    wheel->mWheelForward = -Vec3::sAxisZ();
    wheel->mRadius = 0.35f;
    wheel->mSuspensionMinLength = 0;
    wheel->mSuspensionMaxLength = 0.4f;
    wheel->mSuspensionSpring.mFrequency = 2;
    wheel->mMaxSteerAngle = front ? DegreesToRadians(30) : 0;
    wheel->mMaxBrakeTorque = 3000;
    return wheel;
}

static VehicleControllerSettings *drivetrain_settings()
{
    auto *drivetrain = new WheeledVehicleControllerSettings;
    drivetrain->mEngine.mMaxTorque = 850;
    drivetrain->mTransmission.mSwitchTime = 0.1f;
    drivetrain->mTransmission.mClutchReleaseTime = 0.1f;
    drivetrain->mTransmission.mClutchStrength = 40;
    drivetrain->mDifferentials.resize(2);
    for (int axle = 0; axle < 2; axle++) {
        drivetrain->mDifferentials[axle].mLeftWheel = 2 * axle;
        drivetrain->mDifferentials[axle].mRightWheel = 2 * axle + 1;
        drivetrain->mDifferentials[axle].mEngineTorqueRatio = 0.5f;
    }
    return drivetrain;
}

Car::Car(PhysicsSystem &physics, const spot &place, double ground)
{
    static RefConst<Shape> box =
        new OffsetCenterOfMassShape(new BoxShape(Vec3(0.9f, 0.3f, 2)), Vec3(0, -0.3f, 0));
    Vec3 position = to_jolt(point_at(&place, ground, {0, 0.8, 0}));
    chassis = add_body(physics, body_settings(box, position, to_jolt(place.rotation), 1200));

    VehicleConstraintSettings settings;
    settings.mForward = -Vec3::sAxisZ();
    for (int index = 0; index < 4; index++)
        settings.mWheels.push_back(wheel_settings(index));
    settings.mController = drivetrain_settings();
    vehicle = new VehicleConstraint(*chassis, settings);
    // The tester's up is fixed, so on a planet it must accept every slope.
    vehicle->SetVehicleCollisionTester(new VehicleCollisionTesterRay(MOVING, Vec3::sZero(), JPH_PI));
    physics.AddConstraint(vehicle);
    physics.AddStepListener(vehicle);
}

void Car::steer(const car_control &control)
{
    float speed = chassis->GetLinearVelocity().Dot(chassis->GetRotation() * -Vec3::sAxisZ());
    bool braking = control.throttle * speed < -0.5;
    vehicle->OverrideGravity(gravity_at(chassis->GetPosition()));
    static_cast<WheeledVehicleController *>(vehicle->GetController())
        ->SetDriverInput(braking ? 0 : float(control.throttle), float(control.steer), braking ? 1 : 0, 0);
}

// ---- Ragdolls: eleven upright capsules, 1 m and 70 kg in all ---------------------------------------------

struct Part {
    int parent;
    float x, bottom, top, radius, mass;
    float joint_y, swing_deg;
};

constexpr Part PARTS[] = {
    {-1, 0, 0.44f, 0.62f, 0.085f, 12, 0, 0},            // pelvis
    {0, 0, 0.60f, 0.84f, 0.09f, 18, 0.61f, 30},         // chest
    {1, 0, 0.84f, 1.00f, 0.07f, 6, 0.84f, 40},          // head
    {1, -0.14f, 0.62f, 0.82f, 0.04f, 3, 0.80f, 90},     // upper arms
    {1, 0.14f, 0.62f, 0.82f, 0.04f, 3, 0.80f, 90},      //
    {3, -0.14f, 0.42f, 0.62f, 0.035f, 2.5f, 0.62f, 70}, // forearms
    {4, 0.14f, 0.42f, 0.62f, 0.035f, 2.5f, 0.62f, 70},  //
    {0, -0.06f, 0.25f, 0.48f, 0.05f, 7, 0.47f, 60},     // thighs
    {0, 0.06f, 0.25f, 0.48f, 0.05f, 7, 0.47f, 60},      //
    {7, -0.06f, 0.00f, 0.25f, 0.045f, 4.5f, 0.25f, 60}, // shins
    {8, 0.06f, 0.00f, 0.25f, 0.045f, 4.5f, 0.25f, 60},  //
};

// Parts that share a joint pass through each other.
static GroupFilterTable *jointed_parts_filter()
{
    auto *filter = new GroupFilterTable(uint(std::size(PARTS)));
    for (uint part = 1; part < std::size(PARTS); part++)
        filter->DisableCollision(part, PARTS[part].parent);
    return filter;
}

static TwoBodyConstraint *join(const Part &part, const spot &place, double ground, Body &parent, Body &child)
{
    SwingTwistConstraintSettings joint;
    joint.mPosition1 = joint.mPosition2 = to_jolt(point_at(&place, ground, {part.x, part.joint_y, 0}));
    joint.mTwistAxis1 = joint.mTwistAxis2 = to_jolt(place.up);
    joint.mPlaneAxis1 = joint.mPlaneAxis2 = to_jolt(place.right);
    joint.mNormalHalfConeAngle = joint.mPlaneHalfConeAngle = DegreesToRadians(part.swing_deg);
    joint.mTwistMaxAngle = DegreesToRadians(30);
    joint.mTwistMinAngle = -joint.mTwistMaxAngle;
    joint.mMaxFrictionTorque = 1;
    return joint.Create(parent, child);
}

Doll::Doll(PhysicsSystem &physics, const spot &place, double ground, uint32_t group)
{
    static Ref<GroupFilterTable> filter = jointed_parts_filter();
    for (const Part &part : PARTS) {
        Shape *capsule = new CapsuleShape((part.top - part.bottom) / 2 - part.radius, part.radius);
        Vec3 position = to_jolt(point_at(&place, ground, {part.x, (part.top + part.bottom) / 2, 0}));
        BodyCreationSettings settings = body_settings(capsule, position, to_jolt(place.rotation), part.mass);
        settings.mCollisionGroup = CollisionGroup(filter, group, uint32(parts.size()));
        settings.mLinearVelocity = to_jolt(place.back) * float(RAGDOLL_PUSH / 70);
        parts.push_back(add_body(physics, settings));
        if (part.parent >= 0) {
            joints.push_back(join(part, place, ground, *parts[part.parent], *parts.back()));
            physics.AddConstraint(joints.back());
        }
    }
}

float Doll::widest_gap() const
{
    float widest = 0;
    for (const TwoBodyConstraint *joint : joints) {
        Mat44 on_parent = joint->GetBody1()->GetCenterOfMassTransform() * joint->GetConstraintToBody1Matrix();
        Mat44 on_child = joint->GetBody2()->GetCenterOfMassTransform() * joint->GetConstraintToBody2Matrix();
        widest = max(widest, (on_parent.GetTranslation() - on_child.GetTranslation()).Length());
    }
    return widest;
}
