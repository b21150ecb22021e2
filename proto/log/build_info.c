#include "proto/log/build_info.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

const char *const build_fact_names[BUILD_FACT_COUNT] = {"version", "target", "compiler", "flags", "selftest"};

static build_info own;
static const char *own_fault;
static const char *(*added_check)(void);

void add_build_check(const char *(*find_fault)(void))
{
    added_check = find_fault;
}

static void set_fact(build_info *build, build_fact fact, const char *text)
{
    memset(build->facts[fact], 0, sizeof build->facts[fact]);
    snprintf(build->facts[fact], sizeof build->facts[fact], "%s", text);
    make_printable(build->facts[fact]);
}

static void describe_this_build(void)
{
    own_fault = orr_selftest();
    if (!own_fault && added_check)
        own_fault = added_check();
    set_fact(&own, BUILD_VERSION, ORR_VERSION);
    set_fact(&own, BUILD_TARGET, ORRERY_BUILD_TARGET);
    set_fact(&own, BUILD_COMPILER, COMPILER);
    set_fact(&own, BUILD_FLAGS, ORRERY_BUILD_FLAGS);
    set_fact(&own, BUILD_SELFTEST, own_fault ? own_fault : "passed");
}

const build_info *this_build(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_this_build);
    return &own;
}

bool require_sound_build(json_error *error)
{
    const build_info *build = this_build();
    return !own_fault ||
           json_error_set(
               error, ORR_INVALID,
               "this build is unsound (%s), so no other would agree with it; --allow-unsound goes on anyway",
               build->facts[BUILD_SELFTEST]);
}

void build_info_write(json_writer *out, const char *key, const build_info *build)
{
    json_begin_object(out, key);
    for (int fact = 0; fact < BUILD_FACT_COUNT; fact++)
        json_string(out, build_fact_names[fact], build->facts[fact]);
    json_end_object(out);
}

void build_info_read(const cJSON *object, build_info *build)
{
    for (int fact = 0; fact < BUILD_FACT_COUNT; fact++) {
        const char *text = cJSON_GetStringValue(json_get(object, build_fact_names[fact]));
        set_fact(build, fact, text ? text : "unknown");
    }
}
