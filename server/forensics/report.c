#include "server/forensics/report.h"

#include "proto/replay/revisions.h"
#include "proto/replay/successor.h"
#include "server/cli/command.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>

void report_line(FILE *to, const char *format, ...)
{
    char text[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    make_printable(text);
    fprintf(to, "%s\n", text);
}

static void report_value(FILE *to, const difference *found, int side, const char *name)
{
    if (found->width == NOT_REAL) {
        report_line(to, "    %s  %s", name, found->values[side]);
        return;
    }
    char distance[48] = "";
    if (side == 1 && found->ulps == 0)
        strcpy(distance, "  the other zero");
    else if (side == 1)
        snprintf(distance, sizeof distance, "  %" PRIu64 " ULP%s apart", found->ulps,
                 found->ulps == 1 ? "" : "s");
    report_line(to, "    %s  %-24s 0x%0*" PRIx64 "%s", name, found->values[side],
                found->width == REAL_32 ? 8 : 16, found->bits[side], distance);
}

void report_differences(FILE *to, const difference_list *list, const char *const sides[2])
{
    for (const difference *found = list->first; found < list->first + list->kept; found++) {
        char place[DIFFERENCE_PLACE_BYTES];
        report_line(to, "  %s", difference_describe_place(found, place));
        for (int side = 0; side < 2; side++)
            report_value(to, found, side, sides[side]);
    }
    if (list->total > list->kept)
        report_line(to, "  and %" PRIu64 " more", list->total - list->kept);
}

static void report_fields(FILE *to, const state_parting *state, const char *const sides[2])
{
    const char *which = state->fields_tick == state->tick ? "" : "the next keyframe, ";
    uint64_t total = state->fields.total;
    if (!state->has_fields)
        report_line(to, "No keyframe follows to show the fields.");
    else if (total == 0)
        report_line(to, "No field differs at %stick %" PRIu64 ".", which, state->fields_tick);
    else
        report_line(to, "%" PRIu64 " %s at %stick %" PRIu64 ":", total,
                    total == 1 ? "field differs" : "fields differ", which, state->fields_tick);
    report_differences(to, &state->fields, sides);
}

void report_parting(FILE *to, const state_parting *state, const char *const sides[2])
{
    if (state->hashes[0] == state->hashes[1])
        report_line(to, "  Both have the hash %016" PRIx64 ".", state->hashes[0]);
    for (int side = 0; side < 2 && state->hashes[0] != state->hashes[1]; side++)
        report_line(to, "  %s  hash %016" PRIx64, sides[side], state->hashes[side]);
    if (state->part_count == 0)
        fputs(state->spans_revisions
                  ? "  The two physics revisions give even one state different hashes."
                  : "  No part of the state differs, so the hash itself may have been altered.",
              to);
    for (uint32_t i = 0; i < state->part_count; i++)
        fprintf(to, "%s%s", i ? ", " : "  Parts that differ: ", state->parts[i]);
    fputc('\n', to);
    report_fields(to, state, sides);
}

void report_builds(FILE *to, const build_info *a, const build_info *b, const char *const sides[2])
{
    bool differ = false;
    for (int fact = 0; fact < BUILD_FACT_COUNT; fact++) {
        if (strcmp(a->facts[fact], b->facts[fact]) == 0)
            continue;
        if (!differ)
            report_line(to, "The builds differ:");
        differ = true;
        report_line(to, "  %s", build_fact_names[fact]);
        report_line(to, "    %s  %s", sides[0], a->facts[fact]);
        report_line(to, "    %s  %s", sides[1], b->facts[fact]);
    }
    if (!differ)
        report_line(to, "The builds have the same version, target, compiler and flags.");
}

// So that it can be pasted into a shell.
static const char *quote(const char *word, char quoted[PATH_MAX])
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:";
    if (strcmp(word, "-") == 0)
        return "LOG";
    if (word[strspn(word, plain)] == '\0')
        return word;
    char *next = stpcpy(quoted, "'");
    for (; *word && next < quoted + PATH_MAX - 8; word++)
        next = stpcpy(next, *word == '\'' ? "'\\''" : (char[]){*word, '\0'});
    stpcpy(next, "'");
    return quoted;
}

