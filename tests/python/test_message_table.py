"""The committed table of messages against the installed onnx package."""

import pathlib
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parents[2]


def test_the_table_is_current(tmp_path):
    fresh = tmp_path / "message_table.inc"
    subprocess.run([sys.executable, ROOT / "tools" / "make_message_table.py", fresh], check=True)
    committed = ROOT / "src" / "format" / "proto" / "message_table.inc"
    assert fresh.read_text() == committed.read_text(), "run tools/make_message_table.py"
