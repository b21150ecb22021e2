#include "proto/scenario/schema.h"

#include "proto/scenario/command.h"
#include "proto/scenario/expectation.h"

#include <stdio.h>
#include <string.h>

// The parts that no table describes are written as JSON with ' for ".
#define REF(name) "{'$ref':'#/definitions/" name "'}"
#define DESCRIBED(name, text) "{'allOf':[" REF(name) "],'description':'" text "'}"
#define ROW(count, item) "'type':'array','minItems':" #count ",'maxItems':" #count ",'items':" item
#define CLOSED "'type':'object','additionalProperties':false,'properties':"
#define NUMBER "{'type':'number'}"
#define SIZE "{'type':'number','minimum':0.001,'maximum':100000}"

// clang-format off
static const char basics[] =
    "'vector':{" ROW(3, NUMBER) "},"
    "'name':{'type':'string','minLength':1,'maxLength':128},"
    "'reference':{'anyOf':[" REF("name") ",{'type':'integer','minimum':1}]},"
    "'reference_or_null':{'anyOf':[" REF("reference") ",{'type':'null'}]},"
    "'planet_reference':{'anyOf':[" REF("name") ",{'type':'integer','minimum':0}]},"
    "'tick':{'type':'integer','minimum':0},"
    "'ticks':{" ROW(2, REF("tick")) "},"
    "'range':{'anyOf':[" NUMBER ",{" CLOSED "{'above':" NUMBER ",'below':" NUMBER "},'minProperties':1},"
    "{" CLOSED "{'near':" NUMBER ",'within':{'type':'number','minimum':0}},'required':['near','within']}]}";

static const char shapes[] =
    "'mesh':{'anyOf':[{'type':'string','description':'A key of meshes, or an OBJ, glTF or GLB file'},"
    "{" CLOSED "{'file':{'type':'string'},'object':{'type':'string','description':'The one object or node to take'},"
    "'suffixes':{'type':'boolean','description':'Take only what is named with -col, -colonly, -convcol or -convcolonly'},"
    "'colliders':{'type':'boolean','description':'Take only the collision shapes of static bodies, as Godot exports them'},"
    "'scale':{'anyOf':[" NUMBER "," REF("vector") "]}},'required':['file']},"
    "{" CLOSED "{'points':{'type':'array','minItems':3,'items':" REF("vector") "},"
    "'triangles':{'type':'array','minItems':1,'items':{" ROW(3, "{'type':'integer','minimum':0}") "}}},"
    "'required':['points','triangles']}]},"
    "'shape':{'minProperties':1,'maxProperties':1," CLOSED "{"
    "'box':{" ROW(3, SIZE) ",'description':'Full width, height and depth'},"
    "'sphere':" SIZE ","
    "'capsule':{" ROW(2, SIZE) ",'description':'Radius and total height'},"
    "'ramp':{" ROW(3, SIZE) ",'description':'Half of such a box, rising toward -Z'},"
    "'hull':{'anyOf':[{'type':'array','minItems':4,'maxItems':256,'items':" REF("vector") "}," REF("mesh") "]},"
    "'mesh':" REF("mesh") ","
    "'compound':{'type':'array','minItems':1,'maxItems':256,'items':" REF("part") ",'description':'Convex parts, fixed to each other'}}},"
    "'part':{" CLOSED "{'shape':{'allOf':[" REF("shape") ",{'not':{'anyOf':[{'required':['mesh']},{'required':['compound']}]}}]},"
    "'position':" DESCRIBED("vector", "In the axes of the entity") ","
    "'rotation':{" ROW(4, NUMBER) ",'description':'A quaternion: x, y, z, w'},"
    "'rotation_deg':" DESCRIBED("vector", "Pitch about X, yaw about Y and roll about Z") "},'required':['shape']}";

static const char place_members[] =
    "'position':" DESCRIBED("vector", "Of the centre of the shape") ","
    "'rotation':{" ROW(4, NUMBER) ",'description':'A quaternion: x, y, z, w'},"
    "'rotation_deg':" DESCRIBED("vector", "Pitch about X, yaw about Y and roll about Z") ","
    "'at':" DESCRIBED("at", "Resting upright on the ground, in place of position and rotation");

static const char looks_members[] =
    "'color':{'type':'string','pattern':'^#([0-9a-fA-F]{3}){1,2}$','format':'color-hex'},"
    "'appearance':{'type':'object','description':'Anything else for renderers'}";

