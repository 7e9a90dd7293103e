"""Composes motifs into a model, and draws its inputs."""

import math

import numpy as np
from onnx import helper

from pattern_graphs import arithmetic, control_flow, folding, fusion, layout, masks, sizes
from pattern_graphs import operators as ops
from pattern_graphs.builder import FLOATS, LARGEST_SIZE, MOTIFS, SYMBOLS, Builder, is_number
from rule_testing import random_array

FAMILIES = (arithmetic, control_flow, folding, fusion, layout, masks, sizes)
SPECIAL_VALUES = (math.nan, math.inf, -math.inf, 0.0)


def add_motif(g):
    """Returns the results, and the values that stand in the way of a rewrite by being read."""
    start = len(g.scope.computed)
    results = g.attempt(g.pick(MOTIFS))
    inner = [value for value in g.scope.computed[start:] if value.dims is not None]
    exposed = []
    if inner and g.chance(0.25):
        value = g.pick(inner)
        reader = g.pick([None, None, ops.pointwise, layout.viewed, control_flow.read_in_branch])
        exposed = g.attempt(reader, value) if reader else [value]
        g.scope.pool.append(value)
    results = [value for value in results if value.dims is not None]
    g.scope.pool += results
    return results, [value for value in exposed if value.dims is not None]


class Sample:
    """The model of a seed."""

    def __init__(self, seed):
        g = self.builder = Builder(seed)
        results, outputs = [], []
        remaining = g.between(3, 10)
        while remaining:
            new, exposed = add_motif(g)
            results += new
            outputs += exposed
            remaining -= bool(new)
        read = {name for node in g.scope.nodes for name in node.input}
        outputs += [value for value in results if value.name not in read or g.chance(0.2)]
        # A size without a name is usually fed like the symbol that it hides.
        self.declared = {
            value: [dim if is_number(dim) or g.chance(0.88) else None for dim in value.dims]
            for value in g.inputs
        }
        graph = helper.make_graph(
            g.scope.nodes,
            f"seed_{seed}",
            [value.info(dims) for value, dims in self.declared.items()],
            [value.info([None] * value.rank) for value in dict.fromkeys(outputs or results)],
            g.scope.initializers,
        )
        opsets = [helper.make_opsetid("", g.opset)]
        self.model = helper.make_model(graph, ir_version=g.ir_version, opset_imports=opsets)
        self.enables_all_rules = g.chance(0.8 if g.opset == 24 else 0.4)
        self.feeds = [
            self.feed(g.shuffled([2, 3, LARGEST_SIZE])),
            self.feed([g.pick([2, 4])] * 3, special=g.takes_special_values and g.chance(0.3)),
            self.feed([1, 1, 1]),
            self.feed(g.shuffled([1, 2, 3]), loose=True),
            self.feed(g.shuffled([0, 2, 3])),
            self.feed([g.between(0, 2) for _ in SYMBOLS]),
        ]

    def feed(self, symbol_sizes, special=False, loose=False):
        g = self.builder
        size_of = dict(zip(SYMBOLS, symbol_sizes, strict=True))
        # onnxruntime's Concat takes empty inputs whose other sizes do not match.
        unties = loose and not any(
            0 in value.dims
            for value in [*g.inputs, *g.scope.computed, *g.scope.weights]
            if value.dims
        )
        feed = {}
        for value, declared in self.declared.items():
            if value.tensor:
                if g.ir_version >= 4 and value.dtype in FLOATS and loose:
                    feed[value.name] = np.asarray(
                        abs(random_array(g.numbers, value.dtype, value.dims))
                    )
                continue
            shape = [
                g.between(1, 3)
                if unties and shown is None and g.chance(0.5)
                else size_of.get(dim, dim)
                for dim, shown in zip(value.dims, declared, strict=True)
            ]
            array = random_array(g.numbers, value.dtype, shape)
            if special and value.dtype in FLOATS and array.size:
                array.flat[g.between(0, array.size - 1)] = g.pick(SPECIAL_VALUES)
            feed[value.name] = array
        return feed
