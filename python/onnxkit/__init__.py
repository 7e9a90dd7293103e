"""Open, edit, optimize and save ONNX models of any size.

The package stands in for onnx_ir: `import onnxkit as ir`.
"""

from onnxkit._attr import (
    Attr,
    AttrFloat32,
    AttrFloat32s,
    AttrGraph,
    AttrGraphs,
    AttrInt64,
    AttrInt64s,
    AttrSparseTensor,
    AttrSparseTensors,
    AttrString,
    AttrStrings,
    AttrTensor,
    AttrTensors,
    AttrTypeProto,
    AttrTypeProtos,
    RefAttr,
)
from onnxkit._containers import OperatorIdentifier
from onnxkit._enums import AttributeType, DataType
from onnxkit._function import Function
from onnxkit._graph import Graph, GraphView
from onnxkit._model import Model
from onnxkit._node import Node
from onnxkit._shape import Shape, SymbolicDim
from onnxkit._types import (
    MapType,
    OpaqueType,
    OptionalType,
    SequenceType,
    SparseTensorType,
    TensorType,
    TypeAndShape,
)
from onnxkit._value import Input, Value, set_value_magic_handler
from onnxkit import _tensor_bridge
from onnxkit import external_data, serde
from onnxkit._io import load, save
from onnxkit._native_tensors import ExternalTensor, SparseTensor, StringTensor, TensorProtoTensor
from onnxkit._tensors import LazyTensor, PackedTensor, Tensor
from onnxkit.serde import from_onnx_text, from_proto, to_onnx_text, to_proto