static const char new_looks_members[] =
    "'color':{'type':['string','null'],'pattern':'^#([0-9a-fA-F]{3}){1,2}$','format':'color-hex'},"
    "'appearance':{'type':['object','null'],'description':'Anything else for renderers'}";

static const char data_member[] = "'data':{'description':'Game data: any JSON'}";

static const char height_map_member[] =
    "'height_map':{'anyOf':[{'type':'string','description':'An equirectangular PNG file'},"
    "{" CLOSED "{'columns':{'type':'integer','minimum':1},'samples':{'type':['string','array'],"
    "'items':{'type':'integer','minimum':0,'maximum':65535}}},'required':['columns','samples']}]}";

static const char input_members[] =
    "'move':{" ROW(2, "{'type':'number','minimum':-1,'maximum':1}") ",'description':'Right, forward'},"
    "'look':{" ROW(2, "{'type':'number','minimum':-1000,'maximum':1000}") ",'description':'Radians a tick: right, up'},"
    "'aim':{'anyOf':[" REF("vector") ",{'type':'null'}],'description':'A world direction, in place of look'},"
    "'brake':{'type':'number','minimum':0,'maximum':1},"
    "'axes':{'type':['object','array'],'maxItems':8,'items':{'type':'number','minimum':-1,'maximum':1},"
    "'additionalProperties':{'type':'number','minimum':-1,'maximum':1}},"
    "'jump':{'type':'boolean'},'interact':{'type':'boolean'},'handbrake':{'type':'boolean'},"
    "'buttons':{'type':'array','maxItems':16,'items':{'type':['string','integer']}}";

static const char lag_member[] =
    "'lag':{'type':'integer','minimum':0,'maximum':1000,'description':'How many ticks old the world was that the player saw'}";

static const char tick_member[] = "'tick':{'type':'integer','minimum':1}";

static const char expectation_members[] =
    "'name':" REF("name") ",'entity':" REF("reference") ","
    "'at':" DESCRIBED("tick", "At this tick") ","
    "'by':{'anyOf':[" REF("tick") "," REF("ticks") "],'description':'At some tick up to this one, or of this range'},"
    "'always':{'anyOf':[{'const':true}," REF("ticks") "],'description':'At every tick of the run or range'},"
    "'never':{'anyOf':[{'const':true}," REF("ticks") "],'description':'At no tick of the run or range'},"
    "'since':" DESCRIBED("tick", "The tick from which distances, turns and counts are measured") ","
    "'to':{'anyOf':[" REF("reference") "," REF("vector") "],'description':'What distance is measured to'},"
    "'fields':{'type':'object','description':'Values or ranges for fields that the rules declare'},"
    "'other':" DESCRIBED("reference", "The zone, car or thing hit that the event must be with");

static const char root_members[] =
    "'$schema':{'type':'string'},'version':{'const':1},'description':{'type':'string'},"
    "'ticks':" DESCRIBED("tick", "How long orrery run runs") ","
    "'planets':{'type':'array','minItems':1,'maxItems':256,'items':" REF("planet") "},"
    "'spawns':{'type':'array','items':" REF("spawn") "},"
    "'player':" REF("player_tuning") ",'camera':" REF("camera") ",'car':" REF("car_tuning") ","
    "'defaults':" REF("defaults") ","
    "'buttons':{'type':'array','maxItems':16,'uniqueItems':true,'items':" REF("name") "},"
    "'axes':{'type':'array','maxItems':8,'uniqueItems':true,'items':" REF("name") "},"
    "'meshes':{'type':'object','additionalProperties':" REF("mesh") "},"
    "'rules':{'anyOf':[{'type':'string','description':'A WebAssembly module of the rules of the game'},"
    "{" CLOSED "{'file':{'type':'string'},'module':{'type':'string','description':'Base64, in place of a file'},"
    "'fuel':{'type':'integer','minimum':1000,'maximum':1000000000,'description':'Instructions a tick'}},"
    "'oneOf':[{'required':['file']},{'required':['module']}]}]},"
    "'templates':{'type':'object','description':'What the rules spawn, by name','additionalProperties':"
    "{'type':'object','if':{'required':['kind'],'properties':{'kind':{'not':{'const':'joint'}}}},'then':" REF("entity") "}},"
    "'entities':{'type':'array','items':" REF("entity") "},"
    "'script':{'type':'array','items':{'if':{'required':['command']},'then':" REF("command") ",'else':" REF("input") "}},"
    "'expect':{'type':'array','items':" REF("expectation") "}";

