"""Random models for `diff`, edits that change nothing, and edits that change one thing."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

UNARY = ["Relu", "Tanh", "Neg"]
BINARY = ["Sub", "Div", "Add"]


def port(name):
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, [2, 2])


def model_of(nodes, outputs, weights=(), inputs=("x",), opset=18, ir_version=9, **fields):
    graph = helper.make_graph(nodes, "g", [*map(port, inputs)], [*map(port, outputs)], weights)
    imports = [helper.make_opsetid("", opset), helper.make_opsetid("local", 1)]
    return helper.make_model(graph, opset_imports=imports, ir_version=ir_version, **fields)


class Builder:
    def __init__(self, rng):
        self.rng, self.nodes, self.weights, self.count = rng, [], [], 0

    def fresh(self):
        self.count += 1
        return f"v{self.count}"

    def add(self, op, *inputs, **attrs):
        self.nodes.append(helper.make_node(op, inputs, [self.fresh()], **attrs))
        return self.nodes[-1].output[0]

    def weight(self, is_distinct=True):
        array = np.full((2, 2), self.count if is_distinct else 1, np.float32)
        self.weights.append(numpy_helper.from_array(array, self.fresh()))
        return self.weights[-1].name

    def finish(self, *values):
        self.nodes.append(helper.make_node("Sum", values, ["y"]))
        return model_of(self.nodes, ["y"], self.weights)


def blocks(rng, count=12):
    """A residual block, many times over. In some models even the weights repeat."""
    b, x, is_distinct = Builder(rng), "x", rng.random() < 0.5
    for _ in range(count):
        q, k = (b.add("MatMul", x, b.weight(is_distinct)) for _ in range(2))
        mixed = b.add("Softmax", b.add("Sub", b.add("Relu", q), b.add("Relu", k)), axis=0)
        x = b.add("Add", x, b.add("Relu", b.add("Relu", mixed)))
    return b.finish(x)


def branches(rng, count=12):
    """Identical branches side by side."""
    b = Builder(rng)
    ends = []
    for _ in range(count):
        x = b.add("Softmax", b.add("Relu", b.add("Relu", "x")), axis=0)
        ends.append(b.add("Sub", x, b.weight(is_distinct=False)))
    return b.finish(*ends)


def tangle(rng):
    """Random wiring, with subgraphs that read outer values, and nodes that nothing reads."""
    b = Builder(rng)

    def grow(values, count, depth):
        def pick():
            return rng.choice(values[-6:])

        for _ in range(count):
            roll = rng.random()
            if roll < 0.08 and depth < 2:
                bodies = {f"{way}_branch": body(values, depth) for way in ("then", "else")}
                values.append(b.add("If", pick(), **bodies))
            elif roll < 0.2:
                values.append(b.add("Softmax", pick(), axis=0))
            elif roll < 0.35:
                values.append(b.add("MatMul", pick(), b.weight(rng.random() < 0.7)))
            elif roll < 0.7:
                values.append(b.add(rng.choice(UNARY), pick()))
            else:
                values.append(b.add(rng.choice(BINARY), pick(), pick()))
        return values

    def body(values, depth):
        outer, b.nodes = b.nodes, []
        last = grow(list(values), 4, depth + 1)[-1]
        inner, b.nodes = b.nodes, outer
        return helper.make_graph(inner, "body", [], [port(last)])

    return b.finish(*grow(["x"], 40, 0)[-3:])


def graphs_of(graph):
    yield graph
    for node in graph.node:
        for attr in node.attribute:
            if attr.HasField("g"):
                yield from graphs_of(attr.g)


def rename(graph, new_name):
    for part in graphs_of(graph):
        for node in part.node:
            node.input[:] = map(new_name, list(node.input))
            node.output[:] = map(new_name, list(node.output))
        for named in (*part.input, *part.output, *part.initializer, *part.value_info):
            named.name = new_name(named.name)


def disguised(model, rng):
    """A copy with the inner names dealt out anew, and with everything in another order."""
    copy = onnx.ModelProto.FromString(model.SerializeToString())
    graphs = list(graphs_of(copy.graph))
    names = {name for part in graphs for node in part.node for name in node.output}
    names |= {weight.name for part in graphs for weight in part.initializer}
    names = sorted(names - {"", *(value.name for value in copy.graph.output)})
    dealt = dict(zip(names, rng.sample(names, len(names)), strict=True))
    rename(copy.graph, lambda name: dealt.get(name, name))
    for part in graphs:
        for node in part.node:
            node.name = f"n{rng.getrandbits(48)}"
            node.attribute.sort(key=lambda _: rng.random())
        part.node.sort(key=lambda _: rng.random())
        part.initializer.sort(key=lambda _: rng.random())
    return copy


def pick_node(model, rng, accept):
    found = [(g, n) for g in graphs_of(model.graph) for n in g.node if accept(g, n)]
    return rng.choice(found)


# Each of these edits a model, and returns the nodes and the number of weights that must be listed.


def insert_node(model, rng):
    graph, node = pick_node(model, rng, lambda _, n: n.input)
    op, slot = rng.choice([*UNARY, "Abs"]), rng.randrange(len(node.input))
    graph.node.append(helper.make_node(op, [node.input[slot]], ["new"]))
    node.input[slot] = "new"
    return [("added", op)], 0


def insert_layer(model, rng):
    graph, node = pick_node(model, rng, lambda _, n: n.input)
    graph.node.append(helper.make_node("MatMul", [node.input[0], "w"], ["new"]))
    graph.initializer.append(numpy_helper.from_array(np.eye(2, dtype=np.float32), "w"))
    node.input[0] = "new"
    return [("added", "MatMul")], 1


def remove_node(model, rng):
    graph, node = pick_node(
        model, rng, lambda g, n: n.op_type in UNARY and n.output[0] != g.output[0].name
    )
    op, source, result = node.op_type, node.input[0], node.output[0]
    graph.node.remove(node)
    rename(model.graph, lambda name: source if name == result else name)
    return [("removed", op)], 0


def change_operator(model, rng):
    _, node = pick_node(model, rng, lambda _, n: n.op_type in UNARY)
    op, node.op_type = node.op_type, rng.choice([op for op in UNARY if op != node.op_type])
    return [("changed", op)], 0


def change_attribute(model, rng):
    _, node = pick_node(model, rng, lambda _, n: n.op_type == "Softmax")
    node.attribute[0].i = 1
    return [("changed", "Softmax")], 0


def swap_operands(model, rng):
    """Of a node whose operands are not the same computation, or the swap would change nothing."""
    producers = {n.output[0]: n.op_type for g in graphs_of(model.graph) for n in g.node}
    _, node = pick_node(
        model,
        rng,
        lambda _, n: n.op_type in BINARY and len({producers.get(name) for name in n.input}) == 2,
    )
    node.input[:] = list(node.input)[::-1]
    return [("changed", node.op_type)], 0


def change_weight(model, rng):
    weight = rng.choice(model.graph.initializer)
    array = numpy_helper.to_array(weight).copy()
    array[1, 0] += 0.5
    weight.CopyFrom(numpy_helper.from_array(array, weight.name))
    return [], 1


FAMILIES = [blocks, branches, tangle]
MUTATIONS = [
    insert_node,
    insert_layer,
    remove_node,
    change_operator,
    change_attribute,
    swap_operands,
    change_weight,
]
