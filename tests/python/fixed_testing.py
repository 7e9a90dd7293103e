"""What the tests of fixed-point handlers share.

scheme = Scheme(base=10, exponent=4, rounding="truncate")
q = quantized("(float[n] x) => (float[n] y) { y = Neg(x) }", scheme, "--input-range=-2:2")
x = integers(seed=0, shape=[5], bits=14)
q.assert_exact({"x": x}, [-x])
q.assert_close({"x": np.float32([0.5, -1])}, atol=1e-4)
"""

import copy
import functools
import itertools
import json
import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import onnx
import onnx.inliner
import pytest
from onnx import TensorProto, helper, numpy_helper

from fixed_interpreter import Interpreter, big, each
from rule_testing import session_of

KEY = "onnxkit.fixed."
# ONNX Runtime gets these wrong for some int64.
UNSAFE = {"Max", "Min", "Clip", "Sign", "Relu", "Pow", "Einsum"}
UNSAFE |= {f"Reduce{name}" for name in ["Max", "Min", "Sum", "Prod", "Mean", "L1", "SumSquare"]}
FLOATS = {n for name, n in TensorProto.DataType.items() if "FLOAT" in name or name == "DOUBLE"}


@dataclass(frozen=True)
class Scheme:
    base: int = 2
    exponent: int = 18
    rounding: str = "nearest"

    @property
    def scale(self):
        return self.base**self.exponent

    @property
    def flags(self):
        return [
            f"--scale-base={self.base}",
            f"--scale-exponent={self.exponent}",
            f"--rounding={self.rounding}",
        ]

    def constant(self, floats, power=1):
        """Floats, or Fractions, as integers at S^power."""
        array = np.asarray(floats)
        exact = array if array.dtype.kind in "Oiu" else array.astype(np.float64)
        to_whole = round if self.rounding == "nearest" else math.trunc
        return each(lambda x: to_whole(Fraction(x) * self.scale**power))(exact.astype(object))

    def divide(self, ints, divisor):
        """A rescale. The divisor is positive, and may be an array."""
        nearest = self.rounding == "nearest"
        return each(lambda x, d: (x + d // 2 * nearest) // d)(big(ints), big(divisor))

    def real(self, ints, power=1):
        """Integers at S^power as doubles."""
        return each(lambda x: x / self.scale**power)(big(ints)).astype(np.float64)


DEFAULT = Scheme()
# Both roundings, and a base that is not 2.
SCHEMES = [DEFAULT, Scheme(rounding="truncate"), Scheme(10, 4), Scheme(3, 9, "truncate")]


# --- Seeded inputs. `seed` is a number or a numpy Generator. ---


def integers(seed, shape, bits):
    """Of both signs and below 2^bits. Half of them need all the bits, and the others any number.

    Take `bits` above 31 or 53 to find a runtime that narrows them, or goes through doubles.
    """
    rng = np.random.default_rng(seed)
    full = rng.integers(1 << bits - 1, (1 << bits) - 1, shape, endpoint=True)
    shifts = rng.integers(0, bits + 1, shape) * rng.integers(0, 2, shape)
    return big((full >> shifts) * rng.choice([-1, 1], shape))


def reals(seed, shape, lowest=-2.0, highest=2.0):
    return np.asarray(np.random.default_rng(seed).uniform(lowest, highest, shape), np.float32)


def extremes(seed, shape, scheme, lowest, highest):
    """Worst cases of a range of reals, at S: all lowest, all highest, and two mixtures."""
    rng = np.random.default_rng(seed)
    ends = scheme.constant([lowest, highest])
    picks = [np.zeros(shape, int), np.ones(shape, int), *rng.integers(0, 2, (2, *shape))]
    return [np.asarray(ends[pick], object) for pick in picks]


# --- Models. ---


def model_of(text, opset=21, **weights):
    """From ONNX text, whose header and graph name may be left out. Keywords are initializers."""
    text = text.strip()
    if not text.startswith("<"):
        name = "g " if text.startswith("(") else ""
        text = f'<ir_version: 10, opset_import: ["" : {opset}]> {name}{text}'
    model = onnx.parser.parse_model(text)
    for name, array in weights.items():
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(array), name))
    return model


def assert_safe_integers(model, may_convert):
    """No value is a float, unless the model converts its own ports, and no operator is unsafe."""
    flat = onnx.inliner.inline_local_functions(model) if model.functions else model
    graph = onnx.shape_inference.infer_shapes(flat).graph
    types = {each.name: each.data_type for each in graph.initializer}
    for value in itertools.chain(graph.input, graph.value_info, graph.output):
        types[value.name] = value.type.tensor_type.elem_type
    floats = [name for name, dtype in types.items() if dtype in FLOATS]
    assert may_convert or not floats, f"these values are floats: {floats}"
    for node in graph.node:
        is_unsafe = node.op_type in UNSAFE or (
            node.op_type == "Mod" and any(each.name == "fmod" and each.i for each in node.attribute)
        )
        if is_unsafe:
            dtype = types.get(node.input[0], TensorProto.INT64)
            assert dtype != TensorProto.INT64, f"{node.op_type} is unsafe on int64"


