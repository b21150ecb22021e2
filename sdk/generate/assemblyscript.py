"""The interface in AssemblyScript: a file of imports, named after their module, and one of wrappers."""

import re

from sdk.generate.interface import NOTICE, Call, Field, Interface, Record, comment, numbers_of

SCALARS = {"int": "i32", "bool": "bool", "number": "f64", "": "void"}


def camel(text: str) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), text)


def type_of(field: Field) -> str:
    scalar = SCALARS[field.type]
    return field.compound or (f"StaticArray<{scalar}>" if field.count > 1 else scalar)


def member(field: Field) -> str:
    arguments = "" if field.compound else field.count
    initial = f"new {type_of(field)}({arguments})" if field.compound or field.count > 1 else 0
    return f"  {camel(field.name)}: {type_of(field)} = {initial};{field.remark}"


def stored_numbers(record: Record) -> list[tuple[str, str, int]]:
    """The expression, type and offset of each."""
    return [(camel(text), SCALARS[field.type], field.offset + i * (8 if field.type == "number" else 4))
            for field in record.fields for i, (_, text) in enumerate(numbers_of(field, f"this.{field.name}"))]


def record_class(record: Record, in_memory: bool) -> list[str]:
    lines = [f"export class {record.name.capitalize()} {{", *map(member, record.fields)]
    if in_memory:
        numbers = stored_numbers(record)
        loads = [f"    {text} = load<{kind}>(SCRATCH, {at});" for text, kind, at in numbers]
        stores = [f"    store<{kind}>(SCRATCH, {text}, {at});" for text, kind, at in numbers]
        lines += ["", "  load(): void {", *loads, "  }", "", "  store(): void {", *stores, "  }"]
    return [*lines, "}", ""]


def raw_parameters(kind: str, name: str) -> list[str]:
    if kind in SCALARS:
        return [f"{name}: {SCALARS[kind]}"]
    if kind == "vector":
        return [f"{name}{axis}: f64" for axis in "XYZ"]
    return [f"{name}: usize", f"{name}Size: i32"]


def write_imports(interface: Interface) -> str:
    lines = [*comment(NOTICE), ""]
    for call in interface.calls:
        taken = ", ".join(raw for kind, name in call.parameters for raw in raw_parameters(kind, camel(name)))
        lines.append(f"export declare function {call.name}({taken}): {SCALARS[call.result]};")
    return "\n".join(lines) + "\n"


def wrapper(call: Call, sizes: dict[str, int]) -> list[str]:
    taken, before, given, after = [], [], [], []
    for kind, name in ((kind, camel(name)) for kind, name in call.parameters):
        if kind in SCALARS:
            taken.append(f"{name}: {SCALARS[kind]}")
            given.append(name)
        elif kind == "vector":
            taken.append(f"{name}: Vec3")
            given += [f"{name}.{axis}" for axis in "xyz"]
        elif kind == "text":
            taken.append(f"{name}: string")
            before.append(f"  const {name}Bytes = String.UTF8.encode({name});")
            given += [f"changetype<usize>({name}Bytes)", f"{name}Bytes.byteLength"]
        elif kind in sizes:
            taken.append(f"{name}: {kind.capitalize()}")
            given += ["SCRATCH", str(sizes[kind])]
            if call.name.startswith("write_"):
                before.append(f"  {name}.store();")
            else:
                after.append(f"  {name}.load();")
        else:
            item, size = {"numbers": ("f64", 8), "ids": ("i32", 4), "buffer": ("u8", 1)}[kind]
            taken.append(f"{name}: StaticArray<{item}>")
            given += [f"changetype<usize>({name})", f"{name}.length * {size}"]
    action = f"imports.{call.name}({', '.join(given)});"
    if call.result and after:
        body = [f"  const result = {action}", *after, "  return result;"]
    else:
        body = [f"  {'return ' if call.result else ''}{action}", *after]
    head = f"export function {camel(call.name)}({', '.join(taken)}): {SCALARS[call.result]} {{"
    return [*comment(call.help), head, *before, *body, "}", ""]


def command(number: int, record: Record) -> list[str]:
    taken = ", ".join(["entity: i32", *(f"{camel(field.name)}: {type_of(field)}" for field in record.fields)])
    numbers = [camel(text) if of.type == "number" else f"f64({camel(text)})"
               for field in record.fields for of, text in numbers_of(field, field.name)]
    return [f"export function {camel(record.name)}({taken}): i32 {{",
            f"  return command({number}, entity, [{', '.join(numbers)}]);", "}", ""]


def write(interface: Interface) -> str:
    sizes = {record.name: record.size for record in interface.records}
    lines = [*comment(NOTICE), "", "import { Quat, Vec3 } from './math';",
             f"import * as imports from './{interface.name}';", "",
             f"const SCRATCH = memory.data({max(sizes.values())}, 8);", ""]
    for title, members in interface.constants.items():
        constants = [f"export const {name}: i32 = {value};" for name, value in members.items()]
        lines += [f"// {title}", *constants, ""]
    for record in interface.records + interface.argument_records:
        lines += record_class(record, record.name in sizes)
    for call in interface.calls:
        lines += wrapper(call, sizes)
    lines += ["// Commands: each gives the entity that it made or acted on, or 0.", ""]
    for number, record in enumerate(interface.commands):
        lines += command(number, record)
    return "\n".join(lines)
