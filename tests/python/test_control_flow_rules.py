"""The rules for If, Loop, Scan, sequences and optionals."""

import itertools
import random

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from rule_testing import assert_same, parse, session_of

CONSTANTS = """bool yes = {1}, bool no = {0}, float[2] w = {1.5, -2.25}, int64 last = {-1},
    int64 n0 = {0}, int64 n1 = {1}, int64 n2 = {2}, int64 n3 = {3}, int64 n50 = {50}"""


def graph(body, outputs="float[2] y", inputs="float[2] x"):
    return f"g ({inputs}) => ({outputs}) <{CONSTANTS}> {{ {body} }}"


def branch(condition, then, otherwise, outputs="float[2] r"):
    return f"""If({condition}) <then_branch = t () => ({outputs}) {{ {then} }},
                                else_branch = e () => ({outputs}) {{ {otherwise} }}>"""


def loop(arguments, body, carried="float[2] a", results="float[2] b", tag=""):
    """The body passes its condition on, unless it sets `go`."""
    body += "" if f"go{tag} =" in body else f" go{tag} = Identity(c{tag})"
    inputs = f"int64 i{tag}, bool c{tag}" + (f", {carried}" if carried else "")
    return f"Loop({arguments}) <body = body ({inputs}) => (bool go{tag}, {results}) {{ {body} }}>"


def feeds(**options):
    """For x and each value of one more input."""
    [(name, values)] = options.items()
    return [{"x": np.float32([1, -3]), name: np.array(value)} for value in values]


EITHER_WAY = {"feeds": feeds(p=[True, False])}
ANY_COUNT = {"feeds": feeds(n=[0, 1, 3])}

# --- If. ---


@pytest.mark.parametrize(("condition", "left"), [("yes", "Neg"), ("no", "Abs"), ("known", "Neg")])
def test_a_known_condition_picks_a_branch(optimizer, condition, left):
    text = f"s = Size(x) known = Equal(s, n2) y = {branch(condition, 'r = Neg(x)', 'r = Abs(x)')}"
    optimizer.applies("inline-if", graph(text), left)


def test_a_condition_that_can_be_overridden_stays(optimizer):
    text = graph(f"y = {branch('yes', 'r = Neg(x)', 'r = Abs(x)')}", inputs="float[2] x, bool yes")
    optimizer.declines("inline-if", text, feeds=feeds(yes=[True, False]))


@pytest.mark.parametrize("options", [(), ("--passes", "rewrite")])
def test_inlined_names_and_initializers_collide_with_nothing(optimizer, options):
    inner = branch("p", "u = Sin(t) q = Add(u, k)", "u = Cos(t) q = Mul(u, k)", "float[2] q")
    first = f"""If(yes) <then_branch = a () => (float[2] r) <float[2] k = {{3, 4}}> {{
        t = Neg(x) r = {inner} }}, else_branch = b () => (float[2] r) {{ r = Abs(x) }}>"""
    second = branch("no", "r = Abs(m)", "t = Exp(m) k = Tanh(t) r = Sub(k, t)")
    text = f"m = {first} o = {second} t = Floor(o) u = Ceil(x) r = Add(t, u) y = Mul(r, o)"
    outcome = optimizer(graph(text, inputs="float[2] x, bool p"), *options, **EITHER_WAY)
    assert outcome.operators.count("If") == 1


@pytest.mark.parametrize("header", ["", '<ir_version: 3, opset_import: ["" : 8]>'])
def test_a_branch_returns_constants_copies_and_outer_values(optimizer, header):
    outputs = "float[2] a, float[2] b, float[2] c, float[2] d"
    then = """a = Constant<value = float[2] {1, 2}>() b = Neg(x) c = Identity(b) d = Identity(x)"""
    otherwise = "a = Abs(x) b = Sin(x) c = Cos(x) d = Exp(x)"
    text = f"""{header} g (float[2] x) => (float[2] y0, float[2] y1, float[2] y2, float[2] y3) {{
        one = Constant<value = float {{1}}>() p = Cast<to = 9>(one)
        y0, y1, y2, y3 = {branch("p", then, otherwise, outputs)} }}"""
    assert "If" not in optimizer(text).operators


