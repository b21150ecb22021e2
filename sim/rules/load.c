// Gives a world its rules: loads a module, links it, sets it up, and carries over what earlier rules kept.
#include "sim/rules/load.h"

#include <stdlib.h>

#include "sim/math/error.h"
#include "sim/math/mix.h"
#include "sim/rules/calls.h"
#include "sim/rules/carry_over.h"
#include "sim/rules/events.h"

#define SETUP_FUEL 50000000
#define HOOK_NAMES "on_setup, on_start, on_frame, on_event and on_tick"

static wasm_bytes bytes_of(const char *text)
{
    return (wasm_bytes){(const unsigned char *)text, (uint32_t)strlen(text)};
}

// The error's field says where.
static orr_status refuse_module(const rules *r, const wasm_error *fault, orr_error *error)
{
    if (fault->reason == wasm_no_memory)
        return out_of_memory(error);
    refuse(error, ORR_INVALID, NULL, fault->reason);
    char *where = error->field;
    if (fault->function != WASM_NO_FUNCTION) {
        append_function(where, sizeof error->field, r->module, fault->function);
        append_words(where, sizeof error->field, r->module ? ":" : ", ");
    }
    if (!r->module) {
        append_words(where, sizeof error->field, "byte ");
        append_number(where, sizeof error->field, fault->offset);
        append_words(where, sizeof error->field, ":");
    } else if (r->subject) {
        append_words(where, sizeof error->field, " ");
        append_words(where, sizeof error->field, r->subject);
    }
    return ORR_INVALID;
}

static orr_status refuse_import(const wasm_import *import, const char *reason, orr_error *error)
{
    refuse(error, ORR_INVALID, "the import ", reason);
    append_printable(error->field, sizeof error->field, import->module);
    append_words(error->field, sizeof error->field, ".");
    append_printable(error->field, sizeof error->field, import->name);
    return ORR_INVALID;
}

static orr_status link_imports(rules *r, orr_error *error)
{
    uint32_t count = 0;
    while (wasm_import_at(r->module, count))
        count++;
    if (!(r->imports = calloc(count + 1, sizeof(const rules_call *))))
        return out_of_memory(error);
    for (uint32_t i = 0; i < count; i++) {
        const wasm_import *import = wasm_import_at(r->module, i);
        if (import->space != WASM_FUNCTION || !wasm_bytes_equal(import->module, bytes_of(INTERFACE_NAME)))
            return refuse_import(
                import, "is not a function of " INTERFACE_NAME ", and rules may have nothing else", error);
        if (!(r->imports[i] = find_call(import->name)))
            return refuse_import(import, "is not a call that this release has", error);
        if (!has_signature(r->imports[i], wasm_signature_of(r->module, import->index)))
            return refuse_import(import, "has the wrong parameters or result", error);
    }
    return ORR_OK;
}

// Such as on_tik or onTick, which would otherwise never run and never say so.
static bool is_misspelt_hook(wasm_bytes name)
{
    for (hook_id hook = 0; hook < HOOK_COUNT; hook++)
        if (wasm_bytes_equal(name, bytes_of(rules_hooks[hook].name)))
            return false;
    return name.size > 2 && memcmp(name.bytes, "on", 2) == 0 &&
           (name.bytes[2] == '_' || (name.bytes[2] >= 'A' && name.bytes[2] <= 'Z'));
}

static orr_status check_exports(const rules *r, orr_error *error)
{
    wasm_bytes name;
    for (uint32_t i = 0; (name = wasm_export_name(r->module, i)).bytes; i++) {
        if (is_misspelt_hook(name)) {
            refuse(error, ORR_INVALID, "the export ", "is not a hook; they are " HOOK_NAMES);
            append_printable(error->field, sizeof error->field, name);
            return ORR_INVALID;
        }
    }
    return ORR_OK;
}

static orr_status find_hooks(rules *r, orr_error *error)
{
    bool has_any = false;
    for (hook_id hook = 0; hook < HOOK_COUNT; hook++) {
        const rules_call *about = &rules_hooks[hook];
        r->hooks[hook] = WASM_NO_FUNCTION;
        if (!wasm_find_export(r->module, bytes_of(about->name), WASM_FUNCTION, &r->hooks[hook]))
            continue;
        if (!has_signature(about, wasm_signature_of(r->module, r->hooks[hook])))
            return refuse(error, ORR_INVALID, about->name, "has the wrong parameters or result");
        has_any = true;
    }
    return has_any ? ORR_OK : refuse(error, ORR_INVALID, NULL, "it exports none of " HOOK_NAMES);
}

