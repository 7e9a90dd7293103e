"""Continue a text with GPT-2, greedily. The key/value cache is never copied between two steps.

python export_gpt2.py gpt2
python generate_text.py gpt2 "The best way to learn a language is"
"""

import argparse
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from onnxkit import runtime

END_OF_TEXT = 50256
MAX_POSITIONS = 1024


def empty_cache(session: runtime.Session) -> dict[str, Any]:
    """For each `past` input, of the shape [batch, heads, seen, width], one with nothing seen."""
    sizes: dict[Any, Any] = {"batch": 1, "seen": 0}
    return {
        port.name: np.empty([sizes.get(dim, dim) for dim in port.shape or ()], port.dtype.numpy())
        for port in session.inputs
        if port.name.startswith("past")
    }


def generate(session: runtime.Session, prompt: Sequence[int]) -> Iterator[int]:
    """The likeliest next token, again and again, until the model has no more positions."""
    cache = empty_cache(session)
    carry = {name: name.replace("past", "present") for name in cache}
    binding = runtime.Binding(session, carry=carry, outputs=["logits"])
    for name, start in cache.items():
        binding.bind(name, start)

    tokens = np.array([prompt], np.int64)
    for _ in range(len(prompt), MAX_POSITIONS + 1):
        (logits,) = binding.run({"input_ids": tokens})
        tokens = logits.argmax(axis=-1, keepdims=True)
        yield tokens.item()


def main() -> None:
    from tokenizers import Tokenizer  # noqa: PLC0415 (generate() can be used without it)

    parser = argparse.ArgumentParser(description="Continue a text with GPT-2.")
    parser.add_argument("folder", type=Path, help="what export_gpt2.py wrote")
    parser.add_argument("prompt")
    parser.add_argument("--tokens", type=int, default=40, help="at most this many new ones (40)")
    arguments = parser.parse_args()

    tokenizer = Tokenizer.from_file(str(arguments.folder / "tokenizer.json"))
    prompt = tokenizer.encode(arguments.prompt).ids or [END_OF_TEXT]
    session = runtime.Session(arguments.folder / "model.onnx")
    tokens = itertools.takewhile(lambda token: token != END_OF_TEXT, generate(session, prompt))
    print(tokenizer.decode([*prompt, *itertools.islice(tokens, arguments.tokens)]))


if __name__ == "__main__":
    main()
