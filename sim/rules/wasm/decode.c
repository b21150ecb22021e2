// Reads and validates a module's sections, but for the functions' bodies.
#include "sim/rules/wasm/module.h"

#include <stdlib.h>
#include <string.h>

#define MAX_TYPES 4096
#define MAX_VALUES 128
#define MAX_IMPORTS 4096
#define MAX_EXPORTS 4096
#define MAX_FUNCTIONS 65536
#define MAX_TABLES 64
#define MAX_GLOBALS 1024
#define MAX_SEGMENTS 65536
#define MAX_PAGES 65536
#define FUNCTION_TYPE 0x60

const char wasm_no_memory[] = "there is not enough memory";

typedef struct allocation {
    struct allocation *next;
    max_align_t bytes[];
} allocation;

// A copy of `kept` items, followed by `more` zeroed ones. After a failure, `items` as they were.
static void *extend(wasm_module *module, wasm_reader *in, const void *items, uint32_t kept, uint32_t more,
                    size_t size)
{
    allocation *made = calloc(1, sizeof *made + ((size_t)kept + more) * size);
    if (!made) {
        require(in, false, wasm_no_memory);
        return (void *)items;
    }
    made->next = module->allocations;
    module->allocations = made;
    return kept ? memcpy(made->bytes, items, kept * size) : made->bytes;
}

#define EXTEND(list, kept, more)                                                                             \
    (module->list = extend(module, in, module->list, kept, more, sizeof *module->list))
#define EACH(i, count) for (uint32_t i = 0; (i) < (count) && !has_failed(in); (i)++)

static wasm_bytes read_types(wasm_reader *in)
{
    uint32_t count = read_count(in, MAX_VALUES, "a function has more than 128 parameters or results");
    wasm_bytes types = {in->at, count};
    EACH (i, count)
        read_value_type(in);
    return types;
}

static int compare_bytes(wasm_bytes a, wasm_bytes b)
{
    return a.size != b.size ? (a.size > b.size) - (a.size < b.size)
           : a.size         ? memcmp(a.bytes, b.bytes, a.size)
                            : 0;
}

static int compare_signatures(const wasm_signature *a, const wasm_signature *b)
{
    int order = compare_bytes(a->parameters, b->parameters);
    return order ? order : compare_bytes(a->results, b->results);
}

static int compare_types(const void *a, const void *b)
{
    return compare_signatures(&((const function_type *)a)->signature, &((const function_type *)b)->signature);
}

// Each type's `id` is its index until then.
static void identify_types(wasm_module *module, wasm_reader *in)
{
    function_type *sorted = extend(module, in, module->types, module->type_count, 0, sizeof *sorted);
    if (has_failed(in))
        return;
    qsort(sorted, module->type_count, sizeof *sorted, compare_types);
    for (uint32_t i = 0, id = 0; i < module->type_count; i++) {
        id += i > 0 && compare_types(&sorted[i - 1], &sorted[i]) != 0;
        module->types[sorted[i].id].id = id;
    }
}

static void read_type_section(wasm_module *module, wasm_reader *in)
{
    module->type_count = read_count(in, MAX_TYPES, "it has more than 4096 types");
    EXTEND(types, 0, module->type_count);
    EACH (i, module->type_count) {
        function_type *type = &module->types[i];
        require(in, read_byte(in) == FUNCTION_TYPE, "a type is not one of WebAssembly 2.0");
        type->signature.parameters = read_types(in);
        type->signature.results = read_types(in);
        type->id = i;
    }
    if (!has_failed(in))
        identify_types(module, in);
}

static size_limits read_limits(wasm_reader *in, uint32_t most)
{
    uint8_t has_max = read_byte(in);
    require(in, has_max <= 1, "a memory or table is shared or has 64-bit addresses");
    size_limits limits = {read_u32(in), most};
    limits.max = has_max ? read_u32(in) : most;
    require(in, limits.min <= limits.max && limits.max <= most,
            "a memory's or table's limits are out of order or range");
    return limits;
}

