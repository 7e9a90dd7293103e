"""`extract` and `merge`, judged by onnx and onnxruntime."""

import itertools
import json
import os
import random
import shutil

import numpy as np
import onnx
import onnx.compose
import onnx.utils
import pytest
from onnx import helper, numpy_helper

from random_graphs import make_model, omits_copies
from rule_testing import session_of

SEEDS = range(int(os.environ.get("ONNXKIT_RANDOM_GRAPHS", "40")))
X = np.array([1, -2], np.float32)


def names(values):
    return [value.name for value in values]


def dims(value):
    return [dim.dim_param or dim.dim_value for dim in value.type.tensor_type.shape.dim]


def run(model, as_lists=True, **feed):
    session = session_of(model)
    results = session.run(None, {name: feed[name] for name in names(session.get_inputs())})
    results = [each.tolist() if as_lists else each for each in results]
    return dict(zip(names(model.graph.output), results, strict=True))


def parse(text, opset=18, ir_version=10):
    imports = f'["" : {opset}, "local" : 1]'
    return onnx.parser.parse_model(f"<ir_version: {ir_version}, opset_import: {imports}> g {text}")


def function(name, body):
    return f'<domain: "local", opset_import: ["" : 18, "local" : 1]> {name} (i) => (o) {{ {body} }}'


@pytest.fixture
def cli(onnxkit, tmp_path):
    """Runs a verb on models. Gives the result, which is valid, or else the error."""

    def call(verb, *arguments, refused=False):
        models = [each for each in arguments if isinstance(each, onnx.ModelProto)]
        paths = [tmp_path / f"{index}.onnx" for index in range(len(models))]
        for model, path in zip(models, paths, strict=True):
            onnx.save(model, path)
        target = tmp_path / "out.onnx"
        target.unlink(missing_ok=True)
        done = onnxkit(verb, *paths, target, *arguments[len(models) :], status=2 if refused else 0)
        if refused:
            assert not target.exists()
            return done.stderr
        onnx.checker.check_model(target, full_check=True)
        onnxkit("check", target)
        return onnx.load(target)

    return call


def spellings(seed):
    """A model that reuses names, and its plain twin, which ONNX Runtime is sure to run right."""
    model, plain = make_model(seed, untidy=not omits_copies(seed)), make_model(seed, untidy=False)
    del model.functions[:]  # Their bodies are not rewritten, so they must run as they are.
    model.functions.extend(plain.functions)
    return model, plain


def run_in_order(model, arrays):
    weights = names(model.graph.initializer)
    required = [name for name in names(model.graph.input) if name not in weights]
    results = run(model, **dict(zip(required, arrays, strict=True)))
    return [results[name] for name in names(model.graph.output)]


FEEDS = [[np.array(flag), np.array(not flag), X, X[::-1] / 3] for flag in (False, True)]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_halves_merge_to_the_whole(cli, seed):
    (model, plain), rng = spellings(seed), random.Random(seed)
    inputs = names(model.graph.input)[:4]
    inner = [name for node in model.graph.node for name in node.output if name]
    cut = rng.sample(inner, rng.randint(1, 3))
    first = cli("extract", model, "--outputs", ",".join(cut))
    second = cli("extract", model, "--inputs", ",".join(cut + inputs))
    merged = cli("merge", first, second)
    assert names(merged.graph.output) == names(model.graph.output)
    for arrays in FEEDS:
        feed = dict(zip(inputs, arrays, strict=True))
        between = run(first, as_lists=False, **feed)
        for found in (run(second, **feed, **between), run(merged, **feed)):
            in_order = [found[name] for name in names(model.graph.output)]
            np.testing.assert_equal(in_order, run_in_order(plain, arrays))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_models_whose_names_clash_run_in_turn(cli, seed):
    first, plain_first = spellings(seed)
    second, plain_second = next(
        pair
        for pair in map(spellings, itertools.count(1000 * (seed + 1)))
        if pair[0].opset_import == first.opset_import
    )
    output, fed = first.graph.output[0].name, second.graph.input[2].name
    options = ["--connect", f"{output}={fed}", "--keep-connected", "--separate-inputs"]
    merged = cli("merge", first, second, *options)
    for arrays in FEEDS:
        early = run_in_order(plain_first, arrays)
        late = run_in_order(plain_second, [*arrays[:2], early[0], arrays[3]])
        if fed == output:  # What the second only passes on is listed once.
            late = [x for x, out in zip(late, second.graph.output, strict=True) if out.name != fed]
        found = run_in_order(merged, [*arrays, *arrays[:2], arrays[3]])
        np.testing.assert_equal(found, early + late)


