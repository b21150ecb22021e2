// The interpreter behind a line protocol, for driver.py. It needs only the C library, so it runs on any
// target. Numbers are in hex, and so are names, after an x. Each command is answered by one line.
#include "sim/rules/wasm/instance.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_MODULES 4096
#define MAX_VALUES 128
#define FUEL 1000000000

// What an imported function is. With no instance, it prints its arguments.
typedef struct link {
    wasm_instance *instance;
    uint32_t function;
} link;

typedef struct loaded {
    wasm_module *module;
    wasm_instance *instance;
    link *links;
} loaded;

static loaded modules[MAX_MODULES];
static uint32_t module_count;

static uint64_t next_number(void)
{
    return strtoull(strtok(NULL, " \n"), NULL, 16);
}

// Decodes it in place.
static wasm_bytes next_bytes(void)
{
    char *text = strtok(NULL, " \n");
    uint32_t size = 0;
    for (const char *digits = text + 1; *digits; digits += 2)
        text[size++] = (char)strtoul((char[]){digits[0], digits[1], 0}, NULL, 16);
    return (wasm_bytes){(const unsigned char *)text, size};
}

static void print_bytes(wasm_bytes bytes)
{
    printf(" x");
    for (uint32_t i = 0; i < bytes.size; i++)
        printf("%02x", bytes.bytes[i]);
}

static void print_values(const uint64_t *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        printf(" %" PRIx64, values[i]);
}

static const char *call_import(void *user, wasm_instance *instance, uint32_t function, uint64_t *values)
{
    const link *target = &((const loaded *)user)->links[function];
    wasm_error trap = {0};
    if (target->instance) {
        wasm_call(target->instance, target->function, values, &(uint64_t){FUEL}, &trap);
        return trap.reason;
    }
    print_values(values, wasm_signature_of(instance->module, function)->parameters.size);
    printf(";");
    return NULL;
}

static void load(void)
{
    wasm_bytes bytes = next_bytes();
    wasm_error error;
    if (module_count == MAX_MODULES)
        abort();
    if ((modules[module_count].module = wasm_load(bytes.bytes, bytes.size, &error)))
        printf("ok %" PRIx32, module_count++);
    else
        printf("no %s", error.reason);
}

static void list_imports(loaded *m)
{
    printf("ok");
    const wasm_import *import;
    for (uint32_t i = 0; (import = wasm_import_at(m->module, i)); i++) {
        print_bytes(import->module);
        print_bytes(import->name);
        printf(" %x %x", (unsigned)import->space,
               import->space == WASM_GLOBAL && m->module->globals[import->index].is_mutable);
    }
}

static void list_functions(loaded *m)
{
    printf("ok");
    for (const wasm_export *e = m->module->exports; e && e < m->module->exports + m->module->export_count;
         e++) {
        if (e->space != WASM_FUNCTION)
            continue;
        print_bytes(e->name);
        print_bytes(wasm_signature_of(m->module, e->index)->parameters);
        print_bytes(wasm_signature_of(m->module, e->index)->results);
    }
}

static uint32_t next_export(const loaded *m, wasm_space space)
{
    uint32_t index;
    if (!wasm_find_export(m->module, next_bytes(), space, &index))
        abort();
    return index;
}

// A function is 0, or a module's number + 1 and an export's name. A table or a memory is its limits.
static void read_import(loaded *m, const wasm_import *import, uint64_t *globals)
{
    uint64_t first = next_number();
    if (import->space == WASM_GLOBAL)
        globals[import->index] = first;
    else if (import->space != WASM_FUNCTION)
        *(import->space == WASM_TABLE ? &m->module->tables[import->index].limits : &m->module->memory) =
            (size_limits){(uint32_t)first, (uint32_t)next_number()};
    else if (first)
        m->links[import->index] =
            (link){modules[first - 1].instance, next_export(&modules[first - 1], WASM_FUNCTION)};
}

static void instantiate(loaded *m)
{
    uint64_t *globals = calloc(m->module->import_count + 1, sizeof *globals);
    m->links = calloc(m->module->import_count + 1, sizeof *m->links);
    for (uint32_t i = 0; i < m->module->import_count; i++)
        read_import(m, wasm_import_at(m->module, i), globals);
    wasm_host host = {call_import, m, globals, .max_pages = 1024, .max_table_size = 65536};
    wasm_error error;
    m->instance = wasm_instantiate(m->module, &host, &(uint64_t){FUEL}, &error);
    if (m->instance && wasm_save(m->instance))
        printf("ok");
    else
        printf("no %s", error.reason);
    free(globals);
}

static void call(loaded *m)
{
    uint32_t function = next_export(m, WASM_FUNCTION);
    const wasm_signature *signature = wasm_signature_of(m->module, function);
    uint64_t values[MAX_VALUES], fuel = FUEL;
    for (uint32_t i = 0; i < signature->parameters.size; i++)
        values[i] = next_number();
    wasm_error trap;
    if (!wasm_call(m->instance, function, values, &fuel, &trap)) {
        printf("no %s", trap.reason);
        return;
    }
    printf("ok");
    print_values(values, signature->results.size);
}

static void get(loaded *m)
{
    printf("ok %" PRIx64, wasm_global(m->instance, next_export(m, WASM_GLOBAL)));
}

static void hash_memory(loaded *m)
{
    uint32_t hash = 0;
    for (uint64_t i = 0; i < m->instance->memory_size; i++)
        hash = hash * 31 + m->instance->memory[i];
    printf("ok %" PRIx32, hash);
}

static void restore(loaded *m)
{
    wasm_restore(m->instance);
    printf("ok");
}

static void obey(const char *command)
{
    static const struct {
        const char *name;
        void (*run)(loaded *m);
    } commands[] = {{"imports", list_imports},
                    {"functions", list_functions},
                    {"instantiate", instantiate},
                    {"call", call},
                    {"get", get},
                    {"memory", hash_memory},
                    {"restore", restore}};
    if (strcmp(command, "load") == 0)
        load();
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strcmp(command, commands[i].name) == 0)
            commands[i].run(&modules[next_number()]);
}

int main(void)
{
    static char line[2 * WASM_MAX_MODULE_BYTES + 64];
    while (fgets(line, sizeof line, stdin)) {
        obey(strtok(line, " \n"));
        puts("");
        fflush(stdout);
    }
    for (loaded *m = modules; m < modules + module_count; m++) {
        wasm_free_instance(m->instance);
        wasm_free_module(m->module);
        free(m->links);
    }
    return 0;
}
