"""Models of one linear node."""

import numpy as np
from onnx import helper, numpy_helper


def node_model(op, inputs, rank, *, opset=21, dtype=np.float32, indices=False, **attrs):
    """`inputs` has a shape for each variable and an array for each constant.

    The node is named "node", and its output "y" has the rank `rank`.
    """
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    variables, constants = [], []
    for name, value in inputs.items():
        if isinstance(value, np.ndarray):
            constants.append(numpy_helper.from_array(value, name))
        else:
            variables.append(helper.make_tensor_value_info(name, element, value))
    outputs = [helper.make_tensor_value_info("y", element, [None] * rank)]
    if indices:
        outputs.append(helper.make_tensor_value_info("i", helper.TensorProto.INT64, [None] * rank))
    node = helper.make_node(op, list(inputs), [each.name for each in outputs], "node", **attrs)
    graph = helper.make_graph([node], "g", variables, outputs, constants)
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", opset)])


def after_square(model):
    """Puts x * x, in a node named "square", in the place of the input x."""
    names = model.graph.node[0].input
    names[list(names).index("x")] = "xx"
    model.graph.node.insert(0, helper.make_node("Mul", ["x", "x"], ["xx"], "square"))
    return model


def dynamic(shape):
    """An image's shape, with names for all but its channels."""
    return ["n", shape[1], *(f"d{i}" for i in range(len(shape) - 2))]
