"""What an object needs in order to stand in for one of the IR's, for isinstance() and type hints.

Only tensors can really be replaced: a graph takes no node or value of a foreign class.
"""

from __future__ import annotations

from collections.abc import (
    Collection,
    Iterable,
    Iterator,
    Mapping,
    MutableMapping,
    MutableSequence,
    Sequence,
)
from typing import TYPE_CHECKING, Any, Literal, Protocol, overload, runtime_checkable

from onnxkit._containers import OperatorIdentifier as OperatorIdentifier  # noqa: PLC0414

if TYPE_CHECKING:
    import numpy.typing as npt

    from onnxkit._devices import ModelConfiguration, NodeDeviceConfiguration
    from onnxkit._enums import AttributeType, DataType


@runtime_checkable
class ArrayCompatible(Protocol):
    """Something that NumPy can make an array of."""

    def __array__(self, dtype: Any) -> npt.NDArray[Any]: ...


@runtime_checkable
class DLPackCompatible(Protocol):
    """Something that lends its memory through DLPack."""

    def __dlpack__(self, *, stream: Any = ...) -> Any: ...
    def __dlpack_device__(self) -> Any: ...


@runtime_checkable
class TensorProtocol(ArrayCompatible, DLPackCompatible, Protocol):
    """A constant tensor. `raw` is whatever holds its elements."""

    name: str | None
    doc_string: str | None

    @property
    def shape(self) -> Any:
        """The dimensions, as a Shape."""

    @property
    def dtype(self) -> DataType:
        """The element type."""

    if TYPE_CHECKING:  # isinstance() would evaluate it, which can mean reading the whole tensor.

        @property
        def raw(self) -> Any:
            """What holds the elements."""

    @property
    def metadata_props(self) -> MutableMapping[str, str]:
        """Strings by name, which are saved."""

    @property
    def meta(self) -> MutableMapping[str, Any]:
        """Notes that are not saved."""

    @property
    def size(self) -> int:
        """The number of elements."""

    @property
    def nbytes(self) -> int:
        """The length of tobytes()."""

    def numpy(self) -> npt.NDArray[Any]:
        """The elements as an array."""

    def tobytes(self) -> bytes:
        """The elements as ONNX stores them: little-endian, and packed if smaller than a byte."""

    def __array__(self, dtype: Any = None) -> npt.NDArray[Any]: ...


@runtime_checkable
class SparseTensorProtocol(Protocol):
    """A tensor of shape `dims` that is zero except at `indices`."""

    values: TensorProtocol
    indices: TensorProtocol
    dims: Sequence[int]


@runtime_checkable
class SymbolicDimProtocol(Protocol):
    """A dimension with a name, or an unknown one."""

    value: str | None


@runtime_checkable
class ShapeProtocol(Protocol):  # noqa: PLW1641 (it asks for no hash)
    """See Shape."""

    dims: Sequence[int | SymbolicDimProtocol]

    def rank(self) -> int:
        """The number of dimensions."""

    def numpy(self) -> Sequence[int]:
        """The sizes, if all are known."""

    def get_denotation(self, index: int) -> str | None:
        """What a dimension means."""

    def set_denotation(self, index: int, denotation: str | None) -> None:
        """Say what a dimension means."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[int | SymbolicDimProtocol]: ...
    @overload
    def __getitem__(self, index: int) -> int | SymbolicDimProtocol: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[int | SymbolicDimProtocol, ...]: ...
    def __setitem__(self, index: int, value: int | SymbolicDimProtocol | str | None) -> None: ...
    def __eq__(self, other: object) -> bool: ...
    def __ne__(self, value: object) -> bool: ...


@runtime_checkable
class TypeProtocol(Protocol):  # noqa: PLW1641 (it asks for no hash)
    """The type of a value. `elem_type` is one level down, and `dtype` is at the bottom."""

    denotation: str | None
    elem_type: TypeProtocol | DataType | None
    dtype: DataType | None

    def __eq__(self, value: object, /) -> bool: ...


@runtime_checkable
class MapTypeProtocol(Protocol):
    """The type of a map. Its keys are integers or strings."""

    key_type: DataType
    value_type: DataType


@runtime_checkable
class AttributeProtocol(Protocol):
    """An attribute that has a value of its own."""

    name: str
    type: AttributeType
    value: Any
    doc_string: str | None

    def is_ref(self) -> Literal[False]:
        """Whether it refers to an attribute of the enclosing function."""


@runtime_checkable
class ReferenceAttributeProtocol(Protocol):
    """An attribute that stands for one of the enclosing function's."""

    name: str
    ref_attr_name: str
    type: AttributeType
    doc_string: str | None

    def is_ref(self) -> Literal[True]:
        """Whether it refers to an attribute of the enclosing function."""