void report_hunt(FILE *to, const char *const logs[2], const char *const machines[2], uint64_t tick)
{
    report_line(to, "To see the very first bits that differ, dump that tick on both machines:");
    for (int side = 0; side < 2; side++) {
        char quoted[PATH_MAX];
        report_line(to, "  orrery replay %s --dump --from %" PRIu64 " --to %" PRIu64 " > %c.dump  # %s",
                    quote(logs[side], quoted), tick, tick, 'a' + side, machines[side]);
    }
    report_line(to, "  orrery diff a.dump b.dump");
}

static void json_place(json_writer *out, const difference *found)
{
    if (found->name[0])
        json_string(out, "entity", found->name);
    else if (found->entity)
        json_uint(out, "entity", found->entity);
    json_string(out, "field", found->field);
}

void json_first_difference(json_writer *out, const difference_list *list)
{
    if (list->kept)
        json_place(out, &list->first[0]);
}

static void json_difference(json_writer *out, const difference *found)
{
    json_begin_object(out, NULL);
    json_string(out, "part", found->part);
    json_place(out, found);
    if (found->row[0])
        json_string(out, "row", found->row);
    json_begin_array(out, "values");
    for (int side = 0; side < 2; side++)
        json_string(out, NULL, found->values[side]);
    json_end_array(out);
    if (found->width != NOT_REAL) {
        json_begin_array(out, "bits");
        for (int side = 0; side < 2; side++) {
            char digits[17];
            snprintf(digits, sizeof digits, "%0*" PRIx64, found->width == REAL_32 ? 8 : 16,
                     found->bits[side]);
            json_string(out, NULL, digits);
        }
        json_end_array(out);
        json_uint(out, "ulps", found->ulps);
    }
    json_end_object(out);
}

void json_differences(json_writer *out, const char *key, const difference_list *list)
{
    json_begin_array(out, key);
    for (uint32_t i = 0; i < list->kept; i++)
        json_difference(out, &list->first[i]);
    json_end_array(out);
}

void json_parting(json_writer *out, const state_parting *state)
{
    json_uint(out, "state_tick", state->tick);
    json_begin_array(out, "hashes");
    for (int side = 0; side < 2; side++)
        json_hash(out, NULL, state->hashes[side]);
    json_end_array(out);
    json_begin_array(out, "parts");
    for (uint32_t i = 0; i < state->part_count; i++)
        json_string(out, NULL, state->parts[i]);
    json_end_array(out);
    if (state->has_fields) {
        json_uint(out, "fields_tick", state->fields_tick);
        json_uint(out, "field_count", state->fields.total);
        json_differences(out, "fields", &state->fields);
    }
}

void warn_if_cut(const log_reader *reader)
{
    log_progress progress = log_reader_progress(reader);
    if (!progress.ended || progress.complete)
        return;
    char sentence[768];
    lines_describe_cut(log_reader_lines(reader), progress.last_tick, sentence, sizeof sentence);
    cli_warn("warning: %s", sentence);
}

int warn_unverified(const log_reader *reader)
{
    const log_header *header = log_reader_header(reader);
    char program[PATH_MAX];
    json_error why;
    if (revision_is_earlier(header->physics) && !revision_find(header->physics, program, &why))
        cli_warn("%s", why.message);
    cli_warn("not verified: %s has physics revision %u and this build has %d; orrery %s, which recorded it, "
             "can verify it",
             log_reader_name(reader), header->physics, ORR_PHYSICS_REVISION,
             header->build.facts[BUILD_VERSION]);
    return STATUS_UNVERIFIED;
}

void tell_of_successor(const log_reader *reader, const char *path)
{
    char next[PATH_MAX];
    if (successor_find(reader, path, next))
        cli_warn("note: after the ticks of %s, the match goes on in %s", path, next);
}

void report_identical(uint64_t compared, const match_record *last)
{
    report_line(stdout,
                "Identical: %" PRIu64 " tick%s compared, up to tick %" PRIu64 " with hash %016" PRIx64 ".",
                compared, compared == 1 ? "" : "s", last->tick, last->hash);
}
