"""Compares what inference claims with what a run gives."""

import re

import numpy as np
import onnx
from google.protobuf import text_format
from onnx import helper, numpy_helper
from onnxruntime.capi import onnxruntime_pybind11_state as ort_state

import onnxkit
from rule_testing import session_of

RUNTIME_ERRORS = (
    ort_state.Fail,
    ort_state.InvalidArgument,
    ort_state.InvalidGraph,
    ort_state.NotImplemented,
    ort_state.RuntimeException,
)


def infer(proto):
    """The result, and the TypeProto of each output."""
    model = onnxkit.from_proto(proto)
    result = onnxkit.infer_shapes(model)
    return result, [output.type for output in onnxkit.to_proto(model).graph.output]


def describe(claim):
    return text_format.MessageToString(claim, as_one_line=True)


def evaluate(text, sizes):
    """None if it has a name that is not in `sizes`."""
    try:
        return eval(text, {"__builtins__": {"min": min, "max": max}}, sizes)
    except NameError:
        return None


def holds(condition, sizes):
    text = re.sub(r"(.+) is a multiple of (.+)", r"(\1) % (\2) == 0", condition.text)
    text = re.sub(r"(.+) is 1 or (.+)", r"(\1) in (1, \2)", text)
    text = re.sub(r"(.+) == (.+), or one of them is 1", r"len({\1, \2} - {1}) < 2", text)
    return evaluate(text, sizes) is not False


def dims_at(shape, sizes):
    """None stands for a dimension that the sizes do not settle."""
    return [
        dim.dim_value if dim.HasField("dim_value") else evaluate(dim.dim_param or "None", sizes)
        for dim in shape.dim
    ]


def dtype_and_shape(tensor):
    if isinstance(tensor, onnx.TensorProto):
        return tensor.data_type, list(tensor.dims)
    array = np.asarray(tensor)
    return helper.np_dtype_to_tensor_dtype(array.dtype), list(array.shape)


def fits(claim, value, sizes):
    """Whether a TypeProto says nothing false of a value."""
    kind = claim.WhichOneof("value")
    if kind == "optional_type":
        return value is None or fits(claim.optional_type.elem_type, value, sizes)
    if kind == "sequence_type":
        item_type = claim.sequence_type.elem_type
        return isinstance(value, list) and all(fits(item_type, item, sizes) for item in value)
    if kind == "map_type":
        return isinstance(value, dict)
    if kind is None:
        return True
    if value is None or isinstance(value, list | dict):
        return False
    dtype, shape = dtype_and_shape(value)
    if claim.tensor_type.elem_type not in (0, dtype):
        return False
    if not claim.tensor_type.HasField("shape"):
        return True
    dims = dims_at(claim.tensor_type.shape, sizes)
    return len(dims) == len(shape) and all(a in (None, b) for a, b in zip(dims, shape, strict=True))


def is_resolved(claim, sizes):
    """Whether it has a type, and for a tensor a shape that the sizes settle."""
    kind = claim.WhichOneof("value")
    if kind in ("optional_type", "sequence_type"):
        inner = getattr(claim, kind).elem_type
        return bool(inner.tensor_type.elem_type) or is_resolved(inner, sizes)
    tensor = claim.tensor_type
    has_shape = tensor.HasField("shape") and None not in dims_at(tensor.shape, sizes)
    return kind == "map_type" or (bool(tensor.elem_type) and has_shape)


class Program:
    """A model whose inputs have named sizes, and whose outputs declare nothing.

    `inputs` gives each a list of numbers and names, `constants` an array or a list of integers, and
    `computed` a function from the sizes to a scalar or a list of int32, which is fed.
    """

    def __init__(self, body, inputs, constants=None, outputs="y", opset=21, computed=None):
        self.inputs = inputs
        self.computed = computed or {}
        self.model = onnx.parser.parse_model(f"""
            <ir_version: 10, opset_import: ["" : {opset}, "com.microsoft" : 1]>
            g () => ({outputs}) {{ {body} }}""")
        graph = self.model.graph
        for name, dims in inputs.items():
            graph.input.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, dims))
        for name, (dims, _) in self.computed.items():
            graph.input.append(helper.make_tensor_value_info(name, onnx.TensorProto.INT32, dims))
        for name, value in (constants or {}).items():
            array = value if isinstance(value, np.ndarray) else np.array(value, np.int64)
            graph.initializer.append(numpy_helper.from_array(array, name))
        self.result, self.claims = infer(self.model)
        self.text = f"{body} {inputs} {constants}"

    def start(self):
        return session_of(self.model)

    def run(self, session, sizes):
        feed = {
            name: np.ones([sizes.get(dim, dim) for dim in dims], np.float32)
            for name, dims in self.inputs.items()
        }
        for name, (dims, formula) in self.computed.items():
            shape = [sizes.get(dim, dim) for dim in dims]
            feed[name] = np.full(shape, evaluate(formula, sizes), np.int32)
        return session.run(None, feed)

    def is_assumed_away(self, sizes):
        return not all(holds(c, sizes) for c in self.result.conditions if c.is_assumed)

    def faults(self, outputs, sizes):
        """What a run that succeeded shows to be wrong."""
        found = [conflict.message for conflict in self.result.conflicts]
        found += [c.text for c in self.result.conditions if not holds(c, sizes)]
        found += [
            f"{describe(claim)} is {output.shape}"
            for claim, output in zip(self.claims, outputs, strict=True)
            if not fits(claim, output, sizes)
        ]
        return [f"{self.text} at {sizes}: {fault}" for fault in found]
