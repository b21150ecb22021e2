#include "server/forensics/earlier_parts.h"

#include "proto/replay/earlier_check.h"
#include "proto/replay/successor.h"
#include "server/cli/progress.h"
#include "server/forensics/handover.h"
#include "server/forensics/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Not an exit status: the replay goes on in the successor.
#define GOES_ON (-1)

// One log of an earlier revision.
typedef struct part {
    earlier_parts *job;
    log_reader *reader;
    log_reader *end; // of the same file, at its last tick
    rerun run;
    uint64_t from, to; // the ticks of the range that it holds
    char successor[PATH_MAX];
    bool goes_on; // it has a successor, and the range reaches into that
} part;

static bool wants_only_a_verdict(const earlier_parts *job)
{
    const output_settings *output = job->output;
    return !output->trace && !output->dump && output->every == 1 && !job->step->profile && !job->records;
}

static void print_summary(const part *log, const match_record *last, bool complete,
                          const difference_list *join)
{
    json_writer out = {0};
    json_begin_object(&out, NULL);
    json_bool(&out, "identical", !join);
    if (join) {
        json_uint(&out, "tick", last->tick);
        json_first_difference(&out, join);
    }
    json_uint(&out, "ticks", last->tick);
    json_hash(&out, "hash", last->hash);
    json_uint(&out, "compared", log->job->compared);
    json_bool(&out, "complete", complete);
    json_bool(&out, "verified", !join);
    if (join) {
        json_string(&out, "successor", log->successor);
        json_differences(&out, "fields", join);
    }
    json_end_object(&out);
    print_json_line(&out);
    json_writer_free(&out);
}

static int conclude(const part *log)
{
    tick_range range;
    if (!range_begin(&log->job->range, log->reader, &range) ||
        (range.to > log->to && !range_end(range, log->end)))
        return STATUS_ERROR;
    const match_record *last = &log_reader_tick(log->reader)->record;
    if (log->job->output->json)
        print_summary(log, last, log_reader_progress(log->end).complete, NULL);
    else
        report_identical(log->job->compared, last);
    return STATUS_DONE;
}

// ---- One log --------------------------------------------------------------------------------------------

static void show_progress(void *bar, uint64_t tick, double share)
{
    progress_update(bar, tick, share);
}

static earlier_verdict check_part(part *log, json_error *error)
{
    progress bar = progress_start("replaying", false);
    earlier_check check = {log->from, log->to, (uint32_t)log->job->step->threads, show_progress, &bar};
    earlier_verdict verdict = check_earlier_log(log->reader, &log->run, &check, error);
    progress_clear(&bar);
    return verdict;
}

// Copies what the program prints, but for its summary, which is returned.
static char *pass_output_on(int file)
{
    FILE *from = fdopen(dup(file), "r");
    char *line = NULL, *summary = NULL;
    size_t capacity = 0;
    while (from && !ferror(stdout) && getline(&line, &capacity, from) > 0) {
        if (!summary && (strstr(line, "{\"identical\":") == line || strstr(line, "Identical: ") == line))
            summary = copy_text(line);
        else
            fputs(line, stdout);
    }
    free(line);
    if (from)
        fclose(from);
    return summary;
}

// As a handover, but it returns, and says nothing of success.
static int run_program(const part *log)
{
    char from[32], to[32];
    snprintf(from, sizeof from, "--from=%" PRIu64, log->from + log->job->has_ticks);
    snprintf(to, sizeof to, "--to=%" PRIu64, log->to);
    const char **arguments = handover_arguments(&log->run.source, log->job->operand, WORDS(from, to));
    revision_process process;
    json_error error;
    bool started = revision_spawn(arguments, STDOUT_FILENO, &process, &error);
    free(arguments);
    if (!started)
        return cli_fail("%s", error.message);
    char *summary = pass_output_on(process.output);
    int status = revision_wait(&process);
    if (status != STATUS_DONE && summary)
        fputs(summary, stdout);
    free(summary);
    return status >= 0 ? status : cli_fail("%s was killed", log->run.source.program);
}

