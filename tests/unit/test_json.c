#include "proto/base/name_table.h"
#include "proto/json/record.h"
#include "proto/scenario/input.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static json_writer out;
static json_error error;

// What has been written since the last call.
static const char *written(void)
{
    const char *text = json_text(&out);
    out.size = 0;
    return text;
}

static json_reader parse(const char *text)
{
    static cJSON *root;
    cJSON_Delete(root);
    root = json_parse(text, strlen(text), &error);
    ck_assert_msg(root, "%s: %s", text, error.message);
    return (json_reader){.root = root, .error = &error, .text = text, .size = strlen(text)};
}

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void check_exact(double value)
{
    json_double(&out, NULL, value);
    const char *text = written();
    if (bits_of(strtod(text, NULL)) != bits_of(value))
        ck_abort_msg("%a was written as %s", value, text);
    if (!isfinite((float)value))
        return;
    json_float(&out, NULL, (float)value);
    text = written();
    if (bits_of((float)strtod(text, NULL)) != bits_of((float)value))
        ck_abort_msg("the float %a was written as %s", value, text);
}

START_TEST(exact_numbers_read_back_to_the_same_bits)
{
    test_random dice = {1};
    for (int i = 0; i < 50000; i++) {
        uint64_t bits = (uint64_t)random_bits(&dice) << 32;
        bits |= random_bits(&dice);
        double any;
        memcpy(&any, &bits, sizeof any);
        if (i < 5000 && isfinite(any))
            check_exact(any);
        check_exact(ldexp((double)(int64_t)bits, i % 110 - 110));
    }
    for (int exponent = -70; exponent < 70; exponent++) {
        const double edges[] = {ldexp(1, exponent), pow(10, exponent)};
        for (int i = 0; i < 2; i++) {
            check_exact(edges[i]);
            check_exact(nextafter(edges[i], 0));
            check_exact(nextafter(edges[i], INFINITY));
        }
    }
}

START_TEST(exact_numbers_are_as_short_as_they_were_typed)
{
    json_numbers(&out, NULL, (double[]){0.3, -9.81, 200.05, 1e-5, 1200, 0, -0.0, 0.1 + 0.2, 1e300, NAN}, 10,
                 JSON_EXACT);
    ck_assert_str_eq(written(), "[0.3,-9.81,200.05,0.00001,1200,0,-0.0,0.30000000000000004,1e+300,null]");
}

START_TEST(fixed_decimals_round_halves_away_and_never_print_minus_zero)
{
    json_numbers(&out, NULL, (double[]){0.0625, -0.0625, -0.0004, 1.9996, 6371000.5, 0.01, NAN}, 7, 3);
    ck_assert_str_eq(written(), "[0.063,-0.063,0,2,6371000.5,0.01,0]");
    ck_assert_int_eq(json_to_steps(-1e300, 3), -(INT64_C(1) << 62));
    json_int(&out, NULL, INT64_MIN);
    json_hash(&out, NULL, 0xabc);
    ck_assert_str_eq(written(), "-9223372036854775808,\"0000000000000abc\"");
}

START_TEST(steps_are_written_as_printf_would)
{
    test_random dice = {5};
    for (int i = 0; i < 100000; i++) {
        int decimals = (int)random_below(&dice, 10);
        double steps =
            floor(random_bits(&dice) / pow(10, random_below(&dice, 10))) * pow(10, random_below(&dice, 4));
        char expected[32];
        int length = snprintf(expected, sizeof expected, "%#.*f", decimals, steps / pow(10, decimals));
        while (expected[length - 1] == '0')
            length--;
        expected[length - (expected[length - 1] == '.')] = '\0';
        json_steps(&out, NULL, (int64_t)steps, decimals);
        const char *text = written();
        if (strcmp(text, expected) != 0)
            ck_abort_msg("%s was written as %s", expected, text);
    }
}

START_TEST(strings_are_escaped)
{
    json_string(&out, NULL, "a\"\\\n\x1b é\xff");
    ck_assert_str_eq(written(), "\"a\\\"\\\\\\u000a\\u001b é\\ufffd\"");
}

