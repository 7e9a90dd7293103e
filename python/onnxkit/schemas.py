"""The signatures of operators and functions, ONNX's schemas, and operators of your own."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from onnxkit import _native, _shape_rules, serde
from onnxkit._attr import Attr
from onnxkit._enums import AttributeType, DataType
from onnxkit._errors import ShapeError
from onnxkit._shape_rules import ShapeContext
from onnxkit._types import (
    MapType,
    OpaqueType,
    OptionalType,
    SequenceType,
    SparseTensorType,
    TensorType,
    Type,
)

if TYPE_CHECKING:
    import onnx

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


class _NoDefault:
    def __repr__(self) -> str:
        return "_EMPTY_DEFAULT"

    def __reduce__(self) -> str:
        return "_EMPTY_DEFAULT"


_EMPTY_DEFAULT = _NoDefault()


@functools.cache
def _value_types() -> frozenset[Type]:
    tensors = [TensorType(dtype) for dtype in DataType]
    return frozenset([*tensors, *map(SequenceType, tensors), *map(OptionalType, tensors)])


@dataclasses.dataclass(frozen=True)
class TypeConstraintParam:
    """A type variable, such as "T", and the types that it can stand for."""

    name: str
    allowed_types: frozenset[Type]
    description: str = ""

    def __post_init__(self) -> None:
        if not self.allowed_types:
            raise ValueError(f"the type constraint {self.name!r} must allow at least one type")
        object.__setattr__(self, "allowed_types", frozenset(self.allowed_types))

    @classmethod
    def any_tensor(cls, name: str, description: str = "") -> Self:
        """One that allows every tensor."""
        return cls(name, frozenset(map(TensorType, DataType)), description)

    @classmethod
    def any_value(cls, name: str, description: str = "") -> Self:
        """One that allows every tensor, sequence of tensors and optional tensor."""
        return cls(name, _value_types(), description)

    def __str__(self) -> str:
        return f"{self.name}={' | '.join(sorted(map(str, self.allowed_types)))}"


@dataclasses.dataclass(frozen=True)
class Parameter:
    """An input or an output. `homogeneous` and `min_arity` apply if it is variadic."""

    name: str
    type_constraint: TypeConstraintParam
    required: bool
    variadic: bool
    homogeneous: bool = True
    min_arity: int = 1
    default: Any = _EMPTY_DEFAULT

    def has_default(self) -> bool:
        """Whether a default was given. None counts as one."""
        return self.default is not _EMPTY_DEFAULT

    def is_param(self) -> bool:
        """True."""
        return True

    def is_attribute(self) -> bool:
        """False."""
        return False

    def __str__(self) -> str:
        default = f" = {self.default}" if self.has_default() else ""
        return f"{self.name}: {self.type_constraint.name}{default}"


@dataclasses.dataclass(frozen=True)
class AttributeParameter:
    """An attribute that an operator takes."""

    name: str
    type: AttributeType
    required: bool
    default: Attr | None = None

    def has_default(self) -> bool:
        """Whether `default` is an Attr."""
        return self.default is not None

    def is_param(self) -> bool:
        """False."""
        return False

    def is_attribute(self) -> bool:
        """True."""
        return True

    def __str__(self) -> str:
        default = f" = {self.default}" if self.has_default() else ""
        return f"{self.name}: {self.type.name}{default}"


def _parse_type(text: str) -> Type:
    """From ONNX's notation, such as "seq(tensor(float))". A bare element type is a tensor."""
    kind, _, rest = text.strip().partition("(")
    inner = rest.removesuffix(")")
    match kind:
        case "tensor":
            return TensorType(DataType[inner.upper()])
        case "sparse_tensor":
            return SparseTensorType(DataType[inner.upper()])
        case "seq":
            return SequenceType(_parse_type(inner))
        case "optional":
            return OptionalType(_parse_type(inner))
        case "map":
            key, _, item = inner.partition(",")
            return MapType(DataType[key.upper()], _parse_type(item))
        case "opaque":
            domain, _, name = inner.rpartition(",")
            return OpaqueType(domain, name)
    if rest:
        raise ValueError(f"{text!r} is not a type")
    return TensorType(DataType[kind.upper()])


