// What a host may ask of a module.
#include "sim/rules/wasm/module.h"

#define HEADER_BYTES 8
#define FUNCTION_NAMES 1 // a subsection of the name section

wasm_bytes wasm_source(const wasm_module *module)
{
    return module->source;
}

const wasm_import *wasm_import_at(const wasm_module *module, uint32_t i)
{
    return i < module->import_count ? &module->imports[i] : NULL;
}

wasm_bytes wasm_export_name(const wasm_module *module, uint32_t i)
{
    return i < module->export_count ? module->exports[i].name : (wasm_bytes){0};
}

bool wasm_find_export(const wasm_module *module, wasm_bytes name, wasm_space space, uint32_t *index)
{
    for (uint32_t i = 0; i < module->export_count; i++) {
        if (module->exports[i].space == space && wasm_bytes_equal(module->exports[i].name, name)) {
            *index = module->exports[i].index;
            return true;
        }
    }
    return false;
}

const wasm_signature *wasm_signature_of(const wasm_module *module, uint32_t function)
{
    return &module->functions[function].type->signature;
}

static wasm_reader reader_of(wasm_bytes part, wasm_error *error)
{
    return (wasm_reader){part.bytes, part.bytes, part.bytes + part.size, error};
}

// `bytes` is NULL if there is none of that name.
static wasm_bytes custom_section(const wasm_module *module, wasm_bytes name)
{
    wasm_error never = {0};
    wasm_reader in = reader_of(module->source, &never);
    for (in.at += HEADER_BYTES; in.at < in.end;) {
        bool custom = read_byte(&in) == 0;
        wasm_reader section = read_part(&in);
        if (custom && wasm_bytes_equal(read_bytes(&section), name))
            return (wasm_bytes){section.at, (uint32_t)(section.end - section.at)};
    }
    return (wasm_bytes){0};
}

// The format lets a malformed name section be ignored.
static void read_names(wasm_module *module, wasm_bytes section)
{
    wasm_error fault = {0};
    for (wasm_reader in = reader_of(section, &fault); in.at < in.end && !fault.reason;) {
        bool wanted = read_byte(&in) == FUNCTION_NAMES;
        wasm_reader names = read_part(&in);
        for (uint32_t left = wanted ? read_u32(&names) : 0; left > 0 && !fault.reason; left--) {
            uint32_t index = read_u32(&names);
            wasm_bytes name = read_bytes(&names);
            if (index < module->counts[WASM_FUNCTION])
                module->functions[index].name = name;
        }
    }
}

void name_functions(wasm_module *module)
{
    wasm_bytes section = custom_section(module, (wasm_bytes){(const unsigned char *)"name", 4});
    if (section.bytes)
        read_names(module, section);
    for (uint32_t i = 0; i < module->export_count; i++) {
        const wasm_export *export = &module->exports[i];
        if (export->space == WASM_FUNCTION && !module->functions[export->index].name.size)
            module->functions[export->index].name = export->name;
    }
}

wasm_bytes wasm_function_name(const wasm_module *module, uint32_t function)
{
    return module->functions[function].name;
}
