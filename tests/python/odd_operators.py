"""Changes what a node is given, in ways that flipped bytes seldom reach: the file stays whole."""

import copy

import numpy as np
import onnx
from onnx import AttributeProto, helper, numpy_helper

INTEGERS = [0, 1, -1, 2, -2, 3, 5, 65, 65537, 2**31 - 1, 2**31, 2**40, 2**62, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, 1e-45, 1e-30, 1e19, 3e38, -3e38, np.inf, -np.inf, np.nan]
SIZES = [0, 0, 1, 2**31, 2**40, 2**62, 2**63 - 1]
MOST_CONSTANT_ELEMENTS = 16


def set_attribute(model, rng):
    node = model.graph.node[0]
    specs = onnx.defs.get_schema(node.op_type, domain=node.domain).attributes
    if not specs:
        return
    name = rng.choice(sorted(specs))
    given = [attribute for attribute in node.attribute if attribute.name == name]
    numbers = list(given[0].ints) if given else []
    at = rng.randint(0, len(numbers))
    numbers[at : at + 1] = [rng.choice(INTEGERS)]
    value = {
        AttributeProto.INT: rng.choice(INTEGERS),
        AttributeProto.FLOAT: rng.choice(FLOATS),
        AttributeProto.INTS: numbers,
    }.get(int(specs[name].type))
    for attribute in given:
        node.attribute.remove(attribute)
    if value is not None:
        node.attribute.append(helper.make_attribute(name, value))


def change_shape(model, rng):
    tensors = [v.type.tensor_type for v in model.graph.input if v.type.HasField("tensor_type")]
    if not tensors:
        return
    tensor = rng.choice(tensors)
    dims = tensor.shape.dim
    kind = rng.choice(["unranked", "longer", "shorter", "named", "extreme", "extreme"])
    if kind == "unranked":
        tensor.ClearField("shape")
    elif kind == "longer" or not dims:
        dims.add(dim_value=rng.randrange(3))
    elif kind == "shorter":
        del dims[-1]
    elif kind == "named":
        rng.choice(dims).dim_param = rng.choice("ab")
    else:
        rng.choice(dims).dim_value = rng.choice(SIZES)


@np.errstate(all="ignore")
def change_constant(model, rng):
    if not model.graph.initializer:
        return
    tensor = rng.choice(model.graph.initializer)
    array = numpy_helper.to_array(tensor).copy()
    kind = rng.choice(["shorter", "deeper", "retyped", "extreme", "extreme", "extreme"])
    if kind == "deeper":
        array = array[None]
    elif kind == "shorter" or array.size == 0 or array.dtype.kind not in "fiu":
        array = array.ravel()[: rng.randrange(3)]
    elif kind == "retyped":
        array = array.astype(rng.choice(["f2", "f8", "i4", "i8", "u8"]))
    else:
        value = np.array(rng.choice(FLOATS if array.dtype.kind == "f" else INTEGERS))
        array.flat[rng.randrange(array.size)] = value.astype(array.dtype)
    tensor.CopyFrom(numpy_helper.from_array(array, tensor.name))


def drop_input(model, rng):
    inputs = model.graph.node[0].input
    if inputs and rng.random() < 0.5:
        inputs[rng.randrange(len(inputs))] = ""
    elif inputs:
        del inputs[-1]


def odd_model(case, rng):
    """One of onnx's cases of a single node, with small inputs constant, after a few changes."""
    model = copy.deepcopy(case.model)
    model.ir_version = max(model.ir_version, 4)
    graph = model.graph
    for value, array in zip(list(graph.input), case.data_sets[0][0], strict=False):
        is_small = isinstance(array, np.ndarray) and array.size <= MOST_CONSTANT_ELEMENTS
        if is_small and rng.random() < 0.8:
            graph.initializer.append(numpy_helper.from_array(array, value.name))
            graph.input.remove(value)
    # A declared size would make nearly every change an error.
    for output in graph.output:
        for dim in output.type.tensor_type.shape.dim:
            dim.Clear()
    changes = [set_attribute, change_shape, change_constant, drop_input]
    for change in rng.choices(changes, [3, 3, 3, 1], k=rng.randint(1, 4)):
        change(model, rng)
    return model