@pytest.mark.parametrize("opset", [13, 16])
def test_a_branch_returns_one_sequence_twice(optimizer, opset):
    body = "() => (seq(float[2]) s, seq(float[2]) s) { s = SequenceConstruct(x, w) }"
    text = graph(
        f"y, z = If(yes) <then_branch = a {body}, else_branch = b {body}>",
        "seq(float[2]) y, seq(float[2]) z",
    )
    after = optimizer.run(parse(text, opset)).model
    onnx.checker.check_model(after, full_check=True)
    if opset == 16:  # Before, Identity takes no sequences.
        x = np.float32([1, 2])
        assert_same(session_of(after).run(None, {"x": x}), [[x, np.float32([1.5, -2.25])]] * 2)


def test_a_branch_returns_an_optional(optimizer):
    choice = branch("yes", "r = Optional(x)", "r = Optional(w)", "optional(float[2]) r")
    optimizer.applies("inline-if", graph(f"y = {choice}", "optional(float[2]) y"), "Optional")


def test_a_branch_that_cannot_run_is_left_whole(optimizer):
    broken = branch("yes", "t = Neg(x) u = Add(t, v) s = Abs(t) r = Mul(u, s)", "r = Abs(x)")
    text = f"v = Concat<axis = 0>(x, x) y = {broken}"
    after = optimizer.run(parse(graph(text)))
    assert after.operators == "Concat If[Neg Add Abs Mul][Abs]"


@pytest.mark.parametrize(
    ("first", "second", "hoists"),
    [
        ("Identity(x)", "Identity(x)", True),
        ("Constant<value = float[2] {1, 2}>()", "Constant<value = float[2] {1, 2}>()", True),
        ("Constant<value = float[2] {0.0, 2}>()", "Constant<value = float[2] {-0.0, 2}>()", False),
        ("Identity(x)", "Identity(w)", False),
    ],
)
def test_what_both_branches_return_leaves_the_if(optimizer, first, second, hoists):
    choice = branch("p", f"r = Neg(x) s = {first}", f"r = Abs(x) s = {second}", "r, s")
    text = graph(f"a, b = {choice} y = Add(a, b)", inputs="float[2] x, bool p")
    if hoists:
        optimizer.applies("hoist-if-outputs", text, "If[Neg][Abs] Add", **EITHER_WAY)
    else:
        optimizer.declines("hoist-if-outputs", text, **EITHER_WAY)


def test_an_unread_output_takes_its_nodes_along(optimizer):
    choice = branch("p", "r = Neg(e) s = Sin(x)", "r = Abs(x) s = Cos(r)", "r, s")
    text = graph(f"e = Exp(x) a, y = {choice}", inputs="float[2] x, bool p")
    optimizer.applies("trim-if", text, "If[Sin][Abs Cos]", **EITHER_WAY)


# --- Loop. ---


@pytest.mark.parametrize(
    ("body", "left"),
    [
        ("b = Sin(a) f = Cos(e) s = Exp(f)", "Loop[Sin]"),
        ("b = Add(a, e) f = Cos(e) s = Exp(f)", "Abs Loop[Add Cos]"),
        ("b = Add(a, e) f = Identity(e) s = Exp(b)", "Abs Loop[Add]"),
        ("b = Add(a, e) f = Identity(start) s = Exp(b)", "Abs Loop[Add]"),
        ("b = Identity(e) f = Identity(a) s = Exp(b)", "Abs Loop[Identity Identity]"),
        (
            "b = Sin(a) f = Neg(e) s = Exp(f) v = Gather(f, n0) go = Cast<to = 9>(v)",
            "Abs Loop[Sin Neg Gather Cast]",
        ),
        (
            f"b = {branch('Q', 'r = Add(a, e)', 'r = Neg(a)')} f = Cos(e) s = Exp(f)",
            "Abs Loop[Cast If[Add][Neg] Cos]",
        ),
    ],
)
def test_a_loop_keeps_only_what_it_needs(optimizer, body, left):
    body = "Q = Cast<to = 9>(i) " + body
    call = loop("n, yes, x, start", body, "float[2] a, float[2] e", "float[2] b, float[2] f, s")
    text = graph(f"start = Abs(x) y, u, all = {call}", inputs="float[2] x, int64 n")
    optimizer.applies("trim-loop", text, left, **ANY_COUNT)


