"""Export examples/encoder.onnx: a two-layer transformer encoder with seeded random weights.

Needs PyTorch. The model is left as the exporter wrote it, with its Constant and Identity nodes and
its repeated shape arithmetic.
"""

import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

VOCABULARY = 64
WIDTH = 16
HEADS = 2
LAYERS = 2
CLASSES = 4


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.query, self.key, self.value, self.mix = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.up, self.down = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        normed = self.norm1(x)
        query, key, value = (
            project(normed).view(x.size(0), x.size(1), HEADS, WIDTH // HEADS).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        )
        weights = torch.softmax(query @ key.transpose(2, 3) / (WIDTH // HEADS) ** 0.5, dim=-1)
        x = x + self.mix((weights @ value).transpose(1, 2).reshape(x.size(0), x.size(1), WIDTH))
        return x + self.down(nn.functional.gelu(self.up(self.norm2(x))))


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(VOCABULARY, WIDTH)
        self.layers = nn.Sequential(*(Layer() for _ in range(LAYERS)))
        self.head = nn.Linear(WIDTH, CLASSES)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.head(self.layers(self.embed(tokens)).mean(dim=1))


def main() -> None:
    torch.manual_seed(0)
    warnings.simplefilter("ignore", DeprecationWarning)
    torch.onnx.export(
        Encoder().eval(),
        (torch.randint(VOCABULARY, (2, 5)),),
        Path(__file__).with_name("encoder.onnx"),
        dynamo=False,  # The newer exporter records stack traces, with this machine's paths.
        do_constant_folding=False,
        opset_version=18,
        input_names=["tokens"],
        output_names=["logits"],
        dynamic_axes={"tokens": {0: "batch", 1: "sequence"}, "logits": {0: "batch"}},
    )


if __name__ == "__main__":
    main()
