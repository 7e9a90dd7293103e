"""Small models for the tests of onnxkit.runtime, and what Python's onnxruntime makes of them."""

import numpy as np
import onnxruntime as ort

import onnxkit as ir
from onnxkit import runtime

ADD = "(float[n, 3] a, float[n, 3] b) => (float[n, 3] sum, float[n, 3] product) {"
ADD += "sum = Add(a, b) product = Mul(a, b) }"
NEGATE = "(float[n] x) => (float[n] y) { y = Neg(x) }"
CACHE = """(float[1] x, float[n] past) => (float total, float[m] present) {
    present = Concat<axis = 0>(past, x)
    total = ReduceSum<keepdims = 0>(present) }"""
COUNTER = "(float[2] x, float[2] state) => (float[2] next) { next = Add(state, x) }"


def model_of(text):
    return ir.from_onnx_text(
        f'<ir_version: 11, opset_import: ["" : 23, "ai.onnx.ml" : 3]> g {text}'
    )


def session_of(text, **options):
    return runtime.Session(model_of(text), threads=1, **options)


def binding_of(text, **options):
    return runtime.Binding(session_of(text), **options)


def reference_of(text):
    return ort.InferenceSession(ir.to_proto(model_of(text)).SerializeToString())


def floats(*values):
    return np.array(values, np.float32)


class OnlyDLPack:
    """A tensor of another library."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()