LAYERS = """(float[N,2] x, float[N,2] mask) => (float[N,2] y)
    <float[2] w1 = {1, 2}, float[2] w2 = {3, 4}, int64[1] flat = {-1}> {
    hidden1 = Mul(x, w1)  hidden2 = Mul(hidden1, w2)  bias = Neg(mask)  y = Add(hidden2, bias)
    row = Reshape(hidden1, flat)  found = NonZero(row) }"""


class TestExtract:
    def test_agrees_with_onnx(self, cli, tmp_path):
        ours = cli("extract", parse(LAYERS), "--inputs", "hidden1", "--outputs", "hidden2")
        onnx.utils.extract_model(tmp_path / "0.onnx", tmp_path / "r.onnx", ["hidden1"], ["hidden2"])
        theirs = onnx.load(tmp_path / "r.onnx")
        for field in ("input", "output", "node", "initializer"):
            assert getattr(ours.graph, field) == getattr(theirs.graph, field)

    def test_sizes_stay_symbolic_and_unneeded_inputs_go(self, cli):
        part = cli("extract", parse(LAYERS), "--outputs", "row,found")
        assert names(part.graph.input) == ["x"]
        assert [dims(value) for value in part.graph.output] == [["2*N"], [1, 0]]

    def test_a_cut_at_an_initializer(self, cli):
        part = cli("extract", parse(LAYERS), "--inputs", "w1,x", "--outputs", "hidden1")
        assert not part.graph.initializer
        assert run(part, x=[X], w1=X) == {"hidden1": [[1, 4]]}

    def test_a_cut_at_one_output_of_a_node(self, cli):
        model = parse("(float[2] x) => (float[1] y) {a, b = Split<num_outputs=2>(x) y = Add(a, b)}")
        assert run(cli("extract", model, "--inputs", "x,a"), x=X, a=[10]) == {"y": [8]}

    def test_keeps_only_the_functions_opsets_and_annotations_it_needs(self, cli):
        model = parse(
            "(float[2] x) => (float[2] y) <float sa = {1}, float sy = {2}>"
            "{ n = Neg(x) a = local.F(n) y = local.H(a) }"
            + function("F", "o = local.G(i)")
            + function("G", "o = Abs(i)")
            + function("H", "o = Exp(i)")
        )
        for name in "ay":
            entry = model.graph.quantization_annotation.add(tensor_name=name)
            entry.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value="s" + name)
        part = cli("extract", model, "--outputs", "a")
        assert (names(part.functions), names(part.graph.initializer)) == (["F", "G"], ["sa"])
        assert part.graph.quantization_annotation[:] == model.graph.quantization_annotation[:1]
        assert len(cli("extract", model, "--outputs", "n").opset_import) == 1

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ("--inputs hidden1", "'mask' is missing: 'mask' -> 'bias' -> 'y'"),
            ("--outputs hiden1", "did you mean 'hidden1' or 'hidden2'?"),
            ("--outputs y,y", "twice"),
            ("--outputs ,", "at least one output"),
        ],
    )
    def test_refusals(self, cli, options, message):
        assert message in cli("extract", parse(LAYERS), *options.split(), refused=True)

    def test_what_cannot_be_inferred_is_refused(self, cli):
        model = parse(
            "(float[2] x, int64[K] s) => (float[2] y) {r = Reshape(x,s) a = local.U(x) y = Neg(a)}"
        )
        assert "the type of value 'a'" in cli("extract", model, "--outputs", "a", refused=True)
        assert "the rank of value 'r'" in cli("extract", model, "--outputs", "r", refused=True)

    def test_names_with_commas(self, cli):
        model = parse("(float[2] x) => (float[2] y) { a = Neg(x) y = Relu(a) }")
        model.graph.node[0].output[0] = model.graph.node[1].input[0] = "a,b=c"
        first = cli("extract", model, "--outputs", r"a\,b=c")
        assert run(cli("merge", first, model, "--connect", r"a\,b\=c=x"), x=X) == {"y": [1, 0]}


