"""Inference over the operator cases of the onnx package. `pytest -s` prints the counts."""

import collections
import contextlib
import copy
import random

import numpy as np
import onnx
import pytest
from onnx import AttributeProto, TensorProto, numpy_helper

import onnxkit
from inferred_shapes import describe, dims_at, dtype_and_shape, fits, holds, infer, is_resolved

INTEGERS = {number for name, number in TensorProto.DataType.items() if "INT" in name}

# ONNX Runtime gives these another size than ONNX does, so we state none.
DISPUTED = {f"test_averagepool_1d_dilations_same_{side}" for side in ("lower", "upper")}


@pytest.fixture(scope="module")
def cases(operator_cases):
    return sorted(operator_cases, key=lambda case: case.name)


# A variant changes a model, and returns the size of each name that it brings in.


def as_is(model, inputs):
    return {}


def named(model, inputs):
    """Every dimension gets a name of its own.

    In a function's expansion that would make each broadcast a slow proof, so there equal sizes
    share a name and a 1 stays.
    """
    is_expansion = "_expanded" in model.graph.name
    sizes = {}
    for value, array in zip(model.graph.input, inputs, strict=True):
        if value.type.HasField("tensor_type"):
            shape = dtype_and_shape(array)[1]
            for dim, size in zip(value.type.tensor_type.shape.dim, shape, strict=False):
                if size != 1 or not is_expansion:
                    dim.dim_param = f"d{size if is_expansion else len(sizes)}"
                    sizes[dim.dim_param] = size
    return sizes


def constant_integers(model, inputs):
    for value, array in zip(list(model.graph.input), inputs, strict=True):
        if value.type.tensor_type.elem_type in INTEGERS:
            is_proto = isinstance(array, TensorProto)
            tensor = model.graph.initializer.add()
            tensor.CopyFrom(array if is_proto else numpy_helper.from_array(np.asarray(array)))
            tensor.name = value.name
            model.graph.input.remove(value)
    model.ir_version = max(model.ir_version, 4)
    return {}


def named_with_constant_integers(model, inputs):
    sizes = named(model, inputs)
    constant_integers(model, inputs)
    return sizes


VARIANTS = [as_is, named, constant_integers, named_with_constant_integers]


def variant_of(case, variant):
    model = copy.deepcopy(case.model)
    return model, variant(model, case.data_sets[0][0])


def erase_types(graph):
    """Also the sizes that subgraphs declare, which onnx would repeat and we do not trust."""
    del graph.value_info[:]
    for output in graph.output:
        output.ClearField("type")
    for body in (attr.g for node in graph.node for attr in node.attribute if attr.HasField("g")):
        erase_types(body)
        for value in body.input:
            for dim in value.type.tensor_type.shape.dim:
                dim.Clear()


def settled_axes(claim, sizes):
    dims = dims_at(claim.tensor_type.shape, sizes)
    return {axis for axis, size in enumerate(dims) if size is not None}


def knows_as_much(ours, theirs, sizes):
    return (
        is_resolved(ours, sizes) >= is_resolved(theirs, sizes)
        and bool(ours.tensor_type.elem_type) >= bool(theirs.tensor_type.elem_type)
        and ours.tensor_type.HasField("shape") >= theirs.tensor_type.HasField("shape")
        and settled_axes(ours, sizes) >= settled_axes(theirs, sizes)
    )


@pytest.mark.parametrize("variant", VARIANTS)
def test_is_never_wrong_and_knows_what_onnx_knows(cases, variant):
    counts = collections.Counter(cases=len(cases))
    faults = []
    for case in cases:
        model, sizes = variant_of(case, variant)
        erase_types(model.graph)
        result, claims = infer(model)
        faults += [f"{case.name}: {conflict.message}" for conflict in result.conflicts]
        required = [condition for condition in result.conditions if not condition.is_assumed]
        faults += [f"{case.name}: needs {c.text}" for c in required if not holds(c, sizes)]

        rivals = onnx.shape_inference.infer_shapes(model, data_prop=True).graph.output
        for ours, rival, value in zip(claims, rivals, case.data_sets[0][1], strict=True):
            onnx_is_right = fits(rival.type, value, sizes)
            counts["outputs"] += 1
            counts["resolved"] += is_resolved(ours, sizes)
            counts["resolved by onnx"] += onnx_is_right and is_resolved(rival.type, sizes)
            counts["wrong in onnx"] += not onnx_is_right
            if not fits(ours, value, sizes):
                faults.append(f"{case.name}: {rival.name} is no {describe(ours)}")
            elif case.name in DISPUTED:
                assert not is_resolved(ours, sizes)
            elif onnx_is_right and not knows_as_much(ours, rival.type, sizes):
                texts = [describe(claim) for claim in (rival.type, ours)]
                faults.append(f"{case.name}: {rival.name} is {texts[0]}, not only {texts[1]}")
    print(variant.__name__, dict(counts))
    assert not faults, "\n".join(faults)
    assert counts["resolved by onnx"] > 1000


