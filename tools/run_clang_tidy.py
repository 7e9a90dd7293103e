"""Run clang-tidy on every C++ source of a configured build folder.

Most of clang-tidy's time goes on headers and their templates, so files with the same flags are
checked together, as one file that includes them all. Their private names may clash there. So a
batch that fails is split, and only what is found in a file checked alone is reported.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
FOLDERS = ("bench", "examples", "src", "tests")
BATCH_SIZE = 16


@dataclass(frozen=True)
class Batch:
    flags: tuple[str, ...]
    files: tuple[Path, ...]

    def check(self) -> subprocess.CompletedProcess[str]:
        with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
            joined.writelines(f'#include "{file}"\n' for file in self.files)
            joined.flush()
            source = self.files[0] if len(self.files) == 1 else joined.name
            config = f"--config-file={REPOSITORY / '.clang-tidy'}"
            return subprocess.run(
                ["clang-tidy", "--quiet", config, source, "--", "-ferror-limit=0", *self.flags],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                check=False,
            )

    def split(self, output: str) -> list["Batch"]:
        """The files with an error one by one, and the rest together."""
        blamed = set(map(Path, re.findall(r"^(.+?):\d+:\d+: error:", output, re.MULTILINE)))
        alone = [file for file in self.files if file in blamed] or list(self.files)
        rest = tuple(file for file in self.files if file not in alone)
        parts = [rest, *((file,) for file in alone)]
        return [replace(self, files=files) for files in parts if files]


def parsing_flags(command: str) -> tuple[str, ...]:
    """What decides how a file is read. The rest may be for another compiler."""
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return tuple(word for word in words if word.startswith(("-D", "-I", "-isystem", "-std=")))


def make_batches(build: Path) -> list[Batch]:
    groups = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        if any(file.resolve().is_relative_to(REPOSITORY / folder) for folder in FOLDERS):
            groups[parsing_flags(entry["command"])].append(file)
    return [
        Batch(flags, tuple(sorted(files)[start : start + BATCH_SIZE]))
        for flags, files in groups.items()
        for start in range(0, len(files), BATCH_SIZE)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    batches = make_batches(arguments.build)
    if not batches:
        parser.error(f"{arguments.build} builds nothing from {REPOSITORY}")

    failed = 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        pending = {pool.submit(batch.check): batch for batch in batches}
        while pending:
            for future in wait(pending, return_when=FIRST_COMPLETED).done:
                batch, done = pending.pop(future), future.result()
                if done.returncode == 0:
                    continue
                if len(batch.files) > 1:
                    pending |= {pool.submit(part.check): part for part in batch.split(done.stdout)}
                else:
                    failed += 1
                    print(done.stdout, end="", flush=True)
    print(f"clang-tidy: {failed} of {sum(len(batch.files) for batch in batches)} files failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
