"""Small models that optimizers are known to corrupt. See tests/traps/check_cases.py."""

import sys

import pytest

from check_cases import CaseError, check_case
from program import REPOSITORY

FOLDER = REPOSITORY / "tests/traps/cases"
CASES = sorted(FOLDER.glob("*.onnxtxt"))
assert CASES


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_optimize_preserves_the_case(onnxkit, case, tmp_path):
    check_case(case, [str(onnxkit.path), "optimize", "{in}", "{out}"], tmp_path)


def test_the_check_notices_a_wrong_rewrite(tmp_path):
    script = """
import sys, onnx
model = onnx.load(sys.argv[1])
next(node for node in model.graph.node if node.op_type == "Mul").op_type = "Add"
onnx.save(model, sys.argv[2])
"""
    command = [sys.executable, "-c", script, "{in}", "{out}"]
    with pytest.raises(CaseError, match="output y0 differs"):
        check_case(FOLDER / "blowup_generated_tensors.onnxtxt", command, tmp_path)
