"""The interface as the tables of a page of the manual, below its mark."""

from sdk.generate.interface import Call, Field, Interface, numbers_of

MARK = "<!-- What follows is written by `make sdk`. -->"


def signature(call: Call) -> str:
    taken = ", ".join(" ".join(parameter) for parameter in call.parameters)
    return f"`{call.name}({taken})`" + (f" → {call.result}" if call.result else "")


def table(head: list[str], rows: list[list[str]]) -> list[str]:
    cells = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in [head, *rows]]
    return [cells[0], "|" + "---|" * len(head), *cells[1:], ""]


def where(call: Call, interface: Interface) -> str:
    if len(call.hooks) == 1:
        return f"`{call.hooks[0]}`"
    return "any" if len(call.hooks) == len(interface.hooks) else "play"


def argument(field: Field) -> str:
    count = len(numbers_of(field, ""))
    return f"`{field.name}`" + (f" ({count})" if count > 1 else "")


def write(interface: Interface, page: str) -> str:
    lines = [page[:page.index(MARK)] + MARK, "", "## Hooks", ""]
    lines += table(["Export", "When it runs"], [[signature(hook), hook.help] for hook in interface.hooks])
    lines += ["## Calls", ""]
    lines += table(["Import", "In", "Fuel", ""],
                   [[signature(call), where(call, interface), str(call.fuel), call.help]
                    for call in interface.calls])
    lines += ["## Commands", ""]
    lines += table(["Type", "Command", "Its numbers"],
                   [[str(number), f"`{record.name}`", ", ".join(map(argument, record.fields))]
                    for number, record in enumerate(interface.commands)])
    for record in interface.argument_records:
        lines += [f"A {record.name} is {', '.join(map(argument, record.fields))}.", ""]
    lines += ["## Records", ""]
    for record in interface.records:
        lines += table([f"`{record.name}`", "Offset", "Type", ""],
                       [[f"`{f.name}`", str(f.offset), f.type + f" × {f.count}" * (f.count > 1), f.help]
                        for f in record.fields])
    lines += ["## Constants", ""]
    lines += table(["", "Values"], [[title, ", ".join(f"`{name}` {at}" for name, at in members.items())]
                                    for title, members in interface.constants.items()])
    return "\n".join(lines)
