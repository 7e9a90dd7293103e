"""The example generates what ONNX Runtime's own loop and transformers do, with a real GPT-2."""

import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

import generate_text
import pytest
import torch
from transformers import GPT2LMHeadModel

from onnxkit import runtime
from runtime_tasks import PROMPT, generate_plainly, open_plainly

FOLDER = Path(os.environ.get("ONNXKIT_GPT2", Path(__file__).parents[2] / "build/gpt2"))
COUNT = 24


@pytest.fixture(scope="module")
def session():
    return runtime.Session(FOLDER / "model.onnx", threads=1)


def test_the_tokens_are_those_of_a_plain_loop(session):
    plain = open_plainly(str(FOLDER / "model.onnx"))
    for prompt in (PROMPT, PROMPT[:1]):
        wanted = generate_plainly(plain, generate_text.empty_cache(session), prompt)
        found = generate_text.generate(session, prompt)
        assert list(islice(found, COUNT)) == list(islice(wanted, COUNT))


def test_the_tokens_are_those_of_transformers(session):
    model = GPT2LMHeadModel.from_pretrained("distilbert/distilgpt2")
    wanted = model.generate(torch.tensor([PROMPT]), max_new_tokens=COUNT, do_sample=False)
    assert [*PROMPT, *islice(generate_text.generate(session, PROMPT), COUNT)] == wanted[0].tolist()


def test_the_script_continues_a_text():
    command = [sys.executable, generate_text.__file__, FOLDER, "One, two, three, four,"]
    text = subprocess.check_output([*command, "--tokens", "4"], text=True)
    assert text == "One, two, three, four, five, six,\n"