@pytest.mark.parametrize("variant", VARIANTS[1:])  # test_check_verb.py has them as they are.
def test_the_checker_accepts_what_onnx_accepts(cases, variant):
    rejected = []
    for case in cases:
        model, _ = variant_of(case, variant)
        if errors := onnxkit.check(onnxkit.from_proto(model)).errors:
            with contextlib.suppress(
                onnx.checker.ValidationError, onnx.shape_inference.InferenceError
            ):
                onnx.checker.check_model(model, full_check=True)
                rejected.append(f"{case.name}: {errors[0]}")
    assert not rejected, "\n".join(rejected)


NUMBERS = [0, 0, 1, 1, -1, -1, 2, 3, -2, 7, 2**31, 2**62, 2**63 - 1, -(2**63)]


def change_attribute(graph, node, rng):
    known = {attr.name: attr.type for attr in node.attribute}
    with contextlib.suppress(onnx.defs.SchemaError):
        specs = onnx.defs.get_schema(node.op_type, node.domain).attributes
        known |= {name: int(spec.type) for name, spec in specs.items()}
    if not known:
        return
    name = rng.choice(sorted(known))
    attr = next((a for a in node.attribute if a.name == name), None) or node.attribute.add()
    length = rng.choice([len(attr.ints), len(attr.ints), rng.randrange(5)])
    attr.Clear()
    attr.name = name
    attr.type = known[name] if rng.random() < 0.9 else AttributeProto.INTS
    if attr.type == AttributeProto.INT:
        attr.i = rng.choice(NUMBERS)
    elif attr.type == AttributeProto.INTS:
        attr.ints.extend(rng.choices(NUMBERS, k=length))
    elif attr.type == AttributeProto.FLOATS:
        attr.floats.extend(rng.choices([0, 0.5, -1, 1e30, np.inf, np.nan], k=length))
    elif attr.type == AttributeProto.STRING:
        attr.s = rng.choice([b"", b"SAME_UPPER", b"VALID", b"...,i->ii", b"ij,...j"])


def change_input(graph, node, rng):
    if not graph.input:
        return
    tensor = rng.choice(graph.input).type.tensor_type
    dims = tensor.shape.dim
    choice = rng.randrange(6)
    if choice == 0:
        tensor.elem_type = rng.choice(TensorProto.DataType.values())
    elif choice == 1:
        tensor.ClearField("shape")
    elif choice == 2:
        del dims[rng.randrange(len(dims) + 1) :]
    else:
        (rng.choice(dims) if dims and choice > 3 else dims.add()).dim_value = rng.choice(NUMBERS)


def change_constant(graph, node, rng):
    if graph.initializer:
        tensor = rng.choice(graph.initializer)
        shape = rng.choice([tensor.dims, tensor.dims, [], [rng.randrange(5)], [1, 2]])
        numbers = np.array(rng.choices(NUMBERS, k=int(np.prod(shape))), np.int64)
        tensor.CopyFrom(numpy_helper.from_array(numbers.reshape(shape), tensor.name))


def change_arity(graph, node, rng):
    names = rng.choice([node.input, node.input, node.output])
    choice = rng.randrange(3)
    if choice == 0 or not names:
        names.append(names[0] if names is node.input and names else f"extra{len(names)}")
    elif choice == 1:
        del names[rng.randrange(len(names)) :]
    else:
        names[rng.randrange(len(names))] = ""


def test_survives_mutants(cases):
    rng = random.Random(0)
    by_operator = collections.defaultdict(list)
    for case in cases:
        if len(case.model.graph.node) == 1 and case.model.ByteSize() < 10_000:
            by_operator[case.model.graph.node[0].op_type].append(case)
    conflicts = 0
    for group in list(by_operator.values()) * 30:
        model, _ = variant_of(rng.choice(group), rng.choice(VARIANTS))
        erase_types(model.graph)
        changes = [change_attribute, change_input] * 2 + [change_constant, change_arity]
        for change in rng.choices(changes, k=rng.randint(1, 3)):
            change(model.graph, model.graph.node[0], rng)
        if rng.random() < 0.2:
            model.opset_import[0].version = rng.randint(1, model.opset_import[0].version)
        conflicts += bool(onnxkit.infer_shapes(onnxkit.from_proto(model)).conflicts)
    assert conflicts > 500
