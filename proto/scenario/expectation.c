#include "proto/scenario/expectation.h"

#include "proto/scenario/expectation_parts.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define PLAYERS (1u << ORR_PLAYER)
#define CARS (1u << ORR_CAR)
#define BODIES (1u << ORR_BODY)

const char *const timing_names[] = {"at", "by", "always", "never", NULL};
const char *const mode_names[] = {"walking", "driving", "ragdoll", NULL};
const char *const event_names[] = {"spawn",     "despawn",  "teleport",     "retune",      "zone_enter",
                                   "zone_exit", "hit",      "crushed",      "knock_down",  "get_up",
                                   "car_enter", "car_exit", "exit_refused", "button",      "game",
                                   "print",     "trap",     "request",      "joint_break", NULL};

const measure_info measures[MEASURE_TOTAL] = {
    {"height", MEASURED_NUMBER, 0,
     "of a player's feet, or anything else's centre, above the nearest planet's ground"},
    {"x", MEASURED_NUMBER, 0, "of its centre"},
    {"y", MEASURED_NUMBER, 0, "of its centre"},
    {"z", MEASURED_NUMBER, 0, "of its centre"},
    {"distance", MEASURED_NUMBER, 0, "from `to`, or else from where it was at `since`"},
    {"travelled", MEASURED_NUMBER, 0, "the length of its path from `since`"},
    {"drift", MEASURED_NUMBER, 0, "to either side of the line that it faced along at `since`"},
    {"turn_deg", MEASURED_NUMBER, 0, "how far it has turned to the right from `since`; a full circle is 360"},
    {"speed", MEASURED_NUMBER, 0, "in any direction"},
    {"forward_speed", MEASURED_NUMBER, 0, "along its own forward; negative in reverse"},
    {"sideways_speed", MEASURED_NUMBER, 0, "to either side"},
    {"vertical_speed", MEASURED_NUMBER, 0, "along up; negative when falling"},
    {"slip_deg", MEASURED_NUMBER, 0,
     "between the line that it faces along and the way it goes, to either side"},
    {"pitch_deg", MEASURED_NUMBER, 0, "positive with its nose up"},
    {"roll_deg", MEASURED_NUMBER, 0, "positive with its right side down"},
    {"tilt_deg", MEASURED_NUMBER, 0, "between its own up and up; 180 is upside down"},
    {"wheels_down", MEASURED_NUMBER, CARS, "how many of a car's wheels touch something"},
    {"count", MEASURED_NUMBER, 0, "how many times `event` has happened from `since`"},
    {"grounded", MEASURED_FLAG, PLAYERS | CARS, "a player stands, or one of a car's wheels touches"},
    {"asleep", MEASURED_FLAG, CARS | BODIES, "a body or car has come to rest"},
    {"exists", MEASURED_FLAG, 0, "it has been spawned, and not despawned"},
    {"mode", MEASURED_CHOICE, PLAYERS, "what a player is doing", mode_names},
    {"planet", MEASURED_PLANET, 0, "the planet whose ground is nearest"},
    {"on", MEASURED_ENTITY, PLAYERS, "what a player stands on"},
    {"inside", MEASURED_ENTITY, PLAYERS | CARS | BODIES, "a zone that holds it"},
    {"event", MEASURED_CHOICE, 0, "an event of this kind happens to it in that tick", event_names},
};

static bool read_bound(const json_reader *in, const cJSON *object, const char *key, double min, double *bound)
{
    return json_read_double(in, json_get(object, key), min, DBL_MAX, bound);
}

static bool read_nearness(const json_reader *in, const cJSON *object, condition *wanted)
{
    double middle = 0, within = 0;
    if (json_get(object, "above") || json_get(object, "below"))
        return json_fail(in, object, "takes \"above\" and \"below\", or \"near\" and \"within\", but no mix");
    if (!json_require(in, object, "near") || !json_require(in, object, "within") ||
        !read_bound(in, object, "near", -DBL_MAX, &middle) || !read_bound(in, object, "within", 0, &within))
        return false;
    wanted->min = middle - within;
    wanted->max = middle + within;
    return true;
}

