"""Each Python example of the manual runs as it is written. test_manual.py has the other kinds."""

import subprocess
import sys

import pytest

from manual import blocks_in, write_stand_ins


@pytest.mark.parametrize("block", blocks_in("python"), ids=str)
def test_example(tmp_path, block):
    write_stand_ins(tmp_path)
    subprocess.run([sys.executable, "-c", block.code], cwd=tmp_path, check=True)