def test_a_loop_that_changes_nothing_goes(optimizer):
    text = graph(f"y = {loop('n, yes, x', 'b = Identity(a)')}", inputs="float[2] x, int64 n")
    optimizer.applies("trim-loop", text, "Identity", **ANY_COUNT)


@pytest.mark.parametrize(("opset", "trims"), [(10, False), (11, True)])
def test_an_old_loop_has_to_carry_something(optimizer, opset, trims):
    call = loop("n, yes, x", "b = Sin(a) s = Cos(x)", results="float[2] b, float[2] s")
    text = graph(f"u, y = {call}", "float[?,2] y", "float[2] x, int64 n")
    assert ("trim-loop" in optimizer(text, opset=opset, **ANY_COUNT).rules) == trims


STEP = "f = Cast<to = 1>(i) m = Mul(f, w) b = Add(a, m)"


@pytest.mark.parametrize(
    ("arguments", "body", "left"),
    [
        ("n3, yes, x", "f = Cast<to = 1>(i) m = Cos(f) b = Pow(m, a)", "Pow Pow Pow"),
        ('n1, "", x', "b = Sin(a)", "Sin"),
        ("n1, yes, x", "b = Sin(a) v = Gather(b, n0) go = Cast<to = 9>(v)", "Sin"),
        ("n0, yes, x", "b = Sin(a)", "Identity"),
        ("last, yes, x", "b = Sin(a)", "Identity"),
        ("n3, no, x", "b = Sin(a)", "Identity"),
        ('"", yes, x', "b = Sin(a) go = Less(i, n1)", "Sin Sin"),
        ("n50, yes, w", STEP, ""),
        ('"", yes, w', f"{STEP} v = Gather(b, n0) t = Cast<to = 7>(v) go = Less(t, n50)", ""),
        ("n3, yes, x", f"p = Cast<to = 9>(i) b = {branch('p', 'r = Sin(a)', 'r = Cos(a)')}",
         "Cos Sin Sin"),
    ],
)  # fmt: skip
def test_a_loop_is_unrolled_where_that_saves_nodes(optimizer, arguments, body, left):
    optimizer.applies("unroll-loop", graph(f"y = {loop(arguments, body)}"), left)


@pytest.mark.parametrize(
    ("arguments", "body"),
    [
        ("n50, yes, x", STEP),
        ("n2, yes, x", "b = Sin(a) v = Gather(b, n0) go = Cast<to = 9>(v)"),
        ('n3, "", w', "b = Sin(a) go = Less(i, n1)"),  # ONNX goes on, and onnxruntime stops.
        ("n3, yes, x", "t = Mul(w, w) u = Neg(t) v = Abs(u) s = Sin(a) b = Pow(s, v)"),
        ("n2, yes, w", f"{STEP[:-13]} r = RandomUniformLike<seed = 1.0>(w) b = Add(r, m)"),
    ],
)
def test_other_loops_stay(optimizer, arguments, body):
    optimizer.declines("unroll-loop", graph(f"y = {loop(arguments, body)}"))


@pytest.mark.parametrize("opset", [11, 18])
@pytest.mark.parametrize(
    ("arguments", "rows", "left"),
    [("n50, yes, w", 50, ""), ("n1, yes, x", 1, "Pow Unsqueeze"), ("n0, yes, w", 0, "")],
)
def test_scan_outputs_are_stacked(optimizer, opset, arguments, rows, left):
    body = "f = Cast<to = 1>(i) m = Cos(f) k = Abs(m) b = Pow(k, a) s = Identity(b)"
    call = loop(arguments, body, results="float[2] b, float[2] s")
    text = graph(f"y, z = {call}", f"float[2] y, float[{rows},2] z")
    assert optimizer(text, opset=opset).operators == left


def test_the_counter_has_the_rank_that_the_body_declares(optimizer):
    call = loop("n3, yes", "s = Neg(i)", "", "int64[1] s").replace("int64 i", "int64[1] i")
    optimizer.applies("unroll-loop", graph(f"y = {call}", "int64[3,1] y"), "")


def nest(depth, count, start):
    a, b = f"a{depth}", f"b{depth}"
    inner = nest(depth - 1, count, a) if depth > 1 else f"Add({a}, w)"
    return loop(f"{count}, yes, {start}", f"{b} = {inner}", f"float[2] {a}", f"float[2] {b}", depth)