// clang-format on

// What an entity's or a command's key takes, where that is not a field of a table.
static const struct {
    const char *key, *members;
} loose_keys[] = {
    {"name", "'name':" REF("name")},
    {"data", data_member},
    {"event", "'event':" DESCRIBED("name", "One that the rules declare")},
    {"amount", "'amount':" NUMBER},
    {"vector", "'vector':" REF("vector")},
    {"text", "'text':{'type':'string','maxLength':4096}"},
    {"fields", "'fields':{'type':'object','description':'Values for fields that the rules declare'}"},
    {"team", "'team':{'anyOf':[" REF("name") ",{'type':'null'}]}"},
    {"repeat", "'repeat':{'type':'array','minItems':1,'maxItems':4,'items':" REF(
                   "repeat_step") ",'description':'Makes rows, grids and stacks of copies'}"},
    {"color", looks_members},
    {"position", place_members},
    {"shape", "'shape':" REF("shape")},
    {"driver", "'driver':" DESCRIBED("reference_or_null", "A player who starts in the seat")},
    {"between", "'between':{'type':'array','minItems':1,'maxItems':2,'items':" REF("reference_or_null") "}"},
    {"bones", "'bones':{'description':'Written for clients, and ignored'}"},
    {"respawn", "'respawn':{'type':'boolean','description':'Go to the next spawn'}"},
};

static void put(json_writer *out, const char *members)
{
    size_t start = out->size;
    json_splice(out, members, strlen(members));
    for (size_t i = start; i < out->size; i++)
        out->text[i] = (char)(out->text[i] == '\'' ? '"' : out->text[i]);
}

static void put_loose_keys(json_writer *out, const char *const *keys)
{
    for (size_t i = 0; i < COUNT_OF(loose_keys); i++)
        if (find_word(keys, loose_keys[i].key) >= 0)
            put(out, loose_keys[i].members);
}

static void put_words(json_writer *out, const char *key, const char *const *words)
{
    json_begin_array(out, key);
    for (; words && *words; words++)
        json_string(out, NULL, *words);
    json_end_array(out);
}

// Leaves the object's properties open.
static void begin_closed(json_writer *out, const char *key, const char *const *required)
{
    json_begin_object(out, key);
    if (required)
        put_words(out, "required", required);
    put(out, CLOSED "{");
}

static void end_closed(json_writer *out)
{
    json_end_object(out);
    json_end_object(out);
}

static void put_fields(json_writer *out, const orr_record *record, const void *defaults);
static void put_value(json_writer *out, const orr_field *field, const void *defaults);

static void put_item(json_writer *out, const orr_field *field, const void *defaults)
{
    if (field->flags & FIELD_BY_HAND) {
        json_begin_array(out, "allOf");
        json_begin_object(out, NULL);
        char path[64];
        snprintf(path, sizeof path, "#/definitions/%s", field->record->name);
        json_string(out, "$ref", path);
        json_end_object(out);
        json_end_array(out);
    } else if (field->type == ORR_RECORD && record_is_array(field->record)) {
        put_value(out, field->record->fields, NULL);
    } else if (field->type == ORR_RECORD) {
        put(out, CLOSED "{");
        put_fields(out, field->record, defaults);
        json_end_object(out);
    } else if (field->choices) {
        put_words(out, "enum", field->choices);
    } else if (field->type == ORR_BOOL) {
        put(out, "'type':'boolean'");
    } else {
        json_string(out, "type", field->type == ORR_F64 || field->type == ORR_F32 ? "number" : "integer");
        json_double(out, "minimum", field->min);
        json_double(out, "maximum", field->max);
    }
}

static void put_value(json_writer *out, const orr_field *field, const void *defaults)
{
    if (field_is_array(field)) {
        put(out, "'type':'array'");
        json_uint(out, "minItems", field->flags & ORR_FIELD_LIST ? 0 : field->count);
        json_uint(out, "maxItems", field->count);
        json_begin_object(out, "items");
        put_item(out, field, NULL);
        json_end_object(out);
    } else {
        put_item(out, field, defaults ? (const char *)defaults + field->offset : NULL);
    }
}

