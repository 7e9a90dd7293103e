"""Every operator that `quantize` lists is documented, and is exact on a case that runs here.

The cases are run by this test itself, so it does not depend on which others have run.
"""

import json
import re

import numpy as np

from fixed_testing import DEFAULT, case_model, cases_of, model_of, reals
from program import REPOSITORY

# For the operators that the onnx package has no case for which reaches their handler.
OWN_CASES = {
    "Cast": "(float[n,3] x) => (int32[n,3] y) { y = Cast<to=6>(x) }",
    "IsInf": "(float[n,3] x) => (bool[n,3] y) { y = IsInf(x) }",
    "IsNaN": "(float[n,3] x) => (bool[n,3] y) { y = IsNaN(x) }",
    "Shape": "(float[n,3] x) => (int64[2] y) { y = Shape(x) }",
    "Size": "(float[n,3] x) => (int64 y) { y = Size(x) }",
}


def supported(onnxkit):
    return json.loads(onnxkit("quantize", "--list-operators", "--json").stdout)["operators"]


def test_every_operator_has_a_row_in_the_docs(onnxkit):
    pages = (REPOSITORY / "docs/fixed").glob("*.md")
    cells = [cell for page in pages for cell in re.findall(r"^\|([^|]*)\|", page.read_text(), re.M)]
    documented = set(re.findall(r"\w+", " ".join(cells)))
    assert [op for op in supported(onnxkit) if op not in documented] == []


def is_moderate(case):
    arrays = [array for arrays in case.data_sets[0] for array in arrays]
    return all(array.size and np.abs(array.astype(float)).max() < 1000 for array in arrays)


def trials(operator_cases, op):
    """Models with feeds and results, the smallest first, with and without constant arguments."""
    if op in OWN_CASES:
        yield model_of(OWN_CASES[op]), {"x": reals(0, (2, 3))}, None
    cases = filter(is_moderate, cases_of(operator_cases, op))
    for case in sorted(cases, key=lambda case: sum(x.size for x in case.data_sets[0][0])):
        yield case_model(case, constants=range(1, len(case.model.graph.node[0].input)))
        yield case_model(case)


def is_exercised(quantized, operator_cases, op):
    for model, feeds, expected in trials(operator_cases, op):
        q = quantized.if_supported(model, DEFAULT, "--input-range=-1000:1000")
        if q and any(layer["op"] == op for layer in q.report["layers"]):
            q.assert_close(feeds, atol=1e-3, rtol=1e-3, expected=expected)
            return True
    return False


def test_every_operator_is_exact_on_a_case(onnxkit, quantized, operator_cases, subtests):
    operators = supported(onnxkit)
    assert {"Conv", "Add", "Softmax", "Reshape"} <= set(operators)
    for op in operators:
        with subtests.test(op):
            assert is_exercised(quantized, operator_cases, op), f"add a case for {op} to OWN_CASES"
