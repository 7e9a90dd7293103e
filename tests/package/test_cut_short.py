"""A file that is cut short while it loads is an exception, not the end of the interpreter."""

import subprocess
import sys

import pytest

# A load runs signal handlers now and then. This one waits until the file is mapped.
SCRIPT = """
import os, pathlib, signal, sys
import onnxkit

def cut(*_):
    if sys.argv[1] in pathlib.Path("/proc/self/maps").read_text():
        os.truncate(sys.argv[1], 0)
    else:
        signal.setitimer(signal.ITIMER_REAL, 0.001)

signal.signal(signal.SIGALRM, cut)
signal.setitimer(signal.ITIMER_REAL, 0.001)
try:
    onnxkit.load(sys.argv[1])
except OSError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_model_that_is_cut_short_while_it_loads(tmp_path):
    path = tmp_path / "m.json"
    path.write_text('{"docString": "' + "A" * (40 << 20) + '"}')
    line = [sys.executable, "-X", "faulthandler", "-c", SCRIPT, path.resolve()]
    done = subprocess.run(line, capture_output=True, text=True, check=False, timeout=120)
    assert done.returncode == 0, done.stderr
    assert "changed while it was in use" in done.stdout
