"""The verbs, their options and their output."""

import json
import re
import shlex
import shutil
from collections import Counter

import numpy as np
import onnx
import pytest

from check_cases import evaluate
from program import EXAMPLE, REPOSITORY
from rule_testing import assert_same
from samples import WEIGHT_BYTES, matmul_model, save, save_external, snapshot

VERBS = [
    "bench",
    "check",
    "convert",
    "diff",
    "edit",
    "extract",
    "info",
    "merge",
    "optimize",
    "quantize",
    "run",
    "shapes",
    "verify",
]


def rows(text):
    """The cells of each line of some tables, by its first cell."""
    cells = (re.split(r"  +", line) for line in text.splitlines())
    return {first: rest for first, *rest in cells}


def operator_counts(statistics):
    return {entry["op_type"]: entry["count"] for entry in statistics["operators"]}


def save_text(text, path):
    header = '<ir_version: 10, opset_import: ["" : 18, "local" : 1]>'
    return save(onnx.parser.parse_model(header + text), path)


class TestUsage:
    def test_version(self, onnxkit):
        assert re.fullmatch(r"onnxkit \d+\.\d+\.\d+\n", onnxkit("--version").stdout)

    def test_help_lists_the_verbs(self, onnxkit):
        text = onnxkit("--help").stdout
        assert re.findall(r"^  (\w+)", text.partition("Verbs:")[2], re.MULTILINE) == VERBS
        assert onnxkit(status=2).stderr == text

    @pytest.mark.parametrize("verb", VERBS)
    def test_the_example_in_the_help_runs(self, onnxkit, verb, tmp_path):
        example = shlex.split(onnxkit(verb, "--help").stdout.partition("Example:")[2])
        assert example[:2] == ["onnxkit", verb]
        for name in ("model.onnx", "edited.onnx"):
            shutil.copy(EXAMPLE, tmp_path / name)
        assert onnxkit(*example[1:], cwd=tmp_path).stdout
        assert json.loads(onnxkit(*example[1:], "--json", "--quiet", cwd=tmp_path).stdout)

    def test_the_manual_has_every_option(self, onnxkit):
        def options(text):
            return set(re.findall(r"--[a-z][a-z-]+", text))

        helps = [onnxkit(*verb, "--help").stdout for verb in [[], *([verb] for verb in VERBS)]]
        assert options((REPOSITORY / "docs/cli.md").read_text()) == options("".join(helps))

    @pytest.mark.parametrize(
        ("line", "cause"),
        [
            ("optimise in.onnx out.onnx", "'optimise' is not a verb"),
            ("info", "IN is required"),
            ("convert in.onnx", "OUT is required"),
            ("optimize in.onnx", "OUT is required"),
            ("info in.onnx surplus", "surplus"),
            ("info in.onnx --colour", "--colour"),
            ("info in.onnx --top", "--top"),
            ("info in.onnx --top=-1", "--top: '-1' is not a whole number"),
            ("convert in.onnx out.onnx --external-data maybe", "auto, always and never"),
            ("convert in.onnx out.onnx --alignment 48", "not a power of two"),
            ("convert in.onnx out.onnx --alignment 0", "not a power of two"),
            ("convert in.onnx out.onnx --size-threshold 1.5K", "not a size"),
            ("convert in.onnx out.onnx --size-threshold 17179869184G", "too large"),
            ("convert in.onnx out.onnx --size-threshold 1 --size-threshold 2", "--size-threshold"),
            ("convert in.onnx out.onnx --external-data always --data-name ../x", "../x"),
            ("optimize in.onnx out.onnx --passes eliminate-identity", "eliminate-identities"),
            ("optimize in.onnx out.onnx --skip nonsense", "nonsense"),
        ],
    )
    def test_bad_usage(self, onnxkit, tmp_path, line, cause):
        save(matmul_model(), tmp_path / "in.onnx")
        before = snapshot(tmp_path)
        done = onnxkit(*line.split(), status=2, cwd=tmp_path)
        assert cause in done.stderr and done.stdout == ""
        assert snapshot(tmp_path) == before

    @pytest.mark.parametrize("name", ["-m.onnx", "a b,c.onnx", "[x]", "{}", "größe.onnx", "\udcff"])
    def test_odd_file_names(self, onnxkit, tmp_path, name):
        onnxkit("convert", "--", EXAMPLE, name, cwd=tmp_path)
        assert [path.name for path in tmp_path.iterdir()] == [name]
        assert json.loads(onnxkit("info", "--json", "--", name, cwd=tmp_path).stdout)


