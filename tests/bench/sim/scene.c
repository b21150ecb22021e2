#include "tests/bench/sim/scene.h"

#include <math.h>
#include <stdlib.h>

const orr_vec3 pad_size = {6, 2, 3}, pad_offset = {0, -0.4, 0};

const spot pole = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0, 1}, 0};
const orr_vec3 heap_pad_size = {40, 4, 40}, heap_pad_offset = {0, HEAP_FLOOR - 2, 0};

// The radius of the circle that each kind keeps to itself.
static const double footprints[THING_KINDS] = {
    [OBSTACLES] = 1.5, [PYRAMIDS] = 3.4, [CARS] = 2.5, [RAGDOLLS] = 1.5, [WALKERS] = 0.5};

static double uniform(uint64_t *random, double low, double high)
{
    *random = *random * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)(*random >> 11) * 0x1p-53;
}

static orr_vec3 cross(orr_vec3 a, orr_vec3 b)
{
    return (orr_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

double distance(orr_vec3 a, orr_vec3 b)
{
    orr_vec3 between = add_scaled(a, b, -1);
    return sqrt(dot(between, between));
}

orr_vec3 unit(orr_vec3 v)
{
    return add_scaled((orr_vec3){0}, v, 1 / sqrt(dot(v, v)));
}

orr_vec3 rotate(orr_quat q, orr_vec3 v)
{
    orr_vec3 axis = {q.x, q.y, q.z};
    return add_scaled(v, cross(axis, add_scaled(cross(axis, v), v, q.w)), 2);
}

static orr_vec3 lattice_point(uint32_t index, uint32_t count, double phase)
{
    double y = 1 - (2 * index + 1.0) / count;
    double angle = phase + index * M_PI * (3 - sqrt(5));
    return (orr_vec3){sqrt(1 - y * y) * cos(angle), y, sqrt(1 - y * y) * sin(angle)};
}

// Turns by `heading` about +Y, then along the shortest arc from +Y to `up`.
static spot spot_at(orr_vec3 up, double heading)
{
    double scale = 1 / sqrt(2 + 2 * up.y);
    double x = up.z * scale, z = -up.x * scale, w = (1 + up.y) * scale;
    double s = sin(heading / 2), c = cos(heading / 2);
    orr_quat q = {x * c - z * s, w * s, x * s + z * c, w * c};
    return (spot){rotate(q, (orr_vec3){1, 0, 0}), up, rotate(q, (orr_vec3){0, 0, 1}), q, 0};
}

static bool is_clear(const scene *layout, thing_kind kind, uint32_t placed, orr_vec3 up)
{
    for (thing_kind other = 0; other <= kind; other++) {
        double closest = cos((footprints[kind] + footprints[other]) / layout->radius);
        for (uint32_t i = 0; i < (other == kind ? placed : layout->counts[other]); i++)
            if (dot(up, layout->spots[other][i].up) > closest)
                return false;
    }
    return true;
}

static orr_vec3 nudged(const scene *layout, orr_vec3 up, uint64_t *random)
{
    return unit(add_scaled(up, spot_at(up, uniform(random, 0, 2 * M_PI)).right, 1 / layout->radius));
}

static orr_vec3 round_pole(const scene *layout, double distance, double angle)
{
    return unit((orr_vec3){distance * cos(angle), layout->radius, distance * sin(angle)});
}

// The obstacles nearest to the pole become a fence, within which the walkers stand in a sunflower's spiral.
static void lay_out_crowd(scene *layout, uint64_t *random)
{
    const uint32_t posts = 46;
    for (uint32_t i = 0; i < posts; i++) {
        double angle = 2 * M_PI * i / posts;
        layout->spots[OBSTACLES][i] = spot_at(round_pole(layout, FENCE_RADIUS, angle), -angle);
        layout->spots[OBSTACLES][i].height = 8;
    }
    for (uint32_t i = 0; i < layout->counts[WALKERS]; i++) {
        double out = (FENCE_RADIUS - 1.5) * sqrt((i + 0.5) / layout->counts[WALKERS]);
        layout->spots[WALKERS][i] =
            spot_at(round_pole(layout, out, i * M_PI * (3 - sqrt(5))), uniform(random, 0, 2 * M_PI));
    }
}

static void spread_out(scene *layout, thing_kind kind, uint64_t *random)
{
    for (uint32_t i = 0; i < layout->counts[kind]; i++) {
        orr_vec3 up = lattice_point(i, layout->counts[kind], kind);
        while (kind != OBSTACLES && !is_clear(layout, kind, i, up))
            up = nudged(layout, up, random);
        layout->spots[kind][i] = spot_at(up, uniform(random, 0, 2 * M_PI));
        layout->spots[kind][i].height = uniform(random, 0.1, 2);
    }
}

void lay_out(scene *layout)
{
    for (thing_kind kind = 0; kind < THING_KINDS; kind++) {
        uint64_t random = kind + 1;
        layout->spots[kind] = calloc(layout->counts[kind] + 1, sizeof(spot));
        if (kind == HEAPED)
            for (uint32_t i = 0; i < layout->counts[kind]; i++)
                layout->spots[kind][i] = spot_at(pole.up, uniform(&random, -0.1, 0.1));
        else if (kind == WALKERS && layout->packed)
            lay_out_crowd(layout, &random);
        else
            spread_out(layout, kind, &random);
    }
    if (layout->mesh)
        build_level(layout);
}

void free_layout(scene *layout)
{
    for (thing_kind kind = 0; kind < THING_KINDS; kind++)
        free(layout->spots[kind]);
    free(layout->level.points);
    free(layout->level.triangles);
}

double standing_radius(const scene *layout, const spot *place)
{
    return layout->radius + (layout->mesh ? hill_height(layout, place->up) + HILL_SLACK : 0);
}

ray random_ray(const scene *layout, uint64_t *random)
{
    const uint32_t places = 1000000;
    orr_vec3 up = lattice_point((uint32_t)uniform(random, 0, places), places, 0);
    spot place = spot_at(up, uniform(random, 0, 2 * M_PI));
    orr_vec3 direction = unit(add_scaled(place.right, up, -uniform(random, 0, 0.2)));
    return (ray){point_at(&place, layout->radius, (orr_vec3){0, 2.1, 0}),
                 add_scaled((orr_vec3){0}, direction, 50)};
}

orr_vec3 crate_offset(uint32_t crate)
{
    const double pitch = 1.05; // neighbours in a row do not touch
    uint32_t width = 4;
    for (; crate >= width; width--)
        crate -= width;
    double pad_top = pad_offset.y + pad_size.y / 2;
    return (orr_vec3){(crate - (width - 1) / 2.0) * pitch, pad_top + 4.5 - width, 0};
}

// Square layers, each narrower by one, so that a crate lies on four.
orr_vec3 heaped_offset(uint32_t crate)
{
    const double pitch = 1.15; // room to be askew
    uint32_t width = 25, layer = 0;
    for (; crate >= width * width && width > 1; width--, layer++)
        crate -= width * width;
    uint32_t column = crate % width, row = crate / width;
    double middle = (width - 1) / 2.0;
    return (orr_vec3){(column - middle) * pitch, HEAP_FLOOR + 0.5 + layer, (row - middle) * pitch};
}

orr_vec3 point_at(const spot *place, double ground_radius, orr_vec3 offset)
{
    offset.y += ground_radius;
    return rotate(place->rotation, offset);
}

static bool is_time_to_change(uint32_t *ticks_left, uint64_t *random)
{
    bool now = *ticks_left == 0;
    if (now)
        *ticks_left = (uint32_t)uniform(random, 30, 121);
    --*ticks_left;
    return now;
}

void control_walker(walker_control *control, uint64_t *random)
{
    control->jump = false;
    if (!is_time_to_change(&control->ticks_left, random))
        return;
    double angle = uniform(random, 0, 2 * M_PI);
    control->right = sin(angle);
    control->forward = cos(angle);
    control->jump = uniform(random, 0, 1) < 0.25;
}

void control_car(car_control *control, double forward_speed, uint64_t *random)
{
    if (is_time_to_change(&control->ticks_left, random)) {
        control->wanted_speed = uniform(random, 8, 15);
        control->wanted_steer = uniform(random, -0.5, 0.5);
    }
    control->stuck_ticks = fabs(forward_speed) < 0.5 ? control->stuck_ticks + 1 : 0;
    if (control->stuck_ticks > 30) {
        control->stuck_ticks = 0;
        control->reverse_ticks = control->reverse_ticks ? 0 : 60;
    }
    if (control->reverse_ticks) {
        control->reverse_ticks--;
        control->steer = copysign(1, -control->wanted_steer);
        control->throttle = -1;
    } else {
        control->steer = control->wanted_steer;
        control->throttle = fmin(fmax(control->wanted_speed - forward_speed, 0), 1);
    }
}
