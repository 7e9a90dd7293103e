"""What each optimizer makes of a model. The peers' outcomes are kept in a folder for reuse."""

import gc
import hashlib
import json
import multiprocessing
import os
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import peer_optimizers
from corpus import Original, count_nodes, one_line
from measure import report_in


@dataclass(frozen=True)
class Outcome:
    path: Path
    seconds: float | None = None  # This and `nodes` are None if no model was written.
    nodes: int | None = None
    fault: str | None = None  # As "kind: detail".
    reused: bool = False

    def describe(self) -> str:
        kind = self.fault and self.fault.partition(":")[0]
        nodes = f"{self.nodes:,}" if self.nodes is not None else None
        return f"{kind} ({nodes})" if kind and nodes else str(kind or nodes)


def judge(original: Original, path: Path, seconds: float) -> Outcome:
    return Outcome(path, seconds, count_nodes(path), original.fault_of(path))


def run_with_logs(name: str, source: Path, target: Path) -> None:
    for descriptor, suffix in ((1, ".out"), (2, ".err")):
        with target.with_suffix(suffix).open("wb") as log:
            os.dup2(log.fileno(), descriptor)
    gc.freeze()  # Or the peer would pay for copying each page that the collector visits.
    peer_optimizers.main(name, str(source), str(target))


@dataclass(frozen=True)
class Peers:
    names: Sequence[str]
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
        """Forked from a process that has done the imports, which outlast most of the runs."""
        context = multiprocessing.get_context("forkserver")
        modules = [peer_optimizers.PEERS[each].module for each in self.names]
        context.set_forkserver_preload(["onnx_ir", *peer_optimizers.LATE_IMPORTS, *modules])
        process = context.Process(target=run_with_logs, args=(name, original.path, target))
        process.start()
        process.join(self.timeout)
        if process.is_alive():
            process.kill()
            process.join()
            return Outcome(target, fault=f"times out: after {self.timeout:g} s")
        if process.exitcode != 0:
            errors = target.with_suffix(".err").read_text(errors="replace")
            last_line = one_line(errors.strip().rpartition("\n")[2])
            return Outcome(target, fault=f"crashes: status {process.exitcode}, {last_line}")
        report = report_in(target.with_suffix(".out").read_text(errors="replace"))
        return judge(original, target, report["seconds"])
