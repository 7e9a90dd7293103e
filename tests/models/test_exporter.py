"""PyTorch's exporter and onnxscript run on the package. Needs PyTorch; see `make test-models`.

install_as_onnx_ir() lasts for a process, so the scenarios run in a worker, which imports the rest
only afterwards.
"""
# ruff: noqa: PLC0415

import functools
import importlib
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

MODELS = ["resnet18", "bert"]


def install():
    importlib.import_module("onnxkit").install_as_onnx_ir()


@pytest.fixture(scope="module")
def worker():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), install) as pool:
        yield lambda *call: pool.submit(*call).result()


def build(name):
    import torch
    import torchvision
    import transformers

    torch.manual_seed(0)
    if name == "resnet18":
        return torchvision.models.resnet18().eval()
    config = transformers.BertConfig(
        vocab_size=1000,
        hidden_size=128,
        num_hidden_layers=4,
        num_attention_heads=4,
        intermediate_size=512,
        return_dict=False,
    )
    return transformers.BertModel(config).eval()


def sample(name, batch=2, length=16):
    import torch

    if name == "resnet18":
        return {"x": torch.randn(batch, 3, 64, 64)}
    mask = torch.ones(batch, length, dtype=torch.int64)
    mask[-1, -3:] = 0
    return {"input_ids": torch.randint(3, 1000, (batch, length)), "attention_mask": mask}


@functools.cache
def exported(name):
    """The module and its traced program, whose first two sizes are symbolic."""
    import torch

    module, inputs = build(name), sample(name)
    axes = dict.fromkeys([0] if name == "resnet18" else [0, 1], torch.export.Dim.DYNAMIC)
    shapes = dict.fromkeys(inputs, axes)
    return module, torch.export.export(module, (), inputs, dynamic_shapes=shapes)


def export(model, **options):
    import torch

    program = torch.onnx.export(model, dynamo=True, verbose=False, **options)
    assert isinstance(program.model, sys.modules["onnxkit"].Model)
    return program


def check(path, module, inputs, weights=None):
    import onnx
    import onnxruntime
    import torch

    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    feed = {name: tensor.numpy() for name, tensor in inputs.items()} | (weights or {})
    with torch.no_grad():
        wanted = module(**inputs)
    wanted = wanted if isinstance(wanted, tuple) else [wanted]
    for got, want in zip(session.run(None, feed), wanted, strict=True):
        assert np.ptp(got) > 0.1
        np.testing.assert_allclose(got, want.numpy(), rtol=1e-3, atol=1e-4, strict=True)


def export_to_a_file(name, optimize, path):
    module, inputs = build(name), sample(name)
    axes = {0: "batch"} if name == "resnet18" else {0: "batch", 1: "length"}
    shapes = dict.fromkeys(inputs, axes)
    program = export(module, kwargs=inputs, f=path, optimize=optimize, dynamic_shapes=shapes)
    assert program.model.graph.inputs[0].shape[0] == "batch"
    assert path.with_suffix(".onnx.data").stat().st_size > path.stat().st_size
    check(path, module, sample(name, 3, 23))

    whole = path.with_name("whole.onnx")
    program.save(whole, external_data=False)
    assert not whole.with_suffix(".onnx.data").exists()
    check(whole, module, inputs)


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize("name", MODELS)
def test_export_with_dynamic_shapes(worker, name, optimize, tmp_path):
    worker(export_to_a_file, name, optimize, tmp_path / "model.onnx")


def export_without_weights(name, path):
    module, traced = exported(name)
    program = export(traced, optimize=False)
    program.save(path, include_initializers=False, keep_initializers_as_inputs=True)
    weights = {key: v.const_value.numpy() for key, v in program.model.graph.initializers.items()}
    assert path.stat().st_size < sum(array.nbytes for array in weights.values()) / 2
    check(path, module, sample(name), weights)


@pytest.mark.parametrize("name", MODELS)
def test_weights_can_be_left_out(worker, name, tmp_path):
    worker(export_without_weights, name, tmp_path / "model.onnx")


def export_from_fake_tensors(path):
    import torch
    from torch._subclasses.fake_tensor import FakeTensorMode

    with FakeTensorMode(allow_non_fake_inputs=True):
        fake, inputs = build("resnet18"), sample("resnet18")
    program = export(torch.export.export(fake, (), inputs), optimize=False)
    with pytest.raises(Exception, match=r"(?i)fake"):
        program.save(path)
    assert not path.exists()

    module = build("resnet18")
    known = program.model.graph.initializers
    program.apply_weights({k: v for k, v in module.state_dict().items() if k in known})
    program.optimize()
    program.save(path)
    check(path, module, sample("resnet18"))


def test_weights_can_be_fake_until_the_model_is_saved(worker, tmp_path):
    worker(export_from_fake_tensors, tmp_path / "model.onnx")


def optimize_and_rewrite(name, path):
    import onnx_ir as ir
    from onnxscript import optimizer, rewriter

    module, traced = exported(name)
    export(traced, optimize=False).save(path, external_data=True)
    model = ir.load(path)
    count = len(model.graph)
    optimizer.optimize(model)
    assert len(model.graph) < count or name == "resnet18"

    def count_of(op_type):
        return sum(node.op_type == op_type for node in model.graph)

    def negated(op, a, b):
        return op.Sub(a, op.Neg(b))

    sums, differences = count_of("Add"), count_of("Sub")
    rewriter.rewrite(model, [rewriter.RewriteRule(lambda op, a, b: op.Add(a, b), negated)])
    assert sums > 0 and (count_of("Add"), count_of("Sub")) == (0, differences + sums)
    ir.save(model, path.with_name("rewritten.onnx"), external_data="rewritten.data")
    check(path.with_name("rewritten.onnx"), module, sample(name, 3, 23))


@pytest.mark.parametrize("name", MODELS)
def test_onnxscript_optimizes_and_rewrites_a_loaded_model(worker, name, tmp_path):
    worker(optimize_and_rewrite, name, tmp_path / "model.onnx")
