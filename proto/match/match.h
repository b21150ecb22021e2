// The one step that serve, run and replay share: a world, and what the simulation doesn't know about it
// (names, game data, the script, the event counter). One match is used by one thread at a time.
//
// Joins, leaves and commands take effect at once, and belong to the tick that the next step makes.
#pragma once

#include "proto/base/memory.h"
#include "proto/scenario/scenario.h"

typedef struct match match;

typedef enum match_action_type {
    MATCH_JOIN,
    MATCH_LEAVE,
    MATCH_COMMAND,
} match_action_type;

typedef struct match_action {
    match_action_type type;
    orr_id entity;      // who joined or left, or what the command made or acted on (0: the room)
    const char *text;   // a join's name or NULL; a command as a JSON object that needs no file and uses ids
    const char *detail; // a join's ticket or a leave's reason, or NULL
    const char *claims; // a join's, or NULL
} match_action;

// These go on from orr_event_type.
enum {
    MATCH_EVENT_JOIN = 100, // follows the player's spawn
    MATCH_EVENT_LEAVE,      // follows its despawn
    MATCH_EVENT_DATA,       // entity 0 is the room
    MATCH_EVENT_RESET,      // the events for what it changed follow
};

// What the match knows of an entity. Each text may be NULL.
typedef struct match_label {
    orr_id id;
    bool joined; // a joining player, whose name is its own choice: commands can't use it
    const char *name;
    const char *ticket; // what a joined player is known by when it comes back; never sent to clients
    const char *looks;  // JSON members for renderers, such as "color":"#c84"
    const char *data;   // a JSON value
    // These are a player's, and are for referees. Its own client is sent the last two, and no other any.
    const char *claims; // of the token that it joined with: a JSON object
    const char *team;
    const char *private_data; // a JSON value
    uint64_t private_change;  // match_private_changes when one of them was last set; not saved
} match_label;

#define MATCH_MAX_TEAMS 1024

// A team that has been given data. Players may be in others.
typedef struct match_team {
    const char *name;
    const char *data; // a JSON value
    uint64_t private_change;
} match_team;

typedef struct match_event {
    uint64_t seq; // from 1
    uint64_t tick;
    orr_event what;
    match_label label; // of what.entity, as it was then
    const char *other_name;
    const char *reason; // of a leave
} match_event;

// Commands about clients, which change nothing in a match.
typedef enum match_note_type {
    MATCH_NOTE_KICK,
    MATCH_NOTE_MESSAGE,
} match_note_type;

#define MATCH_MAX_REASON_BYTES 200

// One of those that the rules requested, for a room to pass on. A player who is kicked has left already.
typedef struct match_notice {
    match_note_type type;
    orr_id entity;    // a message to 0 is for everyone
    const char *text; // a kick's reason, or a message's data as JSON
} match_notice;

// One tick. A log keeps all but the events, which a replay makes again.
typedef struct match_record {
    uint64_t tick;
    uint64_t hash;
    const uint64_t *table_hashes; // orr_table_count() of them
    const match_action *actions;  // those that were accepted, the script's included, in order
    uint32_t action_count;
    const orr_input *inputs; // the script's included, by rising id
    uint32_t input_count;
    const match_event *events;
    uint32_t event_count;
    // Of buttons. Only some clients take these, so they are not numbered: each has the seq of the event
    // before it.
    const match_event *releases;
    uint32_t release_count;
    const match_notice *notices;
    uint32_t notice_count;
} match_record;

// At tick 0. `plan` must outlive the match. NULL on failure.
match *match_create(const scenario *plan, json_error *error);
// Takes a world in any state, whose definition is that of `plan`. Its entities have no names.
match *match_adopt(const scenario *plan, orr_world *world);
void match_destroy(match *game);

// A reset replaces the world, and a reload both. The old ones last as long as that tick's record.
const scenario *match_scenario(const match *game);
// To read, query, save and give a host. Change it only through the match, or as match_restore says.
orr_world *match_world(const match *game);

// Adds a player at the next spawn. Each text may be NULL, and the name need not be unique. The claims are
// its token's, as a JSON object. 0 if refused.
orr_id match_join(match *game, const char *name, const char *ticket, const char *claims, json_error *error);
// Removes a player who joined. False, with nothing recorded, if it is gone already.
bool match_leave(match *game, orr_id player, const char *reason);

