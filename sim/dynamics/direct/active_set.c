#include "sim/dynamics/direct/active_set.h"

// Guesses can go round in a circle. So friction that has let go this often, and in a late iteration any row,
// changes to a law that is not quite right but can only take energy away.
#define MAX_RELEASES 2
// That law is then fitted to the slip this many times more.
#define MAX_REFITS 2
// Friction follows its load to within this share.
#define FRICTION_TOLERANCE 0.05

// ---- Limits ----

static bool is_equality(const direct_row *r)
{
    return r->least >= r->most;
}

static int8_t side_past(const direct_row *r, double margin)
{
    return (int8_t)(r->speed < r->least - margin ? 1 : r->speed > r->most + margin ? -1 : 0);
}

static double guess_limit(direct_row *r, double tolerance)
{
    if (is_equality(r) || (r->applied > 0 && r->least > -UNBOUNDED))
        r->side = 1;
    else if (r->applied < 0 && r->most < UNBOUNDED)
        r->side = -1;
    else
        r->side = side_past(r, -tolerance);
    if (r->side == 0)
        return r->mass > 0 ? magnitude(r->applied) / r->mass : 0;
    return magnitude(r->speed - (r->side > 0 ? r->least : r->most));
}

// To pull a gap shut would be work, and to keep it as it is isn't. Returns whether that is a change.
static bool hold_still(direct_row *r)
{
    float *target = r->side > 0 ? &r->least : &r->most;
    bool closes = (float)r->side * *target < 0;
    *target = closes ? 0 : *target;
    return closes;
}

static bool revise_limit(direct_row *r, double tolerance, bool late)
{
    if (r->side == 0) {
        r->side = side_past(r, tolerance);
        return r->side != 0;
    }
    if (is_equality(r) || r->side * r->impulse >= -tolerance * r->mass)
        return false;
    if (late)
        return hold_still(r);
    r->side = 0;
    return true;
}

// ---- Friction ----

static double bound_of(const direct_constraint *c, const direct_friction *f)
{
    double bound = f->constant;
    for (uint32_t i = 0; i < c->limit_count && i < MAX_LOADS; i++)
        bound += f->per_load[i] * maximum(c->rows[i].impulse, 0);
    return bound;
}

static vec3 impulse_of(const direct_friction *f)
{
    const direct_row *r = f->rows;
    return (vec3){r[0].impulse, f->count > 1 ? r[1].impulse : 0, f->count > 2 ? r[2].impulse : 0};
}

static double margin_of(const direct_friction *f, double tolerance)
{
    return (f->is_exact ? 0 : FRICTION_TOLERANCE * f->bound) + tolerance * f->rows->mass;
}

// Coulomb's law, made linear about a slip. With no direction it is a drag, which can't reverse the slip.
static void slide(direct_friction *f, vec3 slip)
{
    double speed = length(slip);
    f->sticks = speed == 0 && f->bound > 0;
    f->direction = speed > 0 && f->releases < MAX_RELEASES ? scale(slip, -1 / speed) : ZERO;
    f->drag = speed > 0 ? minimum(f->bound / speed, f->rows->stiffness) : 0;
}

static double guess_friction(direct_friction *f, double bound, double tolerance)
{
    vec3 slip = slip_of(f), impulse = impulse_of(f);
    bool slid = length_squared(impulse) >= square((1 - 2 * FRICTION_TOLERANCE) * bound) &&
                length_squared(slip) > square(tolerance) && dot(slip, impulse) <= 0;
    f->bound = bound;
    f->releases = 0;
    slide(f, slip);
    f->sticks = bound > 0 && !slid;
    return f->sticks ? length(slip) : 0;
}

static bool revise_friction(direct_friction *f, double tolerance, bool late)
{
    vec3 slip = slip_of(f), impulse = impulse_of(f);
    double size = length(impulse), margin = margin_of(f, tolerance);
    f->releases = late ? MAX_RELEASES + MAX_REFITS : f->releases;
    if (f->sticks) {
        if (size <= f->bound + margin)
            return false;
        f->releases += f->releases < MAX_RELEASES;
        slide(f, scale(impulse, (f->bound - size) / (size * f->rows->mass)));
        return true;
    }
    bool overshot = f->bound > 0 && dot(slip, f->direction) > 0;
    bool weak = size < f->bound - margin && length_squared(slip) > square(tolerance);
    if (!overshot && (f->releases == MAX_RELEASES + MAX_REFITS || (!weak && size <= f->bound + margin)))
        return false;
    f->releases += f->releases >= MAX_RELEASES && !overshot;
    slide(f, slip);
    f->sticks |= overshot && f->releases < MAX_RELEASES;
    return true;
}

static bool revise_bound(direct_friction *f, double bound, double tolerance)
{
    double gain = bound - f->bound;
    f->bound = bound;
    f->releases = 0;
    if (f->sticks)
        return revise_friction(f, tolerance, false);
    if (magnitude(gain) <= margin_of(f, tolerance))
        return false;
    slide(f, slip_of(f));
    f->sticks |= gain > f->rows->mass * length(slip_of(f));
    return true;
}

// ---- A constraint ----

double guess_active_rows(direct_constraint *c, double tolerance)
{
    double worst = 0;
    for (direct_row *r = c->rows; r < c->rows + c->limit_count; r++)
        worst = maximum(worst, guess_limit(r, tolerance));
    for (direct_friction *f = c->frictions; f < c->frictions + c->friction_count; f++)
        worst = maximum(worst, guess_friction(f, bound_of(c, f), tolerance));
    return worst;
}

bool revise_active_rows(direct_constraint *c, double tolerance, bool late)
{
    bool changed = false;
    for (direct_row *r = c->rows; r < c->rows + c->limit_count; r++)
        changed |= revise_limit(r, tolerance, late);
    for (direct_friction *f = c->frictions; f < c->frictions + c->friction_count; f++)
        changed |= revise_friction(f, tolerance, late);
    return changed;
}

bool revise_friction_bounds(direct_constraint *c, double tolerance)
{
    bool changed = false;
    for (direct_friction *f = c->frictions; f < c->frictions + c->friction_count; f++)
        changed |= revise_bound(f, bound_of(c, f), tolerance);
    return changed;
}