class TestInfo:
    def test_agrees_with_onnx(self, onnxkit):
        graph = onnx.load(EXAMPLE).graph
        tensors = [a.t for node in graph.node for a in node.attribute if a.HasField("t")]
        arrays = [onnx.numpy_helper.to_array(t) for t in [*graph.initializer, *tensors]]

        report = json.loads(onnxkit("info", EXAMPLE, "--json", "--top", "2").stdout)
        assert report["input"] == {"path": str(EXAMPLE), "bytes": EXAMPLE.stat().st_size}
        assert report["opsets"] == [{"domain": "", "version": 18}]
        assert report["graph"]["inputs"] == [
            {
                "name": "tokens",
                "type": "int64[batch,sequence]",
                "dtype": "int64",
                "shape": ["batch", "sequence"],
                "has_default": False,
            }
        ]
        statistics = report["statistics"]
        assert operator_counts(statistics) == Counter(node.op_type for node in graph.node)
        assert statistics["parameters"] == sum(array.size for array in arrays)
        assert statistics["parameter_bytes"] == sum(array.nbytes for array in arrays)
        largest = sorted((array.nbytes for array in arrays), reverse=True)[:2]
        assert [tensor["bytes"] for tensor in statistics["largest_tensors"]] == largest

    def test_text(self, onnxkit, tmp_path):
        done = onnxkit("info", "-q", save_external(matmul_model(), tmp_path / "in.onnx"))
        table = rows(done.stdout)
        assert table["Opsets"] == ["ai.onnx 18"]
        assert table["Parameters"] == ["4,096 (16.0 KiB)"]
        assert table["External data"] == ["16.0 KiB"]
        assert table["x"] == table["y"] == ["float[N,64]"]
        assert re.findall(r"^MatMul +(.+)", done.stdout, re.MULTILINE) == ["1", "4096*N"]
        assert table["w"] == ["float[64,64]", "16.0 KiB"]

    def test_counts_through_subgraphs_and_functions(self, onnxkit, tmp_path):
        text = """
            main (bool c, float[?] x) => (float[] y) {
              y = If <then_branch = a () => (float[] p) { p = Relu (x) },
                      else_branch = b () => (float[] q) { q = local.F (x) }> (c)
            }
            <domain: "local", opset_import: ["" : 18]>
            F (i) => (o) { o = Relu (i) }"""
        report = json.loads(onnxkit("info", save_text(text, tmp_path / "in.onnx"), "--json").stdout)
        assert operator_counts(report["statistics"]) == {"Relu": 2, "If": 1, "F": 1}
        interface = report["graph"]["inputs"] + report["graph"]["outputs"]
        assert [value["shape"] for value in interface] == [[], [None], None]

    @pytest.mark.parametrize(
        ("ir_version", "inputs"), [(3, {"x": False}), (4, {"x": False, "w": True})]
    )
    def test_initializers_among_the_inputs(self, onnxkit, tmp_path, ir_version, inputs):
        model = matmul_model()
        model.ir_version = ir_version
        model.graph.input.add(name="w")
        report = json.loads(onnxkit("info", save(model, tmp_path / "in.onnx"), "--json").stdout)
        assert {v["name"]: v["has_default"] for v in report["graph"]["inputs"]} == inputs

    def test_without_the_data_file(self, onnxkit, tmp_path):
        source = save_external(matmul_model(), tmp_path / "in.onnx")
        (tmp_path / "weights.bin").unlink()
        report = json.loads(onnxkit("info", source, "--ignore-data", "--json").stdout)
        assert report["statistics"]["external_bytes"] == WEIGHT_BYTES