START_TEST(a_tree_is_written_as_it_was_read)
{
    const char *text = "{\"a\\\"\":[1.5,true,null,\"x,\",{}],\"b\":{\"\":[]}}";
    json_tree(&out, NULL, parse(text).root);
    ck_assert_str_eq(written(), text);
}

START_TEST(long_integers_keep_their_digits)
{
    const char *text = "{\"1\\\"-2\":[-1.5,true,\"3\",9007199254740993,{\"e\":-76561198012345679}],\"b\":"
                       "18446744073709551615}";
    json_tree(&out, NULL, parse(text).root);
    ck_assert_str_eq(written(), text);
    json_tree(&out, NULL, parse("76561198012345679").root);
    ck_assert_str_eq(written(), "76561198012345679");
    ck_assert(!json_long_integer(parse("76561198012345679.5").root) &&
              !json_long_integer(parse("1E30").root));
}

START_TEST(what_cjson_lets_through_is_refused)
{
    static const char *const cases[][2] = {
        {"", "the text ends"},
        {"{} x", "nothing after"},
        {"{\"a\":{\"b\":1,\"b\":2}}", "a.b: the key is repeated"},
        {"[0,1e999]", "[1]: the number is too large"},
        {"\"a\\u0000b\"", "\\u0000"},
        {"\"\\ud800\"", "surrogate"},
        {"\"\xc0\xaf\"", "UTF-8"},
        {"\"\xed\xa0\x80\"", "UTF-8"},
        {"\"a\tb\"", "control character"},
        {"\"\\uzzzz\"", "hex digits"},
        {"[01]", "extra 0"},
        {"[1.]", "a digit"},
        {"[NaN]", "found 'NaN'"},
        {"\x01{}", "the byte 0x01"},
        {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]", "more than 32 deep"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_ptr_null(json_parse(cases[i][0], strlen(cases[i][0]), &error));
        ck_assert_msg(strstr(error.message, cases[i][1]), "case %zu gave: %s", i, error.message);
    }
}

START_TEST(a_repeat_is_found_among_many_keys)
{
    json_begin_object(&out, NULL);
    for (int i = 0; i <= 100; i++) {
        char key[16];
        snprintf(key, sizeof key, "k%d", i == 100 ? 37 : i);
        json_int(&out, key, i);
    }
    json_end_object(&out);
    ck_assert_ptr_null(json_parse(out.text, out.size, &error));
    ck_assert_str_eq(error.path, "k37");
    written();
}

START_TEST(errors_carry_the_path_and_the_line)
{
    json_reader in = parse("{\"a\": [1,\n{\"B\": 0,\n\"b\\u001b\": 2.5}]}");
    const cJSON *object = json_get(in.root, "a")->child->next;
    uint32_t number = 7;
    ck_assert(json_read_u32(&in, json_get(object, "b"), 0, 9, &number));
    ck_assert(!json_read_u32(&in, json_get(object, "b\x1b"), 0, 9, &number));
    ck_assert_uint_eq(number, 7);
    json_error_name_file(&error, "f.json");
    ck_assert_str_eq(error.message, "f.json:3: a[1].b?: must be a whole number from 0 to 9, not 2.5");
}

typedef struct row {
    uint64_t big[2];
    float small;
    int32_t choice;
    const uint16_t *items;
    uint32_t item_count;
} row;

