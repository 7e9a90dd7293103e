"""Seeded random models that are dense in what the passes rewrite, and in names that could clash.

A seed gives two spellings of one computation. In the plain one every name is unique. The untidy one
reuses names wherever ONNX allows it, and for some seeds leaves out the Identity nodes before the
outputs of subgraphs and functions.
"""

import itertools
import random
from dataclasses import dataclass, field

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

NAMES = ["a", "b", "c", "d", "e", "f", "a_1", "b_1", "v"]
CONSTANTS = [[1.0, 2.0], [0.5, -3.0], [0.0, 0.0], [-0.0, 0.0]]
SHAPES = {"vector": [2], "mask": [2], "matrix": [2, 2], "flag": [], "count": []}
TYPES = {"flag": TensorProto.BOOL, "mask": TensorProto.BOOL, "count": TensorProto.INT64}
MAX_DEPTH = 2


@dataclass(frozen=True)
class Value:
    name: str  # In the untidy spelling, which alone decides what is hidden.
    spelling: str
    kind: str

    def info(self):
        element = TYPES.get(self.kind, TensorProto.FLOAT)
        return helper.make_tensor_value_info(self.spelling, element, SHAPES[self.kind])


@dataclass
class Scope:
    outer: "Scope | None" = None
    in_function: bool = False
    values: dict = field(default_factory=dict)
    nodes: list = field(default_factory=list)
    initializers: list = field(default_factory=list)
    value_info: list = field(default_factory=list)
    recipes: list = field(default_factory=list)

    def chain(self):
        return [*self.outer.chain(), self] if self.outer else [self]

    def visible(self):
        return {name: value for scope in self.chain() for name, value in scope.values.items()}


def omits_copies(seed):
    """If so, ONNX Runtime may leave a result of the untidy spelling unwritten."""
    return seed % 2 == 0


