#include "sim/rules/calls.h"

#include "sim/state/codec.h"
#include "sim/state/record.h"

#define MAX_PARAMETERS 32

const char bad_address[] = "a call is given an address outside the memory";
const char bad_handle[] = "a call is given a handle that was never declared";

const rules_call *const call_groups[] = {declare_calls, state_calls, frame_calls, view_calls,
                                         command_calls, event_calls, math_calls,  NULL};
const orr_record *const rules_records[] = {&input_record, &entity_view_record, &hit_view_record,
                                           &event_view_record, NULL};

const rules_call rules_hooks[HOOK_COUNT] = {
    [HOOK_SETUP] = {"on_setup", "", "",
                    .help = "Once, as the module is loaded. Every other hook starts from the memory that it "
                            "leaves."},
    [HOOK_START] = {"on_start", "", "", .help = "Before anything else in the match's first tick."},
    [HOOK_FRAME] = {"on_frame", "", "int player, int held, int pressed",
                    .help = "For each player, in every tick, before anything moves. It is given the buttons "
                            "that are held, and those of them that were not in the last tick."},
    [HOOK_EVENT] = {"on_event", "", "int type, int entity, int other, number amount",
                    .help = "For each event, in order, once whatever caused it has ended."},
    [HOOK_TICK] = {"on_tick", "", "", .help = "At the end of every tick, after its events."},
};

static wasm_bytes bytes_of(const char *text, size_t size)
{
    return (wasm_bytes){(const unsigned char *)text, (uint32_t)size};
}

const rules_call *find_call(wasm_bytes name)
{
    for (const rules_call *const *group = call_groups; *group; group++)
        for (const rules_call *call = *group; call->name; call++)
            if (wasm_bytes_equal(name, bytes_of(call->name, strlen(call->name))))
                return call;
    return NULL;
}

static bool is_word(const char *text, const char *word)
{
    return strcspn(text, " ") == strlen(word) && strncmp(text, word, strlen(word)) == 0;
}

static wasm_bytes types_of(const char *list, unsigned char *types)
{
    uint32_t count = 0;
    for (; *list; list += strcspn(list, ","), list += strspn(list, ", ")) {
        bool is_float = is_word(list, "number") || is_word(list, "vector");
        uint32_t values = is_word(list, "vector")                                     ? 3
                          : is_float || is_word(list, "int") || is_word(list, "bool") ? 1
                                                                                      : 2;
        assert(count + values <= MAX_PARAMETERS);
        memset(types + count, is_float ? WASM_F64 : WASM_I32, values);
        count += values;
    }
    return (wasm_bytes){types, count};
}

bool has_signature(const rules_call *call, const wasm_signature *signature)
{
    unsigned char parameters[MAX_PARAMETERS], results[MAX_PARAMETERS];
    return wasm_bytes_equal(signature->parameters, types_of(call->parameters, parameters)) &&
           wasm_bytes_equal(signature->results, types_of(call->result, results));
}

const char *run_call(void *user, wasm_instance *instance, uint32_t function, uint64_t *values)
{
    rules *r = user;
    const rules_call *call = r->imports[function];
    r->instance = instance; // which a module's start function runs before we have
    if (!(call->hooks >> r->hook & 1)) {
        r->subject = call->name;
        return call->hooks == IN_SETUP   ? "may be called only in on_setup"
               : call->hooks == IN_FRAME ? "may be called only in on_frame"
               : call->hooks == IN_EVENT ? "may be called only in on_event"
                                         : "may not be called in on_setup";
    }
    return wasm_spend(instance, call->fuel) ? call->run(r, values) : wasm_no_fuel;
}

const char *read_text(const rules *r, const uint64_t *span, wasm_bytes *text)
{
    *text = (wasm_bytes){wasm_readable(r->instance, (uint32_t)span[0], span[1]), (uint32_t)span[1]};
    return !text->bytes                           ? bad_address
           : text->size > MAX_TEXT_BYTES          ? "a text is longer than 4096 bytes"
           : !wasm_spend(r->instance, text->size) ? wasm_no_fuel
           : !wasm_is_utf8(*text) || memchr(text->bytes, 0, text->size)
               ? "a text is not UTF-8, or holds a zero"
               : NULL;
}

const char *write_struct(rules *r, const uint64_t *span, const orr_record *record, const void *value)
{
    assert(covers_every_byte(record));
    uint32_t size = span[1] < record->size ? (uint32_t)span[1] : record->size;
    unsigned char *bytes = wasm_writable(r->instance, (uint32_t)span[0], size);
    if (!bytes)
        return bad_address;
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    memcpy(bytes, value, size);
#else
    unsigned char whole[MAX_ROW_SIZE];
    write_record(&(byte_writer){whole, sizeof whole, 0}, record, value);
    memcpy(bytes, whole, size);
#endif
    return NULL;
}

const char *trap_with(rules *r, const orr_error *refusal)
{
    memcpy(r->refused_field, refusal->field, sizeof r->refused_field);
    r->subject = r->refused_field;
    return refusal->reason;
}

bool store_number(const orr_field *field, void *item, double number)
{
    if (!(number >= field->min && number <= field->max) ||
        (field->type != ORR_F64 && floor(number) != number))
        return false;
    if (field->type == ORR_F64)
        memcpy(item, &number, sizeof number);
    else if (field->type == ORR_BOOL)
        *(bool *)item = number != 0;
    else if (field->type == ORR_I32)
        *(int32_t *)item = (int32_t)number;
    else if (field->type == ORR_U32)
        *(uint32_t *)item = (uint32_t)number;
    else
        return false;
    return true;
}

const char *set_property(rules *r, const property *changed, orr_entity_def *def, double value)
{
    bool has_it = changed->kinds >> def->kind & 1;
    if (has_it && store_number(changed->field, (unsigned char *)def + changed->offset, value))
        return NULL;
    r->subject = changed->path;
    return has_it ? "is set out of its range" : "is not a property of that kind of entity";
}
