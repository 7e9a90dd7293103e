"""Export small architectures at a fixed batch size, to test `onnxkit edit --batch` on.

The exporters run with their defaults, so they fold the batch into constants. The names are
batch1_ARCH_ts and batch1_ARCH_dynamo, and batch2_... for an export at a batch of 2.
"""

from __future__ import annotations

import sys
from pathlib import Path

import make_models
import torch
import torchvision.models as tv
from make_models import VOCAB, Arch, Input, transformer
from torch import Tensor, nn

ENCODER = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "intermediate_size": 64,
}


def image(batch: int, side: int = 32) -> dict[str, Input]:
    return {"pixel_values": Input((batch, 3, side, side))}


def text(batch: int) -> dict[str, Input]:
    return {"input_ids": Input((batch, 12), "tokens"), "attention_mask": Input((batch, 12), "mask")}


def small_vit() -> nn.Module:
    return tv.VisionTransformer(32, 8, 2, 4, 32, 64, num_classes=10)


def small_swin() -> nn.Module:
    return tv.SwinTransformer([4, 4], 16, [2, 2], [2, 4], [4, 4], num_classes=10)


ARCHS: dict[str, Arch] = {
    "batch1_vit": Arch(small_vit, image(1)),
    "batch1_hf_vit": transformer(
        "ViTForImageClassification", image(1), image_size=32, patch_size=8, **ENCODER
    ),
    "batch1_resnet18": Arch(lambda: tv.resnet18(num_classes=10), image(1, 64)),
    "batch1_bert": transformer("BertModel", text(1), vocab_size=VOCAB, **ENCODER),
    "batch1_swin": Arch(small_swin, image(1)),
    "batch1_shufflenet": Arch(lambda: tv.shufflenet_v2_x0_5(num_classes=10), image(1, 64)),
    "batch2_vit": Arch(small_vit, image(2)),
}


def static_exporter(dynamo: bool) -> make_models.Export:
    def export(model: nn.Module, arch: Arch, example: tuple[Tensor, ...], path: Path) -> None:
        torch.onnx.export(
            model,
            example,
            path,
            dynamo=dynamo,
            external_data=False,
            verbose=False,
            opset_version=make_models.OPSET,
            input_names=list(arch.inputs),
            output_names=list(arch.outputs),
        )

    return export


if __name__ == "__main__":
    exporters = {"ts": static_exporter(False), "dynamo": static_exporter(True)}
    sys.exit(make_models.main(ARCHS, __doc__, exporters))
