"""Exports with a fixed batch run at another one after `edit`. See tools/make_batch_models.py."""

import os
from pathlib import Path

import pytest

from batch_testing import assert_runs_like_parts
from program import REPOSITORY

MODELS = Path(os.environ.get("ONNXKIT_MODELS", REPOSITORY / "build/models"))
ARCHS = ["resnet18", "vit", "hf_vit", "bert", "swin", "shufflenet"]


@pytest.mark.parametrize("optimized", [False, True])
@pytest.mark.parametrize("exporter", ["ts", "dynamo"])
@pytest.mark.parametrize(("old", "arch"), [*((1, arch) for arch in ARCHS), (2, "vit")])
def test_a_larger_batch_equals_separate_runs(onnxkit, tmp_path, old, arch, exporter, optimized):
    original = source = MODELS / f"batch{old}_{arch}_{exporter}/model.onnx"
    if optimized:
        source = tmp_path / "optimized.onnx"
        onnxkit("optimize", original, source)
    for batch in ("batch", 3 * old):
        done = onnxkit("edit", source, tmp_path / "out.onnx", "--batch", batch, status=(0, 1))
        assert done.returncode == 0, done.stdout
        assert_runs_like_parts(original, tmp_path / "out.onnx")
