"""`onnxkit shapes`, the options that pin sizes, and the costs in `onnxkit info`."""

import json
import re

import numpy as np
import onnx
import onnxruntime as ort
import pytest

from program import EXAMPLE
from rule_testing import passes_checker

FLATTEN = """g (float[batch,seq,4] x) => (float[rows,?] y)
    <int64[2] target = {-1, 4}, float[4,2] w = {1, 2, 3, 4, 5, 6, 7, 8}> {
    flat = Reshape(x, target)  y = MatMul(flat, w) }"""
GROWING_LOOP = """g (float[n,2] x, int64 trips) => (float[?,?] y) <bool go = {1}> {
    y = Loop(trips, go, x) <body = b (int64 i, bool c, float[n,2] s) => (bool d, float[n,2] t) {
        d = Identity(c)  longer = Concat<axis = 0>(s, x)  t = Relu(longer) }> }"""
CLASH = """g (float[a,3] x, float[b,3] z) => (float[?,3] y) { [sum] y = Add(x, z) }"""


@pytest.fixture
def write(tmp_path):
    def write(text):
        header = '<ir_version: 10, opset_import: ["" : 18, "local" : 1]>'
        onnx.save(onnx.parser.parse_model(header + text), tmp_path / "in.onnx")
        return tmp_path / "in.onnx"

    return write


@pytest.fixture
def ask(onnxkit):
    return lambda *args, **options: json.loads(onnxkit(*args, "--json", **options).stdout)


def declared(path):
    graph = onnx.load(path).graph
    return {
        value.name: [dim.dim_param or dim.dim_value for dim in value.type.tensor_type.shape.dim]
        for value in (*graph.input, *graph.value_info, *graph.output)
    }


def run(path, **feed):
    return ort.InferenceSession(path, providers=["CPUExecutionProvider"]).run(None, feed)


class TestShowing:
    def test_a_small_model_is_listed_whole(self, onnxkit, write):
        text = onnxkit("shapes", write(FLATTEN)).stdout
        assert re.search(r"^flat +Reshape +float\[batch\*seq,4]$", text, re.MULTILINE)
        assert text.endswith("2 of 2 activations (100.0%)\n")

    def test_a_large_model_is_listed_on_request(self, onnxkit, write):
        nodes = " ".join(f"v{i + 1} = Relu(v{i})" for i in range(99))
        path = write(f"g (float[n] v0) => (float[n] v99) {{ {nodes} }}")
        assert "v50" not in onnxkit("shapes", path).stdout
        assert onnxkit("shapes", path, "--all").stdout.count("Relu") == 99

    def test_json_has_shapes_and_elements(self, ask, write):
        report = ask("shapes", write("g (float[n,3] x) => (int64[2] y) { y = Shape(x) }"))
        assert report["inputs"][0]["shape"] == ["n", 3]
        assert report["values"] == report["outputs"]
        assert (report["values"][0]["shape"], report["values"][0]["elements"]) == ([2], ["n", 3])
        assert report["output"] is None

    def test_a_gap_names_its_cause(self, onnxkit, ask, write):
        path = write("g (float[n] x) => (y) { [odd] a = local.Odd(x)  b = Relu(a)  y = Neg(b) }")
        [gap] = ask("shapes", path)["gaps"]
        assert (gap["node"]["name"], gap["value"], gap["affected"]) == ("odd", "a", 3)
        assert re.search(r"Odd node 'odd' +3 ", onnxkit("shapes", path).stdout)

    def test_a_condition_names_its_node(self, onnxkit, ask, write):
        path = write("g (float[2,k] x, float[3,5] w) => (y) { [product] y = MatMul(x, w) }")
        [condition] = ask("shapes", path)["conditions"]
        assert (condition["node"]["name"], condition["assumed"]) == ("product", False)
        assert condition["text"] in onnxkit("shapes", path).stdout

    def test_a_conflict_is_a_no(self, onnxkit, write, tmp_path):
        arguments = [write(CLASH), tmp_path / "out.onnx", "--dim", "a=2", "--dim", "b=3", "--json"]
        done = onnxkit("shapes", *arguments, status=1)
        assert "at these sizes, so nothing was written: Add node 'sum'" in done.stderr
        assert [each["node"]["name"] for each in json.loads(done.stdout)["conflicts"]] == ["sum"]
        assert not (tmp_path / "out.onnx").exists()

    def test_a_conflict_in_a_branch_is_only_shown(self, ask, write):
        path = write("""g (bool c, float[2] x, float[3] z) => (float[?] y) { y = If(c) <
            then_branch = t () => (a) { a = Add(x, z) },
            else_branch = e () => (b) { b = Neg(x) }>}""")
        assert len(ask("shapes", path)["conflicts"]) == 1

    @pytest.mark.parametrize("verb", ["shapes", "info"])
    def test_names_are_escaped(self, onnxkit, write, verb):
        path = write(FLATTEN)
        path.write_bytes(path.read_bytes().replace(b"batch", b"\x1b[31m"))
        text = onnxkit(verb, path).stdout
        assert "\x1b" not in text and r"\x1b[31m" in text


