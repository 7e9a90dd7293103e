"""Constant folding computes what the onnx package's cases, onnxruntime and ml_dtypes compute."""

import collections
import copy
import fnmatch
import itertools
import os
import re

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.reference.ops.op_cast import cast_to

from program import REPOSITORY
from random_calls import MAKER_OF, Call, ints, random_call
from rule_testing import session_of

KERNELS = {
    name
    for path in (REPOSITORY / "src/ops/kernels").glob("*.cpp")
    for name in re.findall(r'table\.add\("(\w+)"', path.read_text())
}
SEEDS = int(os.environ.get("ONNXKIT_KERNEL_SEEDS", "40"))
# The operator cases that are not folded, and a part of the reason given.
DECLINED = {
    "test_cast*_FLOAT*_to_*INT[24]*": "its integer type cannot hold a value",
    "test_batchnorm_*training_mode": "it is",
    "test_averagepool_1d_dilations_same_*": "not certain",
    "test_averagepool_3d_*count_include_pad_is_1_ceil_mode_is_True": "passes the padding",
    "test_resize_downsample_sizes_nearest_not_smaller": "keeps its size",
}
ROUNDED = {"Pow", "Mean", "Sum", "MatMul", "Gemm", "Einsum", "Range", "CumSum", "CumProd"}
ROUNDED |= {"ScatterND", "ScatterElements", "Softmax", "LogSoftmax", "Shrink"}
ROUNDED |= {op for op, maker in MAKER_OF.items() if maker.__name__ in {"real", "reduce"}}


def fold(optimizer, model):
    """The outputs that became constants, and the reason for each node that was left."""
    options = [
        "--fold-limit",
        "1G",
        "--passes",
        "rewrite",
        "--skip",
        "eliminate-identities,fold-sizes",
    ]
    outcome = optimizer.run(model, *options)
    graph = outcome.model.graph
    values = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "Identity" and node.input[0] in values:
            values[node.output[0]] = values[node.input[0]]
    values = {each.name: values[each.name] for each in graph.output if each.name in values}
    return values, {left["node"]: left["reason"] for left in outcome.report["rewrite"]["unfolded"]}


def model_of(calls, opset):
    nodes = [call.node(f"n{i}_") for i, call in enumerate(calls)]
    tensors = [tensor for i, call in enumerate(calls) for tensor in call.tensors(f"n{i}_")]
    outputs = [onnx.ValueInfoProto(name=name) for node in nodes for name in node.output]
    graph = helper.make_graph(nodes, "calls", [], outputs, tensors)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=11)


def fold_calls(optimizer, calls):
    """For each call its outputs, or the reason why it was left."""
    results = [None] * len(calls)
    for opset in {call.opset for call in calls}:
        places = [i for i, call in enumerate(calls) if call.opset == opset]
        model = model_of([calls[i] for i in places], opset)
        values, reasons = fold(optimizer, model)
        for place, node in zip(places, model.graph.node, strict=True):
            if all(name in values for name in node.output):
                results[place] = [values[name] for name in node.output]
            else:
                results[place] = next((v for k, v in reasons.items() if node.name in k), "")
    return results


def assert_matches(got, want, rtol=0.0, atol=0.0):
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    if "float" in want.dtype.name and rtol:
        np.testing.assert_allclose(got.astype(float), want.astype(float), rtol, atol)
    elif "float" in want.dtype.name:
        np.testing.assert_array_equal(got.astype(float), want.astype(float))
    else:
        np.testing.assert_array_equal(got, want)


def as_array(value):
    return numpy_helper.to_array(value) if isinstance(value, TensorProto) else np.asarray(value)


def with_constant_inputs(case):
    model = copy.deepcopy(case.model)
    for opset in model.opset_import:
        opset.version = max(opset.version, 7)
    model.ir_version = max(model.ir_version, 4)
    for value, data in zip(model.graph.input, case.data_sets[0][0], strict=True):
        model.graph.initializer.append(numpy_helper.from_array(as_array(data), value.name))
    del model.graph.input[:]
    return model


def test_operator_cases(optimizer, operator_cases):
    folded, declined, failures = set(), set(), []
    for case in operator_cases:
        graph = case.model.graph
        ops = {node.op_type for node in graph.node if not node.domain}
        is_plain = all(value.type.HasField("tensor_type") for value in graph.input)
        if len(graph.node) > 1 or not ops & KERNELS or not is_plain:
            continue
        values, reasons = fold(optimizer, with_constant_inputs(case))
        if reasons:
            patterns = [p for p in DECLINED if fnmatch.fnmatch(case.name, p)]
            if not any(DECLINED[p] in reason for p in patterns for reason in reasons.values()):
                failures.append(f"{case.name}: {reasons}")
            declined.update(patterns)
            continue
        try:
            for output, data in zip(graph.output, case.data_sets[0][1], strict=True):
                want = as_array(data)
                want = want.astype(object) if want.dtype.kind == "U" else want
                rtol = max(case.rtol, 2**-6 if want.dtype == ml_dtypes.bfloat16 else 0)
                assert_matches(values[output.name], want, rtol, case.atol)
        except (AssertionError, KeyError) as error:
            failures.append(f"{case.name}: {error!r}")
        folded |= ops
    assert not failures, "\n".join(failures)
    assert folded == KERNELS
    assert declined == set(DECLINED)


