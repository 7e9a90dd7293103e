"""Motifs of subgraphs, with other motifs inside them, and of sequences."""

from onnx import helper

from pattern_graphs import layout, sizes
from pattern_graphs import operators as ops
from pattern_graphs.builder import BOOL, F32, I64, MOTIFS, NUMBERS, is_number, motif, require

MOST_DEPTH = 2


def graph_of(g, inputs, outputs):
    """Of the innermost scope. onnxruntime wants a node of the subgraph behind each output."""
    returned = []
    for value in outputs:
        is_own = value in g.scope.computed and value not in returned
        returned.append(value if is_own else g.op("Identity", value))
    static = [
        value.dims if value.dims and all(map(is_number, value.dims)) else None for value in returned
    ]
    return helper.make_graph(
        g.scope.nodes,
        f"g{next(g.counter)}",
        [value.info(value.dims) for value in inputs],
        [value.info(dims) for value, dims in zip(returned, static, strict=True)],
        g.scope.initializers,
    )


def add_node(g, op_type, inputs, results, **attributes):
    """For nodes with subgraphs, whose results are declared by hand."""
    names = [[value.name if value else "" for value in values] for values in (inputs, results)]
    g.scope.nodes.append(helper.make_node(op_type, *names, **attributes))
    g.scope.computed += results
    return results


def nested(g):
    require(len(g.scopes) <= MOST_DEPTH + 1)
    for _ in range(5):
        for value in g.attempt(g.pick(MOTIFS)):
            if value.dims is not None:
                return value
    return g.value()


def condition(g):
    kind = g.between(0, 3)
    if kind == 0:
        return g.constant(g.chance(0.5), BOOL)
    if kind == 1:
        return g.op(g.pick(["Equal", "Greater"]), sizes.some_size(g), g.between(0, 2))
    return g.shaped(BOOL, [])


def same_shape(g, x):
    y = ops.pointwise(g, x)
    return y if y.dims == x.dims and None not in x.dims else g.op("Identity", x)


def read_in_branch(g, x):
    graphs = []
    for step in (same_shape, same_shape):
        with g.subgraph():
            graphs.append(graph_of(g, [], [step(g, x)]))
    results = [g.declare(x.dtype, x.dims)]
    return add_node(g, "If", [condition(g)], results, then_branch=graphs[0], else_branch=graphs[1])


@motif
def branches(g):
    outer = g.value()
    with g.subgraph():
        first = [nested(g), g.pick([outer, same_shape(g, outer)])]
        require(g.opset >= 11 or None not in first[0].dims)  # Before it, the shapes must be equal.
        graphs = [graph_of(g, [], first)]
    with g.subgraph():
        second = [same_shape(g, g.shaped(first[0].dtype, first[0].dims)), outer]
        graphs.append(graph_of(g, [], second))
    results = [g.declare(value.dtype, value.dims) for value in first]
    then_branch, else_branch = g.shuffled(graphs)
    add_node(g, "If", [condition(g)], results, then_branch=then_branch, else_branch=else_branch)
    return g.pick([results, results, results[:1], results[1:]])


@motif
def loop(g):
    starts = [g.value(NUMBERS) for _ in range(g.between(1, 2))]
    trips = g.pick([0, 1, 1, 2, 2, 3, None])
    count = (
        g.constant(trips)
        if trips is not None
        else ops.with_axes(g, "Squeeze", ops.size_of(g, g.value(), 0), [0])
    )
    goes_on = g.usually(True, False)
    with g.subgraph():
        index, flag = g.declare(I64, []), g.declare(BOOL, [])
        carried = [g.declare(value.dtype, value.dims) for value in starts]
        g.scope.pool += carried
        updated = [g.pick([value, same_shape(g, value)]) for value in carried]
        if g.chance(0.3):
            updated[0] = g.op("Add", updated[0], g.op("Cast", index, to=updated[0].dtype))
        scanned = g.pick([list, lambda: [index], lambda: [nested(g)], lambda: carried[:1]])()
        if not (trips and goes_on):
            # After no trip, onnxruntime makes up the shape of a scan output from what it inferred.
            scanned = [value for value in scanned if value is index]
        again = g.op("Less", index, 1) if g.chance(0.2) else flag
        body = graph_of(g, [index, flag, *carried], [again, *updated, *scanned])
    results = [g.declare(value.dtype, value.dims) for value in starts]
    results += [g.declare(value.dtype, [None, *value.dims]) for value in scanned]
    add_node(g, "Loop", [count, g.constant(goes_on, BOOL), *starts], results, body=body)
    return g.shuffled(results)[: g.between(1, len(results))]


