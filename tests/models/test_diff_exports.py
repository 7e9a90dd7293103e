"""`onnxkit diff` on real models. Run with `make test-models`."""

import json
import random

import onnx
import pytest

from diff_models import disguised, insert_node


@pytest.mark.parametrize("name", ["bert_ts", "gpt2_dynamo", "llama_ts", "control_flow_ts"])
def test_a_disguise_hides_nothing_and_adds_nothing(onnxkit, original_of, tmp_path, name):
    source, target = original_of(name).path, tmp_path / "edited.onnx"
    rng = random.Random(0)
    model = onnx.load(source)
    onnx.save(disguised(model, rng), target)
    onnxkit("diff", source, target)

    expected, _ = insert_node(model, rng)
    onnx.save(disguised(model, rng), target)
    report = json.loads(onnxkit("diff", source, target, "--json", status=1).stdout)
    assert [(node["change"], node["b"]["op"]) for node in report["nodes"]] == expected
    assert not report["weights"]