def unary(op, source="float[2] x", result="float[2] y", **versions):
    return parse(
        f"({source}) => ({result}) {{ {result.split()[1]} = {op}({source.split()[1]}) }}",
        **versions,
    )


class TestMerge:
    def test_agrees_with_onnx(self, cli):
        first, second = unary("Neg"), unary("Relu", "float[2] u", "float[2] v")
        ours = cli("merge", first, second, "--connect", "y=u")
        theirs = onnx.compose.merge_models(first, second, [("y", "u")])
        for field in ("input", "output", "node"):
            assert getattr(ours.graph, field) == getattr(theirs.graph, field)

    def test_inputs_of_one_name(self, cli):
        models = unary("Neg"), unary("Abs")
        assert "--side-by-side" in cli("merge", *models, refused=True)
        assert run(cli("merge", *models, "--side-by-side"), x=X) == {"y": [-1, 2], "y_1": [1, 2]}
        apart = cli("merge", *models, "--side-by-side", "--separate-inputs")
        assert run(apart, x=X, x_1=2 * X) == {"y": [-1, 2], "y_1": [2, 4]}

    def test_functions_are_shared_only_if_their_callees_are(self, cli):
        def model(op):
            return parse(
                "(float[2] x) => (float[2] y) { a = local.F(x) y = local.Same(a) }"
                + function("F", "o = local.G(i)")
                + function("G", f"o = {op}(i)")
                + function("Same", "o = Add(i, i)")
            )

        merged = cli("merge", model("Neg"), model("Relu"), "--connect", "y=x")
        assert sorted(names(merged.functions)) == ["F", "F_1", "G", "G_1", "Same"]
        assert run(merged, x=X) == {"y": [0, 8]}

    def test_an_output_that_is_a_connected_input_keeps_its_name(self, cli):
        second = parse("(float[2] u) => (float[2] u, float[2] v) { v = Relu(u) }")
        merged = cli("merge", unary("Neg"), second, "--connect", "y=u")
        assert run(merged, x=X) == {"u": [-1, 2], "v": [0, 2]}

    def test_halves_joined_by_a_sequence(self, cli):
        model = parse(
            "(float[2] x) => (float[4] y) { s = SequenceConstruct(x, x)"
            "y = ConcatFromSequence<axis=0>(s) }"
        )
        halves = cli("extract", model, "--outputs", "s"), cli("extract", model, "--inputs", "s")
        assert run(cli("merge", *halves), x=X) == run(model, x=X)

    def test_annotations_follow_renamed_values(self, cli):
        def model(scale):
            result = parse(f"(float[2] x) => (float[2] y) <float s = {{{scale}}}> {{ y = Neg(x) }}")
            entry = result.graph.quantization_annotation.add(tensor_name="y")
            entry.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value="s")
            return result

        notes = cli("merge", model(1), model(2), "--connect", "y=x").graph.quantization_annotation
        found = [(note.tensor_name, note.quant_parameter_tensor_names[0].value) for note in notes]
        assert found == [("y_1", "s"), ("y", "s_1")]

    def test_dimension_names(self, cli):
        first = unary("Neg", "float[N] x", "float[N] y")
        second = parse(
            '(float[M] y, float[N] z) => (float["M + N"] w) { w = Concat<axis=0>(y, z) }'
        )
        graph = cli("merge", first, second).graph
        assert [*map(dims, [*graph.input, *graph.output])] == [["N"], ["N_1"], ["N + N_1"]]
        assert dims(cli("merge", first, unary("Neg"), "--connect", "y=x").graph.input[0]) == [2]

    def test_metadata_and_versions(self, cli):
        first = parse(
            "(float[2] x, float[2] w) => (float[2] y) <float[2] w = {1, 2}> { y = Mul(x, w) }", 9, 3
        )
        second = unary("Softmax")
        helper.set_model_props(first, {"same": "1", "other": "a"})
        helper.set_model_props(second, {"same": "1", "other": "b"})
        merged = cli("merge", first, second, "--connect", "y=x")
        assert (merged.ir_version, merged.opset_import[0].version) == (10, 18)
        assert names(merged.graph.input) == ["x"]
        metadata = {entry.key: entry.value for entry in merged.metadata_props}
        assert metadata == {"same": "1", "other": "a", "other_1": "b"}

    @pytest.mark.parametrize(
        ("second", "connect", "message"),
        [
            (unary("Neg", "double[2] x", "double[2] y"), "y=x", "the types differ"),
            (unary("Neg", "float[1,2] x", "float[1,2] y"), "y=x", "the ranks are 1 and 2"),
            (unary("Neg", "float[3] x", "float[3] y"), "y=x", "axis 0 would be both 2 and 3"),
            (unary("Softmax", opset=11), "y=x", "Softmax node producing 'y' is not the same"),
            (unary("Neg"), "z=x", "no output of the first model named 'z'; did you mean 'y'?"),
            (unary("Neg"), "y=x,y=x", "connected twice"),
            (unary("Neg"), "y=", "OUTPUT=INPUT"),
        ],
    )
    def test_refusals(self, cli, second, connect, message):
        assert message in cli("merge", unary("Softmax"), second, "--connect", connect, refused=True)


