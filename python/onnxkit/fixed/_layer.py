"""What a handler writes a layer with."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NoReturn

from onnxkit import _native
from onnxkit._convenience._attributes import convert_attributes
from onnxkit._enums import DataType
from onnxkit._protocols import TensorProtocol
from onnxkit._shape_rules import Size
from onnxkit._tensors import Tensor
from onnxkit.fixed._scheme import Range, Scheme, dense_array

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Bounds = tuple[int | None, int | None]


class Term:
    """A tensor of integers or bools inside a layer, with a range that holds for each element.

    Its operators write nodes, broadcast as NumPy's do, and take ints too. `//` and `%` need a
    divisor whose range starts at 1 or above. It raises RuntimeError once its handler has returned.
    """

    __slots__ = ("_layer", "_native")
    __array_ufunc__ = None  # Makes NumPy's scalars leave an operation to this class.

    def __init__(self, _layer: Layer, _term: _native.Term, /) -> None:
        self._layer = _layer
        self._native = _term

    @property
    def range(self) -> Range:
        """As if integers had no limit."""
        return Range(*self._native.range())

    @property
    def dtype(self) -> DataType:
        """Its element type."""
        return self._native.dtype()

    @property
    def constant(self) -> TensorProtocol | None:
        """Its elements, if it is a constant tensor."""
        return self._native.constant()

    def __add__(self, other: Term | int) -> Term:
        return self._layer._write("add", self, other)

    def __radd__(self, other: int) -> Term:
        return self._layer._write("add", other, self)

    def __sub__(self, other: Term | int) -> Term:
        return self._layer._write("sub", self, other)

    def __rsub__(self, other: int) -> Term:
        return self._layer._write("sub", other, self)

    def __mul__(self, other: Term | int) -> Term:
        if other is self:  # Its range then has no negative part.
            return self._layer._write("square", self)
        return self._layer._write("mul", self, other)

    def __rmul__(self, other: int) -> Term:
        return self._layer._write("mul", other, self)

    def __floordiv__(self, other: Term | int) -> Term:
        return self._layer._write("floor_div", self, other)

    def __rfloordiv__(self, other: int) -> Term:
        return self._layer._write("floor_div", other, self)

    def __mod__(self, other: Term | int) -> Term:
        return self._layer._write("mod", self, other)

    def __rmod__(self, other: int) -> Term:
        return self._layer._write("mod", other, self)

    def __neg__(self) -> Term:
        return self._layer._write("neg", self)

    def __abs__(self) -> Term:
        return self._layer._write("abs", self)

    def __invert__(self) -> Term:
        if self.dtype != DataType.BOOL:
            raise TypeError("~ is for the result of a comparison")
        return self._layer.emit("Not", [self], (0, 1), dtype=DataType.BOOL)

    def __lt__(self, other: Term | int) -> Term:
        return self._layer._write("less", self, other)

    def __gt__(self, other: Term | int) -> Term:
        return self._layer._write("less", other, self)

    def __le__(self, other: Term | int) -> Term:
        return ~(self > other)

    def __ge__(self, other: Term | int) -> Term:
        return ~(self < other)

    def __eq__(self, other: Term | int) -> Term:  # type: ignore[override]
        return self._layer._write("equal", self, other)

    def __ne__(self, other: Term | int) -> Term:  # type: ignore[override]
        return ~(self == other)

    __hash__ = None  # type: ignore[assignment]

    def __bool__(self) -> NoReturn:
        raise TypeError("a Term has no value until the model runs; use Layer.where()")


def _unwrap(argument: Any) -> Any:
    return argument._native if isinstance(argument, Term) else argument


def _as_tensor(values: TensorProtocol | ArrayLike) -> TensorProtocol:
    if isinstance(values, TensorProtocol):
        return values
    return Tensor(dense_array(values).copy())  # It is read later, when the model is saved.


class Layer:
    """One node of the float model while it is lowered. It raises RuntimeError after that.

    What a handler writes must not depend on a range, so that the model means the same outside the
    inputs that it was proven for. Axes count from 0.
    """

    __slots__ = ("_call",)

    def __init__(self, _call: _native.LayerCall, /) -> None:
        self._call = _call

    def _write(self, method: str, *arguments: Any) -> Term:
        return Term(self, getattr(self._call, method)(*map(_unwrap, arguments)))

    @property
    def name(self) -> str:
        """That of the node."""
        return self._call.name()

    @property
    def source_opset(self) -> int:
        """The version of the node's domain in the float model."""
        return self._call.source_opset()

    @property
    def opset(self) -> int:
        """The version of the standard operators that the layer is written in; at least 18."""
        return self._call.opset()

    @property
    def scheme(self) -> Scheme:
        """The scale and the rounding."""
        return Scheme(*self._call.scheme())

    @property
    def power(self) -> int:
        """The power of S that the plan gave: 1 or 2."""
        return self._call.power()

    @property
    def mask_limit(self) -> int:
        """The real number that the infinities of an attention mask have become."""
        return self._call.mask_limit()

    def attr(self, name: str, default: Any = None) -> Any:
        """The value of an attribute, else the schema's default for it, else `default`."""
        attr = self._call.attr(name)
        return default if attr is None else attr.value

    def has_input(self, index: int) -> bool:
        """False for an input that is omitted or past the last."""
        return self._call.has_input(index)

    def has_output(self, index: int) -> bool:
        """False for an output that is omitted or past the last."""
        return self._call.has_output(index)

    def is_real(self, index: int) -> bool:
        """Whether an input is a float in the float model."""
        return self._call.is_real(index)

    def is_masked(self, index: int) -> bool:
        """Whether an input may hold an attention mask."""
        return self._call.is_masked(index)

    def input_shape(self, index: int) -> tuple[Size, ...]:
        """Raises UnsupportedError if the rank is not known."""
        return self._call.input_shape(index)

    def output_shape(self, index: int = 0) -> tuple[Size, ...]:
        """Raises UnsupportedError if the rank is not known."""
        return self._call.output_shape(index)

    def source_constant(self, index: int) -> TensorProtocol | None:
        """An input as it is in the float model, if it is constant."""
        return self._call.source_constant(index)

    def size_range(self, size: Size) -> Range:
        """What a size can be, given `max_sizes`."""
        return Range(*self._call.size_range(size))

    def input(self, index: int, power: int | None = None) -> Term:
        """A real input at S ** power, by default the plan's, and any other as it is."""
        if not self.has_input(index):
            raise IndexError(f"the node has no input {index}")
        return self._write("input", index, self.power if power is None else power)

    def inputs(self) -> list[Term | None]:
        """input() of each, with None for one that is omitted."""
        count = self._call.input_count()
        return [self.input(i) if self.has_input(i) else None for i in range(count)]

    def parameter(self, role: str, values: TensorProtocol | ArrayLike, power: int = 1) -> Term:
        """A further input of the layer. Floats are scaled by S ** power, and int64 is as it is."""
        return self._write("parameter", role, _as_tensor(values), power)

    def constant(self, values: TensorProtocol | ArrayLike) -> Term:
        """Integers or bools that stand in the body: axes, shapes, tables."""
        return self._write("constant", _as_tensor(values))

    def set_output(self, term: Term, index: int = 0) -> None:
        """A real output at the plan's scale, and any other with its own type."""
        self._call.set_output(_unwrap(term), index)

    def set_product(self, term: Term) -> None:
        """The first output at S * S. It is rescaled, unless that is switched off for this node."""
        self._call.set_product(_unwrap(term))

    def warn(self, message: str) -> None:
        """Add a line to the result's warnings. It completes the node's name."""
        self._call.warn(message)

    def divide(self, x: Term | int, divisor: Term | int) -> Term:
        """A rescale: rounds as the scheme says, and a witness lists its quotient and remainder."""
        return self._write("divide", x, divisor)

    def truncated_div(self, x: Term | int, divisor: Term | int) -> Term:
        """Toward zero."""
        return self._write("truncated_div", x, divisor)

    def where(self, condition: Term, if_true: Term | int, if_false: Term | int) -> Term:
        """As in NumPy."""
        return self._write("where", condition, if_true, if_false)

    def maximum(self, a: Term | int, b: Term | int) -> Term:
        """As in NumPy."""
        return self._write("maximum", a, b)

    def minimum(self, a: Term | int, b: Term | int) -> Term:
        """As in NumPy."""
        return self._write("minimum", a, b)

    def clamp(self, x: Term, lowest: Term | int, highest: Term | int) -> Term:
        """As NumPy's clip()."""
        return self._write("clamp", x, lowest, highest)

    def sum_along(self, x: Term, shape: Iterable[Size], axis: int) -> Term:
        """The axis stays, with size 1. `shape` is that of `x`."""
        return self._write("sum_along", x, shape, axis)

    def max_along(self, x: Term, axis: int) -> Term:
        """The axis must not be empty, and stays with size 1."""
        return self._write("max_along", x, axis)

    def min_along(self, x: Term, axis: int) -> Term:
        """The axis must not be empty, and stays with size 1."""
        return self._write("min_along", x, axis)

    def count(self, x: Term, shape: Iterable[Size], axes: Iterable[int]) -> Term:
        """The product of the sizes of `x` along those axes, as a scalar."""
        return self._write("count", x, shape, axes)

    def move(self, op_type: str, inputs: Iterable[Term | int | None], /, **attributes: Any) -> Term:
        """A standard operator that only moves the elements of its first input."""
        return self._write("move", op_type, map(_unwrap, inputs), convert_attributes(attributes))

    def emit(
        self,
        op_type: str,
        inputs: Iterable[Term | int | None],
        range: Bounds,
        /,
        *,
        dtype: DataType = DataType.INT64,
        **attributes: Any,
    ) -> Term:
        """Any standard operator. You answer for `range`, and for runtimes computing it exactly."""
        return self.emit_many(op_type, inputs, 1, range, dtype=dtype, **attributes)[0]

    def emit_many(
        self,
        op_type: str,
        inputs: Iterable[Term | int | None],
        count: int,
        range: Bounds,
        /,
        *,
        dtype: DataType = DataType.INT64,
        **attributes: Any,
    ) -> list[Term]:
        """The same, with several outputs that are all alike."""
        attrs = convert_attributes(attributes)
        outputs = self._call.emit(op_type, map(_unwrap, inputs), attrs, count, range, dtype)
        return [Term(self, output) for output in outputs]

    def assume(self, x: Term, range: Bounds) -> Term:
        """State a range that holds for all inputs. A wrong one voids the proof."""
        return self._write("assume", x, range)

    def as_data(self, x: Term) -> Term:
        """Make it count toward the layer's bits, as all does that follows from a real number."""
        return self._write("as_data", x)

    def as_index(self, x: Term) -> Term:
        """The opposite, for sizes and positions that are taken from data."""
        return self._write("as_index", x)
