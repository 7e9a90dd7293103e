"""Open, edit, optimize and save ONNX models of any size.

The package stands in for onnx_ir: `import onnxkit as ir`.
"""

import importlib
from typing import TYPE_CHECKING

from onnxkit import (
    _native,
    _tensor_bridge,  # noqa: F401 (it registers itself with the native module)
    convenience,
    external_data,
    passes,
    schemas,
    serde,
    symbolic,
    tape,
    traversal,
)
from onnxkit._alias import install_as_onnx_ir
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
from onnxkit._check import CheckResult, Problem, check
from onnxkit._containers import OperatorIdentifier
from onnxkit._convenience._constructors import node, tensor, val
from onnxkit._devices import (
    IndexToDeviceGroupMapEntry,
    ModelConfiguration,
    NodeDeviceConfiguration,
    ShardedDim,
    ShardingSpec,
    SimpleShardedDim,
)
from onnxkit._diff import ModelDiff, NodeDiff, PropertyDiff, WeightDiff, diff
from onnxkit._edit_model import EditNote, EditResult, edit
from onnxkit._enums import AttributeType, DataType
from onnxkit._function import Function
from onnxkit._graph import Graph, GraphView
from onnxkit._inference import InferenceResult, ShapeConflict, ShapeGap, SizeCondition, infer_shapes
from onnxkit._io import load, save
from onnxkit._messages import load_message, load_tensor, save_message, save_tensor
from onnxkit._model import Model
from onnxkit._native_tensors import ExternalTensor, SparseTensor, StringTensor, TensorProtoTensor
from onnxkit._node import Node
from onnxkit._optimize import OptimizeResult, PassStatistics, RewriteReport, UnfoldedNode, optimize
from onnxkit._precision import KeptNodes, OutOfRangeTensor, PrecisionResult, convert_dtype
from onnxkit._protocols import (
    ArrayCompatible,
    AttributeProtocol,
    DLPackCompatible,
    FunctionProtocol,
    GraphProtocol,
    GraphViewProtocol,
    MapTypeProtocol,
    ModelProtocol,
    NodeProtocol,
    ReferenceAttributeProtocol,
    ShapeProtocol,
    SparseTensorProtocol,
    SymbolicDimProtocol,
    TensorProtocol,
    TypeProtocol,
    ValueProtocol,
)
from onnxkit._report import html_report
from onnxkit._safetensors import save_safetensors
from onnxkit._shape import Shape
from onnxkit._surgery import extract, merge
from onnxkit._symbolic_dim import SymbolicDim
from onnxkit._tensors import LazyTensor, PackedTensor, Tensor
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
from onnxkit.serde import from_onnx_text, from_proto, to_onnx_text, to_proto

if TYPE_CHECKING:
    from onnxkit import fixed, runtime
else:

    def __getattr__(name: str) -> object:
        if name in ("fixed", "runtime"):  # Imported on first use, since most programs need neither.
            return importlib.import_module(f"onnxkit.{name}")
        raise AttributeError(f"module 'onnxkit' has no attribute {name!r}")


__version__ = _native.version()

# Code written for onnx_ir reads and sets this. The checks here are always on.
DEBUG = False

__all__ = [
    "DEBUG",
    "ArrayCompatible",
    "Attr",
    "AttrFloat32",
    "AttrFloat32s",
    "AttrGraph",
    "AttrGraphs",
    "AttrInt64",
    "AttrInt64s",
    "AttrSparseTensor",
    "AttrSparseTensors",
    "AttrString",
    "AttrStrings",
    "AttrTensor",
    "AttrTensors",
    "AttrTypeProto",
    "AttrTypeProtos",
    "AttributeProtocol",
    "AttributeType",
    "CheckResult",
    "DLPackCompatible",
    "DataType",
    "EditNote",
    "EditResult",
    "ExternalTensor",
    "Function",
    "FunctionProtocol",
    "Graph",
    "GraphProtocol",
    "GraphView",
    "GraphViewProtocol",
    "IndexToDeviceGroupMapEntry",
    "InferenceResult",
    "Input",
    "KeptNodes",
    "LazyTensor",
    "MapType",
    "MapTypeProtocol",
    "Model",
    "ModelConfiguration",
    "ModelDiff",
    "ModelProtocol",
    "Node",
    "NodeDeviceConfiguration",
    "NodeDiff",
    "NodeProtocol",
    "OpaqueType",
    "OperatorIdentifier",
    "OptimizeResult",
    "OptionalType",
    "OutOfRangeTensor",
    "PackedTensor",
    "PassStatistics",
    "PrecisionResult",
    "Problem",
    "PropertyDiff",
    "RefAttr",
    "ReferenceAttributeProtocol",
    "RewriteReport",
    "SequenceType",
    "Shape",
    "ShapeConflict",
    "ShapeGap",
    "ShapeProtocol",
    "ShardedDim",
    "ShardingSpec",
    "SimpleShardedDim",
    "SizeCondition",
    "SparseTensor",
    "SparseTensorProtocol",
    "SparseTensorType",
    "StringTensor",
    "SymbolicDim",
    "SymbolicDimProtocol",
    "Tensor",
    "TensorProtoTensor",
    "TensorProtocol",
    "TensorType",
    "TypeAndShape",
    "TypeProtocol",
    "UnfoldedNode",
    "Value",
    "ValueProtocol",
    "WeightDiff",
    "check",
    "convenience",
    "convert_dtype",
    "diff",
    "edit",
    "external_data",
    "extract",
    "fixed",
    "from_onnx_text",
    "from_proto",
    "html_report",
    "infer_shapes",
    "install_as_onnx_ir",
    "load",
    "load_message",
    "load_tensor",
    "merge",
    "node",
    "optimize",
    "passes",
    "runtime",
    "save",
    "save_message",
    "save_safetensors",
    "save_tensor",
    "schemas",
    "serde",
    "set_value_magic_handler",
    "symbolic",
    "tape",
    "tensor",
    "to_onnx_text",
    "to_proto",
    "traversal",
    "val",
]
