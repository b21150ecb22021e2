"""The interface as a C header."""

from sdk.generate.interface import NOTICE, Call, Field, Interface, Record, comment, numbers_of

SCALARS = {"int": "int", "bool": "bool", "number": "double", "": "void"}


def declaration(field: Field) -> str:
    if field.compound:
        return f"{field.compound} {field.name}"
    scalar = "unsigned" if field.unsigned and field.name in ("buttons", "mask") else SCALARS[field.type]
    return f"{scalar} {field.name}" + (f"[{field.count}]" if field.count > 1 else "")


def struct(record: Record) -> list[str]:
    name = record.name.capitalize()
    members = [f"    {declaration(field)};{field.remark}" for field in record.fields]
    return [f"typedef struct {name} {{", *members, f"}} {name};", ""]


def parameter(kind: str, name: str) -> tuple[str, list[str], str]:
    """How a wrapper takes it, the types in which the import does, and the arguments for those."""
    if kind in SCALARS:
        return f"{SCALARS[kind]} {name}", [SCALARS[kind]], name
    if kind == "vector":
        return f"Vec3 {name}", ["double"] * 3, f"{name}.x, {name}.y, {name}.z"
    taken, size = {
        "text": (f"const char *{name}", f"text_size({name})"),
        "numbers": (f"const double *{name}, unsigned count", f"count * sizeof *{name}"),
        "ids": (f"int *{name}, unsigned capacity", f"capacity * sizeof *{name}"),
        "buffer": (f"char *{name}, unsigned capacity", "capacity"),
    }.get(kind, (f"{kind.capitalize()} *{name}", f"sizeof *{name}"))
    return taken, ["const void *" if taken.startswith("const") else "void *", "unsigned"], f"{name}, {size}"


def wrapper(call: Call) -> list[str]:
    forms = [parameter(*each) for each in call.parameters]
    result = SCALARS[call.result]
    types = ", ".join(kind for _, kinds, _ in forms for kind in kinds) or "void"
    given = ", ".join(form[2] for form in forms)
    return [f'IMPORT("{call.name}") {result} import_{call.name}({types});', *comment(call.help),
            f"static inline {result} {call.name}({', '.join(form[0] for form in forms) or 'void'})", "{",
            f"    {'return ' if call.result else ''}import_{call.name}({given});",
            "}", ""]


def command(number: int, record: Record) -> list[str]:
    taken = ", ".join(["int entity", *map(declaration, record.fields)])
    numbers = [text for field in record.fields for _, text in numbers_of(field, field.name)]
    body = [f"    double numbers[] = {{{', '.join(numbers)}}};"] if numbers else []
    return [f"static inline int {record.name}({taken})", "{", *body,
            f"    return command({number}, entity, {'numbers' if numbers else 0}, {len(numbers)});", "}", ""]


def write(interface: Interface) -> str:
    lines = [*comment(NOTICE), "// clang-format off", "#pragma once", "", '#include "orrery_math.h"', "",
             f'#define IMPORT(name) __attribute__((import_module("{interface.name}"), import_name(name)))',
             "", "static inline unsigned text_size(const char *text)", "{", "    unsigned size = 0;",
             "    while (text && text[size])", "        size++;", "    return size;", "}", ""]
    for title, members in interface.constants.items():
        constants = [f"    {name} = {value}," for name, value in members.items()]
        lines += [f"// {title}", "enum {", *constants, "};", ""]
    for record in interface.records + interface.argument_records:
        lines += struct(record)
    lines += ["// ---- Hooks: define those that the game needs ----", ""]
    for hook in interface.hooks:
        taken = ", ".join(parameter(*each)[0] for each in hook.parameters) or "void"
        export = f'__attribute__((export_name("{hook.name}")))'
        lines += [*comment(hook.help), f"{export} void {hook.name}({taken});", ""]
    lines += ["// ---- Calls ----", ""]
    for call in interface.calls:
        lines += wrapper(call)
    lines += ["// ---- Commands: each gives the entity that it made or acted on, or 0 ----", ""]
    for number, record in enumerate(interface.commands):
        lines += command(number, record)
    return "\n".join(lines)
