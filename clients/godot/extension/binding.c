#include "clients/godot/extension/values.h"

#include "clients/core/mesh/orrery_mesh.h"
#include "clients/core/orrery_core.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

#define MAX_METHODS 128
#define USAGE_DEFAULT 6 // of PropertyUsageFlags

typedef struct bound_method {
    const method *method;
    GDExtensionVariantType result, arguments[MAX_ARGUMENTS];
    uint32_t count;
} bound_method;

static const class_table *const classes[] = {&core_class, &mesher_class, &ground_class};
static GDExtensionClassLibraryPtr library;
static bound_method bound_methods[MAX_METHODS];
static size_t bound_count;

// ---- Calls

// For a caller that knows the types.
static void call_typed(void *userdata, void *self, const GDExtensionConstTypePtr *arguments, void *result)
{
    const bound_method *bound = userdata;
    value values[MAX_ARGUMENTS];
    for (uint32_t i = 0; i < bound->count; i++)
        values[i] = read_value(bound->arguments[i], arguments[i]);
    write_value(bound->result, result, bound->method->call(self, values));
    for (uint32_t i = 0; i < bound->count; i++)
        if (bound->arguments[i] == GDEXTENSION_VARIANT_TYPE_STRING)
            free((void *)values[i].data);
}

static GDExtensionCallError check_call(const bound_method *bound, const GDExtensionConstVariantPtr *arguments,
                                       GDExtensionInt count)
{
    if (count != bound->count)
        return (GDExtensionCallError){count < bound->count ? GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS
                                                           : GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS,
                                      0, (int32_t)bound->count};
    for (int32_t i = 0; i < count; i++) {
        GDExtensionVariantType given = GODOT(VariantGetType, variant_get_type)(arguments[i]);
        if (!GODOT(VariantCanConvertStrict, variant_can_convert_strict)(given, bound->arguments[i]))
            return (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, i, bound->arguments[i]};
    }
    return (GDExtensionCallError){GDEXTENSION_CALL_OK};
}

static void call_with_variants(void *userdata, void *self, const GDExtensionConstVariantPtr *arguments,
                               GDExtensionInt count, GDExtensionVariantPtr result,
                               GDExtensionCallError *error)
{
    const bound_method *bound = userdata;
    *error = check_call(bound, arguments, count);
    if (error->error != GDEXTENSION_CALL_OK)
        return;
    opaque held[MAX_ARGUMENTS], answer = new_empty(bound->result);
    GDExtensionConstTypePtr pointers[MAX_ARGUMENTS];
    for (uint32_t i = 0; i < bound->count; i++) {
        from_variant(bound->arguments[i], &held[i], arguments[i]);
        pointers[i] = &held[i];
    }
    call_typed(userdata, self, pointers, &answer);
    to_variant(bound->result, result, &answer);
    destroy(bound->result, &answer);
    for (uint32_t i = 0; i < bound->count; i++)
        destroy(bound->arguments[i], &held[i]);
}

// ---- Objects

static GDExtensionObjectPtr create_object(void *userdata, GDExtensionBool notify)
{
    (void)notify;
    const class_table *table = userdata;
    void **self = calloc(1, sizeof *self);
    if (!self || (table->create && !(*self = table->create())))
        abort(); // as Godot itself does when memory runs out
    opaque base = new_name("RefCounted"), name = new_name(table->name);
    GDExtensionObjectPtr object = GODOT(ClassdbConstructObject2, classdb_construct_object2)(&base);
    GODOT(ObjectSetInstance, object_set_instance)(object, &name, self);
    destroy(GDEXTENSION_VARIANT_TYPE_STRING_NAME, &base);
    destroy(GDEXTENSION_VARIANT_TYPE_STRING_NAME, &name);
    return object;
}

static void free_object(void *userdata, GDExtensionClassInstancePtr instance)
{
    const class_table *table = userdata;
    void **self = instance;
    if (*self)
        table->destroy(*self);
    free(self);
}

// ---- Registration

