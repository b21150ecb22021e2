#include "server/selftest/scene.h"

#include "proto/match/match.h"
#include "server/ops/embedded.h"

#include <stdlib.h>

// Every tick counts, in case a fault fades before the last.
static uint64_t play(match *game)
{
    uint64_t hash = match_last_record(game)->hash;
    for (int tick = 0; tick < SELFTEST_TICKS; tick++)
        hash = (hash << 1 | hash >> 63) ^ match_step(game, NULL, 0)->hash;
    return hash;
}

uint64_t play_selftest_scene(void)
{
    json_error error;
    const embedded_file *file = find_embedded_file("selftest/scene.json");
    scenario *plan = scenario_parse(file->bytes, file->size, NULL, &error);
    if (!plan)
        return 0;
    uint64_t hash = 0;
    match *game = match_create(plan, &error);
    if (game) {
        hash = play(game);
        match_destroy(game);
    }
    scenario_destroy(plan);
    return hash;
}

uint64_t expected_selftest_hash(void)
{
    return strtoull(find_embedded_file("selftest/hash")->bytes, NULL, 16);
}

const char *find_scene_fault(void)
{
    return play_selftest_scene() == expected_selftest_hash()
               ? NULL
               : "the built-in scene gives another hash; after editing the physics, run make golden";
}