// Applies {"command":"teleport",…}, or any other that command_at lists. Ignores top-level keys that it
// doesn't know, and never reads a file. If refused, nothing has changed and error->status says why. `entity`
// may be NULL.
bool match_command(match *game, const cJSON *object, orr_id *entity, json_error *error);

// The command that starts the world and the script again from the scenario, at the present tick. Players who
// joined keep their ids, names, claims and teams, and go to the spawns. There can be one in a tick.
#define MATCH_RESET "reset"

// A reset to another scenario, as scenario_write spells it, which the tick's record then holds. If that
// differs only in its rules and templates, those are swapped in, and the match goes on.
bool match_reload(match *game, const char *text, json_error *error);
// 0 while the scenario is the one that it was created with, and otherwise a number that no other has had.
uint64_t match_loaded_number(const match *game);
// The last tick before the newest reset, from which the script counts.
uint64_t match_round_tick(const match *game);

// By match_note_type, ending in NULL.
extern const char *const match_note_names[];

// Records such a command. A replay passes it on likewise.
void match_note(match *game, const cJSON *object);

// Runs the script's entries for the next tick, then steps. Inputs come in any order, at most one a player,
// and win over the script's. The record is valid until the match next changes.
const match_record *match_step(match *game, const orr_input *inputs, uint32_t input_count);

// Steps with a logged tick's actions and inputs in place of the script. An action that the world now
// refuses is left out of the returned record. So is a `malformed` command, which also sets the error.
const match_record *match_replay(match *game, const match_record *logged, bool *malformed, json_error *error);

// The last step's record, or after match_create or match_restore one with only the tick and hashes.
// Valid until the match next changes.
const match_record *match_last_record(const match *game);

// The join, leave or command that has just been accepted. Valid until the match next changes.
const match_action *match_last_action(const match *game);

// Why the last step's first refused script command was refused, or NULL if none was.
const json_error *match_script_error(const match *game);

// Leaves the hashes of later records zero, for a run that needs only orr_hash at its end.
void match_skip_hashes(match *game);

// NULL if there is no such entity. Valid until the match next changes.
const match_label *match_find_label(const match *game, orr_id id);
// Every entity's label, by rising id.
const match_label *match_labels(const match *game, uint32_t *count);
// The ids of every kind, rising.
orr_id *list_all_entities(const orr_world *world, uint32_t *count, arena *memory);
// The entity that the scenario or a referee gave this name, or 0.
orr_id match_find_name(const match *game, const char *name);
// 0 if nothing has the reference's name or id.
orr_id match_resolve(const match *game, entity_ref ref);
// Reads an id or such a name. Fails with ORR_NO_ENTITY if nothing has it.
bool match_read_entity(const match *game, const json_reader *in, const cJSON *value, orr_id *id);
// JSON, or NULL.
const char *match_room_data(const match *game);
// By name, in the order of strcmp.
const match_team *match_teams(const match *game, uint32_t *count);
// NULL if `name` is, or if that team has no data.
const match_team *match_find_team(const match *game, const char *name);
// Rises with each change to claims, teams or private data. Those make no event, since events go to everyone.
uint64_t match_private_changes(const match *game);
// Its value when the last team's data was set or cleared.
uint64_t match_team_changes(const match *game);
// Of the newest event, or 0.
uint64_t match_event_seq(const match *game);

// All that a match holds outside its world, which a keyframe keeps.
typedef struct match_state {
    const match_label *labels; // in any order; an entity may have none
    uint32_t label_count;
    const char *room_data;
    uint64_t event_seq;
    const match_team *teams;
    uint32_t team_count;
    uint64_t round_tick;
} match_state;

// Call before orr_set_rows, with the scenario that had been loaded by then, or NULL for the first. It may
// replace the world.
bool match_restore_scenario(match *game, const json_reader *in, const cJSON *object);

// Call after orr_set_rows on match_world, to go to any tick, earlier ones too. Copies the texts, and checks
// those that are JSON. The script goes on from the world's tick.
bool match_restore(match *game, const match_state *state, json_error *error);
