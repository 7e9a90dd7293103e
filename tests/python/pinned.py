"""Compares today's names and JSON documents with those in tests/compatibility."""

import re

import pytest

from program import REPOSITORY

FOLDER = REPOSITORY / "tests/compatibility"
TYPES = {bool: "<bool>", int: "<integer>", float: "<real>", str: "<string>", type(None): "<any>"}
EACH = "<each>"


def check_list(name, lines):
    """Fails unless the file has just these lines, in any order."""
    stored = set((FOLDER / name).read_text("utf-8").splitlines())
    advice = {
        "These were removed or changed, which breaks users (see docs/compatibility.md). Edit a line"
        " only if every use of the old one still works": stored - set(lines),
        f"These are new. To make them public for good, add them to tests/compatibility/{name}": (
            set(lines) - stored
        ),
    }
    parts = ["\n".join([f"{text}:", *sorted(found)]) for text, found in advice.items() if found]
    if parts:
        pytest.fail("\n\n".join(parts), pytrace=False)


def mask(value, patterns, path=""):
    """A document with the name of its type in place of each value that a pattern matches.

    A path looks like `.layers[].name`, and `*` matches any text. A list whose items are matched as
    a whole may have any length, and becomes {"<each>": the form of its items}.
    """

    def is_free(path):
        return any(re.fullmatch(re.escape(p).replace(r"\*", ".*"), path) for p in patterns)

    if isinstance(value, dict):
        return {key: mask(item, patterns, f"{path}.{key}") for key, item in value.items()}
    if isinstance(value, list):
        items = [mask(item, patterns, f"{path}[]") for item in value]
        return {EACH: items[0] if items else "<any>"} if is_free(f"{path}[]") else items
    return TYPES[type(value)] if is_free(path) else value


def departures(stored, found, path=""):
    """Where a document does not keep what a masked one has. It may have more fields."""
    if isinstance(stored, dict) and EACH in stored and isinstance(found, list):
        stored = [stored[EACH]] * len(found)
    if isinstance(stored, dict) and isinstance(found, dict):
        for key in stored:
            if key in found:
                yield from departures(stored[key], found[key], f"{path}.{key}")
            else:
                yield f"{path}.{key} is gone"
    elif isinstance(stored, list) and isinstance(found, list) and len(stored) == len(found):
        for index, pair in enumerate(zip(stored, found, strict=True)):
            yield from departures(*pair, f"{path}[{index}]")
    else:
        is_same = type(stored) is type(found) and stored == found
        if not is_same and stored not in ("<any>", TYPES.get(type(found), "<any>")):
            yield f"{path} was {stored!r}, and is {found!r}"