@motif
def scan(g):
    require(g.opset >= 9)
    state = g.value(NUMBERS, ranks=(1, 2), where=lambda x: None not in x.dims)
    if g.chance(0.5):
        state = g.weights(state.dtype, state.dims)
    is_static = all(map(is_number, state.dims))
    axis, steps = g.between(0, state.rank), g.pick([1, 1, 1, 2, 3])
    dims = [*state.dims[:axis], steps, *state.dims[axis:]]
    x = (g.weights if is_static and g.chance(0.7) else g.shaped)(state.dtype, dims)
    with g.subgraph():
        inputs = [g.declare(state.dtype, state.dims) for _ in range(2)]
        total = g.op(g.pick(["Add", "Sub"]), inputs[0], same_shape(g, inputs[1]))
        body = graph_of(g, inputs, [total, same_shape(g, total)])
    results = [g.declare(state.dtype, state.dims), g.declare(x.dtype, x.dims)]
    add_node(
        g, "Scan", [state, x], results, body=body, num_scan_inputs=1,
        scan_input_axes=[ops.spelled(g, axis, x.rank)], scan_input_directions=[g.between(0, 1)],
        scan_output_axes=[axis], scan_output_directions=[g.between(0, 1)],
    )  # fmt: skip
    return g.pick([results, results[:1], results[1:]])


def read_sequence(g, sequence, length, dims, uneven_axis=None):
    """`dims` are those of each item."""
    kind = g.between(0, 4)
    if kind == 0:
        return g.op("SequenceLength", sequence)
    if kind <= 2:
        return g.op("SequenceAt", sequence, g.constant(g.between(-length, length - 1)), dims=dims)
    new_axis = int(uneven_axis is None and g.chance(0.4))
    rank = len(dims) + new_axis
    axis = ops.spelled(g, g.between(0, rank - 1), rank) if uneven_axis is None else uneven_axis
    return g.op("ConcatFromSequence", sequence, axis=axis, new_axis=new_axis, dims=[None] * rank)


@motif
def edited_sequence(g):
    x = g.value(where=lambda x: None not in x.dims)
    length = g.between(0, 2)
    items = [g.shaped(x.dtype, x.dims) for _ in range(length)]
    sequence = g.op("SequenceConstruct", *items) if items else g.op("SequenceEmpty", dtype=x.dtype)
    for _ in range(g.between(0 if items else 1, 3)):
        position = g.constant(g.between(-length, length - 1)) if length and g.chance(0.6) else None
        if length > 1 and g.chance(0.4):
            sequence, length = g.op("SequenceErase", sequence, position), length - 1
        else:
            sequence, length = (
                g.op("SequenceInsert", sequence, same_shape(g, x), position),
                length + 1,
            )
    if g.opset >= 17 and g.chance(0.6):
        with g.subgraph():
            item = g.declare(x.dtype, x.dims)
            body = graph_of(g, [item], [same_shape(g, item)])
        mapped = g.inferred(f"v{next(g.counter)}", sequence.type, None)
        [sequence] = add_node(g, "SequenceMap", [sequence], [mapped], body=body)
    return [read_sequence(g, sequence, length, x.dims) for _ in range(g.between(1, 2))]


@motif
def split_sequence(g):
    x, axis, parts = layout.divisible(g)
    dims = x.dims[:]
    dims[axis] = None
    kind = g.between(0, 2)
    keepdims = g.between(0, 1) if kind == 0 else None
    if keepdims == 0:
        del dims[axis]
    lengths, length = [
        (None, x.dims[axis]),
        (parts, len(parts)),
        (g.constant(2), (x.dims[axis] + 1) // 2),
    ][kind]
    sequence = g.op("SplitToSequence", x, lengths, axis=axis, keepdims=keepdims)
    uneven_axis = None if kind == 0 else axis
    return [read_sequence(g, sequence, length, dims, uneven_axis) for _ in range(g.between(1, 3))]


@motif
def optional(g):
    wrapped = g.op("Optional", g.value((F32, I64)))
    return [g.op("OptionalGetElement", wrapped), g.op("OptionalHasElement", wrapped)]
