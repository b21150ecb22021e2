#include "proto/log/build_info.h"
#include "server/cli/tick_output.h"
#include "server/forensics/report.h"
#include "server/selftest/scene.h"

#include <inttypes.h>

typedef struct selftest_settings {
    bool json;
} selftest_settings;

typedef struct verdict {
    const char *fault; // of the arithmetic, or NULL
    uint64_t hash, expected_hash;
} verdict;

static bool is_sound(const verdict *found)
{
    return !found->fault && found->hash == found->expected_hash;
}

static void print_text(const verdict *found)
{
    const build_info *build = this_build();
    report_line(stdout, "build       orrery %s, physics revision %d, %s, %s", build->facts[BUILD_VERSION],
                ORR_PHYSICS_REVISION, build->facts[BUILD_TARGET], build->facts[BUILD_COMPILER]);
    report_line(stdout, "flags       %s", build->facts[BUILD_FLAGS]);
    report_line(stdout, "arithmetic  %s%s", found->fault ? "FAILED: " : "ok",
                found->fault ? found->fault : "");
    if (found->hash == found->expected_hash)
        report_line(stdout, "scene       ok");
    else
        report_line(stdout, "scene       FAILED: %d ticks gave %016" PRIx64 " and not %016" PRIx64,
                    SELFTEST_TICKS, found->hash, found->expected_hash);
    report_line(stdout, is_sound(found) ? "This build is sound."
                                        : "This build is UNSOUND: its logs will not replay on others.");
}

static void print_json(const verdict *found)
{
    json_writer out = {0};
    json_begin_object(&out, NULL);
    json_bool(&out, "sound", is_sound(found));
    json_hash(&out, "hash", found->hash);
    json_hash(&out, "expected_hash", found->expected_hash);
    json_uint(&out, "physics", ORR_PHYSICS_REVISION);
    build_info_write(&out, "build", this_build());
    json_end_object(&out);
    print_json_line(&out);
    json_writer_free(&out);
}

static int run_selftest(const void *user, const char *const *operands)
{
    (void)operands;
    const selftest_settings *settings = user;
    verdict found = {orr_selftest(), play_selftest_scene(), expected_selftest_hash()};
    (settings->json ? print_json : print_text)(&found);
    return is_sound(&found) ? STATUS_DONE : STATUS_DIFFERENT;
}

static const cli_option options[] = {
    {"json", OPTION_FLAG, offsetof(selftest_settings, json), NULL, "Print the result as one JSON object"},
    {0},
};

const cli_command selftest_command = {
    .name = "selftest",
    .operands = "",
    .summary = "Check that this build computes the same bits as every other",
    .details =
        "It checks the arithmetic, and steps a short built-in scene whose hashes are known. Serving and\n"
        "recording do the same first. Exit status: 0 sound, 1 unsound.",
    .options = options,
    .settings_size = sizeof(selftest_settings),
    .run = run_selftest,
};
