// What the match's own files share.
#pragma once

#include "proto/match/label_table.h"
#include "proto/scenario/command.h"

struct match {
    const scenario *plan; // one of the next two
    const scenario *first_plan;
    scenario *loaded;
    bool has_swapped; // its rules, so that `plan` is not the scenario that the world was made from
    scenario *lender; // that one, unless it is the first
    uint64_t loads, round_tick;
    match *retired; // holds the world that a reset in this record replaced, since events point into it
    orr_world *world;
    label_table labels;
    const char *room_data;
    match_team *teams;
    size_t team_count, team_capacity;
    uint64_t private_changes, team_changes;
    uint64_t event_seq;
    bool skips_hashes;
    uint64_t *table_hashes;

    // The tick being made, or once `sealed`, the last one.
    bool sealed;
    match_record record;
    arena tick_memory;
    match_action *actions;
    orr_input *inputs;
    match_event *events, *releases;
    size_t action_capacity, input_capacity, event_capacity, release_capacity;

    match_notice *notices;
    size_t notice_capacity;
    uint32_t first_request; // an index of `events`: those before it were made in an earlier round
    bool is_requested;      // what is being done, so it is not an action

    uint32_t script_cursor; // the first entry that has not been reached
    orr_input *script_held; // by track
    bool script_refused;
    json_error script_error;
};

// Starts the next tick's record, unless it is started. Call it before changing anything.
void begin_tick(match *game);
// Copies the texts.
void record_action(match *game, match_action action);
// Valid until the next event is recorded.
match_event *record_event(match *game, const orr_event *what);
// Moves the world's events into the record, and forgets the labels of what was despawned.
void collect_events(match *game);

// NULL `data` removes the team. False if there would be too many.
bool teams_put(match *game, const char *name, const char *data);
// `teams` may be the match's own.
void teams_replace(match *game, const match_team *teams, uint32_t count);
// The same, once all labels have been replaced too, so that each counts as changed.
void replace_private(match *game, const match_team *teams, uint32_t count);

// Carries out one of those of match_command_at.
bool apply_match_command(match *game, const json_reader *in, const command_spec *command);

// The same of event_command and set_field_command.
bool apply_rule_command(match *game, const json_reader *in, const command_spec *command);
// orr_apply, but a spawn may bring first values.
orr_id apply_with_fields(match *game, const orr_command *command, field_list fields, orr_error *error);
// Once the step's events have been collected.
void carry_out_requests(match *game);

// Parses and applies a command, or passes on a note.
bool apply_command_text(match *game, const char *text, bool lenient, bool *malformed, json_error *error);

// Makes the record, and the script's place in its list, those of a match that has just got to this tick.
void start_at_world_tick(match *game);
orr_command joining_command(const scenario *plan);

// `object` is a new scenario, or NULL.
bool apply_reset(match *game, const json_reader *in, const cJSON *object);
// The events of a reset: before the worlds are exchanged, and after.
void record_departures(match *game, const match *next);
void record_arrivals(match *game, const match *previous);
// Records a command that holds `object` as its scenario, unless that is NULL.
void record_replacement(match *game, const char *command, const cJSON *object);

// The command that a log holds for a swap of the rules. Nobody else can give it.
#define MATCH_SET_RULES "set_rules"

bool apply_set_rules(match *game, const json_reader *in, const cJSON *object);
bool differs_only_in_rules(const scenario *a, const scenario *b);
// Takes `loaded`, which was read from `object`.
bool swap_rules(match *game, scenario *loaded, const cJSON *object, json_error *error);