class TestExternalData:
    @staticmethod
    def write(path, factor):
        model = parse("(float[512] x) => (float[512] y) { h = Mul(x, w) y = Add(h, b) }")
        for name, value in (("w", factor), ("b", 1)):
            model.graph.initializer.append(numpy_helper.from_array(np.full(512, value, "f"), name))
        onnx.save(model, path, save_as_external_data=True, location=path.name + ".data")
        return path

    def test_a_part_has_only_its_weights(self, onnxkit, tmp_path):
        source = self.write(tmp_path / "a.onnx", 2)
        report = json.loads(onnxkit("extract", source, source, "--inputs", "h", "--json").stdout)
        assert report["output"]["data"]["bytes"] == 2048
        assert run(onnx.load(source), h=np.ones(512, "f")) == {"y": [2] * 512}

    @pytest.mark.parametrize("target", [0, 1])
    def test_the_output_may_be_either_input(self, onnxkit, tmp_path, target):
        paths = [self.write(tmp_path / "a.onnx", 2), self.write(tmp_path / "b.onnx", 5)]
        done = onnxkit("merge", *paths, paths[target], "--connect", "y=x")
        assert paths[1 - target].name not in done.stderr  # Its data is not said to be unused.
        merged = onnx.load(paths[target])
        assert names(merged.graph.initializer) == ["w", "b", "w_1"]
        assert run(merged, x=np.ones(512, "f")) == {"y": [16] * 512}

    def test_data_that_the_other_input_uses_is_not_replaced(self, onnxkit, tmp_path):
        first = self.write(tmp_path / "a.onnx", 2)
        second = shutil.copy(first, tmp_path / "b.onnx")
        done = onnxkit("merge", first, second, first, "--connect", "y=x", status=2)
        assert "would break" in done.stderr

    def test_functions_that_differ_only_in_their_data_files(self, onnxkit, tmp_path):
        paths = [tmp_path / folder / "model.onnx" for folder in "ab"]
        for path, factor in zip(paths, (2, 5), strict=True):
            model = parse(
                "(float[512] x) => (float[512] y) { y = local.F(x) }"
                + function("F", "c = Constant<value = float[1] {0}>() o = Mul(i, c)")
            )
            constant = numpy_helper.from_array(np.full(512, factor, "f"), "c")
            model.functions[0].node[0].attribute[0].t.CopyFrom(constant)
            path.parent.mkdir()
            onnx.save(
                model, path, save_as_external_data=True, location="data", convert_attribute=True
            )
        onnxkit("merge", *paths, tmp_path / "out.onnx", "--connect", "y=x")
        assert run(onnx.load(tmp_path / "out.onnx"), x=np.ones(512, "f")) == {"y": [10] * 512}