def _parameter(formal: Any, constraints: Mapping[str, TypeConstraintParam]) -> Parameter:
    constraint = constraints.get(formal.type_str) or TypeConstraintParam(
        formal.name, frozenset([_parse_type(formal.type_str)])
    )
    return Parameter(
        formal.name,
        constraint,
        required=formal.option.name != "Optional",
        variadic=formal.option.name == "Variadic",
        homogeneous=formal.is_homogeneous,
        min_arity=formal.min_arity,
    )


def _attribute(formal: Any) -> AttributeParameter:
    if formal.default_value.type:
        default = serde.deserialize_attribute(formal.default_value)
        default.name = formal.name
    else:
        default = Attr(formal.name, AttributeType.UNDEFINED, None)
    return AttributeParameter(
        formal.name, AttributeType(int(formal.type)), formal.required, default
    )


@dataclasses.dataclass
class OpSignature:
    """What an operator takes and gives. `params` has its inputs and its attributes."""

    domain: str
    name: str
    overload: str
    params: Sequence[Parameter | AttributeParameter]
    outputs: Sequence[Parameter]
    params_map: Mapping[str, Parameter | AttributeParameter] = dataclasses.field(
        init=False, repr=False
    )
    since_version: int = 1

    def __post_init__(self) -> None:
        self.params_map = {param.name: param for param in self.params}
        if len(self.params_map) != len(self.params):
            raise ValueError(f"{self.name} has two parameters of one name")

    @classmethod
    def from_op_schema(cls, op_schema: onnx.defs.OpSchema) -> Self:
        """From a schema of the onnx package.

        As in onnx_ir, an attribute without a default gets an Attr whose value is None.
        """
        constraints = {
            each.type_param_str: TypeConstraintParam(
                each.type_param_str,
                frozenset(map(_parse_type, each.allowed_type_strs)),
                each.description,
            )
            for each in op_schema.type_constraints
        }
        inputs = [_parameter(formal, constraints) for formal in op_schema.inputs]
        return cls(
            op_schema.domain,
            op_schema.name,
            "",
            [*inputs, *map(_attribute, op_schema.attributes.values())],
            [_parameter(formal, constraints) for formal in op_schema.outputs],
            op_schema.since_version,
        )

    @property
    def inputs(self) -> Sequence[Parameter]:
        """The inputs among `params`."""
        return [param for param in self.params if isinstance(param, Parameter)]

    @property
    def attributes(self) -> Sequence[AttributeParameter]:
        """The attributes among `params`."""
        return [param for param in self.params if isinstance(param, AttributeParameter)]

    def get(
        self, name: str, default: Parameter | AttributeParameter | None = None
    ) -> Parameter | AttributeParameter | None:
        """The input or attribute of that name, or `default`."""
        return self.params_map.get(name, default)

    def __contains__(self, name: str) -> bool:
        return name in self.params_map

    def __iter__(self) -> Iterator[Parameter | AttributeParameter]:
        return iter(self.params)

    def __str__(self) -> str:
        title = "::".join(filter(None, (self.domain or "''", self.name, self.overload)))
        results = ", ".join(output.type_constraint.name for output in self.outputs)
        used = {p.type_constraint.name: p.type_constraint for p in (*self.inputs, *self.outputs)}
        params, constraints = (", ".join(map(str, each)) for each in (self.params, used.values()))
        return f"{title}({params}) -> ({results}) where {constraints}"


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


def _spell_type(item: Any) -> str:
    """The inverse of _parse_type()."""
    match item:
        case SparseTensorType():
            return f"sparse_tensor({item.dtype.name.lower()})"
        case TensorType():
            return f"tensor({item.dtype.name.lower()})"
        case SequenceType():
            return f"seq({_spell_type(item.elem_type)})"
        case OptionalType():
            return f"optional({_spell_type(item.elem_type)})"
        case MapType():
            return f"map({item.key_type.name.lower()}, {_spell_type(item.value_type)})"
        case OpaqueType():
            return f"opaque({item.domain},{item.name})"
    raise TypeError(f"expected a type, such as TensorType, but got {type(item).__name__}")


def _from_native(record: _native._Schema) -> Schema:
    op, version, inputs, outputs, attrs, allowed, deprecated = record
    constraints = {
        name: TypeConstraintParam(name, frozenset(map(_parse_type, types)))
        for name, types in allowed
    }

    def parameter(name: str, type: str, optional: bool, *rest: Any) -> Parameter:
        constraint = constraints.get(type) or TypeConstraintParam(
            name, frozenset([_parse_type(type)])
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
        return sorted(text for text in map(_spell_type, types) if "(undefined)" not in text)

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
