// What the phases of step_bodies hand to each other. The next step reads none of it; orr_list_contacts does.
#pragma once

#include "sim/dynamics/batch.h"
#include "sim/dynamics/dynamics.h"
#include "sim/dynamics/wheel_link.h"

// Contacts are found for this many bodies at a time, in room for this many manifolds for each. A body that
// doesn't fit is done again afterwards, in room that all share.
#define CHUNK_BODIES 32
#define MANIFOLDS_A_BODY 8

// Islands are put in a batch until it weighs this much: enough to fill lanes, and few enough to stay in
// cache.
#define BATCH_WEIGHT 128
#define CAR_WEIGHT 4

// Points further apart than this, once the tick's travel is allowed for, are no contact.
#define SPECULATIVE_MARGIN 0.02
// The deepest overlap that counts as a graze, and its most as a share of the body's inner radius.
#define GRAZE 0.005
#define GRAZE_SHARE 0.05
// As shares of the inner radius: how far a body may stray from the path that its contacts were found along,
// and the size of the core that is swept when it strays further.
#define STRAY_SHARE 0.25
#define CORE_SHARE 0.25
// In radians a tick. A straight sweep is no guide to a body's path past something that turns further than
// this.
#define MOST_SWEPT_TURN 1.0

// How hard the solver works on an island. Each does what the one before does, and more.
typedef enum effort {
    EFFORT_PLAIN,   // one pass in each sub-step
    EFFORT_METERED, // its energy is kept from growing
    EFFORT_PASSES,  // MANY_PASSES
    EFFORT_DIRECT,  // the direct solver in their place, unless that would cost too much
} effort;

// An awake body's share of the tick.
typedef struct body_tick {
    manifold *manifolds;
    wheel_link *link; // a car's, or NULL
    uint32_t manifold_count;
    uint32_t first_contact; // its first row in the new table of contacts
    uint32_t parent;        // a row of its island: its lowest, once islands are built
    uint32_t place;         // its batch, and then its slot there
    bool crowded;           // it has over CROWD neighbours of one class, too many to follow every path among
    bool may_strike;        // it has a manifold with something that it moves fast past
    bool spilled;           // its manifolds didn't fit
    bool wakes;             // it touches, or stands on, something that sleeps
    bool squeezed;          // its contacts may not hold it
    bool hit;
    bool fast, jointed;
    bool touches_body;    // of another owner
    uint32_t touch_count; // the things that it has manifolds with, and the wheels on it
    effort effort;        // in an island's lowest row
    bool bounces;         // likewise
    bool held;            // by any constraint; in an island's lowest row, whether any of the island is
    bool restless;        // in an island's lowest row, whether any of the island is
    uint32_t next;        // row of its island, or NO_ROW
    uint32_t last;        // in an island's lowest row, its highest
    float inner_radius;   // about its core
    float level_overlap;  // the deepest, as the tick began
    float held_back;      // the square of how far it ended from where the solver took it
    quad gravity;         // w: how far that takes it in a tick
    quad force;           // w: the mass that rides on it as a multiple of its own
    quad torque;
    vec3 center;

    // Once it is moved
    quad rotation;      // since the tick began
    bool spun;          // by over MOST_SWEPT_TURN
    bool strays;        // its contacts may not have held it
    double set_back_by; // the reach of the largest body that it was taken back out of, or 0
} body_tick;

// The most that a blow within this tick may add to a body's travel.
typedef struct knock {
    vec3 travel;
    double distance; // before anything stood in its way
    double mass;     // behind it
    bool is_new;
    bool outdates_manifolds; // this or a neighbour's knock
} knock;

typedef struct joint_tick {
    const collider *a, *b; // NULL for the world
    uint32_t row;
    uint32_t body_row; // of an end that is a body
    orr_id id;
    float broken_by; // a force, or 0; in `batch_joints` only
} joint_tick;

// One entry in a body's list of what joint entities connect it to.
typedef struct joint_edge {
    orr_id other;   // 0 for the world
    uint32_t joint; // its row
    uint32_t next;  // or NO_ROW
} joint_edge;