static uint32_t read_declared_function(wasm_module *module, wasm_reader *in)
{
    uint32_t index = read_index(in, module->counts[WASM_FUNCTION], "a function does not exist");
    if (!has_failed(in))
        module->functions[index].declared = true;
    return index;
}

static constant read_constant(wasm_module *module, wasm_reader *in, uint8_t wanted)
{
    constant result = {0};
    uint8_t op = read_byte(in), type = 0;
    if (op >= OP_I32_CONST && op <= OP_F64_CONST) {
        result.value = read_number(in, op, &type);
    } else if (op == OP_REF_NULL) {
        type = read_reference_type(in);
    } else if (op == OP_REF_FUNC) {
        type = WASM_FUNCREF;
        result.value = read_declared_function(module, in) + 1;
    } else if (op == OP_GLOBAL_GET) {
        result = (constant){read_index(in, module->imported[WASM_GLOBAL], "a global does not exist"), true};
        if (!has_failed(in) && !module->globals[result.value].is_mutable)
            type = module->globals[result.value].type;
    }
    require(in, type == wanted && read_byte(in) == OP_END,
            "an initial value is not one constant of the right type");
    return result;
}

static void make_room(wasm_module *module, wasm_reader *in, wasm_space space, uint32_t more)
{
    if (space == WASM_FUNCTION)
        EXTEND(functions, module->counts[space], more);
    else if (space == WASM_TABLE)
        EXTEND(tables, module->counts[space], more);
    else if (space != WASM_MEMORY)
        EXTEND(globals, module->counts[space], more);
}

// Reads the type of a function, table, memory or global, and gives it the next index.
static uint32_t declare(wasm_module *module, wasm_reader *in, wasm_space space)
{
    uint32_t index = module->counts[space]++;
    if (space == WASM_FUNCTION) {
        uint32_t type = read_index(in, module->type_count, "a type does not exist");
        if (require(in, index < MAX_FUNCTIONS, "it has more than 65536 functions"))
            module->functions[index].type = &module->types[type];
    } else if (space == WASM_TABLE) {
        require(in, index < MAX_TABLES, "it has more than 64 tables");
        module->tables[index].type = read_reference_type(in);
        module->tables[index].limits = read_limits(in, UINT32_MAX);
    } else if (space == WASM_MEMORY) {
        require(in, index == 0, "it has more than one memory");
        module->memory = read_limits(in, MAX_PAGES);
    } else {
        require(in, index < MAX_GLOBALS, "it has more than 1024 globals");
        module->globals[index].type = read_value_type(in);
        uint8_t mutability = read_byte(in);
        require(in, mutability <= 1, "a global is neither constant nor mutable");
        module->globals[index].is_mutable = mutability;
    }
    return index;
}

static wasm_space read_space(wasm_reader *in)
{
    uint8_t space = read_byte(in);
    return require(in, space < WASM_SPACE_COUNT, "an import or export is of no kind in WebAssembly 2.0")
               ? (wasm_space)space
               : WASM_FUNCTION;
}

static void read_import_section(wasm_module *module, wasm_reader *in)
{
    module->import_count = read_count(in, MAX_IMPORTS, "it has more than 4096 imports");
    EXTEND(imports, 0, module->import_count);
    EACH (space, WASM_SPACE_COUNT)
        make_room(module, in, (wasm_space)space, module->import_count);
    EACH (i, module->import_count) {
        wasm_import *import = &module->imports[i];
        import->module = read_name(in);
        import->name = read_name(in);
        import->space = read_space(in);
        import->index = declare(module, in, import->space);
        module->imported[import->space]++;
    }
}

static void read_declarations(wasm_module *module, wasm_reader *in, wasm_space space)
{
    uint32_t count = read_count(in, MAX_FUNCTIONS, "a section has more than 65536 entries");
    make_room(module, in, space, count);
    EACH (i, count) {
        uint32_t index = declare(module, in, space);
        if (space == WASM_GLOBAL)
            module->globals[index].initial = read_constant(module, in, module->globals[index].type);
    }
}

