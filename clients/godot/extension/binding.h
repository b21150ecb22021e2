// Makes Godot classes of tables of C functions.
#pragma once

#include <gdextension_interface.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_ARGUMENTS 6

// An argument or a result. Its type says which members count.
typedef struct value {
    int64_t integer;  // int, bool
    double number;    // float
    const void *data; // String, as UTF-8; a packed array's items; for Array, an orr_mesh. It may be NULL.
    uint32_t count;   // of a packed array's items
} value;

typedef struct method {
    // As "float radius(int planet, float x)". The types are void, bool, int, float, String, bytes, ints,
    // floats, and for results mesh, which gives the arrays that ArrayMesh takes.
    const char *signature;
    value (*call)(void **self, const value *arguments);
} method;

// It extends RefCounted. An object's `self` starts as what `create` returns, or as NULL without one.
typedef struct class_table {
    const char *name;
    void *(*create)(void);
    void (*destroy)(void *self);
    const method *methods; // up to one with no signature
} class_table;

extern const class_table core_class, mesher_class, ground_class;

// ---- For tables

// In a list of X(function, signature, statement), the statement reads `a` and `self`, and sets `r`.
#define DEFINE_METHOD(function, signature, ...)                                                              \
    static value function(void **self, const value *a)                                                       \
    {                                                                                                        \
        value r = {0};                                                                                       \
        (void)self, (void)a;                                                                                 \
        __VA_ARGS__;                                                                                         \
        return r;                                                                                            \
    }
#define LIST_METHOD(function, signature, ...) {signature, function},

static inline value array_of(const void *items, uint32_t count)
{
    return (value){.data = items, .count = items ? count : 0};
}
