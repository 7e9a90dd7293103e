"""`onnxkit quantize` on trained models and real data. Run with `make test-models`."""

import json
import os
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
import pytest

from program import REPOSITORY

TRAINED = Path(os.environ.get("ONNXKIT_FIXED_MODELS", REPOSITORY / "build/fixed-models"))
SCALE = 2**18
ARCHITECTURES = ["resnet18", "mobilenet_v3", "vit", "swin", "bert", "gpt2", "llama"]


def run_in_onnxruntime(path, feeds):
    return ort.InferenceSession(path, providers=["CPUExecutionProvider"]).run(None, feeds)


def to_fixed(feeds):
    return {
        name: np.rint(x.astype(np.float64) * SCALE).astype(np.int64) if x.dtype.kind == "f" else x
        for name, x in feeds.items()
    }


def rows(feeds, start, count):
    return {name: array[start : start + count] for name, array in feeds.items()}


class FixedModel:
    def __init__(self, onnxkit, source, folder, *flags):
        self.onnxkit, self.source, self.path = onnxkit, source, folder / "fixed.onnx"
        self.report = json.loads(onnxkit("quantize", source, self.path, "--json", *flags).stdout)
        assert self.report["scheme"]["scale"] == SCALE
        onnx.checker.check_model(self.path)
        layers = [layer for layer in self.report["layers"] if not layer["is_index"]]
        print(
            f"{source.parent.name}: {len(layers)} layers, proven: {self.report['proven']},",
            f"bound: {max(layer['bits'] or np.inf for layer in layers)} bits,",
            f"observed: {max(layer['observed_bits'] or 0 for layer in layers)} bits,",
            f"error on the calibration data: {self.report['error']:.2e}",
        )

    def run(self, feeds):
        """In the exact engine."""
        inputs, outputs = self.path.with_name("in.npz"), self.path.with_name("out.npz")
        np.savez(inputs, **to_fixed(feeds))
        self.onnxkit("run", self.path, "--engine=exact", "--inputs", inputs, "--outputs", outputs)
        return list(np.load(outputs).values())

    def beside_floats(self, feeds, batch):
        """The first output as real numbers, and that of the float model."""
        count = len(next(iter(feeds.values())))
        batches = [rows(feeds, start, batch) for start in range(0, count, batch)]
        got = np.concatenate([self.run(each)[0] for each in batches]) / SCALE
        wanted = np.concatenate([run_in_onnxruntime(self.source, each)[0] for each in batches])
        print(f"largest error on {count} samples: {np.abs(got - wanted).max():.2e}")
        return got, wanted

    def assert_onnxruntime_agrees(self, feeds):
        wanted = run_in_onnxruntime(self.path, to_fixed(feeds))
        for got, array in zip(self.run(feeds), wanted, strict=True):
            np.testing.assert_array_equal(got, array, strict=True)


@pytest.fixture
def quantize(onnxkit, tmp_path):
    yield lambda source, *flags: FixedModel(onnxkit, source, tmp_path, *flags)
    for path in tmp_path.iterdir():  # They are large, and pytest would keep them.
        path.unlink()


@pytest.fixture
def trained(quantize):
    def make(name, *flags):
        folder = TRAINED / name
        model = quantize(folder / "model.onnx", "--calibration", folder / "calibration.npz", *flags)
        return model, dict(np.load(folder / "inputs.npz"))

    return make


def test_digits_keeps_every_prediction(trained):
    model, images = trained("digits")
    got, wanted = model.beside_floats(images, batch=600)
    assert len(got) == 1797
    np.testing.assert_array_equal(got.argmax(1), wanted.argmax(1))
    assert np.abs(got - wanted).max() < 5e-4
    model.assert_onnxruntime_agrees(rows(images, 0, 100))


def test_resnet18_is_proven_and_keeps_its_top_class(trained):
    model, images = trained("resnet18", "--saturate")
    assert model.report["proven"]
    got, wanted = model.beside_floats(images, batch=10)
    agreeing = (got.argmax(1) == wanted.argmax(1)).sum()
    classes = len(set(wanted.argmax(1)))
    print(f"{agreeing} of {len(got)} agree, in {classes} classes")
    assert len(got) == 100 and agreeing >= 99 and classes >= 10
    model.assert_onnxruntime_agrees(rows(images, 0, 2))


def test_minilm_keeps_its_embeddings(trained):
    model, tokens = trained("minilm", "--saturate")
    mask = tokens["attention_mask"][..., None]
    assert len(mask) == 50 and not mask.all()
    got, wanted = ((states * mask).sum(1) for states in model.beside_floats(tokens, batch=25))
    norms = np.linalg.norm(got, axis=1) * np.linalg.norm(wanted, axis=1)
    cosines = (got * wanted).sum(1) / norms
    print(f"smallest cosine: {cosines.min():.10f}")
    assert cosines.min() >= 0.999
    model.assert_onnxruntime_agrees(rows(tokens, 0, 4))


@pytest.mark.parametrize("exporter", ["ts", "dynamo"])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_an_export_is_proven_and_close(quantize, original_of, architecture, exporter):
    source = original_of(f"{architecture}_{exporter}").path
    model = quantize(source, "--saturate", "--calibration", source.with_name("inputs_1.npz"))
    feeds = dict(np.load(source.with_name("inputs_0.npz")))
    for got, wanted in zip(model.run(feeds), run_in_onnxruntime(source, feeds), strict=True):
        error, size = np.abs(got / SCALE - wanted).max(), np.abs(wanted).max()
        print(f"error on other inputs: {error:.2e}, in values up to {size:.3g}")
        assert error < 0.01 * size
    model.assert_onnxruntime_agrees(feeds)
    assert model.report["proven"], model.report["first_unproven"]