def test_nested_loops_fold(optimizer):
    optimizer.applies("unroll-loop", graph(f"y = {nest(3, 'n3', 'w')}"), "")


def test_nested_loops_with_too_many_trips_stay_as_they_are(optimizer):
    outcome = optimizer.run(parse(graph(f"y = {nest(6, 'n50', 'w')}")))
    assert outcome.operators == "Loop[" * 6 + "Add" + "]" * 6


def test_a_loop_stays_if_its_results_may_not_be_stored(optimizer):
    call = loop("n50, yes, w", f"{STEP} s = Neg(b)", results="float[2] b, float[2] s")
    text = graph(f"y, z = {call}", "float[2] y, float[50,2] z")
    optimizer.declines("unroll-loop", text, "--fold-limit", "0")


def test_a_loop_that_fills_a_list_folds(optimizer):
    body = "f = Cast<to = 1>(i) m = Mul(f, w) b = SequenceInsert(a, m)"
    call = loop("n50, yes, e", body, "seq(float[2]) a", "seq(float[2]) b")
    text = f"e = SequenceEmpty() s = {call} y = ConcatFromSequence<axis = 1, new_axis = 1>(s)"
    optimizer.applies("unroll-loop", graph(text, "float[2,50] y"), "")


@pytest.mark.parametrize(
    "attributes",
    [
        "",
        ", scan_input_directions = [1]",
        ", scan_output_directions = [1], scan_output_axes = [-1], scan_input_axes = [-1]",
    ],
)
@pytest.mark.parametrize("source", ["w", "x"])
def test_a_scan_over_constants_folds(optimizer, attributes, source):
    text = f"""k = Constant<value = float[2,2] {{1, 2, 3, 5}}>()
        y, z = Scan({source}, k) <num_scan_inputs = 1{attributes}, body = f (float[2] a, float[2] v)
            => (float[2] b, float[2] s) {{ b = Sub(v, a)  s = Mul(b, v) }}>"""
    outcome = optimizer(graph(text, "float[2] y, float[2,2] z"))
    assert outcome.operators == ("" if source == "w" else "Scan[Sub Mul]")


# --- Sequences and optionals. ---

EDITS = """a = Sin(x) b = Cos(x) c = Exp(x) s0 = SequenceEmpty() s1 = SequenceInsert(s0, a)
    s2 = SequenceInsert(s1, x, n0) s3 = SequenceInsert(s2, b, last) s4 = SequenceInsert(s3, c)
    s = SequenceErase(s4, n0)"""


@pytest.mark.parametrize(
    ("reader", "output", "left"),
    [
        ("SequenceAt(s, n0)", "float[N,2]", "Cos"),
        ("SequenceAt(s3, last)", "float[N,2]", "Sin"),
        ("SequenceLength(s)", "int64", ""),
        ("ConcatFromSequence<axis = -1>(s)", "float[N,6]", "Sin Cos Exp Concat"),
        ("ConcatFromSequence<axis = 1, new_axis = 1>(s)", "float[N,3,2]",
         "Sin Cos Exp Concat Reshape"),
        ("ConcatFromSequence<axis = -1, new_axis = 1>(s)", "float[N,2,3]",
         "Sin Cos Exp SequenceConstruct ConcatFromSequence"),
        ("ConcatFromSequence<axis = -1, new_axis = 1>(s1)", "float[N,2,1]", "Sin Unsqueeze"),
        ("SequenceErase(s1)", "seq(float[N,2])", "SequenceEmpty"),
        ("SequenceErase(s)", "seq(float[N,2])", "Sin Cos SequenceConstruct"),
    ],
)  # fmt: skip
def test_a_known_sequence_dissolves(optimizer, reader, output, left):
    assert (
        optimizer(graph(f"{EDITS} y = {reader}", f"{output} y", "float[N,2] x")).operators == left
    )


def test_an_unknown_position_keeps_the_sequence(optimizer):
    text = "s = SequenceConstruct(x, w, w) t = SequenceInsert(s, x, n) y = SequenceAt(t, n1)"
    optimizer.declines("read-sequence-item", graph(text, inputs="float[2] x, int64 n"), **ANY_COUNT)


