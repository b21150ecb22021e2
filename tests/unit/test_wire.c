#include "proto/base/memory.h"
#include "proto/wire/frame.h"
#include "proto/wire/message.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const button_names buttons = {{"fire", "fire2", "a\"b"}, {"lean", "lean2"}};

static const char *hello_error(const char *text)
{
    wire_hello hello;
    wire_error error;
    return wire_read_hello(text, strlen(text), &hello, &error) ? "none" : error.code;
}

#define HELLO(fields) "{\"type\":\"hello\",\"protocol\":1" fields "}"

START_TEST(a_hello_has_defaults_and_ignores_unknown_fields)
{
    const char *text =
        HELLO(",\"name\":\"é\\\"x\",\"role\":\"referee\",\"since\":0,\"cameras\":false,\"hat\":[]");
    wire_hello hello;
    wire_error error;
    ck_assert(wire_read_hello(text, strlen(text), &hello, &error));
    ck_assert_str_eq(hello.name, "é\"x");
    ck_assert(hello.role == WIRE_REFEREE && hello.has_role && hello.has_since && !*hello.room);
    ck_assert(hello.view.snapshots && !hello.view.cameras && !hello.view.deltas);
}

START_TEST(bad_hellos_get_their_codes)
{
    static const char *const cases[][2] = {
        {"", "bad_json"},
        {"[]", "bad_json"},
        {HELLO("") " x", "bad_json"},
        {"{}", "unknown_type"},
        {"{\"type\":\"helo\"}", "unknown_type"},
        {"{\"type\":\"input\"}", "hello_first"},
        {"{\"type\":\"hello\"}", "bad_protocol"},
        {"{\"type\":\"hello\",\"protocol\":2}", "bad_protocol"},
        {HELLO(",\"name\":7"), "bad_field"},
        {HELLO(",\"name\":\"a\\u001b[2J\""), "bad_field"},
        {HELLO(",\"role\":\"admin\""), "bad_field"},
        {HELLO(",\"view_radius\":-1"), "bad_field"},
        {HELLO(",\"follow\":1,\"center\":[0,0,0]"), "bad_field"},
        {HELLO(",\"resume\":\"0123456789012345678901234567890123\""), "bad_field"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_msg(strcmp(hello_error(cases[i][0]), cases[i][1]) == 0, "%s gave %s", cases[i][0],
                      hello_error(cases[i][0]));
}

START_TEST(the_longest_error_is_still_json)
{
    char quotes[400] = "", text[WIRE_MAX_ERROR_BYTES];
    memset(quotes, '"', sizeof quotes - 1);
    wire_error error;
    wire_fail(&error, "bad_field", "%.254s博", quotes);
    json_error cause;
    cJSON *parsed = json_parse(text, wire_format_error(text, &error, true), &cause);
    ck_assert(cJSON_IsTrue(json_get(parsed, "fatal")));
    cJSON_Delete(parsed);
}

// Whether the quick reader took it. Fails if it did and the full one disagrees.
static bool scan_and_compare(const char *line)
{
    size_t size = strlen(line);
    char *text = memcpy(allocate(size, 1), line, size); // with no terminator to hide a read past the end
    wire_frame quick, full;
    bool scanned = wire_scan_frame(text, size, &buttons, &quick);
    if (scanned) {
        wire_type type = WIRE_HELLO;
        wire_error error;
        json_error cause;
        cJSON *object = wire_parse(text, size, &type, &error);
        if (type != WIRE_INPUT ||
            !wire_read_frame(&(json_reader){.root = object, .error = &cause}, &buttons, &full) ||
            quick.seq != full.seq || quick.tick != full.tick ||
            memcmp(&quick.input, &full.input, sizeof full.input) != 0)
            ck_abort_msg("the two readers disagree on %s", line);
        cJSON_Delete(object);
    }
    free(text);
    return scanned;
}

static void write_frame(char *line, size_t capacity, test_random *dice)
{
    int digits = (int)random_below(dice, 18);
    double half = (random_below(dice, 999) + 0.5) / 1000, any = random_between(dice, -1, 1);
    snprintf(line, capacity,
             "{\"type\": \"input\",\"seq\":%u,\"tick\":%u, \"move\":[%.4f, %.*f],\"look\":[%.17g,%.6f],"
             "\"aim\":[%.*e,-0,1],\"brake\":%g,\"jump\":%s,\"interact\":false,\"handbrake\":true,\"buttons\":"
             "[%s]%s}",
             1 + random_below(dice, UINT32_MAX), 1 + random_below(dice, 99999), half, digits, any, any / 1000,
             -half / 100, digits, any, half, digits % 2 ? "true" : "false",
             digits % 3 ? "\"fire2\", \"fire\"" : "",
             digits % 4 ? "" : ",\"axes\":{\"lean2\":-0.25, \"lean\":1}");
}

static void damage(char *line, test_random *dice)
{
    static const char bytes[] = "0019-+.eE\"\\,:[]{} \tx";
    size_t size = strlen(line), at = random_below(dice, (uint32_t)size);
    uint32_t how = random_below(dice, 3);
    if (how == 0) {
        memmove(line + at, line + at + 1, size - at);
        return;
    }
    if (how == 1)
        memmove(line + at + 1, line + at, size - at + 1);
    line[at] = bytes[random_below(dice, sizeof bytes - 1)];
}

START_TEST(the_quick_reader_of_frames_agrees_with_the_full_one)
{
    test_random dice = {1};
    int whole = 0, damaged = 0;
    for (int round = 0; round < 10000; round++) {
        char line[512];
        write_frame(line, sizeof line - 8, &dice);
        whole += scan_and_compare(line);
        for (int i = 0; i < 3; i++) {
            damage(line, &dice);
            damaged += scan_and_compare(line);
        }
    }
    ck_assert_int_eq(whole, 10000);
    ck_assert_int_gt(damaged, 500);
}

START_TEST(the_quick_reader_leaves_the_unusual_to_the_full_one)
{
    static const char *const lines[] = {
        "{}",
        "{\"seq\":1}",
        "{\"type\":\"input\",\"axes\":{\"lean\":1}",
        "{\"type\":\"input\",\"axes\":{\"lean\":1,\"lean\":0}}",
        "{\"type\":\"input\",}",
        "{\"type\":\"input\"}}",
        "{\"type\":\"input\",\"seq\":1,\"seq\":2}",
        "{\"type\":\"input\",\"seq\":4294967296}",
        "{\"type\":\"input\",\"seq\":18446744073709551617}",
        "{\"type\":\"input\",\"move\":[1e999,0]}",
        "{\"type\":\"input\",\"buttons\":[\"a\"b\"]}",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        ck_assert_msg(!scan_and_compare(lines[i]), "it took %s", lines[i]);
}

Suite *test_suite(void)
{
    return SUITE_OF("wire", a_hello_has_defaults_and_ignores_unknown_fields, bad_hellos_get_their_codes,
                    the_longest_error_is_still_json, the_quick_reader_of_frames_agrees_with_the_full_one,
                    the_quick_reader_leaves_the_unusual_to_the_full_one);
}