bool range_read(const json_reader *in, const cJSON *value, condition *wanted)
{
    if (cJSON_IsNumber(value)) {
        wanted->min = wanted->max = value->valuedouble;
        return true;
    }
    if (!cJSON_IsObject(value) || !value->child)
        return json_fail(in, value,
                         "must be such as {\"above\": 1}, {\"below\": 2} or {\"near\": 1, \"within\": 0.1}");
    if (!json_check_keys(in, value, WORDS("above", "below", "near", "within")))
        return false;
    if (json_get(value, "near") || json_get(value, "within"))
        return read_nearness(in, value, wanted);
    wanted->inclusive = false;
    wanted->min = -INFINITY;
    wanted->max = INFINITY;
    return read_bound(in, value, "above", -DBL_MAX, &wanted->min) &&
           read_bound(in, value, "below", -DBL_MAX, &wanted->max) &&
           (wanted->min < wanted->max ||
            json_fail(in, value, "no number is above %g and below %g", wanted->min, wanted->max));
}

// Nobody joins a run, so only the script's and the rules' spawns can have later ids.
bool known_ref_read(const loader *load, const cJSON *value, int32_t kind, entity_ref *ref)
{
    bool spawns = load->declaration_count > load->plan->entity_count || load->plan->rules.def.module;
    return ref_read(&load->in, value, ref) && loader_check_ref(load, value, *ref, kind) &&
           (spawns || ref->id <= load->plan->entity_count ||
            json_fail(load->in.json, value, "no entity has that id"));
}

// The game's own come first, as its author means those.
static bool read_event_name(const loader *load, const cJSON *value, int32_t *choice)
{
    const char *const *own = load->plan->rules.event_names;
    const char *name = cJSON_GetStringValue(value);
    if (own && name && find_word(own, name) >= 0) {
        *choice = FIRST_GAME_EVENT + find_word(own, name);
        return true;
    }
    if (!own || !name || find_word(event_names, name) >= 0)
        return json_read_choice(load->in.json, value, event_names, choice);
    suggestion guess = {.typed = name};
    suggestion_offer_all(&guess, own);
    suggestion_offer_all(&guess, event_names);
    return json_fail(load->in.json, value,
                     "\"%.64s\" is no kind of event, and the rules declare none so named%s", name,
                     suggestion_phrase(&guess));
}

static bool read_condition(const loader *load, const cJSON *value, measure what, condition *wanted)
{
    bool flag = measures[what].type == MEASURED_ENTITY, read = false;
    int32_t choice = 0;
    uint32_t planet = 0;
    *wanted = (condition){.what = what, .inclusive = true};
    switch (measures[what].type) {
    case MEASURED_NUMBER:
        return range_read(load->in.json, value, wanted);
    case MEASURED_FLAG:
        read = json_read_bool(load->in.json, value, &flag);
        break;
    case MEASURED_CHOICE:
        read = what == MEASURE_EVENT
                   ? read_event_name(load, value, &choice)
                   : json_read_choice(load->in.json, value, measures[what].choices, &choice);
        break;
    case MEASURED_PLANET:
        read = planet_ref_read(&load->in, value, &planet);
        break;
    case MEASURED_ENTITY:
        read = known_ref_read(load, value, what == MEASURE_INSIDE ? ORR_ZONE : ANY_KIND, &wanted->entity);
    }
    wanted->min = wanted->max = flag ? 1 : planet ? (double)planet : choice;
    return read;
}

// A condition that its entity can't have would pass every `never` unnoticed.
static bool check_subject(const loader *load, const cJSON *value, measure what, entity_ref entity)
{
    if (!ref_is_set(entity))
        return what == MEASURE_EVENT || what == MEASURE_EVENT_COUNT || what == MEASURE_INSIDE ||
               json_fail(load->in.json, value, "needs an \"entity\" beside it");
    const orr_entity_def *def = loader_find_def(load, entity);
    return !def || !measures[what].kinds || (measures[what].kinds & 1u << def->kind) ||
           json_fail(load->in.json, value, "a %s has no such measure", kind_names[def->kind]);
}

static bool read_conditions(const loader *load, const cJSON *object, expectation *expected)
{
    condition conditions[MAX_CONDITIONS];
    for (measure what = 0; what < MEASURE_TOTAL; what++) {
        const cJSON *value = json_get(object, measures[what].key);
        if (value && (!check_subject(load, value, what, expected->entity) ||
                      !read_condition(load, value, what, &conditions[expected->condition_count++])))
            return false;
    }
    if (!field_conditions_read(load, json_get(object, "fields"), expected, conditions))
        return false;
    expected->conditions =
        arena_copy(load->in.memory, conditions, expected->condition_count, sizeof *conditions);
    return expected->condition_count ||
           json_fail(load->in.json, object, "says nothing to check, such as \"height\" or \"event\"");
}