class TestConvert:
    def test_to_text_and_back(self, onnxkit, tmp_path):
        source = save(matmul_model(), tmp_path / "in.onnx")
        onnxkit("convert", source, tmp_path / "text.onnxtxt")
        assert "MatMul" in (tmp_path / "text.onnxtxt").read_text()
        done = onnxkit("convert", "text.onnxtxt", "back.onnx", cwd=tmp_path)
        assert rows(done.stdout)["Wrote"][0] == "back.onnx" and done.stderr == ""
        feeds = [{"x": np.ones((2, 64), np.float32)}]
        np.testing.assert_equal(evaluate(tmp_path / "back.onnx", feeds), evaluate(source, feeds))

    def test_warns_of_what_the_text_cannot_hold(self, onnxkit, tmp_path):
        model = matmul_model()
        model.graph.node[0].doc_string = "lost"
        save(model, tmp_path / "in.onnx")
        done = onnxkit("convert", "in.onnx", "out.onnxtxt", "--json", "--quiet", cwd=tmp_path)
        [warning] = json.loads(done.stdout)["output"]["warnings"]
        assert done.stderr == f"onnxkit: warning: {warning}\n"

    def test_says_why_it_wrote_a_data_file(self, onnxkit, tmp_path):
        save_external(matmul_model(), tmp_path / "in.onnx")
        done = onnxkit("convert", "in.onnx", "out.onnx", "--json", cwd=tmp_path)
        assert "'out.onnx.data'" in done.stderr and "because the input keeps" in done.stderr
        assert json.loads(done.stdout)["output"]["data"] == {
            "files": 1,
            "path": "out.onnx.data",
            "bytes": (tmp_path / "out.onnx.data").stat().st_size,
            "tensors": 1,
            "too_large_for_one_file": False,
        }

    def test_quiet(self, onnxkit, tmp_path):
        save_external(matmul_model(), tmp_path / "in.onnx")
        for verb in ("convert", "optimize"):
            done = onnxkit(verb, "-q", "in.onnx", f"{verb}.onnx", cwd=tmp_path)
            assert done.stdout == done.stderr == ""
            assert (tmp_path / f"{verb}.onnx.data").exists()

    def test_external_data_never(self, onnxkit, tmp_path):
        save_external(matmul_model(), tmp_path / "in.onnx")
        onnxkit("convert", "in.onnx", "out.onnx", "--external-data", "never", cwd=tmp_path)
        [weights] = onnx.load(tmp_path / "out.onnx", load_external_data=False).graph.initializer
        assert weights.raw_data == matmul_model().graph.initializer[0].raw_data

    def test_layout_options(self, onnxkit, tmp_path):
        flags = "--external-data always --data-name w.bin --size-threshold 2KiB --alignment 8K"
        done = onnxkit("convert", EXAMPLE, tmp_path / "out.onnx", *flags.split())
        assert "because of --external-data always" in done.stderr

        original = {t.name: t.raw_data for t in onnx.load(EXAMPLE).graph.initializer}
        saved = onnx.load(tmp_path / "out.onnx", load_external_data=False).graph.initializer
        places = {
            t.name: {e.key: e.value for e in t.external_data} for t in saved if t.external_data
        }
        assert set(places) == {name for name, data in original.items() if len(data) >= 2048}
        assert len(places) > 1
        for place in places.values():
            assert place["location"] == "w.bin" and int(place.get("offset", 0)) % 8192 == 0
        loaded = onnx.load(tmp_path / "out.onnx").graph.initializer
        assert {t.name: t.raw_data for t in loaded} == original