START_TEST(a_record_survives_json)
{
    const orr_field fields[] = {
        {"big", ORR_U64, 0, offsetof(row, big), 2},
        {"small", ORR_F32, 0, offsetof(row, small), 1, .max = 0.1f},
        {"choice", ORR_I32, 0, offsetof(row, choice), 1, .choices = WORDS("no", "yes")},
        {"items", ORR_U16, ORR_FIELD_LIST, offsetof(row, items), 3, offsetof(row, item_count), .max = 9},
    };
    const orr_record record = {"row", sizeof(row), fields, COUNT_OF(fields)};
    const row original = {{5, UINT64_MAX}, 0.1f, 1, (uint16_t[]){4, 9}, 2};
    json_record(&out, NULL, &record, &original);
    json_reader in = parse(written());
    ck_assert_str_eq(in.text,
                     "{\"big\":[5,\"ffffffffffffffff\"],\"small\":0.1,\"choice\":\"yes\",\"items\":[4,9]}");
    row copy = {0};
    arena memory = {0};
    ck_assert(json_read_record(&in, in.root, &record, NULL, &copy, &memory));
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        ck_assert(field_equal(&fields[i], &original, &copy));
    in = parse("{\"smal\":1}");
    ck_assert(!json_read_record(&in, in.root, &record, NULL, &copy, &memory));
    ck_assert_str_eq(error.message, "smal: unknown key; did you mean \"small\"?");
    in.lenient = true;
    ck_assert(json_read_record(&in, in.root, &record, NULL, &copy, &memory));
    arena_free(&memory);
}

START_TEST(frames_round_typed_halves_away_from_zero)
{
    const button_names buttons = {{"fire", "use"}};
    json_reader in =
        parse("{\"move\":[0.5005,-7],\"look\":[-0.000015,0.000004],\"aim\":[0,-50,25],\"brake\":-1,"
              "\"jump\":true,\"buttons\":[\"use\",5],\"later\":1}");
    orr_input input = {0};
    ck_assert(input_read(&in, in.root, &buttons, &input));
    input_write(&out, &input, NULL, &buttons);
    ck_assert_str_eq(
        written(),
        "\"move\":[0.501,-1],\"look\":[-0.00002,0],\"aim\":[0,-1,0.5],\"jump\":true,\"buttons\":[\"use\",5]");
}

START_TEST(any_frame_survives_json_as_a_change_of_any_other)
{
    test_random dice = {2};
    orr_input last = {0};
    for (int round = 0; round < 1000; round++) {
        int32_t noise[sizeof(orr_input) / 4];
        for (size_t i = 0; i < COUNT_OF(noise); i++)
            noise[i] = i && round % 7 ? (int32_t)random_bits(&dice) / (1 << random_bits(&dice) % 31) : 0;
        orr_input input;
        memcpy(&input, noise, sizeof input);
        input_clamp(&input);
        json_begin_object(&out, NULL);
        input_write(&out, &input, &last, NULL);
        json_end_object(&out);
        json_reader in = parse(written());
        ck_assert(input_read_whole(&in, in.root, NULL, &last));
        ck_assert_mem_eq(&last, &input, sizeof input);
    }
}

START_TEST(a_name_table_agrees_with_an_array)
{
    static char names[300][8];
    uint32_t values[300] = {0};
    name_table table = {0};
    test_random dice = {3};
    for (int i = 0; i < 300; i++)
        snprintf(names[i], sizeof names[i], "n%d", i);
    for (uint32_t step = 1; step < 20000; step++) {
        uint64_t i = random_bits(&dice) % 300;
        if (name_table_get(&table, names[i]) != values[i])
            ck_abort_msg("%s is wrong at step %u", names[i], step);
        values[i] = random_bits(&dice) % 2 ? step : 0;
        if (values[i])
            name_table_set(&table, names[i], step);
        else
            name_table_remove(&table, names[i]);
    }
    name_table_free(&table);
}

Suite *test_suite(void)
{
    return SUITE_OF(
        "json", exact_numbers_read_back_to_the_same_bits, exact_numbers_are_as_short_as_they_were_typed,
        fixed_decimals_round_halves_away_and_never_print_minus_zero, steps_are_written_as_printf_would,
        strings_are_escaped, a_tree_is_written_as_it_was_read, long_integers_keep_their_digits,
        what_cjson_lets_through_is_refused, a_repeat_is_found_among_many_keys,
        errors_carry_the_path_and_the_line, a_record_survives_json, frames_round_typed_halves_away_from_zero,
        any_frame_survives_json_as_a_change_of_any_other, a_name_table_agrees_with_an_array);
}
