#include "proto/json/syntax.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// cJSON reads no further into a number.
#define MAX_NUMBER_LENGTH 63

typedef struct scanner {
    const char *start, *at, *end;
    size_t values_left; // the walk stops, with no cause, at the value that finds this zero
    char cause[160];
    int max_depth;
} scanner;

static bool scan_value(scanner *scan, int depth);

static int peek(const scanner *scan)
{
    return scan->at < scan->end ? (unsigned char)*scan->at : EOF;
}

static bool take(scanner *scan, char wanted)
{
    bool found = peek(scan) == wanted;
    scan->at += found;
    return found;
}

static bool take_word(scanner *scan, const char *word)
{
    size_t length = strlen(word);
    bool found = (size_t)(scan->end - scan->at) >= length && memcmp(scan->at, word, length) == 0;
    scan->at += found ? length : 0;
    return found;
}

static bool is_space(int byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static void skip_space(scanner *scan)
{
    while (is_space(peek(scan)))
        scan->at++;
}

static bool refuse(scanner *scan, const char *cause)
{
    snprintf(scan->cause, sizeof scan->cause, "%s", cause);
    return false;
}

static bool expected(scanner *scan, const char *what)
{
    size_t left = (size_t)(scan->end - scan->at), length = 0;
    while (length < left && length < 24 && isalnum((unsigned char)scan->at[length]))
        length++;
    length = length ? length : utf8_sequence_length(scan->at, left);
    if (!left) {
        snprintf(scan->cause, sizeof scan->cause, "expected %s, but the text ends", what);
        while (scan->at > scan->start && is_space(scan->at[-1]))
            scan->at--;
    } else if (!length || peek(scan) < 0x20) {
        snprintf(scan->cause, sizeof scan->cause, "expected %s, found the byte 0x%02x", what, peek(scan));
    } else {
        snprintf(scan->cause, sizeof scan->cause, "expected %s, found '%.*s'", what, (int)length, scan->at);
    }
    return false;
}

static bool scan_code_unit(scanner *scan, unsigned long *unit)
{
    char digits[5] = "";
    for (int i = 0; i < 4; i++) {
        if (!isxdigit(peek(scan)))
            return expected(scan, "four hex digits after \\u");
        digits[i] = *scan->at++;
    }
    *unit = strtoul(digits, NULL, 16);
    return true;
}

static bool scan_escape(scanner *scan)
{
    if (peek(scan) > 0 && strchr("\"\\/bfnrt", peek(scan))) {
        scan->at++;
        return true;
    }
    if (!take(scan, 'u'))
        return expected(scan, "an escape after \\ (a backslash itself is written \\\\)");
    unsigned long first = 0, second = 0;
    if (!scan_code_unit(scan, &first))
        return false;
    if (first < 0xd800 || first >= 0xe000)
        return first || refuse(scan, "a string may not hold \\u0000");
    bool paired = first < 0xdc00 && take_word(scan, "\\u") && scan_code_unit(scan, &second);
    return (paired && second >= 0xdc00 && second < 0xe000) || refuse(scan, "half of a surrogate pair");
}

// After the opening quote.
static bool scan_string(scanner *scan)
{
    while (!take(scan, '"')) {
        int byte = peek(scan);
        if (byte == EOF || byte == '\n' || byte == '\r')
            return refuse(scan, "a string has no closing quote");
        if (byte < 0x20)
            return refuse(scan, "a control character in a string must be escaped");
        size_t length = byte < 0x80 ? 1 : utf8_sequence_length(scan->at, (size_t)(scan->end - scan->at));
        if (!length)
            return refuse(scan, "the text is not valid UTF-8");
        scan->at += length;
        if (byte == '\\' && !scan_escape(scan))
            return false;
    }
    return true;
}

static bool scan_digits(scanner *scan)
{
    if (!isdigit(peek(scan)))
        return expected(scan, "a digit");
    while (isdigit(peek(scan)))
        scan->at++;
    return true;
}

static bool scan_number(scanner *scan)
{
    const char *first = scan->at;
    take(scan, '-');
    bool zero = take(scan, '0');
    if (zero && isdigit(peek(scan)))
        return refuse(scan, "a number may not start with an extra 0");
    if ((!zero && !scan_digits(scan)) || (take(scan, '.') && !scan_digits(scan)))
        return false;
    if (take(scan, 'e') || take(scan, 'E')) {
        if (!take(scan, '+'))
            take(scan, '-');
        if (!scan_digits(scan))
            return false;
    }
    return scan->at - first <= MAX_NUMBER_LENGTH || refuse(scan, "a number is longer than 63 characters");
}

static bool scan_key(scanner *scan)
{
    skip_space(scan);
    if (!take(scan, '"'))
        return expected(scan, "a key in double quotes");
    if (!scan_string(scan))
        return false;
    skip_space(scan);
    return take(scan, ':') || expected(scan, "':' after the key");
}

// After the opening bracket.
static bool scan_children(scanner *scan, char closer, int depth)
{
    if (depth > scan->max_depth) {
        snprintf(scan->cause, sizeof scan->cause, "nested more than %d deep", scan->max_depth);
        return false;
    }
    skip_space(scan);
    if (take(scan, closer))
        return true;
    do {
        if ((closer == '}' && !scan_key(scan)) || !scan_value(scan, depth))
            return false;
        skip_space(scan);
    } while (take(scan, ','));
    return take(scan, closer) || expected(scan, closer == '}' ? "',' or '}'" : "',' or ']'");
}

static bool scan_value(scanner *scan, int depth)
{
    skip_space(scan);
    if (scan->values_left-- == 0)
        return false;
    if (peek(scan) == '-' || isdigit(peek(scan)))
        return scan_number(scan);
    if (take(scan, '"'))
        return scan_string(scan);
    if (take(scan, '{'))
        return scan_children(scan, '}', depth + 1);
    if (take(scan, '['))
        return scan_children(scan, ']', depth + 1);
    return take_word(scan, "true") || take_word(scan, "false") || take_word(scan, "null") ||
           expected(scan, "a value");
}

static uint32_t current_line(const scanner *scan)
{
    uint32_t line = 1;
    for (const char *at = scan->start; at < scan->at; at++)
        line += *at == '\n';
    return line;
}

bool json_check_syntax(const char *text, size_t size, int max_depth, json_error *error)
{
    scanner scan = {
        .start = text, .at = text, .end = text + size, .values_left = SIZE_MAX, .max_depth = max_depth};
    if (scan_value(&scan, 0)) {
        skip_space(&scan);
        if (peek(&scan) == EOF)
            return true;
        expected(&scan, "nothing after the value");
    }
    json_error_set(error, ORR_INVALID, "%s", scan.cause);
    error->line = current_line(&scan);
    return false;
}

uint32_t json_line_of_value(const char *text, size_t size, size_t ordinal)
{
    scanner scan = {.start = text,
                    .at = text,
                    .end = text + size,
                    .values_left = ordinal,
                    .max_depth = CJSON_NESTING_LIMIT};
    return scan_value(&scan, 0) || scan.cause[0] ? 0 : current_line(&scan);
}

const char *json_next_number(const char **at, const char *end, bool *is_whole)
{
    scanner scan = {.start = *at, .at = *at, .end = end};
    while (peek(&scan) != '-' && !isdigit(peek(&scan)))
        if (*scan.at++ == '"')
            scan_string(&scan);
    const char *first = scan.at;
    scan_number(&scan);
    *at = scan.at;
    *is_whole = true;
    for (const char *next = first + 1; next < scan.at; next++)
        *is_whole = *is_whole && isdigit((unsigned char)*next);
    return first;
}
