"""Export a pretrained GPT-2 with a key/value cache, for generate_text.py.

Needs PyTorch and transformers. Writes FOLDER/model.onnx and FOLDER/tokenizer.json. The model takes
`input_ids` and `past_0`, `past_1`, ..., and gives the last position's `logits` and `present_0`, ...
"""

import argparse
import shutil
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from transformers import DynamicCache, GPT2LMHeadModel


class Step(torch.nn.Module):
    """The model with its cache as flat tensors: a key and a value for each layer."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Any, *past: Any) -> tuple[Any, ...]:
        cache = DynamicCache()
        for layer in range(len(past) // 2):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        seen = past[0].shape[2]
        everything = torch.arange(seen + input_ids.shape[1])
        positions = everything[seen:]
        is_later = everything[None, :] > positions[:, None]
        hidden = self.model.transformer(
            input_ids,
            past_key_values=cache,
            position_ids=positions[None],
            attention_mask=torch.where(is_later, torch.finfo(torch.float32).min, 0.0)[None, None],
            use_cache=True,
        ).last_hidden_state
        present = [part for layer in cache.layers for part in (layer.keys, layer.values)]
        return self.model.lm_head(hidden[:, -1]), *present


def export(name: str, folder: Path) -> None:
    model = GPT2LMHeadModel.from_pretrained(name, attn_implementation="eager")
    config = model.config
    parts = range(2 * config.n_layer)
    past = [torch.zeros(2, config.n_head, 5, config.n_embd // config.n_head) for _ in parts]
    axes = {"input_ids": {0: "batch", 1: "new"}, "logits": {0: "batch"}}
    axes |= {f"past_{i}": {0: "batch", 2: "seen"} for i in parts}
    axes |= {f"present_{i}": {0: "batch", 2: "seen + new"} for i in parts}
    folder.mkdir(parents=True, exist_ok=True)
    torch.onnx.export(
        Step(model).eval(),
        (torch.ones(2, 3, dtype=torch.int64), *past),
        folder / "model.onnx",
        input_names=["input_ids", *(f"past_{i}" for i in parts)],
        output_names=["logits", *(f"present_{i}" for i in parts)],
        dynamic_axes=axes,
        opset_version=18,
        dynamo=False,
    )
    shutil.copyfile(hf_hub_download(name, "tokenizer.json"), folder / "tokenizer.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="distilbert/distilgpt2", help="or openai-community/gpt2")
    parser.add_argument("--keep-existing", action="store_true", help="skip a finished export")
    arguments = parser.parse_args()
    if not (arguments.keep_existing and (arguments.folder / "tokenizer.json").exists()):
        export(arguments.model, arguments.folder)


if __name__ == "__main__":
    main()
