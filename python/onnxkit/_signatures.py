"""What an operator or a function takes and gives, as onnx_ir describes it."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from onnxkit._attr import Attr
from onnxkit._enums import AttributeType, DataType
from onnxkit._from_proto import deserialize_attribute
from onnxkit._type_notation import parse_type
from onnxkit._types import OptionalType, SequenceType, TensorType, Type

if TYPE_CHECKING:
    import onnx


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


def _parameter(formal: Any, constraints: Mapping[str, TypeConstraintParam]) -> Parameter:
    constraint = constraints.get(formal.type_str) or TypeConstraintParam(
        formal.name, frozenset([parse_type(formal.type_str)])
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
        default = deserialize_attribute(formal.default_value)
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
                frozenset(map(parse_type, each.allowed_type_strs)),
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