class TestStoring:
    def test_expressions_are_stored(self, onnxkit, write, tmp_path):
        out = tmp_path / "out.onnx"
        assert onnxkit("shapes", write(FLATTEN), out, "-q").stdout == ""
        assert declared(out) == {
            "x": ["batch", "seq", 4],
            "flat": ["batch*seq", 4],
            "y": ["rows", 2],
        }
        assert run(out, x=np.ones((2, 3, 4), np.float32))[0].shape == (6, 2)

    def test_a_growing_state_gets_no_fixed_shape(self, ask, write, tmp_path):
        out = tmp_path / "out.onnx"
        ask("shapes", write(GROWING_LOOP), out)
        onnx.checker.check_model(out, full_check=True)
        state = onnx.load(out).graph.node[0].attribute[0].g.input[2].type.tensor_type.shape
        assert state.dim[0].dim_param != "n" and state.dim[1].dim_value == 2
        assert run(out, x=np.ones((3, 2), np.float32), trips=np.array(4))[0].shape == (15, 2)
        assert ask("shapes", out, out)["changes"] == 0

    def test_operator_cases_with_subgraphs_stay_valid(self, ask, operator_cases, tmp_path):
        def has_subgraphs(model):
            return any(a.HasField("g") for node in model.graph.node for a in node.attribute)

        path = tmp_path / "model.onnx"
        cases = [case for case in operator_cases if has_subgraphs(case.model)]
        assert len(cases) > 20
        for case in cases:
            if passes_checker(case.model):
                onnx.save(case.model, path)
                ask("shapes", path, path)
                assert passes_checker(path), case.name
                assert ask("shapes", path, path)["changes"] == 0, case.name


class TestPins:
    @pytest.mark.parametrize("verb", ["shapes", "optimize"])
    @pytest.mark.parametrize(
        "pins", ["--dim batch=2", "--input-shape x:2,?,4", "--input-shape=x:2,-1,4 --dim=batch=2"]
    )
    def test_the_written_model_has_them(self, onnxkit, write, tmp_path, verb, pins):
        onnxkit(verb, *pins.split(), write(FLATTEN), tmp_path / "out.onnx")
        assert declared(tmp_path / "out.onnx")["x"] == [2, "seq", 4]

    def test_a_name_may_hold_a_colon(self, ask, write):
        path = write('g (float[?,?] "x:0") => (y) { y = Relu("x:0") }')
        assert ask("shapes", path, "--input-shape", "x:0:5,0")["outputs"][0]["shape"] == [5, 0]

    @pytest.mark.parametrize("verb", ["shapes", "info", "optimize"])
    @pytest.mark.parametrize(
        ("pins", "cause"),
        [
            ("--dim bacth=1", "no input has a dimension named 'bacth'; did you mean 'batch'?"),
            ("--dim batch", "'batch' is not of the form batch=1"),
            ("--dim batch=-1", "'-1' is not a whole number"),
            ("--dim batch=9223372036854775808", "is too large"),
            ("--dim batch=1 --dim batch=2", "'batch' is given twice"),
            ("--input-shape 1,2,4", "is not of the form x:1,3,224,224"),
            ("--input-shape x:1,2,", "'' is not a whole number"),
            ("--input-shape x:1,2", "its rank cannot be 2"),
            ("--input-shape pixels:1", "there is no input named 'pixels'; the model has 'x'"),
        ],
    )
    def test_a_wrong_one_is_refused(self, onnxkit, write, tmp_path, verb, pins, cause):
        out = [] if verb == "info" else [tmp_path / "out.onnx"]
        assert cause in onnxkit(verb, write(FLATTEN), *out, *pins.split(), status=2).stderr
        assert not (tmp_path / "out.onnx").exists()


class TestCosts:
    def test_expressions_become_numbers(self, onnxkit, ask, write):
        path = write(FLATTEN)
        costs = ask("info", path)["costs"]
        assert (costs["macs"], costs["peak_bytes"]) == ("8*batch*seq", "24*batch*seq")
        pins = ["--input-shape", "x:10,100,4"]
        costs = ask("info", path, *pins)["costs"]
        assert costs["operators"] == [{"domain": "", "op_type": "MatMul", "macs": 8000}]
        assert (costs["activation_bytes"], costs["peak_node"]["output"]) == (24000, "y")
        assert re.search(r"MatMul +8,000\n", onnxkit("info", path, *pins).stdout)

    def test_the_example_is_counted_whole(self, ask):
        costs = ask("info", EXAMPLE)["costs"]
        assert costs["macs"] and (costs["uncounted"], costs["unsized_activations"]) == ([], 0)

    def test_a_broken_model_gives_what_can_be_counted(self, onnxkit, write):
        path = write("""g (float[2,3] x, float[3,3] w) => (y) {
            a = MatMul(x, w)  [bad] b = MatMul(x, x)  c = Conv(missing)
            d = Neg(y)  y = Neg(d) }""")
        text = onnxkit("info", path).stdout
        assert re.search(r"MatMul +18\n", text)
        assert re.search(r"MatMul node 'bad' +it cannot run", text)
