"""What the tests of `run` and `bench` share."""

import math

import onnx

HEADER = '<ir_version: 10, opset_import: ["" : 21, "ai.onnx.ml" : 1, "local" : 1]> g '


def write_model(path, text, **shapes):
    """Each keyword adds a float initializer of ones with that shape."""
    model = onnx.parser.parse_model(HEADER + text)
    for name, shape in shapes.items():
        ones = [1.0] * math.prod(shape)
        model.graph.initializer.append(onnx.helper.make_tensor(name, 1, shape, ones))
    onnx.save(model, path)
    return path


def write_identity(path, type_proto):
    """Its input is x, and its output y."""
    x, y = (onnx.helper.make_value_info(name, type_proto) for name in "xy")
    graph = onnx.helper.make_graph([onnx.helper.make_node("Identity", ["x"], ["y"])], "g", [x], [y])
    opsets = [onnx.helper.make_opsetid("", 21)]
    onnx.save(onnx.helper.make_model(graph, ir_version=10, opset_imports=opsets), path)
    return path