static int compare_exports(const void *a, const void *b)
{
    return compare_bytes(((const wasm_export *)a)->name, ((const wasm_export *)b)->name);
}

static void read_export_section(wasm_module *module, wasm_reader *in)
{
    module->export_count = read_count(in, MAX_EXPORTS, "it has more than 4096 exports");
    EXTEND(exports, 0, module->export_count);
    EACH (i, module->export_count) {
        wasm_export *export = &module->exports[i];
        export->name = read_name(in);
        export->space = read_space(in);
        export->index = export->space == WASM_FUNCTION ? read_declared_function(module, in)
                                                       : read_index(in, module->counts[export->space],
                                                                    "something exported does not exist");
    }
    if (!has_failed(in))
        qsort(module->exports, module->export_count, sizeof *module->exports, compare_exports);
    EACH (i, module->export_count)
        require(in, i == 0 || compare_exports(&module->exports[i - 1], &module->exports[i]) != 0,
                "two exports have one name");
}

static void read_start_section(wasm_module *module, wasm_reader *in)
{
    module->start = read_index(in, module->counts[WASM_FUNCTION], "the start function does not exist");
    if (!has_failed(in))
        require(in, compare_signatures(wasm_signature_of(module, module->start), &(wasm_signature){0}) == 0,
                "the start function has parameters or results");
}

enum {
    FLAG_NOT_ACTIVE = 1,
    FLAG_INDEXED = 2, // or, if it is not active, declarative
    FLAG_EXPRESSIONS = 4,
};

static uint32_t read_segment_head(wasm_module *module, wasm_reader *in, wasm_space space, uint32_t flag_limit,
                                  segment *s)
{
    uint32_t flags = read_index(in, flag_limit, "a segment has unknown flags");
    if (flags & FLAG_NOT_ACTIVE) {
        s->mode = flags & FLAG_INDEXED ? SEGMENT_DECLARATIVE : SEGMENT_PASSIVE;
        return flags;
    }
    s->table = flags & FLAG_INDEXED ? read_u32(in) : 0;
    require(in, s->table < module->counts[space], "a segment's table or memory does not exist");
    s->offset = read_constant(module, in, WASM_I32);
    return flags;
}

static void read_element_segment(wasm_module *module, wasm_reader *in, segment *s)
{
    uint32_t flags = read_segment_head(module, in, WASM_TABLE, 8, s);
    bool typed = flags & (FLAG_NOT_ACTIVE | FLAG_INDEXED), expressions = flags & FLAG_EXPRESSIONS;
    s->type = typed && expressions ? read_reference_type(in) : WASM_FUNCREF;
    if (require(in, !typed || expressions || read_byte(in) == 0,
                "a segment's elements are of an unknown kind") &&
        s->mode == SEGMENT_ACTIVE)
        require(in, s->type == module->tables[s->table].type, "a segment's type is not its table's");
    s->size = read_count(in, UINT32_MAX, "");
    constant *elements = extend(module, in, NULL, 0, s->size, sizeof *elements);
    s->elements = elements;
    EACH (i, s->size)
        elements[i] = expressions ? read_constant(module, in, s->type)
                                  : (constant){read_declared_function(module, in) + 1};
}

static void read_element_section(wasm_module *module, wasm_reader *in)
{
    module->element_count = read_count(in, MAX_SEGMENTS, "it has more than 65536 element segments");
    EXTEND(elements, 0, module->element_count);
    EACH (i, module->element_count)
        read_element_segment(module, in, &module->elements[i]);
}

static const char wrong_data_count[] = "the data count is not the number of data segments";

