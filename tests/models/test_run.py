"""`onnxkit run` on real models. Run with `make test-models`."""

import json

import numpy as np
import onnx
import pytest

from corpus import NAMES, load_seeded, open_session

SAME_AS_PYTHON = ["--threads=1", "--ort-optimization=none"]


@pytest.mark.parametrize("name", NAMES)
def test_it_matches_onnxruntime(onnxkit, original_of, name, tmp_path):
    folder = original_of(name).path.parent
    model = load_seeded(folder / "model.onnx")
    onnx.save(model, tmp_path / "model.onnx")
    for inputs in (folder / "inputs_0.npz", folder / "inputs_1.npz"):
        options = ["--inputs", inputs, "--outputs=out.npz", *SAME_AS_PYTHON]
        onnxkit("run", "model.onnx", *options, cwd=tmp_path)
        # A new session starts the random operators again.
        wanted = open_session(model).run(None, dict(np.load(inputs)))
        for got, array in zip(np.load(tmp_path / "out.npz").values(), wanted, strict=True):
            np.testing.assert_array_equal(got, array, strict=True)
    (tmp_path / "model.onnx").unlink()


@pytest.mark.parametrize("name", NAMES)
def test_it_runs_on_inputs_that_it_makes_up(onnxkit, original_of, name):
    report = json.loads(onnxkit("run", original_of(name).path, "--json", *SAME_AS_PYTHON).stdout)
    print(name, {each["name"]: each["shape"] for each in report["inputs"][:3]})
    assert all(each["generated"] for each in report["inputs"])
    assert all(each["not_finite"] == 0 and each["mean"] is not None for each in report["outputs"])
