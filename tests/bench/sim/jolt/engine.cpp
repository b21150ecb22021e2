#include "tests/bench/sim/jolt/peer.h"

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/StateRecorderImpl.h>
#include <Jolt/RegisterTypes.h>

#include <cstdio>
#include <memory>

struct engine {
    BroadPhaseLayerInterfaceTable layers{LAYER_COUNT, LAYER_COUNT};
    ObjectLayerPairFilterTable pairs{LAYER_COUNT};
    std::unique_ptr<ObjectVsBroadPhaseLayerFilterTable> layer_filter;
    TempAllocatorImpl allocator{256 << 20};
    JobSystemSingleThreaded jobs{cMaxPhysicsJobs};
    PhysicsSystem physics;
    BodyID ground;
    std::vector<Walker> walkers;
    std::vector<Car> cars;
    std::vector<Doll> dolls;
    std::vector<Body *> crates, falling;
    StateRecorderImpl saved;
};

static void fail(const char *message)
{
    fprintf(stderr, "jolt: %s\n", message);
    exit(2);
}

static void start_physics(engine &self, const scene &layout)
{
    for (ObjectLayer layer : {FIXED, MOVING}) {
        self.layers.MapObjectToBroadPhaseLayer(layer, BroadPhaseLayer(uint8(layer)));
        self.pairs.EnableCollision(layer, MOVING);
    }
    self.layer_filter = std::make_unique<ObjectVsBroadPhaseLayerFilterTable>(self.layers, LAYER_COUNT,
                                                                             self.pairs, LAYER_COUNT);
    uint moving = layout.counts[CARS] + 11 * (layout.counts[PYRAMIDS] + layout.counts[RAGDOLLS]) +
                  layout.counts[HEAPED] + (layout.packed ? layout.counts[WALKERS] : 0);
    uint contacts = 8 * (moving + layout.counts[HEAPED]) + 1024;
    self.physics.Init(layout.counts[OBSTACLES] + moving + 2, 0, contacts, contacts, self.layers,
                      *self.layer_filter, self.pairs);
    self.physics.SetGravity(Vec3::sZero());
}

static Body *add_box(engine &self, const spot &place, double ground, orr_vec3 offset, const Shape *box,
                     float mass)
{
    Vec3 position = to_jolt(point_at(&place, ground, offset));
    return add_body(self.physics, body_settings(box, position, to_jolt(place.rotation), mass));
}

static void add_crate(engine &self, orr_vec3 position, orr_quat rotation)
{
    static RefConst<Shape> crate = new BoxShape(Vec3::sReplicate(0.5f));
    self.crates.push_back(
        add_body(self.physics, body_settings(crate, to_jolt(position), to_jolt(rotation), CRATE_MASS)));
}

static void add_pyramid(engine &self, const spot &place, double ground)
{
    static RefConst<Shape> pad = new BoxShape(to_jolt(pad_size) / 2);
    add_box(self, place, ground, pad_offset, pad, 0);
    for (uint32_t i = 0; i < CRATES_PER_PYRAMID; i++)
        add_crate(self, point_at(&place, ground, crate_offset(i)), place.rotation);
}

// Where the level is, nothing can reach the planet, so Jolt is spared it.
static RefConst<Shape> ground_shape(const scene &layout)
{
    if (!layout.mesh)
        return new SphereShape(float(layout.radius));
    const level &mesh = layout.level;
    VertexList points;
    IndexedTriangleList triangles;
    for (const orr_vec3 *p = mesh.points; p < mesh.points + mesh.point_count; p++)
        points.emplace_back(float(p->x), float(p->y), float(p->z));
    for (const orr_triangle *t = mesh.triangles; t < mesh.triangles + mesh.triangle_count; t++)
        triangles.emplace_back(t->corners[0], t->corners[1], t->corners[2], 0);
    return MeshShapeSettings(points, triangles).Create().Get();
}

static void add_thing(engine &self, const scene &layout, int kind, const spot &place)
{
    double ground = standing_radius(&layout, &place);
    if (kind == OBSTACLES) {
        Shape *box = new BoxShape(to_jolt(orr_vec3{OBSTACLE_WIDTH, place.height, OBSTACLE_WIDTH}) / 2, 0.04f);
        add_box(self, place, ground, {0, place.height / 2, 0}, box, 0);
    } else if (kind == PYRAMIDS) {
        add_pyramid(self, place, ground);
    } else if (kind == HEAPED) {
        add_crate(self, point_at(&pole, ground, heaped_offset(uint32_t(self.crates.size()))), place.rotation);
    } else if (kind == CARS) {
        self.cars.emplace_back(self.physics, place, ground + (layout.mesh ? 0.4 : 0));
    } else if (kind == RAGDOLLS) {
        self.dolls.emplace_back(self.physics, place, ground, uint32_t(self.dolls.size()));
    } else {
        self.walkers.emplace_back(self.physics, place, ground, layout.packed);
    }
}