static void register_method(opaque *class_name, const method *described)
{
    if (bound_count == MAX_METHODS)
        abort();
    bound_method *bound = &bound_methods[bound_count++];
    // A signature is pairs of a type and a name: the result's and the method's, then each argument's.
    opaque names[1 + MAX_ARGUMENTS], no_name = new_name(""),
                                     no_hint = new_empty(GDEXTENSION_VARIANT_TYPE_STRING);
    GDExtensionPropertyInfo pairs[1 + MAX_ARGUMENTS] = {0};
    uint32_t count = 0;
    char type[16], name[48];
    int used = 0;
    for (const char *rest = described->signature;
         count <= MAX_ARGUMENTS && sscanf(rest, "%15[a-zA-Z] %47[a-z_]%*[(), ]%n", type, name, &used) == 2;
         rest += used, count++) {
        names[count] = new_name(name);
        pairs[count] =
            (GDExtensionPropertyInfo){type_named(type), &names[count], &no_name, 0, &no_hint, USAGE_DEFAULT};
    }
    *bound = (bound_method){described, pairs[0].type, .count = count - 1};
    for (uint32_t i = 1; i < count; i++)
        bound->arguments[i - 1] = pairs[i].type;

    GDExtensionClassMethodInfo info = {
        .name = &names[0],
        .method_userdata = bound,
        .call_func = call_with_variants,
        .ptrcall_func = call_typed,
        .method_flags = GDEXTENSION_METHOD_FLAGS_DEFAULT,
        .has_return_value = bound->result != GDEXTENSION_VARIANT_TYPE_NIL,
        .return_value_info = &pairs[0],
        .argument_count = bound->count,
        .arguments_info = &pairs[1],
        .arguments_metadata = (GDExtensionClassMethodArgumentMetadata[MAX_ARGUMENTS]){0},
    };
    GODOT(ClassdbRegisterExtensionClassMethod, classdb_register_extension_class_method)
    (library, class_name, &info);
    for (uint32_t i = 0; i < count; i++)
        destroy(GDEXTENSION_VARIANT_TYPE_STRING_NAME, &names[i]);
}

static void register_class(const class_table *table)
{
    opaque name = new_name(table->name), base = new_name("RefCounted");
    GDExtensionClassCreationInfo5 info = {.is_exposed = true,
                                          .create_instance_func = create_object,
                                          .free_instance_func = free_object,
                                          .class_userdata = (void *)table};
    GODOT(ClassdbRegisterExtensionClass5, classdb_register_extension_class5)(library, &name, &base, &info);
    for (const method *each = table->methods; each->signature; each++)
        register_method(&name, each);
    destroy(GDEXTENSION_VARIANT_TYPE_STRING_NAME, &name);
    destroy(GDEXTENSION_VARIANT_TYPE_STRING_NAME, &base);
}

static void register_constant(const char *text, GDExtensionInt number)
{
    opaque owner = new_name(core_class.name), no_enum = new_name(""), name = new_name(text);
    GODOT(ClassdbRegisterExtensionClassIntegerConstant, classdb_register_extension_class_integer_constant)
    (library, &owner, &no_enum, &name, number, false);
    destroy(GDEXTENSION_VARIANT_TYPE_STRING_NAME, &owner);
    destroy(GDEXTENSION_VARIANT_TYPE_STRING_NAME, &name);
}

static void start(void *userdata, GDExtensionInitializationLevel level)
{
    (void)userdata;
    if (level != GDEXTENSION_INITIALIZATION_SCENE)
        return;
    bound_count = 0;
    for (size_t i = 0; i < sizeof classes / sizeof classes[0]; i++)
        register_class(classes[i]);
#define CONSTANT(name) register_constant(#name, ORR_##name);
#include <core_constants.h>
}

static void stop(void *userdata, GDExtensionInitializationLevel level)
{
    (void)userdata;
    for (size_t i = 0; level == GDEXTENSION_INITIALIZATION_SCENE && i < sizeof classes / sizeof classes[0];
         i++) {
        opaque name = new_name(classes[i]->name);
        GODOT(ClassdbUnregisterExtensionClass, classdb_unregister_extension_class)(library, &name);
        destroy(GDEXTENSION_VARIANT_TYPE_STRING_NAME, &name);
    }
}

EXPORTED GDExtensionBool orrery_extension(GDExtensionInterfaceGetProcAddress find,
                                          GDExtensionClassLibraryPtr loaded,
                                          GDExtensionInitialization *answer);

GDExtensionBool orrery_extension(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr loaded,
                                 GDExtensionInitialization *answer)
{
    values_start(find);
    library = loaded;
    *answer = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL, start, stop};
    return true;
}
