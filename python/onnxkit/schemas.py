"""The signatures of operators and functions, ONNX's schemas, and operators of your own."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

from onnxkit import _native, _shape_rules
from onnxkit._errors import ShapeError
from onnxkit._shape_rules import ShapeContext
from onnxkit._signatures import AttributeParameter, OpSignature, Parameter, TypeConstraintParam
from onnxkit._type_notation import parse_type, spell_type
from onnxkit._types import Type

__all__ = [
    "AttributeParameter",
    "OpSignature",
    "Parameter",
    "Schema",
    "ShapeContext",
    "ShapeError",
    "TypeConstraintParam",
    "all_schemas",
    "get_schema",
    "register_operator",
    "unregister_operator",
]


@dataclasses.dataclass
class Schema(OpSignature):
    """One version of an operator, which holds from `since_version` until the next.

    It is `deprecated` if the operator was removed in that version. It is a copy, so a change to it
    has no effect.
    """

    deprecated: bool = False

    def __post_init__(self) -> None:
        # Version 1 of Split has an input and an attribute of one name.
        self.params_map = {param.name: param for param in self.params}


def _from_native(record: _native._Schema) -> Schema:
    op, version, inputs, outputs, attrs, allowed, deprecated = record
    constraints = {
        name: TypeConstraintParam(name, frozenset(map(parse_type, types)))
        for name, types in allowed
    }

    def parameter(name: str, type: str, optional: bool, *rest: Any) -> Parameter:
        constraint = constraints.get(type) or TypeConstraintParam(
            name, frozenset([parse_type(type)])
        )
        return Parameter(name, constraint, not optional, *rest)

    return Schema(
        *op,
        [*(parameter(*each) for each in inputs), *(AttributeParameter(*each) for each in attrs)],
        [parameter(*each) for each in outputs],
        version,
        deprecated,
    )


def _to_native(signature: OpSignature, op: tuple[str, str, str]) -> _native._Schema:
    constraints: dict[str, frozenset[Type]] = {}

    def parameter(each: Parameter) -> _native._Parameter:
        name, types = each.type_constraint.name, each.type_constraint.allowed_types
        if constraints.setdefault(name, types) != types:
            raise ValueError(f"{signature.name} has two type constraints named {name!r}")
        # A variadic one that is not required may have no values.
        least = each.min_arity if each.required or not each.variadic else 0
        return each.name, name, not each.required, each.variadic, each.homogeneous, least

    def spell(types: frozenset[Type]) -> list[str]:
        # any_tensor() and any_value() include the element type UNDEFINED, which no value has.
        return sorted(text for text in map(spell_type, types) if "(undefined)" not in text)

    return (
        op,
        signature.since_version,
        [parameter(each) for each in signature.inputs],
        [parameter(each) for each in signature.outputs],
        [(each.name, each.type, each.required, each.default) for each in signature.attributes],
        [(name, spell(types)) for name, types in constraints.items()],
        isinstance(signature, Schema) and signature.deprecated,
    )


def _identifier(domain: str, name: str, overload: str) -> tuple[str, str, str]:
    return "" if domain == "ai.onnx" else domain, name, overload


def get_schema(
    name: str, opset: int | None = None, *, domain: str = "", overload: str = ""
) -> Schema | None:
    """The schema that holds in that version of the operator's domain, by default the newest.

    None if there is none, and for a version of one of ONNX's domains that is newer than onnxkit.
    """
    record = _native.find_schema((domain, name, overload), opset)
    return None if record is None else _from_native(record)


def all_schemas() -> list[Schema]:
    """Every version of every operator, registered ones included, by domain, name and version."""
    return [_from_native(record) for record in _native.all_schemas()]


def register_operator(
    signature: OpSignature, shape_rule: Callable[[ShapeContext], None] | None = None
) -> None:
    """Make an operator known to shape inference and to the checker, for the whole process.

    It replaces a registration of the same operator and `since_version`. Without a rule, the outputs
    are as a model declares them.

    A rule states only what is certain, and raises ShapeError if the node cannot run at any size.
    Whatever else it raises ends the inference and reaches its caller.

    Raises:
        ValueError: ONNX defines the operator, or the signature contradicts itself.
    """
    if not isinstance(signature, OpSignature):
        raise TypeError(f"expected an OpSignature, but got {type(signature).__name__}")
    if shape_rule is not None and not callable(shape_rule):
        raise TypeError(f"a shape rule is a function, not {type(shape_rule).__name__}")
    op = _identifier(signature.domain, signature.name, signature.overload)
    _native.register_operator(_to_native(signature, op), shape_rule is not None)
    _shape_rules.rules.setdefault(op, {})[signature.since_version] = shape_rule


def unregister_operator(name: str, *, domain: str = "", overload: str = "") -> bool:
    """Forget every registered version of an operator. False if there was none."""
    op = _identifier(domain, name, overload)
    found = _native.unregister_operator(op)
    _shape_rules.rules.pop(op, None)
    return found