typedef struct batch_plan {
    uint32_t first_body, body_count;   // of `batch_rows`
    uint32_t first_joint, joint_count; // of `batch_joints`
    uint32_t car_count, manifold_count;
    effort effort; // of each of its islands, as is `bounces`
    bool bounces;
    size_t memory_offset;
} batch_plan;

typedef struct body_force {
    uint32_t row;
    vec3 force, point;
    double rider_mass_ratio;
} body_force;

// That every body was asleep, and the version of the world in which it was.
typedef struct all_asleep {
    bool holds;
    uint64_t edits, rows_stamp;
} all_asleep;

typedef struct dynamics {
    // Set when the world is made
    sub_steps steps;
    const kernel *kernel;

    collider *platform_starts; // by row
    bool platforms_move;
    body_force *forces;
    uint32_t force_count;

    body_tick *ticks; // by row
    uint32_t *awake;  // rows
    uint32_t awake_count;
    all_asleep all_asleep;
    bool any_lifetime; // some body has a lifetime
    wheel_link *links;
    uint32_t link_count;
    manifold *manifolds, *spill;
    uint32_t spill_count;
    knock *knocks; // by row, if there is any
    bool any_knock;

    joint_tick *joints, *batch_joints; // those with an awake end
    uint32_t joint_count;
    uint32_t *first_joint_edge; // by row, if there are any edges
    joint_edge *joint_edges;
    uint32_t joint_edge_count;

    batch_plan *batches;
    uint32_t batch_count;
    uint32_t *batch_rows;
    unsigned char *batch_memory;
} dynamics;

static inline bool is_body(const collider *c)
{
    return c && (c->kind & COLLIDERS_BODIES);
}

static inline double graze_of(const body_tick *tick)
{
    return minimum(GRAZE, GRAZE_SHARE * tick->inner_radius);
}

// One of a manifold's points, on the other's surface.
static inline vec3 point_on_other(const body_tick *tick, const manifold *m, const quad *point)
{
    vec3 on_body = add(add(tick->center, vector_of(m->advance)), vector_of(*point));
    return add_scaled(on_body, vector_of(m->normal), m->advance.w - point->w);
}

// A point well inside a body or a part, which stands for it where a ball is swept: its centre of mass. A
// compound's may be in the open, so that of its thickest part is taken.
vec3 core_of(const orr_world *world, const collider *c);
// From a body's centre of mass to its core, in its own axes.
vec3 core_offset(const solid *s);

// How something that no force moves is moving, about center_of_mass. False if it stands still.
bool steady_motion(const orr_world *world, const collider *c, vec3 *velocity, vec3 *spin);

quat platform_start_rotation(const orr_world *world, uint32_t row);

static inline uint32_t first_joint_edge_of(const dynamics *d, uint32_t row)
{
    return d->joint_edge_count ? d->first_joint_edge[row] : NO_ROW;
}

// Whether a joint entity connects a body to something, so that the two pass through each other.
bool are_jointed(const dynamics *d, uint32_t row, orr_id other);

// Marks a sleeping body's island awake. `woken`, unless NULL, gets their rows. Returns how many they are.
uint32_t wake_island(orr_world *world, uint32_t row, uint32_t *woken);

// The phases, in order.
void list_awake(orr_world *world);
void list_joint_edges(orr_world *world);
void find_contacts(orr_world *world);
void list_joints(orr_world *world);
void choose_efforts(orr_world *world); // within plan_batches
void plan_batches(orr_world *world);
void solve_batches(orr_world *world);
void undo_crossings(orr_world *world);
void report_hits(orr_world *world);

// Within find_contacts. Returns whether any body's manifolds are outdated.
bool foresee_knocks(orr_world *world);

// Within a batch's task, once it is solved.
void move_body(orr_world *world, uint32_t row, const solver_body *solved);
bool drag_body(orr_world *world, uint32_t row, vec3 shift); // further; false if the level stops it
void project_joints(orr_world *world, const batch_plan *plan, const joint_pose *poses); // once all are moved
void time_stillness(orr_world *world, uint32_t row, const solver_body *solved);
void sleep_if_all_still(orr_world *world, uint32_t row); // once its whole island is timed
joint_pose pose_joint(const orr_world *world, const joint_tick *ends);

size_t batch_memory_for(const batch_plan *plan);
// The most that all batches need, with these counts between them.
size_t most_batch_memory(batch_plan everything);
