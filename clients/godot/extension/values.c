#include "clients/godot/extension/values.h"

#include "clients/core/mesh/orrery_mesh.h"

#include <stdlib.h>
#include <string.h>

#define TYPE(name) GDEXTENSION_VARIANT_TYPE_##name
// Godot finds a built-in method by the hash of its signature.
#define SIZE_HASH 3173160232
#define RESIZE_HASH 848867239

// Of Mesh.ArrayType
enum {
    ARRAY_VERTEX,
    ARRAY_NORMAL,
    ARRAY_TEX_UV = 4,
    ARRAY_TEX_UV2,
    ARRAY_INDEX = 12,
    ARRAY_MAX
};

static struct {
    const char *word;
    const char *indexer; // for arrays: the name of `item`
    size_t item_size;
    void *(*item)(void *array, GDExtensionInt index);
    GDExtensionPtrBuiltInMethod size, resize;
} types[TYPE(VARIANT_MAX)] = {
    [TYPE(NIL)] = {"void"},
    [TYPE(BOOL)] = {"bool"},
    [TYPE(INT)] = {"int"},
    [TYPE(FLOAT)] = {"float"},
    [TYPE(STRING)] = {"String"},
    [TYPE(ARRAY)] = {"mesh", "array_operator_index"},
    [TYPE(PACKED_BYTE_ARRAY)] = {"bytes", "packed_byte_array_operator_index", 1},
    [TYPE(PACKED_INT32_ARRAY)] = {"ints", "packed_int32_array_operator_index", 4},
    [TYPE(PACKED_FLOAT64_ARRAY)] = {"floats", "packed_float64_array_operator_index", 8},
    [TYPE(PACKED_VECTOR2_ARRAY)] = {NULL, "packed_vector2_array_operator_index", 2 * sizeof(float)},
    [TYPE(PACKED_VECTOR3_ARRAY)] = {NULL, "packed_vector3_array_operator_index", 3 * sizeof(float)},
};

static GDExtensionInterfaceGetProcAddress finder;
static GDExtensionInterfaceStringToUtf8Chars to_utf8;
static GDExtensionInterfaceStringNewWithUtf8Chars from_utf8;
static GDExtensionInterfaceVariantGetPtrDestructor destructor;

void (*godot_find(const char *name))(void)
{
    return finder(name);
}

static GDExtensionPtrBuiltInMethod builtin(GDExtensionVariantType type, const char *name, GDExtensionInt hash)
{
    opaque held = new_name(name);
    GDExtensionPtrBuiltInMethod found =
        GODOT(VariantGetPtrBuiltinMethod, variant_get_ptr_builtin_method)(type, &held, hash);
    destroy(TYPE(STRING_NAME), &held);
    return found;
}

void values_start(GDExtensionInterfaceGetProcAddress find)
{
    finder = find;
    to_utf8 = GODOT(StringToUtf8Chars, string_to_utf8_chars);
    from_utf8 = GODOT(StringNewWithUtf8Chars, string_new_with_utf8_chars);
    destructor = GODOT(VariantGetPtrDestructor, variant_get_ptr_destructor);
    for (GDExtensionVariantType type = 0; type < TYPE(VARIANT_MAX); type++) {
        if (!types[type].indexer)
            continue;
        types[type].item = (void *(*)(void *, GDExtensionInt))godot_find(types[type].indexer);
        types[type].size = builtin(type, "size", SIZE_HASH);
        types[type].resize = builtin(type, "resize", RESIZE_HASH);
    }
}

GDExtensionVariantType type_named(const char *word)
{
    for (GDExtensionVariantType type = 0; type < TYPE(VARIANT_MAX); type++)
        if (types[type].word && strcmp(types[type].word, word) == 0)
            return type;
    abort();
}

opaque new_name(const char *text)
{
    opaque name;
    GODOT(StringNameNewWithUtf8Chars, string_name_new_with_utf8_chars)(&name, text);
    return name;
}

opaque new_empty(GDExtensionVariantType type)
{
    opaque empty = {0};
    if (type != TYPE(NIL))
        GODOT(VariantGetPtrConstructor, variant_get_ptr_constructor)(type, 0)(&empty, NULL);
    return empty;
}

