"""The examples of docs/python.md run as they are written."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
EXAMPLES = re.findall(
    r"```python\n(.*?)```", (REPOSITORY / "docs/python.md").read_text(), re.DOTALL
)


@pytest.mark.parametrize("index", range(11))
def test_example(tmp_path, index):
    assert len(EXAMPLES) == 11
    shutil.copy(REPOSITORY / "examples/encoder.onnx", tmp_path / "in.onnx")
    script = EXAMPLES[index] + "\nassert 0 < len(model.graph)"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