def assert_equal(got, expected, who):
    got, expected = big(got), big(expected)
    assert got.shape == expected.shape, f"{who} has the shape {got.shape}, not {expected.shape}"
    wrong = np.argwhere(np.atleast_1d(got != expected))
    if len(wrong):
        at = tuple(wrong[0].tolist())
        raise AssertionError(
            f"{who} differs in {len(wrong)} of {got.size} elements: at {at} it is "
            f"{np.atleast_1d(got)[at]}, not {np.atleast_1d(expected)[at]}"
        )


def assert_inside(value, bounds, what):
    if value.size and value.dtype == object:
        lowest, highest = bounds
        least, most = min(value.flat), max(value.flat)
        assert (lowest is None or lowest <= least) and (highest is None or most <= highest), (
            f"{what} reaches [{least}, {most}], outside its bound {bounds}"
        )


class Outputs(list):
    """Arrays in the order of the graph's outputs. A name finds one too."""

    def __init__(self, names, arrays):
        super().__init__(arrays)
        self.names = names

    def __getitem__(self, key):
        return super().__getitem__(self.names.index(key) if isinstance(key, str) else key)


class Quantized:
    """A quantized model, its `report`, and the float model as `source`.

    In `feeds`, a real input is integers at S, or floats, which are converted as the scheme says.
    """

    def __init__(self, onnxkit, path, source, scheme, report):
        self.onnxkit, self.path = onnxkit, path
        self.source, self.scheme, self.report = source, scheme, report
        self.model = onnx.load(path)
        self.metadata = {each.key: each.value for each in self.model.metadata_props}
        self.layers = {layer["name"]: layer for layer in report["layers"]}
        self.output_names = [output.name for output in self.model.graph.output]
        self.has_float_io = self.metadata.get(KEY + "float_io") in {"1", "true"}

    @functools.cached_property
    def sessions(self):
        return [session_of(self.model, optimize) for optimize in (False, True)]

    def typed(self, feeds):
        """As the quantized model takes them."""
        types = {each.name: each.type.tensor_type.elem_type for each in self.model.graph.input}
        result = {}
        for name, values in feeds.items():
            array = np.asarray(values)
            if array.dtype.kind in "fV" and types[name] not in FLOATS:
                if limit := self.metadata.get(f"{KEY}mask.{name}"):
                    array = np.clip(array.astype(np.float64), -int(limit), int(limit))
                array = self.scheme.constant(array)
            result[name] = array.astype(helper.tensor_dtype_to_np_dtype(types[name]))
        return result

    def run(self, feeds):
        """In ONNX Runtime. Integers come as object arrays."""
        return Outputs(self.output_names, map(big, self.sessions[0].run(None, self.typed(feeds))))

    def run_engine(self, feeds, *flags, status=0):
        """In the exact engine. With a status other than 0, it gives the error message."""
        inputs, outputs = self.path.with_suffix(".in.npz"), self.path.with_suffix(".out.npz")
        np.savez(inputs, **self.typed(feeds))
        files = ["--outputs", outputs, *(["--inputs", inputs] if feeds else [])]
        done = self.onnxkit("run", self.path, "--engine=exact", *files, *flags, status=status)
        if status:
            return done.stderr
        with np.load(outputs) as arrays:
            return Outputs(self.output_names, [big(arrays[name]) for name in self.output_names])

    def assert_exact(self, feeds, expected, check_bounds=True):
        """Every way to run it gives `expected`: a list, a dict by name, or the only array.

        Switch `check_bounds` off only for inputs that are outside the stated range.
        """
        if isinstance(expected, dict):
            expected = [expected[name] for name in self.output_names]
        elif not isinstance(expected, list | tuple):
            expected = [expected]
        feeds = self.typed(feeds)
        interpreter = Interpreter(self.model, self._real_names())
        runs = {
            "the interpreter": lambda: interpreter.run(feeds),
            "ONNX Runtime": lambda: self.sessions[0].run(None, feeds),
            "ONNX Runtime with optimizations": lambda: self.sessions[1].run(None, feeds),
            "the exact engine": lambda: self.run_engine(feeds),
        }
        for who, run in runs.items():
            for name, got, wanted in zip(self.output_names, run(), expected, strict=True):
                assert_equal(got, wanted, f"{name} from {who}")
        if check_bounds:
            self._assert_bounds(interpreter)

    def assert_close(self, feeds, atol, rtol=0.0, expected=None):
        """All ways agree, near `expected`, which by default is what the float model gives."""
        if expected is None:
            expected = session_of(self.source).run(None, feeds)
        outputs = self.run(feeds)
        self.assert_exact(feeds, outputs)
        for name, got, wanted in zip(self.output_names, outputs, expected, strict=True):
            if f"{KEY}output.{name}" not in self.metadata:
                assert_equal(got, wanted, name)
                continue
            real = got.astype(np.float64) if self.has_float_io else self.scheme.real(got)
            wide = np.asarray(wanted).astype(np.float64)
            np.testing.assert_allclose(real, wide, rtol, atol, err_msg=name, strict=True)

    def _real_names(self):
        inputs = [each.name for each in self.model.graph.input]
        outputs = [output for layer in self.report["layers"] for output in layer["outputs"]]
        names = [name for name in inputs if f"{KEY}input.{name}" in self.metadata]
        return (names if not self.has_float_io else []) + [o["name"] for o in outputs if o["power"]]

    def _assert_bounds(self, interpreter):
        proven = {name: each for name, each in self.layers.items() if each["verdict"] == "proven"}
        for name, layer in proven.items():
            for output in layer["outputs"]:
                what = f"the output {output['name']} of {name}"
                assert_inside(interpreter.values[output["name"]], output["range"], what)
        for step in interpreter.steps:
            name = step.node if step.node in self.layers else step.node.rpartition("::")[0]
            if step.is_data and name in proven:
                assert_inside(step.value, proven[name]["peak"], f"a {step.op} in {name}")