def test_a_branch_reads_an_outer_sequence(optimizer):
    choice = branch("p", "t = SequenceAt(s, n0) r = Neg(t)", "r = SequenceAt(s, n1)")
    text = graph(f"s = SequenceConstruct(x, w) y = {choice}", inputs="float[2] x, bool p")
    optimizer.applies("read-sequence-item", text, "If[Neg][]", **EITHER_WAY)


def test_a_long_chain_of_inserts_is_merged_at_once(optimizer):
    chain = " ".join(f"s{i + 1} = SequenceInsert(s{i}, {'xw'[i % 3 % 2]})" for i in range(1500))
    text = f"s0 = SequenceEmpty() {chain} y = ConcatFromSequence<axis = 0>(s1500)"
    outcome = optimizer.applies("merge-sequence-edits", graph(text, "float[3000] y"), "Concat")
    assert outcome.report["rewrite"]["rewrites"] < 10


@pytest.mark.parametrize(
    ("split", "shape", "output", "left"),
    [
        ("<axis = -1>(x, n2)", "N,3", "N,2", "Split Add"),
        ("<axis = 1>(x, sizes)", "N,3", "N,2", "Split Add"),
        ("<axis = 1, keepdims = 0>(x, sizes)", "N,3", "N,2", "Split Add"),
        ("<axis = 1>(x)", "N,2", "N,1", "Split Add"),
        ("<axis = 1, keepdims = 0>(x)", "2,N", "2", "Gather Gather Add"),
        ("<axis = 1>(x)", "2,N", "2,1", "SplitToSequence SequenceAt SequenceAt Add"),
        ("<keepdims = 0>(x, n1)", "2,2", None, "SplitToSequence SequenceAt SequenceAt Add"),
    ],
)
@pytest.mark.parametrize("opset", [11, 18])
def test_a_split_needs_no_sequence(optimizer, opset, split, shape, output, left):
    text = f"""sizes = Constant<value = int64[2] {{1, 2}}>() s = SplitToSequence{split}
        a = SequenceAt(s, n0) b = SequenceAt(s, last) y = Add(a, b)"""
    text = graph(text, f"float[{output or '?,?'}] y", f"float[{shape}] x")
    assert optimizer(text, opset=opset).operators == left


@pytest.mark.parametrize(
    ("keepdims", "reader", "output", "left"),
    [
        (1, "ConcatFromSequence<axis = -2>(s)", "float[3,2]", "Identity"),
        (0, "ConcatFromSequence<axis = 0, new_axis = 1>(s)", "float[3,2]", "Identity"),
        (0, "ConcatFromSequence<axis = 0>(s)", "float[6]", "SplitToSequence ConcatFromSequence"),
        (1, "SequenceErase(s)", "seq(float[1,2])", "SplitToSequence SequenceErase"),
    ],
)
def test_a_split_never_adds_nodes(optimizer, keepdims, reader, output, left):
    text = f"s = SplitToSequence<keepdims = {keepdims}>(x) y = {reader}"
    assert optimizer(graph(text, f"{output} y", "float[3,2] x")).operators == left


@pytest.mark.parametrize(
    ("text", "output", "left"),
    [
        ("o = Optional(x) t = OptionalGetElement(o) y = Neg(t)", "float[2]", "Neg"),
        ("t = OptionalGetElement(x) y = Neg(t)", "float[2]", "Neg"),
        ("o = Optional(x) y = OptionalHasElement(o)", "bool", ""),
        ("o = Optional<type = float[2]>() y = OptionalHasElement(o)", "bool", ""),
    ],
)
def test_a_known_optional_dissolves(optimizer, text, output, left):
    assert optimizer(graph(text, f"{output} y")).operators == left


def test_a_loop_that_never_runs_still_gives_the_type_of_its_body(optimizer):
    text = loop("n0, yes, x", "b = Optional(a)", results="optional(float[2]) b")
    optimizer.declines("unroll-loop", graph(f"y = {text}", "optional(float[2]) y"))


def test_a_loop_keeps_an_input_for_each_of_its_body(optimizer):
    carried, results = "float[2] a, float[2] e", "float[2] b, float[2] f"
    text = loop('n, , x, ""', "b = Neg(a) f = Neg(e)", carried, results)
    model = parse(graph(f"y, z = {text}", "float[2] y, float[2] z", "float[2] x, int64 n"))
    assert optimizer.run(model).model.graph.node[-1].input == ["n", "", "x", ""]


