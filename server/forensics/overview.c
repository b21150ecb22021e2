#include "server/forensics/overview.h"

#include "proto/base/digest.h"
#include "proto/replay/remarks.h"
#include "proto/scenario/rules.h"
#include "server/cli/tick_output.h"
#include "server/forensics/report.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#define TIME_BYTES 48

static const char *format_time(int64_t wall_ms, char text[TIME_BYTES])
{
    time_t seconds = (time_t)(wall_ms / 1000);
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    size_t size = strftime(text, TIME_BYTES, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(text + size, TIME_BYTES - size, ".%03dZ", (int)(wall_ms % 1000));
    return text;
}

static uint32_t tick_rate(const log_reader *reader)
{
    return scenario_world(log_reader_header(reader)->plan)->tick_rate;
}

static double mean_round_trip_ms(const player_summary *player)
{
    return (double)player->round_trip_sum_us / (double)player->round_trips / 1000;
}

// ---- Text -----------------------------------------------------------------------------------------------

static void print_build(const build_info *build)
{
    report_line(stdout, "build      %s, %s, %s", build->facts[BUILD_TARGET], build->facts[BUILD_COMPILER],
                build->facts[BUILD_FLAGS]);
    if (strcmp(build->facts[BUILD_SELFTEST], "passed") != 0)
        report_line(stdout, "unsound    %s", build->facts[BUILD_SELFTEST]);
}

static void print_rules(const scenario_rules *rules)
{
    char module[MODULE_DESCRIPTION_BYTES];
    if (rules->def.module)
        report_line(stdout, "rules      %s; %u fields, fuel %u",
                    module_describe(rules->def.module, rules->def.size, module), rules->field_count,
                    rules->def.fuel);
}

static void print_origin(const log_header *header, const build_info *last)
{
    const build_info *build = &header->build;
    char time[TIME_BYTES];
    report_line(stdout, "recorded   %s by orrery %s, physics revision %u",
                format_time(header->started_ms, time), build->facts[BUILD_VERSION], header->physics);
    print_build(build);
    if (memcmp(build, last, sizeof *last) != 0) {
        report_line(stdout, "resumed    by orrery %s", last->facts[BUILD_VERSION]);
        print_build(last);
    }
    if (header->room)
        report_line(stdout, "room       %s", header->room);
    if (header->source)
        report_line(stdout, "source     %s", header->source);
    print_rules(&header->plan->rules);
}

static void print_player(const player_summary *player, uint64_t last_tick)
{
    char ticks[48], gap[48] = "-", round_trip[64] = "-";
    snprintf(ticks, sizeof ticks, "%" PRIu64 "-%" PRIu64, player->first_tick,
             player->last_tick ? player->last_tick : last_tick);
    if (player->gap.length)
        snprintf(gap, sizeof gap, "%" PRIu64 " to tick %" PRIu64, player->gap.length, player->gap.tick);
    if (player->round_trips)
        snprintf(round_trip, sizeof round_trip, "%.1f/%.1f/%.1f", player->min_round_trip_us / 1000.0,
                 mean_round_trip_ms(player), player->max_round_trip_us / 1000.0);
    report_line(stdout,
                "%6u  %-15s %7" PRIu64 " %8" PRIu64 " %6" PRIu64 " %5" PRIu64 " %5" PRIu64 "  %-18s %-18s %s",
                player->id, ticks, player->frames, player->repeated, player->merged, player->late,
                player->jump_presses, gap, round_trip, player->name ? player->name : "-");
}

void print_overview(const overview *about)
{
    log_reader *reader = about->reader;
    const log_summary *summary = about->summary;
    uint64_t first_tick = about->first_tick;
    log_progress read = log_reader_progress(reader);
    uint64_t hash = log_reader_tick(reader)->record.hash;
    print_origin(about->origin, log_reader_build(reader));
    if (log_reader_header(reader) != about->origin)
        report_line(stdout, "successor  %s, physics revision %u, after tick %" PRIu64,
                    log_reader_name(reader), log_reader_header(reader)->physics,
                    log_reader_header(reader)->first_tick);
    report_line(stdout, "ticks      %" PRIu64 " to %" PRIu64 " at %u Hz, %.1f s of play; the log is %s",
                first_tick, read.last_tick, tick_rate(reader),
                (double)(read.last_tick - first_tick) / tick_rate(reader),
                log_reader_find_complete(reader) ? "complete" : "cut short");
    report_line(stdout, "hash       %016" PRIx64, hash);
    if (summary->first_wall_ms)
        report_line(stdout,
                    "wall time  %.1f s; the longest wait for a tick was %" PRIu64 " ms, for tick %" PRIu64,
                    (double)(summary->last_wall_ms - summary->first_wall_ms) / 1000, summary->pause_ms.length,
                    summary->pause_ms.tick);
    report_line(stdout,
                "contents   joins %" PRIu64 ", leaves %" PRIu64 ", commands %" PRIu64 ", keyframes %" PRIu64
                ", resumes %" PRIu64,
                summary->joins, summary->leaves, summary->commands, summary->keyframes,
                about->earlier_resumes + read.resumes);
    if (summary->player_count)
        printf("\n%6s  %-15s %7s %8s %6s %5s %5s  %-18s %-18s %s\n", "id", "ticks", "frames", "repeated",
               "merged", "late", "jumps", "longest gap", "round trip (ms)", "name");
    for (size_t i = 0; i < summary->player_count; i++)
        print_player(&summary->players[i], read.last_tick);
}

// ---- JSON -----------------------------------------------------------------------------------------------

static void json_longest(json_writer *out, const char *key, const char *unit, longest stretch)
{
    if (!stretch.length)
        return;
    json_begin_object(out, key);
    json_uint(out, unit, stretch.length);
    json_uint(out, "tick", stretch.tick);
    json_end_object(out);
}

static void json_player(json_writer *out, const player_summary *player, uint64_t last_tick)
{
    json_begin_object(out, NULL);
    json_uint(out, "id", player->id);
    if (player->name)
        json_string(out, "name", player->name);
    json_uint(out, "first_tick", player->first_tick);
    json_uint(out, "last_tick", player->last_tick ? player->last_tick : last_tick);
    json_uint(out, "frames", player->frames);
    json_uint(out, "repeated", player->repeated);
    json_uint(out, "merged", player->merged);
    json_uint(out, "late", player->late);
    json_uint(out, "jumps", player->jump_presses);
    json_longest(out, "longest_gap", "ticks", player->gap);
    if (player->round_trips) {
        json_begin_object(out, "round_trip_ms");
        json_steps(out, "min", player->min_round_trip_us, 3);
        json_fixed(out, "mean", mean_round_trip_ms(player), 3);
        json_steps(out, "max", player->max_round_trip_us, 3);
        json_end_object(out);
    }
    json_end_object(out);
}

static void json_rules(json_writer *out, const scenario_rules *rules)
{
    uint8_t digest[SHA256_BYTES];
    char digits[2 * SHA256_BYTES + 1];
    digest_sha256_bytes(digest, rules->def.module, rules->def.size);
    hex_write(digits, digest, sizeof digest);
    json_begin_object(out, "rules");
    json_uint(out, "bytes", rules->def.size);
    json_string(out, "sha256", digits);
    json_uint(out, "fuel", rules->def.fuel);
    json_begin_array(out, "fields");
    for (uint32_t i = 0; i < rules->field_count; i++)
        json_string(out, NULL, rules->fields[i].name);
    json_end_array(out);
    json_end_object(out);
}

static void json_origin(json_writer *out, const log_header *header)
{
    char time[TIME_BYTES];
    json_uint(out, "physics", header->physics);
    build_info_write(out, "build", &header->build);
    json_string(out, "started", format_time(header->started_ms, time));
    if (header->room)
        json_string(out, "room", header->room);
    if (header->source)
        json_string(out, "source", header->source);
    if (header->plan->rules.def.module)
        json_rules(out, &header->plan->rules);
}

void print_overview_json(const overview *about)
{
    log_reader *reader = about->reader;
    const log_summary *summary = about->summary;
    uint64_t first_tick = about->first_tick;
    log_progress read = log_reader_progress(reader);
    json_writer out = {0};
    json_begin_object(&out, NULL);
    json_uint(&out, "first_tick", first_tick);
    json_uint(&out, "ticks", read.last_tick);
    json_hash(&out, "hash", log_reader_tick(reader)->record.hash);
    json_bool(&out, "complete", log_reader_find_complete(reader));
    json_uint(&out, "tick_rate", tick_rate(reader));
    json_origin(&out, about->origin);
    if (log_reader_header(reader) != about->origin)
        json_string(&out, "successor", log_reader_name(reader));
    if (summary->first_wall_ms)
        json_steps(&out, "wall_seconds", summary->last_wall_ms - summary->first_wall_ms, 3);
    json_longest(&out, "longest_wait", "ms", summary->pause_ms);
    json_uint(&out, "joins", summary->joins);
    json_uint(&out, "leaves", summary->leaves);
    json_uint(&out, "commands", summary->commands);
    json_uint(&out, "keyframes", summary->keyframes);
    json_uint(&out, "resumes", about->earlier_resumes + read.resumes);
    json_begin_array(&out, "players");
    for (size_t i = 0; i < summary->player_count; i++)
        json_player(&out, &summary->players[i], read.last_tick);
    json_end_array(&out);
    json_end_object(&out);
    print_json_line(&out);
    json_writer_free(&out);
}

// ---- One player's ticks ---------------------------------------------------------------------------------

void print_player_tick(const player_summary *player, const log_tick *tick, const button_names *buttons)
{
    json_writer remarks = {0};
    char time[TIME_BYTES] = "", seq[32] = "";
    frame_note note = note_of(tick, player->id);
    if (player->input_tick == tick->record.tick)
        remark_on_presses(&remarks, player->pressed, buttons);
    if (note.entity)
        remark_on_frames(&remarks, player, &note, buttons);
    if (note.seq)
        snprintf(seq, sizeof seq, "seq %" PRIu64, note.seq);
    if (tick->notes.wall_ms)
        format_time(tick->notes.wall_ms, time);
    if (remarks.size)
        report_line(stdout, "tick %-7" PRIu64 " id %-5u %s  %-11s %s", tick->record.tick, player->id, time,
                    seq, json_text(&remarks));
    json_writer_free(&remarks);
}
