// Whatever is accepted must be written as a scenario that reads back the same, and must step the same.
#include "proto/expect/checker.h"
#include "proto/wire/encode.h"

#include <stdlib.h>
#include <string.h>

#define TICKS 3

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void describe_run(const scenario *plan, json_writer *out)
{
    json_error error;
    match *game = match_create(plan, &error);
    require(game);
    checker *check = checker_create(game);
    json_begin_array(out, NULL);
    scenario_write(out, NULL, plan);
    for (int tick = 0; tick < TICKS; tick++) {
        match_step(game, NULL, 0);
        checker_update(check);
        encode_trace(out, game);
    }
    encode_world(out, NULL, game);
    for (uint32_t i = 0; i < checker_count(check); i++) {
        char line[256] = "";
        checker_verdict(check, i, line, sizeof line);
        json_string(out, NULL, line);
    }
    json_end_array(out);
    checker_destroy(check);
    match_destroy(game);
}

static scenario *copy_through_json(const scenario *plan)
{
    json_error error;
    json_writer text = {0};
    scenario_write(&text, NULL, plan);
    cJSON *root = json_parse(text.text, text.size, &error);
    scenario *copy = scenario_read(&(json_reader){.root = root, .error = &error}, root);
    require(copy);
    cJSON_Delete(root);
    json_writer_free(&text);
    return copy;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    json_error error;
    scenario *plan = scenario_parse((const char *)bytes, size, NULL, &error);
    if (!plan) {
        require(error.message[0]);
        return 0;
    }
    scenario *copy = copy_through_json(plan);
    json_writer first = {0}, second = {0};
    describe_run(plan, &first);
    describe_run(copy, &second);
    require(strcmp(json_text(&first), json_text(&second)) == 0);
    cJSON *described = json_parse(first.text, first.size, &error);
    require(described);
    cJSON_Delete(described);
    json_writer_free(&first);
    json_writer_free(&second);
    scenario_destroy(copy);
    scenario_destroy(plan);
    return 0;
}