class TestOptimize:
    def test_the_example_shrinks_and_keeps_its_results(self, onnxkit, tmp_path):
        target = tmp_path / "out.onnx"
        report = json.loads(onnxkit("optimize", EXAMPLE, target, "--json").stdout)
        onnx.checker.check_model(target, full_check=True)
        feeds = [{"tokens": np.arange(n * 7).reshape(n, 7)} for n in (1, 3)]
        assert_same(evaluate(target, feeds), evaluate(EXAMPLE, feeds))

        for key, path in (("before", EXAMPLE), ("after", target)):
            counts = Counter(node.op_type for node in onnx.load(path).graph.node)
            assert operator_counts(report[key]) == counts
        assert report["changed"] and report["after"]["nodes"] < 0.7 * report["before"]["nodes"]
        assert report["output"]["bytes"] == target.stat().st_size
        assert not json.loads(onnxkit("optimize", target, target, "--json").stdout)["changed"]

    def test_table(self, onnxkit, tmp_path):
        source = save_external(matmul_model(), tmp_path / "in.onnx")
        size = source.stat().st_size
        table = rows(onnxkit("optimize", source, source).stdout)
        assert table["Identity"] == ["1", "0", "-1"]
        assert table["MatMul"] == ["1", "1"]
        assert table["Nodes"] == ["2", "1", "-1"]
        assert table["Model file"][:2] == [f"{size} B", f"{source.stat().st_size} B"]
        assert table["External data"] == ["16.0 KiB", "16.0 KiB"]
        _, changes, time = table["eliminate-identities"]
        assert changes == "1" and time.endswith("s")

    def test_choosing_passes(self, onnxkit, tmp_path):
        def ran(*flags):
            done = onnxkit("optimize", *flags, EXAMPLE, tmp_path / "out.onnx", "--json")
            return [entry["name"] for entry in json.loads(done.stdout)["passes"]]

        listed = json.loads(onnxkit("optimize", "--list-passes", "--json").stdout)["passes"]
        names = [entry["name"] for entry in listed]
        assert set(rows(onnxkit("optimize", "--list-passes").stdout)) == {"Pass", *names}
        defaults = ran()
        assert set(defaults) == {entry["name"] for entry in listed if entry["default"]}
        assert ran("--passes", f"{names[2]},{names[1]}", "--passes", names[0]) == names[2::-1]
        assert ran("--skip", f"{defaults[0]},{defaults[1]}") == defaults[2:]

    @pytest.mark.parametrize(
        ("body", "cause"),
        [
            ("a = Relu (x) a = Neg (x) y = Abs (a)", "'a' is defined twice"),
            ("a = Relu (y) y = Add (x, a)", "cycle"),
        ],
    )
    def test_an_invalid_model_is_not_written(self, onnxkit, tmp_path, body, cause):
        save_text(f"main (float[2] x) => (float[2] y) {{ {body} }}", tmp_path / "in.onnx")
        (tmp_path / "out.onnx").write_bytes(b"the older model")
        before = snapshot(tmp_path)
        skip = ["--skip", "fix-names,remove-unused-nodes,rewrite"]  # Each would repair it.
        done = onnxkit("optimize", "in.onnx", "out.onnx", *skip, status=1, cwd=tmp_path)
        assert "'in.onnx'" in done.stderr and cause in done.stderr
        assert snapshot(tmp_path) == before
        onnxkit("info", tmp_path / "in.onnx")  # It can still be looked at.


class TestHostileText:
    TEXT = b"\x1b[2J\xff\xc2\x9b\xe2\x80\xae\r"
    ESCAPED = r"\x1b[2J\xff\u009b\u202e\x0d"

    @pytest.fixture
    def source(self, tmp_path):
        """Each string of the model that can be shown holds TEXT."""
        mark = "@" * len(self.TEXT)
        model = matmul_model()
        model.doc_string = model.producer_name = model.graph.name = mark
        model.metadata_props.add(key=mark, value=mark)
        model.opset_import.add(domain=mark, version=1)
        model.graph.input[0].name = model.graph.node[0].input[0] = mark
        model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = mark
        model.graph.initializer[0].name = model.graph.node[1].input[1] = f"w{mark}"
        model.graph.node[1].domain = model.graph.node[1].op_type = mark
        path = tmp_path / "\x1b[2J.onnx"
        path.write_bytes(model.SerializeToString().replace(mark.encode(), self.TEXT))
        return path

    def test_is_escaped_for_the_terminal(self, onnxkit, source):
        for line in (["info", source], ["optimize", source, source, "--external-data=always"]):
            done = onnxkit(*line)
            assert self.ESCAPED in done.stdout
            assert (done.stdout + done.stderr).replace("\n", "").isprintable()

    def test_is_valid_json(self, onnxkit, source):
        text = onnxkit("info", source, "--json").stdout
        assert text.isascii()
        assert json.loads(text)["graph"]["name"] == self.TEXT.decode(errors="replace")

    @pytest.mark.parametrize("start", [[], ["info"], ["info", "x"], ["info", "--top"]])
    def test_in_an_argument_is_escaped(self, onnxkit, start):
        assert r"\x1b[2J" in onnxkit(*start, "\x1b[2J", status=2).stderr


def test_every_list_of_names_takes_one_with_a_comma(onnxkit, tmp_path):
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["": 18]> g (float[2] x) => (float[2] y)'
        "{ p = Mul(x, x) y = Neg(p) }"
    )
    product, negation = model.graph.node
    product.name = product.output[0] = negation.input[0] = "a,b"
    source, result = tmp_path / "in.onnx", tmp_path / "out.onnx"
    onnx.save(model, source)

    def run(verb, *options):
        return json.loads(onnxkit(verb, source, result, "--json", *options, r"a\,b").stdout)

    assert [each["name"] for each in run("edit", "--add-output")["outputs"]] == ["y", "a,b"]
    assert run("quantize", "--no-rescale")["layers"][0]["outputs"][0]["power"] == 2
    run("convert", "--dtype=float16", "--keep-float32")  # It refuses a name that it does not find.