class Generator:
    def __init__(self, seed, untidy):
        self.random = random.Random(seed)
        self.untidy = untidy
        self.omits_copies = untidy and omits_copies(seed)
        self.numbers = itertools.count()
        self.is_old = self.random.random() < 0.15  # IR version 3.
        self.functions = []
        self.imports = [helper.make_opsetid("", 9 if self.is_old else 18)]
        self.imports += [helper.make_opsetid("local", 1), helper.make_opsetid("ai.onnx.ml", 1)]

    def chance(self, probability):
        return self.random.random() < probability

    def define(self, scope, kind="vector", may_hide=False):
        number = next(self.numbers)
        taken = scope.values if may_hide else scope.visible()
        # The shape inference of onnx confuses values of one name, so they have one type too.
        names = NAMES if kind == "vector" else [kind, f"{kind}_1"]
        free = [name for name in names if name not in taken]
        name = self.random.choice(free) if free and self.chance(0.6) else f"t{number}"
        if kind == "flag" and not scope.outer:
            name = f"given{number}"  # Never hidden, so that there always is a condition.
        is_plain = not self.untidy and (scope.outer or scope.in_function)
        scope.values[name] = Value(name, f"u{number}" if is_plain else name, kind)
        return scope.values[name]

    def pick(self, scope, kind="vector"):
        values = [value for value in scope.visible().values() if value.kind == kind]
        if not values:
            return self.add_constant(scope)
        return self.random.choice(values[-4:] if self.chance(0.5) else values)

    def add(self, scope, op, inputs, kinds=("vector",), **attrs):
        outputs = [self.define(scope, kind) for kind in kinds]
        names = [[value.spelling for value in values] for values in (inputs, outputs)]
        name = f"n{len(scope.nodes)}" if self.chance(0.3) else None
        scope.nodes.append(helper.make_node(op, *names, name=name, **attrs))
        scope.value_info += [value.info() for value in outputs if self.chance(0.3)]
        return outputs[0]

    def tensor(self, name=None):
        return numpy_helper.from_array(np.array(self.random.choice(CONSTANTS), np.float32), name)

    def add_constant(self, scope):
        if self.is_old or self.chance(0.6):
            return self.add(scope, "Constant", [], value=self.tensor())
        return self.add(scope, "Constant", [], value_floats=self.random.choice(CONSTANTS))

    def add_operator(self, scope):
        recipes = [recipe for part in scope.chain() for recipe in part.recipes]
        visible = scope.visible()
        recipes = [r for r in recipes if all(visible[value.name] is value for value in r[1])]
        if recipes and self.chance(0.5):
            op, inputs = self.random.choice(recipes)
        else:
            op = self.random.choice(["Neg", "Tanh", "Dropout", "Add", "Sub", "Mul"])
            inputs = [self.pick(scope) for _ in range(2 if op in ("Add", "Sub", "Mul") else 1)]
            scope.recipes.append((op, inputs))
        has_mask = op == "Dropout" and not self.is_old
        self.add(scope, op, inputs, ("vector", "mask") if has_mask else ("vector",))

    def with_alpha(self, scope, attr_name):
        """Gives the last node no such attribute, a value, or a reference to the function's."""
        choice = self.random.choice(["none", 0.25, 0.75, "reference"])
        if choice == "reference" and scope.in_function:
            attr = helper.make_attribute_ref(attr_name, onnx.AttributeProto.FLOAT)
            attr.ref_attr_name = "rate"
            scope.nodes[-1].attribute.append(attr)
        elif isinstance(choice, float):
            scope.nodes[-1].attribute.append(helper.make_attribute(attr_name, choice))

    def add_call(self, scope):
        function = self.random.choice(self.functions)
        inputs = [self.pick(scope, "flag"), self.pick(scope), self.pick(scope)]
        self.add(scope, function.name, inputs, ["vector"] * len(function.output), domain="local")
        self.with_alpha(scope, "rate")

    def add_control_flow(self, scope):
        op = self.random.choice(["If", "If", "Loop", "Scan"])
        kinds = ["vector"] * self.random.randint(1, 2)
        states = [self.pick(scope) for _ in kinds]
        if op == "If":
            attrs = {key: self.subgraph(scope, [], kinds) for key in ("then_branch", "else_branch")}
            self.add(scope, op, [self.pick(scope, "flag")], kinds, **attrs)
        elif op == "Loop":
            two = numpy_helper.from_array(np.array(2, np.int64))
            inputs = [self.add(scope, "Constant", [], ["count"], value=two)]
            inputs += [self.pick(scope, "flag"), *states]
            body = self.subgraph(scope, ["count", "flag", *kinds], ["flag", *kinds])
            self.add(scope, op, inputs, kinds, body=body)
        else:
            rows = numpy_helper.from_array(np.array(CONSTANTS[:2], np.float32))
            inputs = [*states, self.add(scope, "Constant", [], ["matrix"], value=rows)]
            body = self.subgraph(scope, [*kinds, "vector"], kinds)
            self.add(scope, op, inputs, kinds, body=body, num_scan_inputs=1)

    def fill(self, scope, size):
        depth = len(scope.chain()) - 1
        for _ in range(size):
            roll = self.random.random()
            if roll < 0.25:
                self.add(scope, "Identity", [self.pick(scope)])
            elif roll < 0.37:
                self.add_constant(scope)
            elif roll < 0.45:
                self.add(scope, "LeakyRelu", [self.pick(scope)])
                self.with_alpha(scope, "alpha")
            elif roll < 0.57 and self.functions:
                self.add_call(scope)
            elif roll > 0.85 and depth < MAX_DEPTH:
                self.add_control_flow(scope)
            else:
                self.add_operator(scope)
        # One result that depends on much of the rest, so that a wrong edge shows.
        self.add(scope, "Sum", [self.pick(scope) for _ in range(4)])

    def add_initializers(self, scope):
        if self.is_old and len(scope.chain()) > 2:
            return []  # The shape inference of onnx forgets the IR version this far down.
        values = [self.define(scope, may_hide=True) for _ in range(self.random.randint(0, 3))]
        scope.initializers += [self.tensor(value.spelling) for value in values]
        return values

    def pick_outputs(self, scope, count):
        own = [value for value in scope.values.values() if value.kind == "vector"]
        last = own[-1] if self.chance(0.7) else self.random.choice(own)
        return [last, *(self.random.choice(own) for _ in range(count - 1))]

    def copy_outputs(self, scope, outputs, always):
        """Passes each through an Identity, except sometimes in the untidy spelling."""
        result = []
        for value in outputs:
            if not (self.chance(0.3) or always) and self.omits_copies:
                result.append(value)
                next(self.numbers)
                continue
            result.append(Value("", f"out{next(self.numbers)}", value.kind))
            scope.nodes.append(
                helper.make_node("Identity", [value.spelling], [result[-1].spelling])
            )
        return result

    def graph(self, scope, inputs, outputs):
        inputs, outputs = ([value.info() for value in values] for values in (inputs, outputs))
        listed = {info.name for info in outputs}
        value_info = [info for info in scope.value_info if info.name not in listed]
        return helper.make_graph(
            scope.nodes, "g", inputs, outputs, scope.initializers, value_info=value_info
        )

    def subgraph(self, outer, input_kinds, output_kinds):
        scope = Scope(outer, outer.in_function)
        inputs = [self.define(scope, kind, may_hide=True) for kind in input_kinds]
        initializers = self.add_initializers(scope)
        self.fill(scope, self.random.randint(0, 5))
        outputs = [value for value in inputs if value.kind == "flag"]
        outputs += self.pick_outputs(scope, output_kinds.count("vector"))
        outputs = self.copy_outputs(scope, outputs, always=False)
        return self.graph(scope, inputs + initializers if self.is_old else inputs, outputs)

    def add_function(self):
        scope = Scope(in_function=True)
        inputs = [self.define(scope, kind) for kind in ("flag", "vector", "vector")]
        self.fill(scope, self.random.randint(0, 5))
        outputs = self.pick_outputs(scope, self.random.randint(1, 2))
        outputs = self.copy_outputs(scope, outputs, always=len(set(outputs)) < len(outputs))
        names = [[value.spelling for value in values] for values in (inputs, outputs)]
        name = self.random.choice(["F", "Identity", "Neg"]) + "x" * len(self.functions)
        function = helper.make_function("local", name, *names, scope.nodes, self.imports)
        if self.chance(0.5):
            function.attribute_proto.append(helper.make_attribute("rate", 0.5))
        else:
            function.attribute.append("rate")
        self.functions.append(function)

    def model(self):
        for _ in range(0 if self.is_old else self.random.randint(0, 3)):
            self.add_function()
        scope = Scope()
        inputs = [self.define(scope, kind) for kind in ("flag", "flag", "vector", "vector")]
        inputs += [v for v in self.add_initializers(scope) if self.chance(0.3) or self.is_old]
        self.fill(scope, self.random.randint(3, 14))
        graph = self.graph(scope, inputs, self.pick_outputs(scope, self.random.randint(1, 4)))
        return helper.make_model(
            graph,
            ir_version=3 if self.is_old else 10,
            opset_imports=self.imports,
            functions=self.functions,
        )


def make_model(seed, untidy):
    return Generator(seed, untidy).model()


def make_shuffled_model(seed):
    """The untidy spelling, with the main graph and each function in an order that is not valid."""
    model = make_model(seed, untidy=True)
    rng = random.Random(seed)
    for body in (model.graph, *model.functions):
        shuffle(body, rng)
        body.node.append(helper.make_node("Neg", ["late"], ["early"]))
        body.node.append(helper.make_node("RandomNormal", [], ["late"], shape=[2]))
    return model


def shuffle(body, rng):
    body.node.sort(key=lambda _: rng.random())
    for node in body.node:
        for attr in node.attribute:
            if attr.HasField("g"):
                shuffle(attr.g, rng)