// Toolchains that follow WASI's convention for libraries run their constructors from _initialize.
static orr_status set_up(rules *r, orr_error *error)
{
    wasm_host host = {
        .call = run_call, .user = r, .max_pages = MAX_MEMORY_PAGES, .max_table_size = MAX_TABLE_SIZE};
    uint64_t fuel = SETUP_FUEL;
    uint32_t first[] = {WASM_NO_FUNCTION, r->hooks[HOOK_SETUP]};
    if (wasm_find_export(r->module, bytes_of("_initialize"), WASM_FUNCTION, &first[0]) &&
        !has_signature(&rules_hooks[HOOK_SETUP], wasm_signature_of(r->module, first[0])))
        return refuse(error, ORR_INVALID, "_initialize", "has the wrong parameters or result");
    wasm_error fault;
    r->hook = HOOK_SETUP;
    if (!(r->instance = wasm_instantiate(r->module, &host, &fuel, &fault)))
        return refuse_module(r, &fault, error);
    for (int i = 0; i < 2; i++)
        if (first[i] != WASM_NO_FUNCTION && !wasm_call(r->instance, first[i], NULL, &fuel, &fault))
            return refuse_module(r, &fault, error);
    return wasm_save(r->instance) ? ORR_OK : out_of_memory(error);
}

static orr_status define_templates(rules *r, const orr_rules_def *def, orr_error *error)
{
    for (orr_template *t = r->templates; t < r->templates + r->template_count; t++) {
        uint32_t i = 0;
        while (i < def->template_count && strcmp(def->templates[i].name, t->name) != 0)
            i++;
        if (i == def->template_count) {
            refuse(error, ORR_INVALID, "the template ", "is declared, and there is none of that name");
            append_words(error->field, sizeof error->field, t->name);
            return ORR_INVALID;
        }
        uint32_t index;
        if (orr_define(r->world, def->templates[i].def, &index, error) != ORR_OK)
            return blame(error, "templates", i);
        definition *d = r->world->definitions.items[index];
        d->is_pinned = true;
        t->def = &d->def;
        r->about.hash = mix(r->about.hash, d->hash);
    }
    r->about.def.template_count = r->template_count;
    return ORR_OK;
}

static orr_status load(rules *r, const orr_rules_def *def, orr_error *error)
{
    wasm_error fault;
    if (def->fuel < ORR_MIN_FUEL || def->fuel > ORR_MAX_FUEL)
        return refuse(error, ORR_INVALID, "fuel", "is out of range");
    if (!(r->module = wasm_load(def->module, def->size, &fault)))
        return refuse_module(r, &fault, error);
    wasm_bytes source = wasm_source(r->module);
    r->about = (orr_rules){{source.bytes, source.size, r->templates, 0, def->fuel}, .hash = def->fuel};
    for (uint32_t i = 0; i < source.size; i++)
        r->about.hash = mix(r->about.hash, source.bytes[i]);
    r->frames = malloc((r->world->def.limits.players + 1) * sizeof *r->frames);
    r->tweaks = malloc(MAX_TWEAKS * sizeof *r->tweaks);
    if (!r->frames || !r->tweaks)
        return out_of_memory(error);
    if (link_imports(r, error) != ORR_OK || check_exports(r, error) != ORR_OK ||
        find_hooks(r, error) != ORR_OK || set_up(r, error) != ORR_OK)
        return error->status;
    return define_templates(r, def, error);
}

static bool reserve_rows(orr_world *world, table_id id, uint32_t capacity)
{
    void *rows = world->tables[id].capacity ? NULL : reserve(world, capacity, table_list[id].record->size);
    if (rows)
        world->tables[id] = (table){rows, 0, capacity};
    return world->tables[id].capacity > 0;
}

// A world pays for these only once it has rules.
static bool reserve_for_rules(orr_world *world)
{
    uint32_t tunable = world->def.limits.players + world->def.limits.cars;
    return world->tuned.slots || (reserve_rows(world, TABLE_FIELDS, MAX_FIELD_VALUES) &&
                                  reserve_rows(world, TABLE_TIMERS, MAX_TIMERS) &&
                                  reserve_rows(world, TABLE_HISTORY, MAX_PAST_POSES) &&
                                  (world->tuned.ids = reserve(world, tunable, sizeof(orr_id))) &&
                                  (world->tuned.slots = reserve(world, tunable, TUNED_SLOT_BYTES)));
}

void free_rules(rules *r)
{
    if (!r)
        return;
    wasm_free_instance(r->instance);
    wasm_free_module(r->module);
    free((void *)r->imports);
    free(r->frames);
    free(r->tweaks);
    free(r);
}

orr_rules_def orr_default_rules_def(void)
{
    return (orr_rules_def){.fuel = 2000000};
}

orr_status orr_set_rules(orr_world *world, const orr_rules_def *def, orr_error *error)
{
    orr_error unread;
    error = error ? error : &unread;
    rules *r = calloc(1, sizeof *r);
    if (!r)
        return out_of_memory(error);
    r->world = world;
    orr_status status = load(r, def, error);
    if (status == ORR_OK)
        status = !reserve_for_rules(world) ? out_of_memory(error)
                 : world->rules            ? carry_over(world->rules, r, error)
                                           : ORR_OK;
    if (status != ORR_OK) {
        free_rules(r);
        return status;
    }
    orr_clear_events(world); // whose names are the old rules'
    free_rules(world->rules);
    world->rules = r;
    world->rules_loads++;
    return ORR_OK;
}

const orr_rules *orr_get_rules(const orr_world *world)
{
    return world->rules ? &world->rules->about : NULL;
}