// `defaults` is the record that holds the field, or NULL.
static void put_field(json_writer *out, const char *key, const orr_field *field, const char *help,
                      const void *defaults)
{
    json_begin_object(out, key);
    if (help)
        json_string(out, "description", help);
    if (defaults && field->type != ORR_RECORD)
        json_field(out, "default", field, defaults);
    put_value(out, field, defaults);
    json_end_object(out);
}

static void put_fields(json_writer *out, const orr_record *record, const void *defaults)
{
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++)
        put_field(out, field->name, field, field->help, defaults);
}

// A closed object of a record's fields and some more members.
static void put_record(json_writer *out, const char *key, const orr_record *record, const void *defaults,
                       const char *more)
{
    begin_closed(out, key, NULL);
    put_fields(out, record, defaults);
    put(out, more);
    end_closed(out);
}

static void put_places(json_writer *out)
{
    spelled_record spelled;
    orr_planet_def planet = orr_default_planet_def();
    put_record(out, "at", spell_ground_place(&spelled), &(orr_place){0}, "'planet':" REF("planet_reference"));
    put_record(out, "waypoint", spell_waypoint(&spelled), NULL,
               "'at':" DESCRIBED("at", "In place of position: it goes there round the planet, upright"));
    begin_closed(out, "repeat_step", WORDS("count"));
    put(out, "'count':{'type':'integer','minimum':1},'position':" REF("vector"));
    put_fields(out, spell_ground_place(&spelled), NULL);
    end_closed(out);
    begin_closed(out, "spawn", NULL);
    put(out, place_members);
    end_closed(out);
    planet.terrain.type = ORR_TERRAIN_NOISE;
    put_record(out, "terrain", spell_terrain(&spelled), &planet.terrain, height_map_member);
    begin_closed(out, "planet", WORDS("radius"));
    put_fields(out, spell_planet(&spelled), &planet);
    put_loose_keys(out, WORDS("name", "color"));
    put(out, "'terrain':" REF("terrain"));
    end_closed(out);
}

static void put_defaults(json_writer *out)
{
    const orr_record *record = orr_describe(ORR_DESCRIBE_ENTITY_DEF);
    orr_entity_def player = orr_default_entity_def(ORR_PLAYER), car = orr_default_entity_def(ORR_CAR);
    put_record(out, "player_tuning", nested_record(record, "player"), &player.player, "'bones':{}");
    put_record(out, "camera", nested_record(record, "camera"), &player.camera, "");
    put_record(out, "car_tuning", nested_record(record, "car"), &car.car, "");
    begin_closed(out, "defaults", NULL);
    for (int32_t kind = 0; kind < ORR_KIND_COUNT; kind++) {
        spelled_record spelled;
        orr_entity_def def = orr_default_entity_def((orr_kind)kind);
        put_record(out, kind_names[kind], spell_defaults(&spelled, kind), &def, "");
    }
    end_closed(out);
}

static void put_kind(json_writer *out, int32_t kind)
{
    spelled_record spelled;
    orr_entity_def def = orr_default_entity_def((orr_kind)kind);
    const char *const *keys = syntax_of(kind)->keys;
    begin_closed(out, "then", syntax_of(kind)->required ? WORDS(syntax_of(kind)->required) : NULL);
    put(out, "'kind':{}");
    put_loose_keys(out, keys);
    put_fields(out, spell_definition(&spelled, kind), &def);
    for (const orr_argument *motion = command_at(ORR_SET_VELOCITY)->arguments; motion->key; motion++)
        if (find_word(keys, motion->key) >= 0)
            put_field(out, motion->key, &motion->field, "Initial, in world axes", NULL);
    end_closed(out);
}

static void put_argument(json_writer *out, const orr_argument *argument)
{
    if (argument->form == ORR_ARGUMENT_VALUE) {
        put_field(out, argument->key, &argument->field, argument->field.help, NULL);
    } else if (argument->form == ORR_ARGUMENT_INPUT) {
        put(out, input_members);
    } else if (argument->form == ORR_ARGUMENT_ENTITY) {
        json_begin_object(out, argument->key);
        put(out, "'allOf':[" REF("reference_or_null") "]");
        json_string(out, "description", argument->field.help);
        json_end_object(out);
    } else {
        put_loose_keys(out, WORDS(argument->key, argument->form == ORR_ARGUMENT_PLACE ? "respawn" : NULL));
    }
}

