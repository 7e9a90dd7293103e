"""`onnxkit optimize` keeps the results of real models. Run with `make test-models`."""

import filecmp
import json
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import pytest
from huggingface_hub import snapshot_download

from check_cases import MAX_GROWTH_BYTES, check_interface
from corpus import NAMES, RANDOM_OPS, all_nodes


def count_random(model):
    return Counter(node.op_type for node in all_nodes(model) if node.op_type in RANDOM_OPS)


def allowed_bytes(path, model):
    """By default, new constants may add 1 MB or a quarter of the weights."""
    tensors = [*model.graph.initializer]
    tensors += [attribute.t for node in all_nodes(model) for attribute in node.attribute]
    weights = sum(tensor.ByteSize() for tensor in tensors)
    return path.stat().st_size + max(MAX_GROWTH_BYTES, weights // 4)


@pytest.fixture
def check(onnxkit, tmp_path):
    def check(original):
        target, again = tmp_path / "optimized.onnx", tmp_path / "again.onnx"
        report = json.loads(onnxkit("optimize", original.path, target, "--json").stdout)
        print(f"{original.path}: {report['before']['nodes']} -> {report['after']['nodes']} nodes")
        assert report["after"]["nodes"] <= report["before"]["nodes"]
        assert not report["rewrite"]["stopped_early"]

        assert original.passes_full_check or original.name == "kokoro"
        for result in original.results:
            assert np.isfinite(result.array).all() and np.ptp(result.array) > 0
        assert original.fault_of(target) is None

        before, after = onnx.load(original.path), onnx.load(target)
        check_interface(before, after)
        # Equal seeds in the comparison would hide a merge of two random nodes.
        assert count_random(after) == count_random(before)
        assert target.stat().st_size <= allowed_bytes(original.path, before)

        onnxkit("optimize", target, again)
        assert filecmp.cmp(target, again, shallow=False)
        for path in (target, again):
            path.unlink()  # pytest would keep gigabytes from each of its last runs.

    return check


@pytest.mark.parametrize("name", NAMES)
def test_model(check, original_of, name):
    check(original_of(name))


def test_every_minilm_variant_from_the_cache(check, original_of, subtests):
    """Quantized and half-precision files, read through the links of Hugging Face's cache."""
    snapshot = Path(snapshot_download("Xenova/all-MiniLM-L6-v2", allow_patterns=["onnx/*"]))
    variants = sorted(snapshot.glob("onnx/*.onnx"))
    assert variants
    for path in variants:
        with subtests.test(path.name):
            check(original_of("minilm", path))