def with_constant_inputs(case):
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    nodes = []
    for value, data in zip(model.graph.input, case.data_sets[0][0], strict=True):
        is_sequence = isinstance(data, list)
        arrays = (
            {f"{value.name}:{i}": item for i, item in enumerate(data)}
            if is_sequence
            else {value.name: data}
        )
        for name, array in arrays.items():
            model.graph.initializer.append(numpy_helper.from_array(np.asarray(array), name))
        if is_sequence:
            nodes.append(helper.make_node("SequenceConstruct", list(arrays), [value.name]))
    for node in reversed(nodes):
        model.graph.node.insert(0, node)
    del model.graph.input[:]
    return model


def test_onnx_cases_with_constant_inputs_fold(optimizer, operator_cases):
    prefixes = ("test_sequence_", "test_split_to_sequence")
    cases = [case for case in operator_cases if case.name.startswith(prefixes)]
    assert len(cases) > 10
    for case in cases:
        after = optimizer.run(with_constant_inputs(case)).model
        onnx.checker.check_model(after, full_check=True)
        assert {node.op_type for node in after.graph.node} <= {"SequenceConstruct"}, case.name
        constants = {each.name: numpy_helper.to_array(each) for each in after.graph.initializer}
        made = {
            node.output[0]: [constants[name] for name in node.input] for node in after.graph.node
        }
        assert set(made) == {output.name for output in after.graph.output}, case.name
        for output, want in zip(after.graph.output, case.data_sets[0][1], strict=True):
            assert_same(made[output.name], list(want))


# --- All of it together. ---


def random_block(rng, names, visible, depth):
    """The text of a few nodes, with nested subgraphs, and the values that are visible after it."""
    visible = list(visible)
    text = ""

    def pick(values=visible):
        return rng.choice(values[-4:] if rng.random() < 0.7 else values)

    def subgraph(formals, count):
        body, inner = random_block(rng, names, visible + formals, depth - 1)
        results = [next(names) for _ in range(count)]
        body += "".join(f" {result} = Identity({pick(inner)})" for result in results)
        return body, ", ".join(f"float[2] {result}" for result in results)

    for _ in range(rng.randint(1, 3)):
        kind = rng.choice(["Sin", "Sub", "list"] + ["If", "Loop"] * 2 * (depth > 0))
        a, b, c, d, e = itertools.islice(names, 5)
        if kind == "If":
            (then, yes), (otherwise, no) = subgraph([], 2), subgraph([], 2)
            text += f""" {a}, {b} = If({rng.choice(["yes", "no", "p"])}) <
                then_branch = t () => ({yes}) {{ {then} }},
                else_branch = e () => ({no}) {{ {otherwise} }}>"""
        elif kind == "Loop":
            body, results = subgraph([c, d], 3)
            arguments = f"{rng.choice(['n1', 'n2', 'n3', 'n'])}, yes, {pick()}, {pick()}"
            call = loop(arguments, body, f"float[2] {c}, float[2] {d}", results, e)
            text += f" {a}, {b}_, {e} = {call} {b} = "
            text += rng.choice([f"Gather({e}, last)", f"Neg({b}_)"])
        elif kind == "list":
            text += f""" {c} = SequenceConstruct({pick()}, {pick()})
                {d} = SequenceInsert({c}, {pick()}, {rng.choice(["n0", "last", "n2"])})
                {e} = SequenceErase({d}, {rng.choice(["n0", "last", "n1"])})
                {a} = SequenceAt({e}, n0) {b} = SequenceAt({d}, n1)"""
        else:
            text += f" {a} = Sin({pick()}) {b} = Sub({a}, {pick() if kind == 'Sub' else 'w'})"
        visible += [a, b]
    return text, visible


@pytest.mark.parametrize("seed", range(30))
def test_random_nests_keep_their_results(optimizer, seed):
    names = (f"v{number}v" for number in itertools.count())
    text, visible = random_block(random.Random(seed), names, ["x", "w"], 3)
    text += f" y = Identity({visible[-1]}) z = Identity({visible[-2]})"
    model = graph(text, "float[2] y, float[2] z", "float[2] x, bool p, int64 n")
    inputs = [feed | {"n": np.array(n)} for feed in EITHER_WAY["feeds"] for n in (1, 2)]
    optimizer(model, feeds=inputs)
