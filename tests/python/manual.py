"""The manual's pages, their blocks of code, and stand-ins for the files that those name."""

import re
import textwrap
from dataclasses import dataclass

import numpy as np
import onnx
import onnx.parser

from program import REPOSITORY

PAGES = [*sorted(REPOSITORY.glob("*.md")), *sorted(REPOSITORY.glob("docs/**/*.md"))]
FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    code: str

    def __str__(self):
        return f"{self.page}:{self.line}"


def name_of(page):
    return page.relative_to(REPOSITORY).as_posix()


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    for match in FENCED.finditer(text):
        line = text.count("\n", 0, match.start(3)) + 1
        yield Block(name_of(page), line, match[2], textwrap.dedent(match[3]))


BLOCKS = [block for page in PAGES for block in blocks_of(page)]


def blocks_in(language):
    found = [block for block in BLOCKS if block.language == language]
    assert found, f"the manual has no block in {language}"
    return found


def classifier(batch):
    model = onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["" : 21]>
        main (float[{batch},3,8,8] x) => (float[{batch},10] logits) {{
          [conv] c = Conv <pads = [1, 1, 1, 1]> (x, weight)
          [norm] n = BatchNormalization (c, scale, shift, mean, variance)
          [act] r = Relu (n)
          [pool] p = GlobalAveragePool (r)
          [flatten] features = Flatten (p)
          [head] logits = Gemm (features, head_weight)
        }}""")
    shapes = {"weight": (16, 3, 3, 3), "head_weight": (16, 10)}
    shapes |= dict.fromkeys(["scale", "shift", "mean", "variance"], 16)
    # A transcript shows figures of these weights, and the legacy generator's stream never changes.
    rng = np.random.RandomState(0)
    for name, shape in shapes.items():
        values = rng.uniform(0.5 if name == "variance" else -1, 1, shape).astype(np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    return model


def write_stand_ins(folder):
    """The files that need no onnxkit to make."""
    model = classifier("batch")
    for name in ("model.onnx", "in.onnx", "m.onnx", "edited.onnx"):
        onnx.save(model, folder / name)
    onnx.save(model, folder / "dump.txt", format="textproto")
    onnx.save(classifier(1), folder / "static.onnx")
    model.graph.node[2].op_type = "Rellu"
    onnx.save(model, folder / "broken.onnx")

    x = np.random.default_rng(0).uniform(-1, 1, (4, 3, 8, 8)).astype(np.float32)
    for name in ("inputs.npz", "samples.npz"):
        np.savez(folder / name, x=x)
    np.save(folder / "images.npy", x)
    onnx.save_tensor(onnx.numpy_helper.from_array(x, "x"), folder / "x.json")
