"""Walks and analyses give what onnx_ir's do."""

import onnx_ir
import onnx_ir.analysis
import pytest

import onnxkit
import onnxkit.analysis


def nested(ir):
    def graph(name, *nodes):
        return ir.Graph([], nodes[-1].outputs, nodes=nodes, name=name)

    def node(name, *inputs, **attributes):
        return ir.node("Op", inputs, attributes, name=name, outputs=[ir.val(f"{name}_out")])

    first = node("first")
    middle = node("middle", first.outputs[0])
    deep = graph("deep", node("leaf", *first.outputs, *middle.outputs, None))
    left = graph("left", middle, node("holder", body=deep))
    several = [graph("one", node("a"), node("b")), graph("two", node("c", *first.outputs))]
    return graph("main", first, node("fork", x=left, y=several), node("last"))


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("skipped", ["", "holder"])
def test_nodes_and_callbacks_come_in_the_same_order(reverse, skipped):
    def events(ir):
        log = []
        walk = ir.traversal.RecursiveGraphIterator(
            nested(ir),
            recursive=lambda node: node.name != skipped,
            reverse=reverse,
            enter_graph=lambda graph: log.append(f"enter {graph.name}"),
            exit_graph=lambda graph: log.append(f"exit {graph.name}"),
        )
        for each in (walk, walk, reversed(walk)):
            log.extend(node.name for node in each)
        return log

    assert events(onnxkit) == events(onnx_ir)


def test_a_walk_survives_edits():
    def visited(ir):
        for node in nested(ir).all_nodes():
            yield node.name
            if node.name == "a":
                node.append(ir.node("Op", [], name="added"))
                node.graph.remove(node)
            if node.name == "holder":
                del node.attributes["body"]

    assert list(visited(onnxkit)) == list(visited(onnx_ir))


def test_a_graph_attribute_that_is_a_reference_is_passed_over():
    reference = onnxkit.RefAttr("body", "outer", onnxkit.AttributeType.GRAPH)
    node = onnxkit.Node("", "Loop", [], [reference])
    walk = onnxkit.Graph([], [], nodes=[node]).all_nodes()
    assert list(walk) == list(reversed(walk)) == [node]


def test_implicit_usage():
    def captures(ir):
        found = ir.analysis.analyze_implicit_usage(nested(ir))
        return [(graph.name, sorted(v.name for v in values)) for graph, values in found.items()]

    assert captures(onnxkit) == captures(onnx_ir)
    assert ("deep", ["first_out", "middle_out"]) in captures(onnxkit)
