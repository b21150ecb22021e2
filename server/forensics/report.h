// How the commands that read logs tell what they found.
#pragma once

#include "proto/log/reader.h"
#include "proto/replay/compare.h"

#include <stdio.h>

// Prints a line, with control characters made harmless.
void report_line(FILE *to, const char *format, ...) PRINTF_LIKE(2, 3);

// In each of these, `sides` are short names for the two things compared.
void report_differences(FILE *to, const difference_list *list, const char *const sides[2]);
// The hashes, the parts and the fields.
void report_parting(FILE *to, const state_parting *state, const char *const sides[2]);
void report_builds(FILE *to, const build_info *a, const build_info *b, const char *const sides[2]);

// The commands that dump one tick of a log on each of two machines and compare the dumps.
void report_hunt(FILE *to, const char *const logs[2], const char *const machines[2], uint64_t tick);

void report_identical(uint64_t compared, const match_record *last);

// Members for --json: `entity` and `field` of the first difference, if there is one.
void json_first_difference(json_writer *out, const difference_list *list);
void json_differences(json_writer *out, const char *key, const difference_list *list);
// Members: `state_tick`, `hashes`, `parts`, and if they are known `fields_tick` and `fields`.
void json_parting(json_writer *out, const state_parting *state);

// For a reader that has come to its end: warns unless the log is complete.
void warn_if_cut(const log_reader *reader);
// Says that the log can't be verified here, which release can, and how to get its program.
// Returns STATUS_UNVERIFIED.
int warn_unverified(const log_reader *reader);
// For a command that reads only this file: says so if the match goes on under later physics in another.
void tell_of_successor(const log_reader *reader, const char *path);
