"""Makes the program under test use the ONNX Runtime of the environment that runs the tests."""

import os
import sys

os.environ["VIRTUAL_ENV"] = sys.prefix
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
