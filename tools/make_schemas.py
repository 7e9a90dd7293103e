"""Writes src/ops/schema_table.inc from the operator schemas of the installed onnx package.

Run it after moving to a newer onnx. src/ops/schema_table.cpp describes the format and reads it.
"""

from __future__ import annotations

import itertools
import re
import textwrap
from collections.abc import Iterable

import onnx
from command_line import write_table
from onnx.defs import OpSchema

TABLE = "src/ops/schema_table.inc"


def word(text: str) -> str:
    """Refuses text that would be taken for the table's punctuation."""
    if not re.fullmatch(r"[\w.()]*", text, re.ASCII):
        raise ValueError(f"the table cannot hold {text!r}")
    return text


def parameter(formal: OpSchema.FormalParameter) -> str:
    text = f"{word(formal.name)}:{word(formal.type_str)}"
    if formal.option == OpSchema.FormalParameterOption.Optional:
        return f"{text}:?"
    if formal.option == OpSchema.FormalParameterOption.Variadic:
        return f"{text}:{'*' if formal.is_homogeneous else '~'}{formal.min_arity}"
    return text


def attribute(attr: OpSchema.Attribute) -> str:
    text = f"{word(attr.name)}:{int(attr.type)}"  # type: ignore[call-overload]
    if attr.required:
        return f"{text}:!"
    if attr.default_value.type == onnx.AttributeProto.UNDEFINED:
        return text
    value = onnx.helper.get_attribute_value(attr.default_value)
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, (bytes, int, float)) for item in items):
        raise ValueError(f"the table cannot hold the default of {attr.name!r}")
    return f"{text}:=" + ",".join(
        word(item.decode()) if isinstance(item, bytes) else repr(item) for item in items
    )


def literal(lines: Iterable[str]) -> str:
    """A C++ string of these lines, each wrapped to the width of the source."""
    pieces = []
    for line in lines:
        parts = textwrap.wrap(line, 88, drop_whitespace=False, break_on_hyphens=False)
        pieces += [*parts[:-1], parts[-1] + r"\n"]
    return "\n".join(f'     "{piece}"' for piece in pieces)


def render() -> str:
    type_sets: dict[str, int] = {}

    def constraint(param: OpSchema.TypeConstraintParam) -> str:
        number = type_sets.setdefault(";".join(param.allowed_type_strs), len(type_sets))
        return f"{word(param.type_param_str)}:{number}"

    def version(schema: OpSchema) -> str:
        fields = [
            [f"{schema.since_version}{'!' if schema.deprecated else ''}"],
            [parameter(formal) for formal in schema.inputs],
            [parameter(formal) for formal in schema.outputs],
            [attribute(attr) for _, attr in sorted(schema.attributes.items())],
            [constraint(param) for param in schema.type_constraints],
        ]
        return "|".join(" ".join(field) for field in fields)

    schemas = sorted(
        onnx.defs.get_all_schemas_with_history(), key=lambda s: (s.domain, s.name, s.since_version)
    )
    operators = [
        f'    {{"{domain}", "{name}",\n{literal(map(version, versions))}}},'
        for (domain, name), versions in itertools.groupby(schemas, lambda s: (s.domain, s.name))
    ]
    domains = sorted(onnx.defs.C.schema_version_map().items())
    return "\n".join(
        [
            "// Written by tools/make_schemas.py. Do not edit.",
            "",
            f"constexpr int64_t kNewestIrVersion = {onnx.IR_VERSION};",
            "",
            "constexpr DomainRow kDomainRows[] = {",
            *(f'    {{"{domain}", {newest}}},' for domain, (_, newest) in domains),
            "};",
            "",
            "constexpr OperatorRow kOperatorRows[] = {",
            *operators,
            "};",
            "",
            "constexpr TypeSetRow kTypeSetRows[] = {",
            *(f"    {{  // {number}\n{literal([types])}}}," for types, number in type_sets.items()),
            "};",
            "",
        ]
    )


if __name__ == "__main__":
    write_table(__doc__, TABLE, render)