def run_in_onnxruntime(call):
    """None if the call is not valid, or if onnxruntime lacks a kernel for it."""
    try:
        return session_of(model_of([call], call.opset)).run(None, {})
    except Exception:  # onnxruntime's errors have no common base.
        return None


def test_random_calls_match_onnxruntime(optimizer):
    calls = [random_call(op, seed) for op in MAKER_OF for seed in range(SEEDS)]
    pairs = [(call, want) for call in calls if (want := run_in_onnxruntime(call)) is not None]
    results = fold_calls(optimizer, [call for call, _ in pairs])
    folded, failures = collections.Counter(), []
    for (call, wants), gots in zip(pairs, results, strict=True):
        if isinstance(gots, str):
            continue
        folded[call.op] += 1
        for got, want in zip(gots, wants, strict=True):
            tolerance = (1e-2 if want.dtype == np.float16 else 2e-5) * (call.op in ROUNDED)
            try:
                assert_matches(got, want, tolerance, tolerance)
            except AssertionError:
                failures.append(f"{call}\ngave {got!r}\nand not {want!r}")
    assert not failures, "\n\n".join(failures)
    assert [op for op in MAKER_OF if folded[op] < SEEDS / 20] == []
    assert folded.total() > 0.85 * len(pairs)


NOT_REAL = {
    TensorProto.UNDEFINED,
    TensorProto.STRING,
    TensorProto.COMPLEX64,
    TensorProto.COMPLEX128,
}
REAL_TYPES = {
    number: helper.tensor_dtype_to_np_dtype(number)
    for number in TensorProto.DataType.values()
    if number not in NOT_REAL
}
NEWEST = onnx.defs.onnx_opset_version()


def special_values(dtype):
    """All the values of a narrow type. Of a wider one, ties and the ends of each type's range."""
    if dtype == np.bool_:
        return np.array([False, True])
    is_float = "float" in dtype.name
    bits = (ml_dtypes.finfo if is_float else ml_dtypes.iinfo)(dtype).bits
    if bits <= 8:
        return np.arange(2**bits, dtype=np.uint8).view(dtype)
    powers = [-149, -134, -133, -127, -25, -24, -17, -16, -10, -9, -7, -4, -2, -1, 0, 1, 2, 4]
    powers += [7, 8, 15, 16, 31, 32, 63, 127]
    fractions = [
        1,
        1 + 2**-11,
        1 + 3 * 2**-8,
        1.0625,
        1.125,
        1.25,
        1.5,
        1.75,
        1.8125,
        1.875,
        1.9375,
    ]
    values = [0.0, np.inf, np.nan] + [f * 2.0**power for power in powers for f in fractions]
    values = np.array(values + [-value for value in values])
    if not is_float:
        values = values[(values >= np.iinfo(dtype).min) & (values < np.iinfo(dtype).max)]
    return values.astype(dtype)


def defined_part(values, dtype, saturate):
    reals = values.astype(float)
    if dtype == ml_dtypes.float8_e8m0fnu:
        inside = (reals >= 2.0**-127) & (reals <= 2.0**127)
        return values[
            inside | np.isnan(reals) | (saturate & np.isfinite(reals) & ~np.signbit(reals))
        ]
    if "int" in dtype.name and "float" in values.dtype.name:
        info, whole = ml_dtypes.iinfo(dtype), np.trunc(reals)
        fits = (whole >= info.min) & (whole < float(info.max + 1))
        return values[fits & ((whole == reals) | (info.bits >= 8))]
    if "float" in dtype.name and ml_dtypes.finfo(dtype).bits < 8:
        return values[~np.isnan(reals)]
    return values


@np.errstate(all="ignore")
def test_casts_between_all_real_types(optimizer):
    calls, wants = [], []
    for source, (to, dtype) in itertools.product(REAL_TYPES.values(), REAL_TYPES.items()):
        modes = ["up", "down", "nearest"] if to == TensorProto.FLOAT8E8M0 else ["up"]
        for saturate, mode in itertools.product([1, 0][: 1 + ("float8" in dtype.name)], modes):
            x = defined_part(special_values(source), dtype, bool(saturate))
            attributes = {"to": to, "saturate": saturate, "round_mode": mode}
            calls.append(Call("Cast", [x], attributes, NEWEST))
            wide = x.astype(np.int64 if "int" in source.name and "int" in dtype.name else float)
            wants.append(x if source == dtype else cast_to(wide, to, saturate, mode))
    for call, got, want in zip(calls, fold_calls(optimizer, calls), wants, strict=True):
        label = f"{call.inputs[0].dtype} {call.attributes}"
        assert not isinstance(got, str), f"{label}: {got}"
        np.testing.assert_array_equal(got[0].astype(float), want.astype(float), label)
        zeros = want.astype(float) == 0
        assert got[0][zeros].tobytes() == want[zeros].tobytes(), label


