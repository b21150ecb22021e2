// Copies a file from standard input, with wire_fields between its two marks. The argument is the file's name.
#include "proto/scenario/definition.h"
#include "proto/scenario/expectation.h"
#include "proto/wire/fields.h"

#include <stdio.h>
#include <string.h>

static void print_typescript(const char *name, const wire_field *fields)
{
    static const char *const types[] = {"number", "boolean", "number | null", "Mode"};
    static const char *const lists[] = {[2] = "[number, number]", "Vec3", "Quat"};
    printf("export interface %s {\n", name);
    printf("%s", fields == wire_fields
                     ? "  id: number;\n  kind: Kind;\n  name?: string;\n  fields?: Fields;\n"
                     : "");
    for (const wire_field *f = fields; f->name; f++) {
        const char *tuple = f->type == WIRE_AS_NUMBER && f->count <= 4 ? lists[f->count] : NULL;
        const char *type = f->members ? f->type_name : tuple ? tuple : types[f->type];
        const char *mark = f->layouts && f->layouts != WIRE_ALL_LAYOUTS ? "?" : "";
        printf("  %s%s: %s%s; // %s\n", f->name, mark, type, f->count > 1 && !tuple ? "[]" : "", f->help);
    }
    printf("}\n");
}

static void print_python(const char *name, const wire_field *fields)
{
    static const char *const types[] = {"float", "bool", "Optional[int]", "str"};
    printf("class %s(TypedDict%s):\n", name, fields == wire_fields ? ", total=False" : "");
    printf("%s",
           fields == wire_fields ? "    id: int\n    kind: str\n    name: str\n    fields: Fields\n" : "");
    for (const wire_field *f = fields; f->name; f++)
        printf(f->count > 1 ? "    %s: list[%s]\n" : "    %s: %s\n", f->name,
               f->members ? f->type_name : types[f->type]);
    printf("%s", fields == wire_fields ? "" : "\n\n");
}

static void print_row(const char *group, const wire_field *f)
{
    static const char *const types[] = {"number", "bool", "id or `null`", "`walking`, `driving` or `ragdoll`",
                                        "object"};
    printf("| `%s%s%s` | %s", group, *group ? "." : "", f->name,
           f->layouts == WIRE_ALL_LAYOUTS ? "all " : "");
    bool any_mode = f->layouts >> 1 & 1;
    for (uint32_t layout = 1; f->layouts != WIRE_ALL_LAYOUTS && layout < WIRE_LAYOUT_COUNT; layout++) {
        bool player = layout < WIRE_PLAYER_LAYOUTS;
        if (layout == WIRE_CARRIED_LAYOUT)
            printf("%s", f->layouts == 1U << layout ? "carried body " : "");
        else if (f->layouts >> layout & 1 && !(player && (any_mode ? layout > 1 : layout % 2 == 0)))
            printf("%s ",
                   player && !any_mode ? mode_names[layout / 2] : kind_names[wire_layout_kind(layout)]);
    }
    printf(f->count > 1 ? "| %s × %u | " : "| %s | ", types[f->type], f->count);
    if (f->type == WIRE_AS_NUMBER)
        printf("%.*s1 ", f->decimals ? f->decimals + 1 : 0, "0.00000000");
    printf("| %s |\n", f->help);
    for (const wire_field *member = f->members; member && member->name; member++)
        print_row(f->name, member);
}

static void print_fields(const char *path)
{
    void (*print_type)(const char *, const wire_field *) = strstr(path, ".ts")   ? print_typescript
                                                           : strstr(path, ".py") ? print_python
                                                                                 : NULL;
    if (!print_type)
        printf("| Field | Of | Value | Step | Meaning |\n|---|---|---|---|---|\n");
    for (const wire_field *f = wire_fields; f->name; f++) {
        if (!print_type)
            print_row("", f);
        else if (f->members)
            print_type(f->type_name, f->members);
    }
    if (print_type)
        print_type("Entity", wire_fields);
}

int main(int count, char **arguments)
{
    int marks = 0;
    for (char line[4096]; count == 2 && fgets(line, sizeof line, stdin);) {
        bool is_mark = strstr(line, "Written by `make fields`") || strstr(line, "End of what `make fields`");
        if (is_mark && ++marks == 2)
            print_fields(arguments[1]);
        if (is_mark || marks != 1)
            printf("%s", line);
    }
    return marks != 2;
}
