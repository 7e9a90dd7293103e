"""Download published ONNX files from the Hugging Face hub, as part of the test corpus.

Each gets the layout of make_models.py: OUT_DIR/NAME/model.onnx, unchanged, and two seeded input
sets of different sizes, inputs_0.npz and inputs_1.npz.
"""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from command_line import folders_to_make
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

Feed = dict[str, NDArray[Any]]

LENGTHS = (16, 23)


def sentences(random: np.random.Generator, length: int) -> Feed:
    tokens = random.integers(1000, 20000, (length // 7, length))
    mask = np.ones_like(tokens)
    mask[-1, -3:] = 0
    return {"input_ids": tokens, "attention_mask": mask, "token_type_ids": 0 * tokens}


def piper_phonemes(random: np.random.Generator, length: int) -> Feed:
    return {
        "input": random.integers(1, 100, (1, length)),
        "input_lengths": np.array([length], np.int64),
        # The voice's own scales: of the noise, of the length, and of the noise in the durations.
        "scales": np.array([0.667, 1, 0.333], np.float32),
    }


def kokoro_phonemes(random: np.random.Generator, length: int) -> Feed:
    tokens = random.integers(43, 69, (1, length))  # The letters a to z.
    tokens[:, [0, -1]] = 0  # The padding that the model expects at both ends.
    return {
        "input_ids": tokens,
        "style": random.normal(0, 0.1, (1, 256)).astype(np.float32),
        "speed": np.ones(1, np.float32),
    }


@dataclass(frozen=True)
class Published:
    repository: str
    file: str
    sample: Callable[[np.random.Generator, int], Feed]


MODELS = {
    "minilm": Published("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx", sentences),
    "piper": Published(
        "rhasspy/piper-voices",
        "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
        piper_phonemes,
    ),
    "kokoro": Published("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx", kokoro_phonemes),
}


def fetch(model: Published, folder: Path) -> None:
    cached = hf_hub_download(model.repository, model.file)
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(cached, folder / "model.onnx")
    for index, length in enumerate(LENGTHS):
        feed: dict[str, Any] = model.sample(np.random.default_rng(index), length)
        np.savez(folder / f"inputs_{index}.npz", **feed)


def main() -> None:
    for folder in folders_to_make(__doc__, MODELS, f"inputs_{len(LENGTHS) - 1}.npz"):
        fetch(MODELS[folder.name], folder)
        print(f"{folder.name}: ok", flush=True)


if __name__ == "__main__":
    main()