static void read_data_section(wasm_module *module, wasm_reader *in)
{
    uint32_t count = read_count(in, MAX_SEGMENTS, "it has more than 65536 data segments");
    require(in, !module->has_data_count || count == module->data_count, wrong_data_count);
    module->data_count = count;
    EXTEND(data, 0, count);
    EACH (i, count) {
        read_segment_head(module, in, WASM_MEMORY, 3, &module->data[i]);
        wasm_bytes bytes = read_bytes(in);
        module->data[i].bytes = bytes.bytes;
        module->data[i].size = bytes.size;
    }
}

typedef enum section_id {
    SECTION_CUSTOM,
    SECTION_TYPE,
    SECTION_IMPORT,
    SECTION_FUNCTION,
    SECTION_TABLE,
    SECTION_MEMORY,
    SECTION_GLOBAL,
    SECTION_EXPORT,
    SECTION_START,
    SECTION_ELEMENT,
    SECTION_CODE,
    SECTION_DATA,
    SECTION_DATA_COUNT,
} section_id;

static void read_section(wasm_module *module, wasm_reader *in, uint8_t id)
{
    static void (*const readers[])(wasm_module *, wasm_reader *) = {
        [SECTION_TYPE] = read_type_section,       [SECTION_IMPORT] = read_import_section,
        [SECTION_EXPORT] = read_export_section,   [SECTION_START] = read_start_section,
        [SECTION_ELEMENT] = read_element_section, [SECTION_CODE] = compile_functions,
        [SECTION_DATA] = read_data_section,
    };
    if (id == SECTION_DATA_COUNT) {
        module->data_count = read_u32(in);
        module->has_data_count = true;
    } else if (id >= SECTION_FUNCTION && id <= SECTION_GLOBAL) {
        read_declarations(module, in, (wasm_space)(id - SECTION_FUNCTION));
    } else {
        readers[id](module, in);
    }
    require(in, in->at == in->end, "a section is longer than its contents");
}

static void read_sections(wasm_module *module, wasm_reader *in)
{
    require(in, read_little_endian(in, 4) == 0x6d736100, "it is not a WebAssembly binary");
    require(in, read_little_endian(in, 4) == 1,
            "it is a component, or of a later version than WebAssembly 2.0");
    for (int last_rank = 0; in->at < in->end && !has_failed(in);) {
        uint8_t id = read_byte(in);
        int rank = id == SECTION_DATA_COUNT ? 2 * SECTION_CODE - 1 : 2 * id;
        wasm_reader section = read_part(in);
        if (id == SECTION_CUSTOM) {
            read_name(&section);
        } else if (require(&section, id <= SECTION_DATA_COUNT, "a section is not one of WebAssembly 2.0") &&
                   require(&section, rank > last_rank, "a section is repeated or out of order")) {
            last_rank = rank;
            read_section(module, &section, id);
        }
    }
    require(in, module->code || module->counts[WASM_FUNCTION] == module->imported[WASM_FUNCTION],
            "its functions have no code");
    require(in, module->data || !module->data_count, wrong_data_count);
}

wasm_module *wasm_load(const void *bytes, size_t size, wasm_error *error)
{
    *error = (wasm_error){.function = WASM_NO_FUNCTION};
    wasm_reader in = {.error = error};
    wasm_module *module = calloc(1, sizeof *module);
    if (require(&in, size <= WASM_MAX_MODULE_BYTES, "it is larger than 4 MiB") &&
        require(&in, size >= 8, "it is not a WebAssembly binary") && require(&in, module, wasm_no_memory)) {
        module->start = WASM_NO_FUNCTION;
        module->source = (wasm_bytes){extend(module, &in, bytes, (uint32_t)size, 0, 1), (uint32_t)size};
        in = (wasm_reader){module->source.bytes, module->source.bytes, module->source.bytes + size, error};
        read_sections(module, &in);
    }
    if (has_failed(&in)) {
        wasm_free_module(module);
        return NULL;
    }
    name_functions(module);
    return module;
}

void wasm_free_module(wasm_module *module)
{
    if (!module)
        return;
    for (allocation *next; module->allocations; module->allocations = next) {
        next = module->allocations->next;
        free(module->allocations);
    }
    free(module->code);
    free(module);
}
