"""The commands whose results are kept in tests/compatibility/fixtures.

Run this file to make the fixtures that are missing. It never changes one that exists.
"""

import json
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pinned import FOLDER, mask
from program import REPOSITORY, Program

FIXTURES = FOLDER / "fixtures"

# The fields whose values are not promised. See mask() for the patterns.
ALWAYS_FREE = (
    "*.path *_path *.seconds *.runtime.version *.output.bytes *.warnings[] *.message *.detail"
    " *.reason"
)
SUMMARIES = ".outputs[].min .outputs[].max .outputs[].mean"
BOUNDS = "*.peak[] *.bits .layers[]*.range[] *.observed_bits *.error"
VERIFIED = "*.largest_difference *_node"


@dataclass(frozen=True)
class Case:
    """A command that runs in a copy of the fixtures. What it writes to new/ is kept."""

    name: str
    command: str
    free: str = ""
    status: int = 0

    @property
    def files(self):
        return [word.removeprefix("new/") for word in self.command.split() if word[:4] == "new/"]

    def run(self, onnxkit, folder):
        """Leaves the results in folder/new."""
        shutil.copytree(FIXTURES, folder, dirs_exist_ok=True)
        (folder / "new").mkdir()
        done = onnxkit(*self.command.split(), "--json", status=self.status, cwd=folder)
        (folder / "new" / f"{self.name}.json").write_text(done.stdout, "utf-8")
        return [f"{self.name}.json", *self.files]


def fixed_point_cases(name, options):
    quantize = f"quantize float.onnxtxt new/{name}.onnx --calibration inputs.npz"
    ranges = "--input-range x=-1:1 --input-range mask=-1e9:0"
    run = f"run {name}.onnx --engine exact --inputs inputs.npz"
    return [
        Case(f"quantize-{name}", f"{quantize} {ranges} {options}", BOUNDS),
        Case(
            f"run-{name}",
            f"{run} --outputs new/{name}-outputs.npz --witness new/{name}-witness.npz",
            "*.mean",
        ),
    ]


# A case comes after those that make its files.
CASES = [
    *fixed_point_cases("plain", "--export-layers new/layers.json"),
    *fixed_point_cases("inlined", "--inline --rounding truncate"),
    *fixed_point_cases("float-io", "--float-io --scale-base 10 --scale-exponent 4"),
    Case("info-plain", "info plain.onnx", ".costs.*"),
    Case("info", "info float.onnxtxt --dim n=2", ".costs.peak*"),
    Case("run", "run float.onnxtxt --inputs inputs.npz", f"{SUMMARIES} *.mean"),
    Case(
        "run-arrays",
        "run arrays.onnxtxt --inputs arrays.npz --outputs new/arrays-outputs.npz"
        " --save-inputs new/arrays-inputs.npz",
    ),
    Case(
        "bench",
        "bench float.onnxtxt changed.onnxtxt --inputs inputs.npz --runs 20",
        "*.mean .models[].m* .models[].p* .ratio.*",
    ),
    Case("check", "check broken.onnxtxt", status=1),
    Case("convert", "convert float.onnxtxt out.onnx --external-data always --size-threshold 0"),
    Case(
        "convert-dtype",
        "convert float.onnxtxt out.onnx --dtype float16",
        ".converted_* .casts_* .kept[]*",
    ),
    Case("diff", "diff float.onnxtxt changed.onnxtxt", status=1),
    Case("edit", "edit float.onnxtxt out.onnx --batch 2 --rename y=z"),
    Case("extract", "extract float.onnxtxt out.onnx --outputs rows"),
    Case("merge", "merge float.onnxtxt changed.onnxtxt out.onnx --side-by-side"),
    Case(
        "optimize",
        "optimize float.onnxtxt out.onnx --verify",
        f".passes[]* .rewrite.* .after.* .verification.runs[]* {VERIFIED}",
    ),
    Case("shapes", "shapes float.onnxtxt --all"),
    Case("shapes-unknown", "shapes unknown.onnxtxt"),
    Case("verify", "verify float.onnxtxt changed.onnxtxt --inputs inputs.npz", VERIFIED, status=1),
]


def marker(kind, number):
    return np.array((number,), [(kind, "<i8")])


INPUTS = {
    "inputs.npz": {
        "x": np.array([0.5, -0.25, 0.9, 0.1, -1, 0.3, 0.7, -0.6], "<f4").reshape(2, 1, 2, 2),
        "mask": np.array([[0, 0, 0], [-np.inf, 0, 0]], "<f4"),
    },
    "arrays.npz": {
        "items": marker("sequence", 2),
        "items[0]": np.array([1, 2], "<f4"),
        "items[1]": np.array([], "<f4"),
        "table": marker("map", 2),
        "table[0]": np.array([3, 5], "<i8"),
        "table[1]": np.array([0.5, 0.25], "<f4"),
        "nothing": marker("none", 0),
        "brain": np.array([0x3F80, 0xC020], "<u2").view([("bfloat16", "<u2")]),
        "nibbles": np.array([7, 8, 15], "u1").view([("int4", "u1")]),
        "words": np.array(["one", "два"]),
    },
}


def keep(made, free):
    if made.suffix == ".json":
        patterns = f"{ALWAYS_FREE} {free}".split()
        document = mask(json.loads(made.read_text("utf-8")), patterns)
        made.write_text(json.dumps(document, indent=1) + "\n")
    shutil.copy(made, FIXTURES)
    print(f"made {made.name}")


def main():
    os.environ["VIRTUAL_ENV"] = sys.prefix  # Where the program looks for ONNX Runtime.
    program = Path(os.environ.get("ONNXKIT_PROGRAM", REPOSITORY / "build/release/onnxkit"))
    for name, arrays in INPUTS.items():
        if not (FIXTURES / name).exists():
            np.savez(FIXTURES / name, **arrays)
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            for name in case.run(Program(program.resolve()), Path(folder)):
                if not (FIXTURES / name).exists():
                    keep(Path(folder, "new", name), case.free)


if __name__ == "__main__":
    main()
