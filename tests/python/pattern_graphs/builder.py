"""Builds a graph node by node, with onnx's inference following the types and shapes."""

import functools
import itertools
import math
import random
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.capi.onnxruntime_pybind11_state import get_all_opkernel_def

F16, F32, F64 = TensorProto.FLOAT16, TensorProto.FLOAT, TensorProto.DOUBLE
I8, U8, I32, I64 = TensorProto.INT8, TensorProto.UINT8, TensorProto.INT32, TensorProto.INT64
BOOL = TensorProto.BOOL
# A type is drawn as often as it is listed.
FLOATS = (F32,) * 7 + (F64, F16)
INTEGERS = (I64, I64, I32, I32, U8, I8)
NUMBERS = FLOATS * 2 + INTEGERS
TYPES = (*NUMBERS, BOOL)
NEWEST_OPSET = 28  # That onnxruntime runs.
SYMBOLS = ("a", "b", "c")
LARGEST_SIZE = 5
MOST_ELEMENTS = 20_000
MOTIFS = []

numpy_type = helper.tensor_dtype_to_np_dtype
schema_of = functools.cache(onnx.defs.get_schema)


def motif(function):
    MOTIFS.append(function)
    return function


class UnfitError(Exception):
    """What was drawn is not valid, or onnxruntime has no kernel for it."""


def require(condition):
    if not condition:
        raise UnfitError


def is_number(dim):
    return isinstance(dim, int)


@functools.cache
def kernels():
    return [k for k in get_all_opkernel_def() if k.provider == "CPUExecutionProvider"]


@functools.cache
def kernel_types(op_type, version):
    return [
        {name: set(types) for name, types in kernel.type_constraints.items()}
        for kernel in kernels()
        if (kernel.op_name, kernel.domain) == (op_type, "")
        and kernel.version_range[0] <= version <= kernel.version_range[1]
    ]


@functools.cache
def has_kernel(op_type, opset, dtypes):
    schema = schema_of(op_type, opset)
    candidates = kernel_types(op_type, schema.since_version)
    # float16 is computed as float.
    wanted = [
        (formal.type_str, f"tensor({TensorProto.DataType.Name(F32 if t == F16 else t).lower()})")
        for formal, t in zip(schema.inputs, dtypes, strict=False)
        if t
    ]
    if not candidates:
        return schema.has_function or schema.has_context_dependent_function
    return any(all(t in types.get(name, {t}) for name, t in wanted) for types in candidates)


@dataclass(eq=False)
class Value:
    name: str
    type: onnx.TypeProto
    # A sequence or an optional has 0 and None.
    dtype: int
    dims: list | None  # Numbers, symbols, and None where inference does not know.
    tensor: TensorProto | None = None

    @property
    def rank(self):
        return len(self.dims)

    def info(self, dims=None):
        if not self.dtype:
            return helper.make_value_info(self.name, self.type)
        return helper.make_tensor_value_info(self.name, self.dtype, dims)


@dataclass
class Scope:
    nodes: list = field(default_factory=list)
    initializers: list = field(default_factory=list)
    computed: list = field(default_factory=list)
    # These two start as copies of the outer scope's.
    pool: list = field(default_factory=list)
    weights: list = field(default_factory=list)