static int replay_part(part *log)
{
    earlier_parts *job = log->job;
    json_error error;
    earlier_verdict verdict = wants_only_a_verdict(job) ? check_part(log, &error) : EARLIER_OTHERWISE;
    if (verdict == EARLIER_DATA_DIFFERS)
        return cli_fail("%s", error.message);
    if (verdict == EARLIER_OTHERWISE && !log->goes_on)
        hand_over(&log->run.source, job->operand);
    int status =
        verdict == EARLIER_IDENTICAL || log->from + job->has_ticks > log->to ? STATUS_DONE : run_program(log);
    job->compared += log->to - log->from + (log->from > 0 && !job->has_ticks);
    job->has_ticks = true;
    return status != STATUS_DONE ? status : log->goes_on ? GOES_ON : conclude(log);
}

// ---- From one to the next -------------------------------------------------------------------------------

static int report_join(const part *log, const difference_list *found, const json_error *error)
{
    const output_settings *output = log->job->output;
    FILE *to = output->json || output->trace || output->dump ? stderr : stdout;
    report_line(to, "Tick %" PRIu64 " differs: %s.", log->to, error->message);
    report_differences(to, found, (const char *const[]){"resumed", "ended  "});
    if (found->total)
        report_line(
            to,
            "A log that was cut between keyframes is resumed exactly only where its revision is installed.");
    if (output->json)
        print_summary(log, &log_reader_tick(log->end)->record, log_reader_progress(log->end).complete, found);
    return STATUS_DIFFERENT;
}

static int check_join(part *log)
{
    json_error error;
    difference_list found = {0};
    log_reader *next = log_reader_open(log->successor, &error);
    join_verdict verdict =
        next ? successor_check_join(log->end, &log->run, next, &found, &error) : JOIN_FAILED;
    log_reader_close(next);
    if (verdict == JOIN_FAILED)
        return cli_fail("%s", error.message);
    if (verdict == JOIN_DIFFERS)
        return report_join(log, &found, &error);
    cli_warn("note: after tick %" PRIu64 " the match goes on under later physics, in %s", log->to,
             log->successor);
    log->job->range.from = (int64_t)log->to;
    return GOES_ON;
}

static int follow_part(part *log)
{
    earlier_parts *job = log->job;
    json_error ignored;
    log->end = log_reader_open(job->path, &ignored);
    bool has_end = log->end && skip_to_end(log->end, &ignored);
    bool has_successor = successor_find(log->reader, job->path, log->successor);
    // Damage within the range is the program's to name.
    if (!has_end) {
        tell_of_successor(log->reader, job->path);
        hand_over(&log->run.source, job->operand);
    }
    uint64_t first = log_reader_header(log->reader)->first_tick,
             last = log_reader_progress(log->end).last_tick;
    uint64_t to = job->range.to == OPTION_ABSENT ? UINT64_MAX : (uint64_t)job->range.to;
    log->from = job->range.from > (int64_t)first ? (uint64_t)job->range.from : first;
    log->to = to < last ? to : last;
    log->goes_on = has_successor && to > last;
    if (log->goes_on && log->from > last)
        return GOES_ON;
    if (log->from > log->to)
        hand_over(&log->run.source, job->operand);
    if (log->goes_on && job->records)
        return cli_fail("cannot record across two physics revisions: give --to %" PRIu64
                        " or --from %" PRIu64,
                        last, last + 1);
    int status = replay_part(log);
    return status == GOES_ON ? check_join(log) : status;
}

log_reader *replay_earlier_parts(earlier_parts *job, int *status)
{
    snprintf(job->path, sizeof job->path, "%s", job->operand);
    for (*status = GOES_ON; *status == GOES_ON;) {
        json_error error;
        part log = {.job = job, .reader = open_unless_handed_over(job->path, job->operand, &error)};
        if (!log.reader) {
            *status = cli_fail("%s", error.message);
            break;
        }
        if (!rerun_init(&log.run, log.reader, job->path, &error)) {
            rerun_free(&log.run);
            tell_of_successor(log.reader, job->path);
            return log.reader;
        }
        *status = follow_part(&log);
        memcpy(job->path, log.successor, sizeof job->path);
        rerun_free(&log.run);
        log_reader_close(log.end);
        log_reader_close(log.reader);
    }
    return NULL;
}
