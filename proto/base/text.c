#include "proto/base/text.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_COMPARED = 64
};

size_t utf8_sequence_length(const char *text, size_t size)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (size && bytes[0] < 0x80)
        return 1;
    if (!size || bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    uint32_t code = bytes[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if (i >= size || (bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fu);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

void make_printable(char *text)
{
    for (const char *end = text + strlen(text); text < end;) {
        size_t length = utf8_sequence_length(text, (size_t)(end - text));
        unsigned char first = (unsigned char)text[0];
        bool c1_control = length == 2 && first == 0xc2 && (unsigned char)text[1] < 0xa0;
        if (!length || first < 0x20 || first == 0x7f || c1_control)
            *text++ = '?';
        else
            text += length;
    }
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Insertions, deletions, changes and swaps of neighbours, ignoring case.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i && j) {
                best = least(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = least(best, cost[i - 1][j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0u : 1u));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = least(best, cost[i - 2][j - 2] + 1u);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_length][b_length];
}

void suggestion_offer(suggestion *guess, const char *word)
{
    size_t typed_length = strlen(guess->typed), length = strlen(word);
    if (typed_length > LONGEST_COMPARED || length > LONGEST_COMPARED)
        return;
    size_t distance = edit_distance(guess->typed, typed_length, word, length);
    // A word that holds the other is near however much longer it is: "pos" for "position".
    bool part =
        least(typed_length, length) >= 3 && (strstr(word, guess->typed) || strstr(guess->typed, word));
    bool near = distance <= (typed_length + 1) / 3 || part;
    if (near && (!guess->nearest || distance < guess->distance)) {
        guess->nearest = word;
        guess->distance = distance;
    }
}

void suggestion_offer_all(suggestion *guess, const char *const *words)
{
    for (; words && *words; words++)
        suggestion_offer(guess, *words);
}

const char *suggestion_phrase(suggestion *guess)
{
    if (!guess->nearest)
        return "";
    snprintf(guess->phrase, sizeof guess->phrase, "; did you mean \"%s\"?", guess->nearest);
    return guess->phrase;
}

int find_word(const char *const *words, const char *word)
{
    for (int i = 0; words && words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return -1;
}

const char *list_words(const char *const *words, char *text, size_t capacity)
{
    size_t used = 0;
    text[0] = '\0';
    for (size_t i = 0; words[i] && used < capacity; i++) {
        const char *separator = !i ? "" : words[i + 1] ? ", " : " or ";
        used += (size_t)snprintf(text + used, capacity - used, "%s%s", separator, words[i]);
    }
    return text;
}
