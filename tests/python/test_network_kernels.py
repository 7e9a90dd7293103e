"""Folding a Resize, a normalization, a Conv or a pool computes what onnxruntime computes."""

import numpy as np
import pytest

from random_calls import Call, Draw, ints
from test_kernels import SEEDS, assert_matches, floats, fold_calls, run_in_onnxruntime

COORDINATES = ["half_pixel", "pytorch_half_pixel", "asymmetric", "align_corners"]


def reals(draw, *shape):
    return draw.rng.standard_normal(shape).astype(np.float32)


def image(draw, channels, rank=2):
    return reals(draw, draw.between(1, 2), channels, *draw.rng.integers(3, 9, rank))


def resize(draw, op):
    x = image(draw, 2)
    opset = draw.pick([7, 9]) if op == "Upsample" else draw.pick([10, 11, 13, 18, 19, 19])
    attributes = {"mode": draw.pick(["nearest", "linear", "cubic"][: 2 + (opset > 10)])}
    factors = [1, 1.5, 2, 2.7, 3] + [0.4, 0.5, 0.75] * (op == "Resize")
    scales = floats(1, 1, draw.pick(factors), draw.pick(factors))
    if opset == 7:
        return Call(op, [x], attributes | {"scales": scales.tolist()}, opset)
    if opset < 11:
        return Call(op, [x, scales], attributes, opset)
    mode = draw.pick([*COORDINATES, "tf_crop_and_resize", *["half_pixel_symmetric"] * (opset > 18)])
    attributes["coordinate_transformation_mode"] = mode
    if attributes["mode"] == "nearest":
        prefix = draw.pick(["", "round_prefer_"])
        attributes["nearest_mode"] = prefix + draw.pick(["floor", "ceil"])
    elif opset >= 18:
        attributes |= draw.flags("antialias")
    if attributes["mode"] == "cubic":
        attributes |= draw.flags("exclude_outside") | {"cubic_coeff_a": draw.pick([-0.5, -0.75])}
    roi = floats()
    if mode == "tf_crop_and_resize":
        roi = floats(0, 0, draw.pick([-0.2, 0.3]), 0.1, 1, 1, 0.9, draw.pick([0.7, 1.3]))
        attributes["extrapolation_value"] = 5.0
    if draw.between(0, 1):
        return Call(op, [x, roi, scales], attributes, opset)
    sizes = ints([*x.shape[:2], draw.between(1, 14), draw.between(1, 14)])
    if opset >= 18 and draw.between(0, 1):
        policy = draw.pick(["stretch", "not_larger", "not_smaller"])
        attributes |= {"axes": [3, 2], "keep_aspect_ratio_policy": policy}
        sizes, roi = sizes[2:], roi.reshape(2, -1)[:, 2:].ravel()
    return Call(op, [x, roi, floats() if opset < 13 else None, sizes], attributes, opset)


def window(draw, op):
    rank, opset = draw.between(1, 3), draw.pick([11, 12, 18, 19, 22])
    if op.startswith("Global"):
        return Call(op, [image(draw, 2, rank)], {}, opset)
    kernel = draw.rng.integers(1, 4, rank).tolist()
    attributes = {"kernel_shape": kernel, "strides": draw.rng.integers(1, 4, rank).tolist()}
    if draw.between(0, 2):
        attributes["pads"] = [draw.between(0, size - 1) for size in kernel * 2]
    else:
        attributes["auto_pad"] = draw.pick(["VALID", "SAME_UPPER", "SAME_LOWER"])
    if opset >= {"AveragePool": 19, "LpPool": 18}.get(op, 0) and draw.between(0, 1):
        attributes["dilations"] = draw.rng.integers(1, 3, rank).tolist()
    if op == "Conv":
        groups, depth = draw.between(1, 3), draw.between(1, 2)
        inputs = [image(draw, groups * depth, rank), reals(draw, groups * 2, depth, *kernel)]
        inputs += [reals(draw, groups * 2)] * draw.between(0, 1)
        return Call(op, inputs, attributes | {"group": groups}, opset)
    if op != "LpPool" or opset >= 18:
        attributes |= draw.flags("ceil_mode")
    if op == "LpPool":
        attributes["p"] = draw.between(1, 3)
    else:
        attributes |= draw.flags("storage_order" if op == "MaxPool" else "count_include_pad")
    outputs = draw.between(1, 1 + (op == "MaxPool"))
    return Call(op, [image(draw, 2, rank)], attributes, opset, outputs)


