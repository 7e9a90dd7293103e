"""What each optimizer makes of a model. The peers' outcomes are kept in a folder for reuse."""

import hashlib
import json
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from corpus import Original, count_nodes, one_line

RUNNER = Path(__file__).resolve().with_name("peer_optimizers.py")


@dataclass(frozen=True)
class Outcome:
    path: Path
    seconds: float | None = None  # This and `nodes` are None if no model was written.
    nodes: int | None = None
    fault: str | None = None  # As "kind: detail".
    reused: bool = False

    def describe(self) -> str:
        kind = self.fault and self.fault.partition(":")[0]
        figures = f"{self.nodes:,} in {self.seconds:.3g} s" if self.nodes is not None else None
        return f"{kind} ({figures})" if kind and figures else str(kind or figures)


def judge(original: Original, path: Path, seconds: float) -> Outcome:
    return Outcome(path, seconds, count_nodes(path), original.fault_of(path))


@dataclass(frozen=True)
class Peers:
    names: list[str]
    folder: Path
    timeout: float

    def outcomes(self, original: Original) -> dict[str, Outcome]:
        with original.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        return {name: self.reuse_or_run(name, original, digest) for name in self.names}

    def reuse_or_run(self, name: str, original: Original, digest: str) -> Outcome:
        target = self.folder / original.name / f"{name}.onnx"
        record = target.with_suffix(".json")
        conditions = {"model": digest, "version": version(name), "timeout": self.timeout}
        if record.exists():
            kept = json.loads(record.read_text())
            if kept.pop("conditions") == conditions and (kept["fault"] or target.exists()):
                return Outcome(target, **kept, reused=True)

        target.parent.mkdir(parents=True, exist_ok=True)
        for stale in (record, target):
            stale.unlink(missing_ok=True)
        outcome = self.run(name, original, target)
        fields = {"seconds": outcome.seconds, "nodes": outcome.nodes, "fault": outcome.fault}
        record.write_text(json.dumps(fields | {"conditions": conditions}))
        return outcome

    def run(self, name: str, original: Original, target: Path) -> Outcome:
        try:
            done = subprocess.run(
                [sys.executable, RUNNER, name, original.path, target],
                capture_output=True,
                text=True,
                errors="replace",
                timeout=self.timeout,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return Outcome(target, fault=f"times out: after {self.timeout:g} s")
        if done.returncode != 0:
            last_line = one_line(done.stderr.strip().rpartition("\n")[2])
            return Outcome(target, fault=f"crashes: status {done.returncode}, {last_line}")
        return judge(original, target, float(done.stdout.split()[-1]))
