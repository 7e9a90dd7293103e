"""A node with odd attributes, shapes or inputs is handled or refused by each verb."""

import collections
import os
import random
import re

import onnx

from odd_operators import odd_model

MODELS_PER_OPERATOR = int(os.environ.get("ONNXKIT_ODD_MODELS", "2"))
COMMANDS = [
    "optimize in.onnx out.onnx",
    "quantize in.onnx out.onnx --input-range -1:1",
    "convert in.onnx out.onnx --dtype float16",
    "edit in.onnx out.onnx --batch b",
    "info in.onnx",
]


def test_no_verb_crashes(onnxkit, operator_cases, tmp_path):
    by_operator = collections.defaultdict(list)
    for case in operator_cases:
        if len(case.model.graph.node) == 1:
            by_operator[case.model.graph.node[0].op_type].append(case)
    statuses = collections.Counter()
    for operator, cases in by_operator.items():
        for seed in range(MODELS_PER_OPERATOR):
            rng = random.Random(f"{operator} {seed}")
            model = odd_model(rng.choice(cases), rng)
            onnx.save(model, tmp_path / "in.onnx")
            for command in map(str.split, COMMANDS):
                (tmp_path / "out.onnx").unlink(missing_ok=True)
                done = onnxkit(*command, status=(0, 1, 2), cwd=tmp_path)
                symptom = re.search("internal error|out of memory|Sanitizer|std::", done.stderr)
                assert not symptom, f"{operator}, seed {seed}: {done.stderr}"
                statuses[command[0], done.returncode] += 1
    # Neither are all the models refused at once, nor are the changes harmless.
    assert min(statuses["quantize", 0], statuses["quantize", 1]) > len(by_operator) / 10