static void put_command(json_writer *out, int32_t index)
{
    const orr_command_info *info = command_at((uint32_t)index);
    bool spawns = command_argument(info, ORR_ARGUMENT_NEW_ENTITY), for_room = command_may_lack_entity(info);
    put(out, spawns || for_room ? "'then':{'required':['tick'" : "'then':{'required':['tick','entity'");
    for (const orr_argument *argument = info->arguments; argument->key; argument++)
        if (argument->if_absent == ORR_ABSENT_ERROR)
            json_string(out, NULL, argument->key);
    json_end_array(out);
    // A definition's keys depend on the entity's kind.
    json_bool(out, "additionalProperties", command_argument(info, ORR_ARGUMENT_DEFINITION));
    put(out, "'properties':{'command':{}");
    put(out, spawns     ? "'entity':" REF("entity")
             : for_room ? "'entity':" REF("reference_or_null")
                        : "'entity':" REF("reference"));
    put(out, tick_member);
    if (info == &set_looks_command)
        put(out, new_looks_members);
    else
        for (const orr_argument *argument = info->arguments; argument->key; argument++)
            put_argument(out, argument);
    end_closed(out);
}

// An object whose other keys depend on which of `names` its `tag` is.
static void put_union(json_writer *out, const char *key, const char *tag, const char *const *names,
                      void (*put_case)(json_writer *, int32_t))
{
    json_begin_object(out, key);
    put_words(out, "required", WORDS(tag));
    put(out, "'type':'object','properties':{");
    json_begin_object(out, tag);
    put_words(out, "enum", names);
    end_closed(out);
    json_begin_array(out, "allOf");
    for (int32_t i = 0; names[i]; i++) {
        put(out, "{'if':{");
        put_words(out, "required", WORDS(tag));
        json_begin_object(out, "properties");
        json_begin_object(out, tag);
        json_string(out, "const", names[i]);
        json_append(out, "}}}", 3);
        put_case(out, i);
        json_end_object(out);
    }
    json_end_array(out);
    json_end_object(out);
}

static void put_expectation(json_writer *out)
{
    static const char *const types[] = {[MEASURED_NUMBER] = "'allOf':[" REF("range") "]",
                                        [MEASURED_FLAG] = "'type':'boolean'",
                                        [MEASURED_CHOICE] = "",
                                        [MEASURED_PLANET] = "'allOf':[" REF("planet_reference") "]",
                                        [MEASURED_ENTITY] = "'allOf':[" REF("reference") "]"};
    begin_closed(out, "expectation", NULL);
    put(out, expectation_members);
    for (const measure_info *info = measures; info < measures + MEASURE_TOTAL; info++) {
        json_begin_object(out, info->key);
        json_string(out, "description", info->help);
        put(out, types[info->type]);
        // The rules may declare more events.
        if (info == &measures[MEASURE_EVENT])
            put(out, "'type':'string'");
        if (info->choices)
            put_words(out, info == &measures[MEASURE_EVENT] ? "examples" : "enum", info->choices);
        json_end_object(out);
    }
    json_end_object(out);
    put(out,
        "'oneOf':[{'required':['at']},{'required':['by']},{'required':['always']},{'required':['never']}]");
    json_end_object(out);
}

static void put_definitions(json_writer *out)
{
    word_list commands = command_names();
    json_begin_object(out, "definitions");
    put(out, basics);
    put(out, shapes);
    put_places(out);
    put_defaults(out);
    put_union(out, "entity", "kind", kind_names, put_kind);
    put_union(out, "command", "command", commands.words, put_command);
    begin_closed(out, "input", WORDS("tick", "entity"));
    put(out, tick_member);
    put(out, "'entity':" REF("reference"));
    put(out, input_members);
    put(out, lag_member);
    end_closed(out);
    put_expectation(out);
    json_end_object(out);
}

void scenario_schema_write(json_writer *out)
{
    spelled_record spelled;
    orr_world_def world = orr_default_world_def();
    put(out, "{'$schema':'http://json-schema.org/draft-07/schema#','title':'Orrery scenario',"
             "'allowComments':true,'allowTrailingCommas':true,'required':['planets']," CLOSED "{");
    put(out, root_members);
    put_loose_keys(out, WORDS("color", "data", "fields"));
    put_fields(out, spell_world(&spelled), &world);
    json_end_object(out);
    put_definitions(out);
    json_end_object(out);
}