void destroy(GDExtensionVariantType type, opaque *held)
{
    if (type >= TYPE(STRING))
        destructor(type)(held);
}

void from_variant(GDExtensionVariantType type, opaque *to, const void *variant)
{
    GODOT(GetVariantToTypeConstructor, get_variant_to_type_constructor)(type)(to, (void *)variant);
}

void to_variant(GDExtensionVariantType type, void *variant, opaque *from)
{
    if (type != TYPE(NIL))
        GODOT(GetVariantFromTypeConstructor, get_variant_from_type_constructor)(type)(variant, from);
}

static char *read_text(const void *string)
{
    GDExtensionInt size = to_utf8(string, NULL, 0);
    char *text = calloc((size_t)size + 1, 1);
    if (!text)
        abort(); // as Godot itself does
    to_utf8(string, text, size);
    return text;
}

static value read_array(GDExtensionVariantType type, const void *array)
{
    int64_t count = 0;
    types[type].size((void *)array, NULL, &count, 0);
    return array_of(count > 0 ? types[type].item((void *)array, 0) : NULL, (uint32_t)count);
}

value read_value(GDExtensionVariantType type, const void *from)
{
    switch (type) {
    case TYPE(BOOL):
        return (value){.integer = *(const uint8_t *)from};
    case TYPE(INT):
        return (value){.integer = *(const int64_t *)from};
    case TYPE(FLOAT):
        return (value){.number = *(const double *)from};
    case TYPE(STRING):
        return (value){.data = read_text(from)};
    default:
        return read_array(type, from);
    }
}

static bool resize(GDExtensionVariantType type, void *array, int64_t count)
{
    int64_t error = 0;
    types[type].resize(array, (const void *[]){&count}, &error, 1);
    return !error;
}

static void write_array(GDExtensionVariantType type, void *array, value from)
{
    if (from.count > 0 && resize(type, array, from.count))
        memcpy(types[type].item(array, 0), from.data, from.count * types[type].item_size);
}

static void write_slot(void *arrays, int slot, GDExtensionVariantType type, const void *items, uint32_t count)
{
    opaque packed = new_empty(type);
    write_array(type, &packed, array_of(items, count));
    to_variant(type, types[TYPE(ARRAY)].item(arrays, slot), &packed);
    destroy(type, &packed);
}

static void write_mesh(void *arrays, const orr_mesh *mesh)
{
    if (!mesh || orr_mesh_index_count(mesh) == 0 || !resize(TYPE(ARRAY), arrays, ARRAY_MAX))
        return;
    uint32_t vertices = orr_mesh_vertex_count(mesh);
    write_slot(arrays, ARRAY_VERTEX, TYPE(PACKED_VECTOR3_ARRAY), orr_mesh_positions(mesh), vertices);
    write_slot(arrays, ARRAY_NORMAL, TYPE(PACKED_VECTOR3_ARRAY), orr_mesh_normals(mesh), vertices);
    write_slot(arrays, ARRAY_TEX_UV, TYPE(PACKED_VECTOR2_ARRAY), orr_mesh_uvs(mesh), vertices);
    write_slot(arrays, ARRAY_TEX_UV2, TYPE(PACKED_VECTOR2_ARRAY), orr_mesh_relief(mesh), vertices);
    write_slot(arrays, ARRAY_INDEX, TYPE(PACKED_INT32_ARRAY), orr_mesh_indices(mesh),
               orr_mesh_index_count(mesh));
}

void write_value(GDExtensionVariantType type, void *to, value from)
{
    switch (type) {
    case TYPE(NIL):
        break;
    case TYPE(BOOL):
        *(uint8_t *)to = from.integer != 0;
        break;
    case TYPE(INT):
        *(int64_t *)to = from.integer;
        break;
    case TYPE(FLOAT):
        *(double *)to = from.number;
        break;
    case TYPE(STRING):
        destroy(type, to);
        from_utf8(to, from.data ? from.data : "");
        break;
    case TYPE(ARRAY):
        write_mesh(to, from.data);
        break;
    default:
        write_array(type, to, from);
    }
}
