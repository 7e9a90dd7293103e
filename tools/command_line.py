"""The arguments that the tools share."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Collection
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]


def write_table(usage: str, default: str, render: Callable[[], str]) -> None:
    """Writes a generated source to `[output]`, or else to its place in the repository."""
    parser = argparse.ArgumentParser(description=usage)
    parser.add_argument("output", nargs="?", type=Path, default=REPOSITORY / default)
    parser.parse_args().output.write_text(render())


def folders_to_make(
    usage: str, names: Collection[str], last_file: str, family: Callable[[str], str] = str
) -> list[Path]:
    """OUT_DIR/NAME for each model that `[--keep-existing] OUT_DIR [names...]` asks for.

    A model is finished once it has `last_file`. It can also be asked for by `family(name)`.
    """
    parser = argparse.ArgumentParser(
        description=usage, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("out_dir", type=Path)
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(names)}")
    parser.add_argument("--keep-existing", action="store_true", help="skip finished models")
    arguments = parser.parse_args()
    wanted = set(arguments.names or names)
    if unknown := wanted - {*names, *map(family, names)}:
        parser.error(f"unknown names: {', '.join(sorted(unknown))}")

    folders = [arguments.out_dir / name for name in names if wanted & {name, family(name)}]
    if arguments.keep_existing:
        return [folder for folder in folders if not (folder / last_file).exists()]
    return folders