engine *create_engine(const scene *layout)
{
    if (layout->terrain || layout->asleep || layout->threads > 1)
        fail("terrain, sleep and threads are measured for Orrery alone");
    RegisterDefaultAllocator();
    Factory::sInstance = new Factory;
    RegisterTypes();

    auto *self = new engine;
    start_physics(*self, *layout);
    RefConst<Shape> ground = ground_shape(*layout);
    self->ground =
        add_body(self->physics, body_settings(ground, Vec3::sZero(), Quat::sIdentity(), 0))->GetID();
    for (int kind = 0; kind < THING_KINDS; kind++)
        for (uint32_t i = 0; i < layout->counts[kind]; i++)
            add_thing(*self, *layout, kind, layout->spots[kind][i]);
    if (layout->counts[HEAPED])
        add_box(*self, pole, layout->radius, heap_pad_offset, new BoxShape(to_jolt(heap_pad_size) / 2), 0);
    self->falling = self->crates;
    for (const Doll &doll : self->dolls)
        self->falling.insert(self->falling.end(), doll.parts.begin(), doll.parts.end());
    self->physics.OptimizeBroadPhase();
    return self;
}

void destroy_engine(engine *self)
{
    delete self;
}

void step_engine(engine *self, const walker_control *walkers, const car_control *cars)
{
    for (Walker &walker : self->walkers)
        walker.step(self->physics, self->allocator, *walkers++);
    for (Car &car : self->cars)
        car.steer(*cars++);
    for (Body *body : self->falling)
        body->AddForce(gravity_at(body->GetPosition()) / body->GetMotionProperties()->GetInverseMass());
    if (self->physics.Update(TICK_SECONDS, 1, &self->allocator, &self->jobs) != EPhysicsUpdateError::None)
        fail("a buffer is too small, so contacts were dropped");
}

template <typename Thing> static observation pose_of(const Thing &thing)
{
    Vec3 p = thing.GetPosition(), v = thing.GetLinearVelocity();
    Quat q = thing.GetRotation();
    return {{p.GetX(), p.GetY(), p.GetZ()},
            {v.GetX(), v.GetY(), v.GetZ()},
            {q.GetX(), q.GetY(), q.GetZ(), q.GetW()}};
}

observation observe(engine *self, thing_kind kind, uint32_t index)
{
    observation seen;
    if (kind == WALKERS) {
        const CharacterVirtual &character = *self->walkers[index].character;
        seen = pose_of(character);
        seen.contact = character.GetGroundState() == CharacterBase::EGroundState::OnGround;
    } else if (kind == CARS) {
        seen = pose_of(*self->cars[index].chassis);
        for (const Wheel *wheel : self->cars[index].vehicle->GetWheels())
            seen.contact += wheel->HasContact() / 4.0;
    } else if (kind == RAGDOLLS) {
        seen = pose_of(*self->dolls[index].parts[0]);
        seen.joint_gap = self->dolls[index].widest_gap();
    } else {
        seen = pose_of(*self->crates[index]);
    }
    return seen;
}

double cast_in_engine(engine *self, ray line)
{
    RRayCast cast(to_jolt(line.origin), to_jolt(line.displacement));
    RayCastResult hit;
    self->physics.GetNarrowPhaseQueryNoLock().CastRay(cast, hit);
    return min(hit.mFraction, 1.0f) * cast.mDirection.Length();
}

uint32_t overlap_in_engine(engine *self, orr_vec3 center)
{
    static RefConst<Shape> sphere = new SphereShape(OVERLAP_RADIUS);
    AllHitCollisionCollector<CollideShapeCollector> found;
    self->physics.GetNarrowPhaseQueryNoLock().CollideShape(
        sphere, Vec3::sOne(), RMat44::sTranslation(to_jolt(center)), {}, to_jolt(center), found, {}, {},
        IgnoreSingleBodyFilter(self->ground));
    return uint32_t(found.mHits.size());
}

static void save_to(engine &self, StateRecorder &recorder)
{
    self.physics.SaveState(recorder);
    for (const Walker &walker : self.walkers) {
        walker.character->SaveState(recorder);
        recorder.Write(walker.heading);
    }
}

void save_engine(engine *self)
{
    self->saved.Clear();
    save_to(*self, self->saved);
}

void restore_engine(engine *self)
{
    self->saved.Rewind();
    if (!self->physics.RestoreState(self->saved))
        fail("the saved state was refused");
    for (Walker &walker : self->walkers) {
        walker.character->RestoreState(self->saved);
        self->saved.Read(walker.heading);
    }
}

// Of poses and velocities. Jolt has no hash of its own, so this one's time is never reported.
uint64_t hash_engine(engine *self)
{
    uint64_t hash = 0;
    auto add = [&hash](observation seen) { hash = HashBytes(&seen, offsetof(observation, contact), hash); };
    for (const Walker &walker : self->walkers)
        add(pose_of(*walker.character));
    for (const Car &car : self->cars)
        add(pose_of(*car.chassis));
    for (const Body *body : self->falling)
        add(pose_of(*body));
    return hash;
}