class Builder:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.opset = self.between(self.pick([7, 13]), NEWEST_OPSET) if self.chance(0.85) else 24
        self.ir_version = 3 if self.opset < 12 and self.chance(0.3) else 10
        self.scopes = [Scope()]
        self.takes_special_values = True
        self.inputs = []
        self.dtypes = {}
        self.counter = itertools.count()

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, choices):
        require(choices)
        return self.random.choice(choices)

    def between(self, low, high):
        require(low <= high)
        return self.random.randint(low, high)

    def usually(self, right, *wrong):
        """What the pattern needs, or now and then something that makes it a near miss."""
        return right if self.chance(0.88) else self.pick(wrong)

    def shuffled(self, items):
        return self.random.sample(list(items), len(items))

    def dim(self):
        return self.pick(SYMBOLS) if self.chance(0.35) else self.size()

    def size(self):
        return 0 if self.chance(0.015) else self.pick((1, 1, 2, 2, 3, 3, 4, 4, 6))

    @property
    def scope(self):
        return self.scopes[-1]

    @contextmanager
    def subgraph(self):
        self.scopes.append(Scope(pool=self.scope.pool[:], weights=self.scope.weights[:]))
        try:
            yield self.scope
        finally:
            self.scopes.pop()

    def attempt(self, build, *arguments):
        """The results of `build`, or none and no trace of it if it does not fit."""
        lists = [self.inputs, self.scopes[0].initializers, *vars(self.scope).values()]
        lengths = [len(each) for each in lists]
        try:
            results = build(self, *arguments)
        except UnfitError:
            for each, length in zip(lists, lengths, strict=True):
                del each[length:]
            return []
        return results if isinstance(results, list) else [results]

    def declare(self, dtype, dims, name=None):
        name = name or f"v{next(self.counter)}"
        self.dtypes[name] = dtype
        return Value(name, helper.make_tensor_type_proto(dtype, dims), dtype, dims)

    def input(self, dtype, dims):
        value = self.declare(dtype, [1 if dim is None else dim for dim in dims])
        self.inputs.append(value)
        self.scope.pool.append(value)
        return value

    def value(self, dtypes=TYPES, ranks=(1, 2, 2, 3, 3, 4), where=lambda value: True):
        """An earlier value, a new input or a constant."""
        known = [
            value
            for value in self.scope.pool
            if value.dtype in dtypes and value.rank in ranks and where(value)
        ]
        if known and self.chance(0.65):
            return self.pick(known[-4:] if self.chance(0.6) else known)
        dtype, rank = self.pick(dtypes), self.pick(ranks)
        for _ in range(20):
            value = self.declare(dtype, [self.dim() for _ in range(rank)])
            if where(value):
                break
        make = self.weights if self.chance(0.07) else self.input
        value = make(dtype, value.dims)
        require(where(value))
        return value

    def shaped(self, dtype, dims):
        known = [value for value in self.scope.pool if (value.dtype, value.dims) == (dtype, dims)]
        if known and None not in dims and self.chance(0.5):
            return self.pick(known)
        return self.input(dtype, dims)

    def constant(self, data, dtype=I64, overridable=True):
        array = np.asarray(data).astype(numpy_type(dtype))
        value = self.declare(dtype, list(array.shape))
        value.tensor = numpy_helper.from_array(array, value.name)
        if self.chance(0.2) and (self.opset >= 9 or dtype in FLOATS):
            self.scope.nodes.append(
                helper.make_node("Constant", [], [value.name], value=value.tensor)
            )
        elif self.ir_version < 4 or (self.chance(0.02) and overridable):
            self.scopes[0].initializers.append(value.tensor)
            self.inputs.append(value)
        else:
            self.scope.initializers.append(value.tensor)
        return value

    def weights(self, dtype, dims, positive=False):
        dims = [dim if is_number(dim) else 1 for dim in dims]
        known = [each for each in self.scope.weights if (each.dtype, each.dims) == (dtype, dims)]
        if known and not positive and self.chance(0.3):
            return self.pick(known)
        if dtype in FLOATS:
            array = self.numbers.uniform(0.25, 2, dims)
        else:
            array = self.numbers.integers(int(positive), 2 if dtype == BOOL else 5, dims)
        if not positive and dtype not in (BOOL, U8):
            array = array * self.numbers.choice([-1, 1], dims)
        self.scope.weights.append(self.constant(array, dtype))
        return self.scope.weights[-1]

    def op(self, op_type, *inputs, outputs=None, dims=None, **attributes):
        """An input may be a list of int64, or a number of the type of the first tensor.

        `dims` stands in where inference cannot tell. Attributes that are None are left out.
        """
        try:
            schema = schema_of(op_type, self.opset)
        except onnx.defs.SchemaError as error:
            raise UnfitError from error
        dtype = next((each.dtype for each in inputs if isinstance(each, Value)), I64)
        inputs = [
            each
            if each is None or isinstance(each, Value)
            else self.constant(each, I64 if isinstance(each, list) else dtype)
            for each in inputs
        ]
        while inputs and inputs[-1] is None:
            inputs.pop()
        require(has_kernel(op_type, self.opset, tuple(each and each.dtype for each in inputs)))
        require(all(value != [] for value in attributes.values()))
        names = [f"v{next(self.counter)}" for _ in range(outputs or 1)]
        node = helper.make_node(
            op_type, [each.name if each else "" for each in inputs], names, **attributes
        )
        try:
            types = onnx.shape_inference.infer_node_outputs(
                schema,
                node,
                {"": onnx.TypeProto()} | {each.name: each.type for each in inputs if each},
                {each.name: each.tensor for each in inputs if each and each.tensor},
                opset_imports=[helper.make_opsetid("", self.opset)],
            )
        except (
            onnx.checker.ValidationError,
            onnx.shape_inference.InferenceError,
            ValueError,
        ) as error:
            raise UnfitError from error
        require(all(name in types for name in names))
        results = [self.inferred(name, types[name], dims) for name in names]
        self.scope.nodes.append(node)
        self.scope.computed += results
        return results if outputs else results[0]

    def inferred(self, name, type_proto, dims):
        if not type_proto.HasField("tensor_type"):
            return Value(name, type_proto, 0, None)
        tensor_type = type_proto.tensor_type
        if dims is None and tensor_type.HasField("shape"):
            dims = [
                dim.dim_value if dim.HasField("dim_value") else dim.dim_param or None
                for dim in tensor_type.shape.dim
            ]
        require(dims is not None)
        sizes = [dim if is_number(dim) else LARGEST_SIZE + 3 * (dim is None) for dim in dims]
        require(
            math.prod(sizes) <= MOST_ELEMENTS and len(sizes) <= 6 and min(sizes, default=0) >= 0
        )
        return self.declare(tensor_type.elem_type, dims, name)
