"""Export an encoder-decoder, a decoder with a cache, speech models and detectors.

The names, the folders and the check against PyTorch are those of make_models.py.
"""

from __future__ import annotations

import sys
from dataclasses import replace

import transformers as hf
from make_models import SPECIAL_TOKENS, TEXT, VOCAB, Arch, Input, Positional, main, transformer
from torch import Tensor, nn
from torchvision.models import detection
from torchvision.ops import MultiScaleRoIAlign

# --- A decoder with a key/value cache ----------------------------------------------------------

LAYERS = 4
CACHE = [f"{layer}.{part}" for layer in range(LAYERS) for part in ("key", "value")]
CACHED_TEXT = {
    "input_ids": TEXT["input_ids"],
    "attention_mask": Input(("batch", "total"), "mask"),
    **{f"past.{name}": Input(("batch", 2, "past", 32)) for name in CACHE},
}


class CachedDecoder(Positional):
    """Takes the cache and gives it back as plain tensors."""

    def forward(self, *args: Tensor) -> tuple[Tensor, ...]:
        tokens, mask, *past = args
        cache = hf.DynamicCache()
        for layer in range(LAYERS):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        result = self.model(tokens, attention_mask=mask, past_key_values=cache, use_cache=True)
        present = [part for layer in cache.layers for part in (layer.keys, layer.values)]
        return (result.logits, *present)


def cached_llama() -> nn.Module:
    config = hf.LlamaConfig(
        vocab_size=VOCAB,
        hidden_size=128,
        intermediate_size=352,
        num_hidden_layers=LAYERS,
        num_attention_heads=4,
        num_key_value_heads=2,
        attn_implementation="eager",
    )
    return CachedDecoder(hf.LlamaForCausalLM(config), CACHED_TEXT)


# --- Detectors ---------------------------------------------------------------------------------

PICTURES = {"pixel_values": Input(("batch", 3, "height", "width"))}
PICTURE_SIZES = (
    {"batch": 2, "height": 128, "width": 160},
    {"batch": 3, "height": 99, "width": 141},
)


class Detr(Positional):
    def forward(self, *args: Tensor) -> tuple[Tensor, Tensor]:
        result = self.model(*args)
        return result.logits, result.pred_boxes


def small_detr() -> nn.Module:
    backbone = hf.ResNetConfig(
        embedding_size=16, hidden_sizes=[32, 64, 96, 128], depths=[1] * 4, out_features=["stage4"]
    )
    config = hf.DetrConfig(
        backbone_config=backbone, num_queries=20, attn_implementation="eager", **TWO_STACKS
    )
    return Detr(hf.DetrForObjectDetection(config), PICTURES)


class FasterRcnn(nn.Module):
    """One picture in, and as many boxes out as non-maximum suppression leaves."""

    def __init__(self) -> None:
        super().__init__()
        backbone = nn.Sequential()
        for before, after in ((3, 16), (16, 32), (32, 32)):
            backbone.extend([nn.Conv2d(before, after, 3, 2, 1), nn.BatchNorm2d(after), nn.ReLU()])
        backbone.out_channels = 32
        self.model = detection.FasterRCNN(
            backbone,
            min_size=128,
            max_size=192,
            rpn_anchor_generator=detection.rpn.AnchorGenerator(((16, 32, 64),), ((0.5, 1, 2),)),
            rpn_pre_nms_top_n_test=100,
            rpn_post_nms_top_n_test=30,
            box_roi_pool=MultiScaleRoIAlign(["0"], output_size=5, sampling_ratio=2),
            box_head=detection.faster_rcnn.TwoMLPHead(32 * 5 * 5, 64),
            box_predictor=detection.faster_rcnn.FastRCNNPredictor(64, num_classes=4),
        )

    def forward(self, picture: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        [found] = self.model([picture])
        return found["boxes"], found["labels"], found["scores"]


# --- The corpus --------------------------------------------------------------------------------

TWO_STACKS = {
    "d_model": 64,
    "encoder_layers": 3,
    "decoder_layers": 3,
    "encoder_attention_heads": 4,
    "decoder_attention_heads": 4,
    "encoder_ffn_dim": 128,
    "decoder_ffn_dim": 128,
}
TARGET = {"decoder_input_ids": Input(("batch", "target"), "tokens")}
TARGET_SIZES = ({"batch": 2, "seq": 16, "target": 7}, {"batch": 3, "seq": 23, "target": 11})

T5 = transformer(
    "T5ForConditionalGeneration",
    TEXT | TARGET,
    vocab_size=VOCAB,
    d_model=128,
    d_kv=16,
    d_ff=256,
    num_layers=6,
    num_heads=8,
)
WHISPER = transformer(
    "WhisperForConditionalGeneration",
    {
        "input_features": Input(("batch", 80, 200)),
        **TARGET,
        # Without a mask the decoder calls aten::diff, which TorchScript does not export.
        "decoder_attention_mask": Input(("batch", "target"), "mask"),
    },
    vocab_size=VOCAB,
    max_source_positions=100,
    decoder_start_token_id=1,
    begin_suppress_tokens=None,
    **TWO_STACKS,
    **SPECIAL_TOKENS,
)
WAV2VEC2 = transformer(
    "Wav2Vec2ForCTC",
    {"input_values": Input(("batch", "samples"))},
    hidden_size=64,
    num_hidden_layers=4,
    num_attention_heads=4,
    intermediate_size=128,
    conv_dim=[32] * 7,
)

ARCHS: dict[str, Arch] = {
    "t5": replace(T5, sizes=TARGET_SIZES),
    "llama_cache": Arch(
        cached_llama,
        CACHED_TEXT,
        sizes=(
            {"batch": 2, "seq": 4, "past": 9, "total": 13},
            {"batch": 3, "seq": 23, "past": 0, "total": 23},
        ),
        outputs=("logits", *(f"present.{name}" for name in CACHE)),
    ),
    "whisper": replace(WHISPER, sizes=TARGET_SIZES),
    "wav2vec2": replace(
        WAV2VEC2, sizes=({"batch": 2, "samples": 8000}, {"batch": 3, "samples": 12345})
    ),
    "detr": Arch(small_detr, PICTURES, sizes=PICTURE_SIZES, outputs=("logits", "boxes")),
    "faster_rcnn": Arch(
        FasterRcnn,
        {"picture": Input((3, "height", "width"))},
        exporters=("ts",),  # torch.export cannot follow its branches on the number of boxes.
        sizes=PICTURE_SIZES,
        outputs=("boxes", "labels", "scores"),
    ),
}


if __name__ == "__main__":
    sys.exit(main(ARCHS, __doc__))
