"""`onnxkit optimize` keeps the results of real models. Run with `make test-models`."""

import json
import os
from pathlib import Path

import numpy as np
import onnx
import pytest
from huggingface_hub import hf_hub_download, snapshot_download

from check_cases import check_interface, evaluate
from program import REPOSITORY

EXPORTS = Path(os.environ.get("ONNXKIT_MODELS", REPOSITORY / "build/models"))
BOTH_EXPORTERS = ["bert", "gpt2", "llama", "mobilenet_v3", "resnet18", "swin", "vit"]
NAMES = [f"{name}_{exporter}" for name in BOTH_EXPORTERS for exporter in ("ts", "dynamo")]
NAMES += ["control_flow_ts", "lstm_gru_ts"]


@pytest.fixture
def check(onnxkit, tmp_path):
    def check(source, feeds):
        target = tmp_path / source.name
        report = json.loads(onnxkit("optimize", source, target, "--json").stdout)
        before, after = report["before"]["nodes"], report["after"]["nodes"]
        print(f"{source.name}: {before} -> {after} nodes")
        assert after <= before

        onnx.checker.check_model(target, full_check=True)
        check_interface(*(onnx.load(path, load_external_data=False) for path in (source, target)))
        for wanted, gotten in zip(evaluate(source, feeds), evaluate(target, feeds), strict=True):
            for want, got in zip(wanted, gotten, strict=True):
                assert np.isfinite(want).all() and np.ptp(want) > 0
                # No pass reorders arithmetic, so not even the rounding may differ.
                np.testing.assert_array_equal(got, want, strict=True)

    return check


@pytest.mark.parametrize("name", NAMES)
def test_exported_model(check, name):
    feeds = [dict(np.load(EXPORTS / name / f"inputs_{index}.npz")) for index in (0, 1)]
    check(EXPORTS / name / "model.onnx", feeds)


def test_every_minilm_variant_from_the_cache(check, subtests):
    def feed(batch, length):
        tokens = np.random.default_rng(length).integers(1000, 20000, (batch, length))
        mask = np.ones_like(tokens)
        mask[-1, -3:] = 0
        return {"input_ids": tokens, "attention_mask": mask, "token_type_ids": 0 * tokens}

    snapshot = Path(snapshot_download("Xenova/all-MiniLM-L6-v2", allow_patterns=["onnx/*"]))
    variants = sorted(snapshot.glob("onnx/*.onnx"))
    assert variants
    for path in variants:
        with subtests.test(path.name):
            check(path, [feed(2, 16), feed(3, 23)])


def test_piper_voice_from_the_cache(check):
    def feed(length):
        return {
            "input": np.random.default_rng(length).integers(1, 100, (1, length)),
            "input_lengths": np.array([length]),
            # The scales of the noise, of the length, and of the noise in the durations.
            "scales": np.array([0, 1, 0], np.float32),
        }

    voice = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    check(Path(hf_hub_download("rhasspy/piper-voices", voice)), [feed(16), feed(41)])
