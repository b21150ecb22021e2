// Text that users wrote: checking it, showing it safely, and guessing what was meant.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

// The length of the UTF-8 sequence that starts `text`, or 0 if it is malformed or cut short.
size_t utf8_sequence_length(const char *text, size_t size);

// Replaces control characters and malformed UTF-8 with '?', so that a terminal shows the text as text.
void make_printable(char *text);

// Finds the nearest of some words. Start with only `typed` set, and offer each word in turn.
typedef struct suggestion {
    const char *typed;
    const char *nearest; // NULL while none is near enough
    size_t distance;
    char phrase[96];
} suggestion;

void suggestion_offer(suggestion *guess, const char *word);
// `words` ends in NULL.
void suggestion_offer_all(suggestion *guess, const char *const *words);
// `; did you mean "word"?`, or empty.
const char *suggestion_phrase(suggestion *guess);

// A list of words that ends in NULL.
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

// The index of `word` in a list that ends in NULL, or -1.
int find_word(const char *const *words, const char *word);
// Writes "a, b or c" and returns `text`.
const char *list_words(const char *const *words, char *text, size_t capacity);