class Quantizer:
    """Calls `onnxkit quantize` on a ModelProto or on text."""

    def __init__(self, onnxkit, folder):
        self.onnxkit, self.folder, self.numbers = onnxkit, folder, itertools.count()

    def __call__(self, model, scheme=DEFAULT, *flags):
        return self._checked(scheme, flags, *self._quantize(model, scheme, flags, status=0))

    def if_supported(self, model, scheme=DEFAULT, *flags):
        """The same, but None for a model that is refused."""
        model, path, done = self._quantize(model, scheme, flags, status=(0, 1))
        return None if done.returncode else self._checked(scheme, flags, model, path, done)

    def refusal(self, model, scheme=DEFAULT, *flags, status=1):
        """The message for a model that cannot be quantized. Nothing may have been written."""
        _, path, done = self._quantize(model, scheme, flags, status)
        assert not path.exists()
        return done.stderr

    def _checked(self, scheme, flags, model, path, done):
        result = Quantized(self.onnxkit, path, model, scheme, json.loads(done.stdout))
        onnx.checker.check_model(result.model, full_check=True)
        assert_safe_integers(result.model, may_convert="--float-io" in flags)
        return result

    def _quantize(self, model, scheme, flags, status):
        model = model_of(model) if isinstance(model, str) else model
        number = next(self.numbers)
        source, path = self.folder / f"float{number}.onnx", self.folder / f"fixed{number}.onnx"
        onnx.save(model, source)
        arguments = ["quantize", source, path, "--json", *scheme.flags, *flags]
        return model, path, self.onnxkit(*arguments, status=status)


@pytest.fixture
def quantized(onnxkit, tmp_path):
    return Quantizer(onnxkit, tmp_path)


# --- The onnx package's operator cases. ---


def cases_of(operator_cases, *ops):
    """Those that are one node of one of `ops`, on plain tensors of the usual types."""

    def is_plain(value):
        return isinstance(value, np.ndarray | np.generic) and value.dtype.char in "?bBhHiIlLqQefd"

    return [
        case
        for case in operator_cases
        if len(case.model.graph.node) == 1
        and case.model.graph.node[0].op_type in ops
        and not case.model.graph.node[0].domain
        and "_expanded" not in case.name
        and all(map(is_plain, itertools.chain(*case.data_sets[0])))
    ]


def case_model(case, constants=()):
    """Its model, feeds and outputs. The node's inputs at `constants` become initializers."""
    model = copy.deepcopy(case.model)
    graph = model.graph
    inputs, outputs = case.data_sets[0]
    feeds = {each.name: np.asarray(x) for each, x in zip(graph.input, inputs, strict=True)}
    for index, name in enumerate(graph.node[0].input):
        if index in constants and name in feeds:
            graph.initializer.append(numpy_helper.from_array(feeds.pop(name), name))
    variables = [each for each in graph.input if each.name in feeds]
    del graph.input[:]
    graph.input.extend(variables)
    # A case has the opset in which its operator last changed. That may be too old to be quantized,
    # or too new for ONNX Runtime.
    model.opset_import[0].version = min(max(model.opset_import[0].version, 7), newest_opset())
    model.ir_version = min(max(model.ir_version, 4), 11)
    return model, feeds, [np.asarray(output) for output in outputs]


@functools.cache
def newest_opset():
    for opset in range(onnx.defs.onnx_opset_version(), 18, -1):
        try:
            session_of(model_of("(int64[1] x) => (int64[1] y) { y = Identity(x) }", opset))
        except Exception:  # ONNX Runtime's errors have no common base.
            continue
        return opset
    return 18


def assert_case(quantized, case, scheme=DEFAULT, *flags, constants=(), atol=1e-4, rtol=1e-3):
    """Quantizes an operator case. All ways to run it agree, and are near the case's outputs."""
    model, feeds, outputs = case_model(case, constants)
    try:
        q = quantized(model, scheme, *flags)
        q.assert_close(feeds, atol, rtol, expected=outputs)
    except Exception as error:
        error.add_note(f"in {case.name}")
        raise
    return q
