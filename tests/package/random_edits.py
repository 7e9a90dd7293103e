"""Random edits that can be applied to onnxkit and to onnx_ir alike.

An edit is a method name of World and a seed. It picks its operands by position, so two worlds that
have had the same edits pick the same ones.
"""

import random

import numpy as np

NAMES = [None, "", "a", "b", "c", "val_1", "val_4", "node_Add_2"]


class SkipEdit(Exception):  # noqa: N818 (it is no error)
    """The edit would show a difference that docs/onnx-ir.md lists."""


class World:
    def __init__(self, ir):
        self.ir = ir
        self.values = [ir.Value(name=name) for name in "xyz"]
        self.nodes = []
        self.graphs = [ir.Graph([], [], nodes=[], name=f"g{i}") for i in range(3)]
        self.iterators = []
        self.rng = random.Random()

    def apply(self, name, seed):
        self.rng.seed(seed)
        return getattr(self, name)()

    # --- Operands. Recent ones are likelier, so that edits build on each other.

    def pick(self, items):
        if not items:
            raise SkipEdit
        return self.rng.choice(items[-8:] if self.rng.random() < 0.6 else items)

    def value(self):
        return self.pick(self.values)

    def node(self):
        return self.pick(self.nodes)

    def graph(self):
        return self.graphs[self.rng.choice([0, 0, 0, 0, 1, 2])]

    def some(self, pick, most=3):
        return [pick() for _ in range(self.rng.randrange(most + 1))]

    def member(self, graph):
        return self.pick(list(graph)) if self.rng.random() < 0.85 else self.node()

    def interface(self):
        return getattr(self.graph(), self.rng.choice(["inputs", "outputs"]))

    def tensor(self):
        return self.ir.Tensor(np.array([self.rng.random()]))

    def note(self, node):
        if not any(node is each for each in self.nodes):
            self.nodes.append(node)
        self.values += [v for v in node.outputs if not any(v is each for each in self.values)]

    # --- Edits.

    def edit_new_value(self):
        tensor = self.tensor() if self.rng.random() < 0.6 else None
        self.values.append(self.ir.Value(name=self.rng.choice(NAMES), const_value=tensor))

    def edit_new_node(self):
        inputs = self.some(lambda: None if self.rng.random() < 0.1 else self.value())
        graph = self.graph() if self.rng.random() < 0.7 else None
        op_type, name = self.rng.choice(["Add", "Mul"]), self.rng.choice(NAMES)
        count = self.rng.choice([None, 0, 1, 2])
        self.note(self.ir.Node("", op_type, inputs, num_outputs=count, graph=graph, name=name))

    def edit_new_node_with_outputs(self):
        output = self.value()
        if output.is_graph_input() or output.is_initializer():
            raise SkipEdit
        count = self.rng.choice([None, 1, 2])
        self.note(
            self.ir.Node("ai.onnx", "Neg", [self.value()], outputs=[output], num_outputs=count)
        )

    def edit_append(self):
        self.graph().append(self.node())

    def edit_extend(self):
        self.graph().extend(self.some(self.node))

    def edit_insert(self):
        graph = self.graph()
        insert = self.rng.choice([graph.insert_after, graph.insert_before])
        insert(self.member(graph), self.some(self.node) if self.rng.random() < 0.5 else self.node())

    def edit_insert_beside(self):
        getattr(self.node(), self.rng.choice(["append", "prepend"]))(self.node())

    def edit_remove(self):
        graph = self.graph()
        nodes = (
            self.some(lambda: self.member(graph)) if self.rng.random() < 0.3 else self.member(graph)
        )
        graph.remove(nodes, safe=self.rng.random() < 0.5)

    def edit_replace_input(self):
        self.node().replace_input_with(
            self.rng.randint(-1, 2), self.rng.choice([None, self.value()])
        )

    def edit_resize_inputs(self):
        self.node().resize_inputs(self.rng.randrange(4))

    def edit_resize_outputs(self):
        node, count = self.node(), self.rng.randrange(4)
        if any(value.is_graph_output() for value in node.outputs[count:]):
            raise SkipEdit
        node.resize_outputs(count)
        self.note(node)

    def edit_replace_all_uses(self):
        self.value().replace_all_uses_with(
            self.value(), replace_graph_outputs=self.rng.random() < 0.5
        )

    def edit_rename_value(self):
        self.value().name = self.rng.choice(NAMES)

    def edit_rename_node(self):
        self.node().name = self.rng.choice(NAMES)

    def edit_describe(self):
        value, dims = self.value(), self.some(lambda: self.rng.choice([1, 2, "N", None]), 2)
        if self.rng.random() < 0.3:
            value.shape = self.ir.Shape(dims, frozen=self.rng.random() < 0.5)
        elif self.rng.random() < 0.5:
            value.merge_shapes(self.ir.Shape(dims))
        elif self.rng.random() < 0.5:
            other = self.value()
            value.type, value.shape = other.type, other.shape
        elif value.shape is not None:
            value.shape[self.rng.randint(-2, 2)] = 7
        value.dtype = self.ir.DataType(self.rng.randint(1, 7))

    def edit_interface(self):
        values, index = self.interface(), self.rng.randint(-2, 2)
        self.rng.choice(
            [
                lambda: values.append(self.value()),
                lambda: values.append(self.value()),
                lambda: values.extend(self.some(self.value)),
                lambda: values.insert(index, self.value()),
                lambda: values.pop(index),
                lambda: values.remove(self.value()),
                lambda: values.__setitem__(index, self.value()),
                lambda: values.__setitem__(slice(index, None), self.some(self.value)),
                values.clear,
            ]
        )()

    def edit_initializers(self):
        graph, key = self.graph(), self.rng.choice(NAMES)
        self.rng.choice(
            [
                lambda: graph.register_initializer(self.value()),
                lambda: graph.initializers.add(self.value()),
                lambda: graph.initializers.__setitem__(key, self.value()),
                lambda: graph.initializers.pop(key),
            ]
        )()

    def edit_attributes(self):
        node, key = self.node(), self.rng.choice("pq")
        self.rng.choice(
            [
                lambda: node.attributes.add(self.ir.AttrFloat32(key, 0.1)),
                lambda: node.attributes.add(self.ir.AttrInt64s(key, [1, 2])),
                lambda: node.attributes.__setitem__(key, 1),
                lambda: node.attributes.__delitem__(key),
                lambda: node.attributes.get_ints(key),
                lambda: node.metadata_props.update({key: "v"}),
                lambda: node.metadata_props.pop(key),
            ]
        )()

    def edit_sort(self):
        self.graph().sort()
        self.iterators.clear()  # onnx_ir moves every node, and onnxkit only those out of order.

    def edit_start_loop(self):
        self.iterators.append(self.rng.choice([iter, reversed])(self.graph()))

    def edit_step_loop(self):
        node = next(self.pick(self.iterators), None)
        if node is not None:
            # Makes the current node a likely operand of the next edits.
            self.nodes.append(node)
        return self.label(node)

    def edit_index(self):
        graph = self.graph()
        return self.label(graph.node(self.rng.choice([self.rng.randint(-4, 4), "a", "node_Add_0"])))

    # --- What can be seen.

    def label(self, item):
        everything = [*self.values, *self.nodes, *self.graphs, None]
        return next(i for i, each in enumerate(everything) if each is item)

    def state(self):
        labels = {
            id(each): i for i, each in enumerate([*self.values, *self.nodes, *self.graphs, None])
        }

        def of(items):
            return [labels[id(item)] for item in items]

        values = [
            (
                v.name,
                of([v.producer(), v.graph]),
                v.producer() and v.index(),
                [(of([node]), index) for node, index in v.uses()],
                of(v.consumers()),
                (v.is_graph_input(), v.is_graph_output(), v.is_initializer()),
                (str(v.type), str(v.shape), v.const_value and v.const_value.name),
            )
            for v in self.values
        ]
        nodes = [
            (
                n.name,
                n.op_identifier(),
                of([n.graph]),
                of(n.inputs),
                of(n.outputs),
                of(n.predecessors()),
                of(n.successors()),
                repr(dict(n.attributes)),
                dict(n.metadata_props),
            )
            for n in self.nodes
        ]
        graphs = [
            (
                len(g),
                of(g),
                of(reversed(g)),
                of(g.inputs),
                of(g.outputs),
                list(g.initializers),
                of(g.initializers.values()),
            )
            for g in self.graphs
        ]
        return values, nodes, graphs


EDITS = [name for name in vars(World) if name.startswith("edit_")]
EDITS += ["edit_step_loop"] * 4 + ["edit_new_node", "edit_remove", "edit_insert"]
