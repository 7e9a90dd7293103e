"""Writes src/format/proto/message_table.inc from the descriptors of the installed onnx package.

Run it after moving to a newer onnx. src/format/proto/table.h describes the rows.
"""

from __future__ import annotations

from typing import Any

import onnx
from command_line import write_table

TABLE = "src/format/proto/message_table.inc"

# By protobuf's number for the type of a field. ONNX uses no others.
KINDS = {
    1: "kDouble",
    2: "kFloat",
    3: "kInt64",
    4: "kUint64",
    5: "kInt32",
    9: "kString",
    11: "kMessage",
    12: "kBytes",
    14: "kEnum",
}


def reachable_types() -> tuple[list[Any], list[Any]]:
    """The messages and the enums that a model or a sequence can hold."""
    messages = [onnx.ModelProto.DESCRIPTOR, onnx.SequenceProto.DESCRIPTOR]
    enums = []
    for message in messages:
        if len(message.oneofs) > 1 or len(message.fields) > 64:
            raise ValueError(f"the table cannot hold {message.full_name}")
        for field in message.fields:
            if field.message_type and field.message_type not in messages:
                messages.append(field.message_type)
            if field.enum_type and field.enum_type not in enums:
                enums.append(field.enum_type)
    return messages, enums


def field_row(field: Any, messages: list[Any], enums: list[Any]) -> str:
    if field.is_repeated:
        label = "kPacked" if field.is_packed else "kRepeated"
    else:
        label = "kOneOf" if field.containing_oneof else "kSingle"
    target = 0
    if field.message_type:
        target = messages.index(field.message_type)
    elif field.enum_type:
        target = enums.index(field.enum_type)
    names = f'"{field.name}", "{field.json_name}"'
    return f"{{{names}, {field.number}, {KINDS[field.type]}, {label}, {target}}}"


def table(item: str, row: str, types: list[Any], items: list[list[str]]) -> list[str]:
    """An array of items for each type, and then an array of the types."""
    lines = []
    index = []
    for each, rows in zip(types, items, strict=True):
        name = each.full_name.removeprefix("onnx.")
        array = f"k{name.replace('.', '')}{item}s"
        lines += [f"constexpr {item} {array}[] = {{", *(f"    {text}," for text in rows), "};"]
        index.append(f'    {{"{name}", {array}}},')
    return [*lines, "", f"constexpr {row} k{row}s[] = {{", *index, "};", ""]


def render() -> str:
    messages, enums = reachable_types()
    fields = [
        [field_row(field, messages, enums) for field in sorted(m.fields, key=lambda f: f.number)]
        for m in messages
    ]
    values = [[f'{{"{value.name}", {value.number}}}' for value in e.values] for e in enums]
    return "\n".join(
        [
            "// Written by tools/make_message_table.py. Do not edit.",
            "",
            *table("Field", "MessageType", messages, fields),
            *table("EnumValue", "EnumType", enums, values),
        ]
    )


if __name__ == "__main__":
    write_table(__doc__, TABLE, render)