def texts(*strings):
    return np.array(strings, object)


def floats(*values):
    return np.array(values, np.float32)


def cast(x, to):
    return Call("Cast", [x], {"to": to})


def test_results_that_onnxruntime_cannot_confirm(optimizer):
    least = -(2**63)
    nibbles = np.arange(-7, 8).reshape(3, 5).astype(ml_dtypes.int4)
    complexes = np.arange(6).reshape(2, 3) * (1 + 2j)
    cases = [
        (Call("Div", [ints([least, 7]), ints(-1)]), ints([least, -7])),
        (Call("Mod", [ints([least, 7]), ints(-1)]), ints([0, 0])),
        (cast(ints([2**60 + 2**36 + 1]), TensorProto.FLOAT), floats(2**60 + 2**37)),
        (cast(np.array([1 + 2**-11 + 2**-40]), TensorProto.FLOAT16), np.float16([1 + 2**-10])),
        (
            cast(texts("+INF", "nan", "-1E2", ".5"), TensorProto.FLOAT),
            floats(np.inf, np.nan, -100, 0.5),
        ),
        (cast(nibbles[0], TensorProto.STRING), texts("-7", "-6", "-5", "-4", "-3")),
        (Call("Transpose", [nibbles]), nibbles.T),
        (Call("Pad", [nibbles, ints([1, -1, 0, 1])]), np.pad(nibbles[:, 1:], [(1, 0), (0, 1)])),
        (Call("Pad", [texts("a"), ints([1, 0])]), texts("", "a")),
        (Call("Transpose", [complexes]), complexes.T),
        (Call("Concat", [complexes, complexes], {"axis": 1}), np.hstack([complexes, complexes])),
    ]
    results = fold_calls(optimizer, [call for call, _ in cases])
    for (call, want), got in zip(cases, results, strict=True):
        assert not isinstance(got, str), f"{call}: {got}"
        assert_matches(got[0], want)


@pytest.mark.parametrize(
    ("dtype", "terms"),
    [(np.float16, [6e4, 6e4, -6e4]), (np.float16, [2048, 1, 1]), (np.float32, [2**24, 1, 1])],
)
def test_a_sum_rounds_where_onnxruntime_does(optimizer, dtype, terms):
    call = Call("Sum", [np.array([term], dtype) for term in terms])
    [[got]] = fold_calls(optimizer, [call])
    assert_matches(got, run_in_onnxruntime(call)[0])


def test_undefined_results_are_left_with_a_reason(optimizer):
    square = np.zeros((1100, 1100), np.float16)
    crop = {"coordinate_transformation_mode": "tf_crop_and_resize"}
    cases = [
        (Call("Div", [np.int8([1]), np.int8([0])]), "divides by zero"),
        (Call("Mod", [np.int8([1]), np.int8([0])]), "divides by zero"),
        (Call("GatherElements", [floats(1, 2), ints([2])]), "out of range"),
        (Call("GatherND", [floats(1, 2), ints([[-3]])]), "out of range"),
        (Call("ScatterND", [floats(1, 2), ints([[0], [-2]]), floats(3, 4)]), "to one place"),
        (cast(floats(np.nan), TensorProto.INT32), "cannot hold"),
        (cast(floats(2**63), TensorProto.INT64), "cannot hold"),
        (cast(floats(-1), TensorProto.UINT8), "cannot hold"),
        (cast(floats(0.5), TensorProto.STRING), "text of integers"),
        (cast(texts("2.7"), TensorProto.INT32), "no number"),
        (cast(texts("300"), TensorProto.INT8), "no number"),
        (Call("ArgMax", [floats(1, np.nan)]), "NaN"),
        (Call("Range", list(floats(0, 1000, 0.1))), "rounding"),
        (Call("MatMul", [square, square]), "too long"),
        (Call("Mod", [np.full(2**20, 1e308), np.array(1e-307)], {"fmod": 1}), "too long"),
        (Call("Resize", [floats(1, 2, 3, 4), np.array([1e308, -1e308]), floats(0.5)], crop), "NaN"),
        (Call("Expand", [texts("a" * 2**14), ints([2**14])]), "too much memory"),
    ]
    results = fold_calls(optimizer, [call for call, _ in cases])
    for (call, reason), got in zip(cases, results, strict=True):
        assert isinstance(got, str), call
        assert reason in got, call


@pytest.mark.parametrize("axis", [0, 1])
def test_a_few_rows_of_a_large_input(optimizer, axis):
    x = np.random.default_rng(0).random((20, 30, 500), np.float32)
    calls = [
        Call("Gather", [x, ints([[3, 4], [-1, 3]])], {"axis": axis}),
        Call("Slice", [x, ints([9, 7]), ints([2, 0]), ints([axis, 2]), ints([-3, -2])]),
    ]
    gathered, sliced = fold_calls(optimizer, calls)
    assert_matches(gathered[0], x.take([[3, 4], [-1, 3]], axis))
    assert_matches(sliced[0], x.take([9, 6, 3], axis)[..., 7:0:-2])
