// Godot's values, to and from ours.
#pragma once

#include "clients/godot/extension/binding.h"

// Room for a Variant, or a value of any type that we use.
typedef struct opaque {
    uint64_t words[5];
} opaque;

// A function of Godot's interface.
void (*godot_find(const char *name))(void);
#define GODOT(Type, name) ((GDExtensionInterface##Type)godot_find(#name))

void values_start(GDExtensionInterfaceGetProcAddress find);

// The type that a signature calls so.
GDExtensionVariantType type_named(const char *word);

opaque new_name(const char *text);
opaque new_empty(GDExtensionVariantType type);
void destroy(GDExtensionVariantType type, opaque *held);

// A String's text must be freed. Arrays are only borrowed.
value read_value(GDExtensionVariantType type, const void *from);
// `to` holds an empty value of that type.
void write_value(GDExtensionVariantType type, void *to, value from);

void from_variant(GDExtensionVariantType type, opaque *to, const void *variant);
// `variant` holds nil.
void to_variant(GDExtensionVariantType type, void *variant, opaque *from);
