"""How integers stand for real numbers, and what a quantized model records of it."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, overload

from onnxkit import _native
from onnxkit._enums import DataType
from onnxkit._io import as_model
from onnxkit._lazy import np
from onnxkit._model import Model
from onnxkit._paths import PathLike

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Rounding = Literal["nearest", "truncate"]


@dataclasses.dataclass(frozen=True)
class Scheme:
    """A real x is the int64 round(x * S), where S = base ** exponent.

    Raises ValueError unless base >= 2, exponent >= 1, 8 <= max_bits <= 64, and S * S fits.
    """

    base: int = 2
    exponent: int = 18
    rounding: Rounding = "nearest"
    max_bits: int = 64

    def __post_init__(self) -> None:
        _native.validate_scheme(self)

    @property
    def scale(self) -> int:
        """S."""
        return int(int(self.base) ** int(self.exponent))


class Range(NamedTuple):
    """The integers from `lower` to `upper`, both included. None is no bound."""

    lower: int | None
    upper: int | None

    @property
    def bits(self) -> int | None:
        """The width of the narrowest two's complement integer that holds it, if it is bounded."""
        if self.lower is None or self.upper is None:
            return None
        return 1 + max(max(end, ~end) for end in (self.lower, self.upper)).bit_length()


class RealPort(NamedTuple):
    """An input or an output that holds real numbers.

    Attributes:
        dtype: Its type in the float model.
        mask_limit: For an attention mask, the real number that stands for any larger magnitude.
    """

    name: str
    dtype: DataType
    mask_limit: int | None


@dataclasses.dataclass(frozen=True)
class Description:
    """What a quantized model's metadata says. With `float_io` it converts its ports itself."""

    scheme: Scheme
    float_io: bool
    inputs: tuple[RealPort, ...]
    outputs: tuple[RealPort, ...]


def description_from_native(fields: _native._Description) -> Description:
    """The public form of what native code gives."""
    scheme, float_io, inputs, outputs = fields
    return Description(
        Scheme(*scheme),
        float_io,
        tuple(map(RealPort._make, inputs)),
        tuple(map(RealPort._make, outputs)),
    )


def dense_array(values: ArrayLike) -> NDArray[Any]:
    """Laid out as native code reads it, with a copy only if it is not."""
    array = np.asarray(values)
    return np.require(array, array.dtype.newbyteorder("="), ["C", "A"])


def dense_feeds(feeds: Mapping[str, ArrayLike]) -> dict[str, NDArray[Any]]:
    """dense_array() of each."""
    if not isinstance(feeds, Mapping):
        raise TypeError(f"expected a dict of inputs by name, not {type(feeds).__name__}")
    return {name: dense_array(values) for name, values in feeds.items()}


def describe(model: Model | PathLike) -> Description | None:
    """None for a model that is not in fixed point. Damaged metadata raises SerdeError."""
    fields = _native.describe_fixed(as_model(model))
    return None if fields is None else description_from_native(fields)


@overload
def to_fixed(reals: ArrayLike, scheme: Scheme, /) -> NDArray[np.int64]: ...
@overload
def to_fixed(
    feeds: Mapping[str, ArrayLike], description: Description, /
) -> dict[str, NDArray[Any]]: ...
def to_fixed(values: Any, how: Scheme | Description, /) -> Any:
    """Floats as int64 at scale S, or a float model's inputs as its quantized form takes them.

    Rounding is from the exact product. What is not finite or does not fit raises ValueError.
    """
    if isinstance(how, Description):
        return _native.feeds_to_fixed(dense_feeds(values), how)
    return _native.to_fixed(dense_array(values), how)


def to_real(integers: ArrayLike, scheme: Scheme, /, power: int = 1) -> NDArray[np.float64]:
    """int64 at scale S ** power as doubles."""
    return _native.to_real(dense_array(integers), scheme, power)