class _Noted(Protocol):
    doc_string: str | None
    metadata_props: MutableMapping[str, str]
    meta: MutableMapping[str, Any]


@runtime_checkable
class ValueProtocol(_Noted, Protocol):
    """See Value."""

    name: str
    shape: ShapeProtocol | None
    type: TypeProtocol | None
    const_value: TensorProtocol | None

    def producer(self) -> NodeProtocol | None:
        """The node that has it as an output."""

    def index(self) -> int | None:
        """Which output of its producer it is."""

    def uses(self) -> Collection[tuple[NodeProtocol, int]]:
        """Each node that reads it, with the number of the input."""

    def is_graph_output(self) -> bool:
        """Whether a graph lists it as an output."""

    def replace_all_uses_with(
        self, new_value: ValueProtocol | None, replace_graph_outputs: bool = False
    ) -> None:
        """Make every reader read another value."""


@runtime_checkable
class NodeProtocol(_Noted, Protocol):
    """See Node."""

    name: str | None
    domain: str
    op_type: str
    overload: str
    version: int | None
    inputs: Sequence[ValueProtocol]
    outputs: Sequence[ValueProtocol]
    attributes: MutableMapping[str, AttributeProtocol | ReferenceAttributeProtocol]
    device_configurations: tuple[NodeDeviceConfiguration, ...]

    def replace_input_with(self, index: int, value: ValueProtocol | None) -> None:
        """Read another value as that input."""


class _NodeSequence(_Noted, Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, index: int) -> NodeProtocol: ...
    def __iter__(self) -> Iterator[NodeProtocol]: ...
    def __reversed__(self) -> Iterator[NodeProtocol]: ...


class _NodeList(_NodeSequence, Protocol):
    opset_imports: MutableMapping[str, int]

    def append(self, node: NodeProtocol, /) -> None:
        """Add a node at the end."""

    def extend(self, nodes: Iterable[NodeProtocol], /) -> None:
        """Add nodes at the end."""

    def insert_after(
        self, node: NodeProtocol, new_nodes: Iterator[NodeProtocol] | NodeProtocol, /
    ) -> None:
        """Add nodes right after one."""

    def insert_before(
        self, node: NodeProtocol, new_nodes: Iterator[NodeProtocol] | NodeProtocol, /
    ) -> None:
        """Add nodes right before one."""

    def remove(self, node: NodeProtocol, /) -> None:
        """Take a node out."""

    def sort(self) -> None:
        """Put each node after those that it reads."""


@runtime_checkable
class GraphProtocol(_NodeList, Protocol):
    """See Graph."""

    name: str | None
    inputs: MutableSequence[ValueProtocol]
    outputs: MutableSequence[ValueProtocol]
    initializers: MutableMapping[str, ValueProtocol]


@runtime_checkable
class GraphViewProtocol(_NodeSequence, Protocol):
    """See GraphView."""

    name: str | None
    inputs: Sequence[ValueProtocol]
    outputs: Sequence[ValueProtocol]
    initializers: Mapping[str, ValueProtocol]
    opset_imports: Mapping[str, int]


@runtime_checkable
class FunctionProtocol(_NodeList, Protocol):
    """See Function."""

    domain: str
    name: str
    overload: str
    inputs: Sequence[ValueProtocol]
    outputs: Sequence[ValueProtocol]
    attributes: MutableMapping[str, AttributeProtocol]

    def identifier(self) -> OperatorIdentifier:
        """The domain, the name and the overload."""


@runtime_checkable
class ModelProtocol(_Noted, Protocol):
    """See Model."""

    graph: GraphProtocol
    functions: MutableMapping[OperatorIdentifier, FunctionProtocol]
    opset_imports: MutableMapping[str, int]
    device_configurations: tuple[ModelConfiguration, ...]
    ir_version: int
    producer_name: str | None
    producer_version: str | None
    domain: str | None
    model_version: int | None
