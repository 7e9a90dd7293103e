"""Make trained models, with real data, for the tests of fixed-point quantization.

Each gets OUT_DIR/NAME/model.onnx, calibration.npz, and inputs.npz with other samples. ResNet-18 and
MiniLM come from the Hugging Face hub.
"""

import shutil
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from command_line import folders_to_make
from fetch_models import MODELS as PUBLISHED
from fetch_models import Feed
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from PIL import Image
from sklearn.datasets import load_digits, load_sample_images
from torch import nn
from transformers import AutoTokenizer

SENTENCES = Path(__file__).with_name("fixed_sentences.txt")


def export(model: nn.Module, images: NDArray[np.float32], path: Path) -> None:
    torch.onnx.export(
        model.eval(),
        (torch.from_numpy(images[:2]),),
        path,
        dynamo=False,
        do_constant_folding=False,  # Keeps BatchNormalization apart from Conv.
        opset_version=17,
        input_names=["image"],
        output_names=["logits"],
        dynamic_axes={"image": {0: "batch"}, "logits": {0: "batch"}},
    )


def train(model: nn.Module, images: torch.Tensor, labels: torch.Tensor) -> None:
    optimizer = torch.optim.Adam(model.parameters(), lr=3e-3)
    for _ in range(12):
        for batch in torch.randperm(len(images)).split(64):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(images[batch]), labels[batch]).backward()
            optimizer.step()


def digits(path: Path) -> tuple[Feed, Feed]:
    """It is calibrated on the images that it was trained on, and tested on all 1,797."""
    data = load_digits()
    images = (data.images[:, None] / 16).astype(np.float32)
    labels = torch.from_numpy(data.target)
    seen, unseen = np.split(np.random.default_rng(0).permutation(len(images)), [1400])
    torch.manual_seed(0)
    model = nn.Sequential(
        *(nn.Conv2d(1, 16, 3, padding=1), nn.BatchNorm2d(16), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(16, 32, 3, padding=1), nn.BatchNorm2d(32), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 10)),
    )
    train(model, torch.from_numpy(images[seen]), labels[seen])
    guesses = model.eval()(torch.from_numpy(images[unseen])).argmax(1)
    if (accuracy := (guesses == labels[unseen]).float().mean()) < 0.95:
        raise RuntimeError(f"the digits model has an accuracy of only {accuracy:.2f}")
    export(model, images, path)
    return {"image": images[seen]}, {"image": images}


def crops(count: int, seed: int, config: dict[str, Any]) -> NDArray[np.float32]:
    """Squares of any size and place in the photographs, half of them mirrored."""
    random = np.random.default_rng(seed)
    photographs = load_sample_images().images
    pictures = []
    for index in range(count):
        photograph = photographs[index % len(photographs)]
        height, width = photograph.shape[:2]
        side = random.integers(96, min(height, width), endpoint=True)
        top, left = random.integers(0, (height - side, width - side), endpoint=True)
        crop = photograph[top : top + side, left : left + side][:, :: random.choice([1, -1])]
        pictures.append(np.asarray(Image.fromarray(crop).resize(config["input_size"][1:])))
    normalized = (np.stack(pictures) / 255 - config["mean"]) / config["std"]
    return np.ascontiguousarray(normalized.transpose(0, 3, 1, 2), np.float32)


def resnet18(path: Path) -> tuple[Feed, Feed]:
    model = timm.create_model("resnet18.a1_in1k", pretrained=True)
    calibration = crops(8, 1, model.pretrained_cfg)
    export(model, calibration, path)
    return {"image": calibration}, {"image": crops(100, 0, model.pretrained_cfg)}


def minilm(path: Path) -> tuple[Feed, Feed]:
    published = PUBLISHED["minilm"]
    shutil.copyfile(hf_hub_download(published.repository, published.file), path)
    tokenizer = AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    sentences = SENTENCES.read_text(encoding="utf-8").splitlines()
    tokens = tokenizer(sentences, padding=True, return_token_type_ids=True, return_tensors="np")
    return (
        {name: array[50:] for name, array in tokens.items()},
        {name: array[:50] for name, array in tokens.items()},
    )


# Each writes its model, and returns the calibration data and the test data.
MAKERS: dict[str, Callable[[Path], tuple[Feed, Feed]]] = {
    "digits": digits,
    "resnet18": resnet18,
    "minilm": minilm,
}


def make(name: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    feeds: tuple[dict[str, Any], ...] = MAKERS[name](folder / "model.onnx")
    for file, feed in zip(("calibration.npz", "inputs.npz"), feeds, strict=True):
        np.savez(folder / file, **feed)


def main() -> None:
    warnings.simplefilter("ignore")
    for folder in folders_to_make(__doc__, MAKERS, "inputs.npz"):
        make(folder.name, folder)
        print(f"{folder.name}: ok", flush=True)


if __name__ == "__main__":
    main()
