"""Optimizes small models in the text syntax, and compares their results in onnxruntime."""

import itertools
import json
from dataclasses import dataclass

import numpy as np
import onnx
import onnx.parser
import onnxruntime as ort
import pytest

SIZES = (0, 1, 2, 5)
MOST_FEEDS = 24
TOLERANCES = {np.dtype(np.float16): 1e-2, np.dtype(np.float32): 1e-4, np.dtype(np.float64): 1e-6}


def parse(text, opset=18):
    """A model without a header gets IR version 10 and that opset."""
    header = f'<ir_version: 10, opset_import: ["" : {opset}]>'
    return onnx.parser.parse_model(text if text.lstrip().startswith("<") else header + text)


def session_of(model, optimize=False):
    """From a ModelProto or a path, on one thread."""
    options = ort.SessionOptions()
    if not optimize:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else model
    return ort.InferenceSession(source, options, ["CPUExecutionProvider"])


def passes_checker(model):
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


def random_array(rng, element_type, shape):
    dtype = onnx.helper.tensor_dtype_to_np_dtype(element_type)
    if dtype.kind == "f":
        return np.asarray(3 * rng.standard_normal(shape), dtype)
    return np.asarray(rng.integers(-4 if dtype.kind == "i" else 0, 5, shape), dtype)


def feeds_of(model, sizes=SIZES):
    """Random inputs, at combinations of those sizes for the dimensions that are no numbers."""
    constants = {tensor.name for tensor in model.graph.initializer if model.ir_version < 4}
    shapes = {
        value.name: [
            dim.dim_value if dim.HasField("dim_value") else dim.dim_param or f"{value.name}:{axis}"
            for axis, dim in enumerate(value.type.tensor_type.shape.dim)
        ]
        for value in model.graph.input
        if value.name not in constants
    }
    names = sorted({dim for shape in shapes.values() for dim in shape if isinstance(dim, str)})
    rng = np.random.default_rng(0)
    choices = list(itertools.product(sizes, repeat=len(names))) * (1 if names else 2)
    if len(choices) > MOST_FEEDS:
        choices = [choices[-1], *(choices[i] for i in rng.permutation(len(choices))[:MOST_FEEDS])]
    for choice in choices:
        size_of = dict(zip(names, choice, strict=True))
        yield {
            value.name: random_array(
                rng,
                value.type.tensor_type.elem_type,
                [size_of.get(dim, dim) for dim in shapes[value.name]],
            )
            for value in model.graph.input
            if value.name in shapes
        }


def assert_same(got, want):
    if isinstance(want, list):
        for pair in zip(got, want, strict=True):
            assert_same(*pair)
    elif want is not None and want.dtype in TOLERANCES:
        tolerance = TOLERANCES[want.dtype]
        scale = max(1, np.abs(want[np.isfinite(want)]).max(initial=0))
        np.testing.assert_allclose(got, want, tolerance, tolerance * scale / 10, strict=True)
    else:
        np.testing.assert_array_equal(got, want, strict=True)


def compare(before, after, feeds):
    """Wherever `before` runs, `after` must give the same. Returns for how many feeds that is."""
    first, second = session_of(before), session_of(after)
    compared = 0
    for feed in feeds:
        try:
            want = first.run(None, feed)
        except Exception:  # onnxruntime's errors have no common base.
            continue
        assert_same(second.run(None, feed), want)
        compared += 1
    return compared


def operators_of(graph):
    """In order, with those of a subgraph between brackets: "Relu If[Neg][Abs]"."""
    return " ".join(
        node.op_type
        + "".join(f"[{operators_of(attr.g)}]" for attr in node.attribute if attr.HasField("g"))
        for node in graph.node
    )


@dataclass
class Outcome:
    model: onnx.ModelProto
    report: dict

    @property
    def operators(self):
        return operators_of(self.model.graph)

    @property
    def rules(self):
        return {rule["name"] for rule in self.report["rewrite"]["rules"]}


class Optimizer:
    """Each result is valid, keeps the interface and the results, and is not changed again."""

    def __init__(self, program, folder):
        self.program = program
        self.folder = folder

    def run(self, model, *options):
        """Only optimizes."""
        source, target = self.folder / "in.onnx", self.folder / "out.onnx"
        onnx.save(model, source)
        report = json.loads(self.program("optimize", source, target, "--json", *options).stdout)
        return Outcome(onnx.load(target), report)

    def __call__(self, model, *options, opset=18, feeds=None):
        before = parse(model, opset) if isinstance(model, str) else model
        onnx.checker.check_model(before, full_check=True)
        outcome = self.run(before, *options)
        after = outcome.model
        try:
            onnx.checker.check_model(after, full_check=True)
            assert after.graph.output == before.graph.output
            assert before.ir_version < 4 or after.graph.input == before.graph.input
            assert compare(before, after, feeds or feeds_of(before)) > 0, "the original never runs"
            if not outcome.report["rewrite"]["stopped_early"]:
                assert not self.run(after, *options).report["changed"]
        except Exception as error:
            error.add_note(onnx.printer.to_text(after)[:4000])
            raise
        return outcome

    def applies(self, rule, model, operators, *options, **keywords):
        """The rule is among those that apply, and these operators are left."""
        outcome = self(model, *options, **keywords)
        assert outcome.operators == operators, onnx.printer.to_text(outcome.model)
        assert rule in outcome.rules
        return outcome

    def declines(self, rule, model, *options, **keywords):
        assert self.program("optimize", "--list-rules").stdout.count(f"{rule} ") > 0
        outcome = self(model, *options, **keywords)
        assert rule not in outcome.rules, onnx.printer.to_text(outcome.model)
        return outcome


@pytest.fixture
def optimizer(onnxkit, tmp_path):
    return Optimizer(onnxkit, tmp_path)