static bool read_ticks(loader *load, const cJSON *value, expectation *expected)
{
    const json_reader *in = load->in.json;
    bool throughout = expected->timing == EXPECT_ALWAYS || expected->timing == EXPECT_NEVER;
    expected->first = expected->since + 1;
    expected->last = END_OF_RUN;
    if (expected->timing == EXPECT_AT)
        return loader_read_tick(load, value, (int64_t)expected->since, &expected->first) &&
               loader_read_tick(load, value, 0, &expected->last);
    if (cJSON_IsArray(value))
        return json_read_array(in, value, 2, 2, NULL) &&
               loader_read_tick(load, value->child, (int64_t)expected->since, &expected->first) &&
               loader_read_tick(load, value->child->next, (int64_t)expected->first, &expected->last);
    if (throughout)
        return cJSON_IsTrue(value) ||
               json_fail(in, value, "must be true, for the whole run, or [first tick, last tick]");
    return loader_read_tick(load, value, (int64_t)expected->first, &expected->last);
}

static bool read_timing(loader *load, const cJSON *object, expectation *expected)
{
    const cJSON *chosen = NULL;
    for (expect_timing timing = EXPECT_AT; timing <= EXPECT_NEVER; timing++) {
        const cJSON *value = json_get(object, timing_names[timing]);
        if (value && chosen)
            return json_fail(load->in.json, value, "can't stand beside \"%s\"; make it an entry of its own",
                             chosen->string);
        chosen = value ? value : chosen;
        expected->timing = value ? timing : expected->timing;
    }
    if (!chosen)
        return json_fail(load->in.json, object, "needs one of \"at\", \"by\", \"always\" and \"never\"");
    return loader_read_tick(load, json_get(object, "since"), 0, &expected->since) &&
           read_ticks(load, chosen, expected);
}

static bool check_keys(const json_reader *in, const cJSON *object)
{
    static const char *const companions[][2] = {{"to", "distance"}, {"other", "event"}, {"count", "event"}};
    const char *keys[MEASURE_TOTAL + 11] = {
        [MEASURE_TOTAL] = "name", "entity", "at", "by", "always", "never", "since", "to", "other", "fields"};
    for (measure what = 0; what < MEASURE_TOTAL; what++)
        keys[what] = measures[what].key;
    if (!json_check_keys(in, object, keys))
        return false;
    for (size_t i = 0; i < COUNT_OF(companions); i++)
        if (json_get(object, companions[i][0]) && !json_get(object, companions[i][1]))
            return json_fail(in, json_get(object, companions[i][0]), "needs \"%s\" beside it",
                             companions[i][1]);
    return true;
}

static bool read_expectation(loader *load, const cJSON *object, expectation *expected)
{
    const part_reader *in = &load->in;
    const cJSON *to = json_get(object, "to");
    expected->has_to_point = cJSON_IsArray(to);
    return check_keys(in->json, object) && data_read(in, object, &expected->json) &&
           name_read(in, json_get(object, "name"), &expected->name) &&
           known_ref_read(load, json_get(object, "entity"), ANY_KIND, &expected->entity) &&
           known_ref_read(load, json_get(object, "other"), ANY_KIND, &expected->other) &&
           (expected->has_to_point ? json_read_vec3(in->json, to, MAX_COORDINATE, &expected->to_point)
                                   : known_ref_read(load, to, ANY_KIND, &expected->to_entity)) &&
           read_timing(load, object, expected) && read_conditions(load, object, expected);
}

bool expectations_read(loader *load, const cJSON *list)
{
    scenario *plan = load->plan;
    if (!list || !json_read_array(load->in.json, list, 0, MAX_EXPECTATIONS, &plan->expectation_count))
        return !list;
    expectation *expected = arena_allocate(&plan->memory, plan->expectation_count, sizeof *expected);
    plan->expectations = expected;
    for (const cJSON *item = list->child; item; item = item->next)
        if (!read_expectation(load, item, expected++))
            return false;
    return true;
}