def normalization(draw, op):
    x = image(draw, 6, draw.between(1, 2))
    axis, attributes = draw.axis(x), {"epsilon": draw.pick([1e-5, 0.1])}
    if op == "LpNormalization":
        return Call(op, [x * (x > 0)], {"axis": axis, "p": draw.between(1, 2)}, 22)
    if op in {"LayerNormalization", "RMSNormalization"}:
        is_layer = op == "LayerNormalization"
        parameters = [reals(draw, *x.shape[axis:]) for _ in range(draw.between(1, 1 + is_layer))]
        return Call(op, [x, *parameters], attributes | {"axis": axis}, 23, 1 + 2 * is_layer)
    parameters = [reals(draw, 6), reals(draw, 6)]
    if op == "BatchNormalization":
        parameters += [reals(draw, 6), reals(draw, 6) ** 2 + np.float32(0.1)]
    if op == "GroupNormalization":
        attributes["num_groups"] = draw.pick([1, 2, 3, 6])
    return Call(op, [x, *parameters], attributes, 21)


MAKERS = {
    **dict.fromkeys(["Resize", "Upsample"], resize),
    **dict.fromkeys(["Conv", "AveragePool", "LpPool", "MaxPool"], window),
    **dict.fromkeys(["GlobalAveragePool", "GlobalMaxPool"], window),
    **{
        f"{kind}Normalization": normalization
        for kind in ["Batch", "Group", "Instance", "Layer", "Lp", "RMS"]
    },
}


@pytest.mark.parametrize("op", MAKERS)
def test_random_calls_match_onnxruntime(optimizer, op):
    count = SEEDS * (10 if op == "Resize" else 1)
    calls = [MAKERS[op](Draw(seed), op) for seed in range(count)]
    pairs = [(call, want) for call in calls if (want := run_in_onnxruntime(call)) is not None]
    results = fold_calls(optimizer, [call for call, _ in pairs])
    failures = []
    for (call, wants), gots in zip(pairs, results, strict=True):
        try:
            for got, want in [] if isinstance(gots, str) else zip(gots, wants, strict=True):
                assert_matches(got, want, 1e-4, 1e-4)
        except AssertionError:
            rest = [x.tolist() for x in call.inputs[1:] if x is not None and x.size <= 8]
            failures.append(f"{call.opset} {call.inputs[0].shape} {rest} {call.attributes}")
    assert not failures, "\n".join(failures)
    assert sum(not isinstance(each, str) for each in results) > count / 2


def test_doubtful_and_costly_results_are_left_with_a_reason(optimizer):
    x = np.ones((1, 1, 4, 4), np.float32)
    linear, double = {"mode": "linear"}, floats(1, 1, 2, 2)
    wide = {"kernel_shape": [2**14] * 2, "pads": [2**13] * 4}
    crop = {"coordinate_transformation_mode": "tf_crop_and_resize", "axes": [0]}
    crop["nearest_mode"] = "round_prefer_ceil"
    nearly_half = [floats(1, 2), floats(0.4999998, 1), None, ints([3])]
    cases = [
        (Call("Resize", nearly_half, crop), "coordinate is rounded"),
        (Call("Resize", [x.astype(np.uint8), None, double], linear), "rounds integers"),
        (Call("Resize", [x * np.inf, None, double], linear), "not finite"),
        (Call("Resize", [x, None, floats(1, 1, 1.1, 1.1)], linear), "keeps its size"),
        (Call("Resize", [x, floats(1, 1, 0.75, 0.75)], {}, 10), "coordinate is rounded"),
        (Call("MaxPool", [x], {"kernel_shape": [1, 1], "pads": [1] * 4}), "only padding"),
        (Call("MaxPool", [x], wide), "too long"),
        (Call("LayerNormalization", [x, x[0, 0, 0]], {"epsilon": 0.0}), "divides by zero"),
    ]
    results = fold_calls(optimizer, [call for call, _ in cases])
    for (call, reason), got in zip(cases, results, strict=True):
        assert isinstance(got, str), call
        assert reason in got, call
