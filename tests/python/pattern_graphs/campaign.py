"""Tries many seeds in a process of their own, which is replaced if onnxruntime ends it."""

import multiprocessing
from collections import Counter

from pattern_graphs.trial import OPTIMIZED, Trial, Verdict

PATIENCE_SECONDS = 60


def listed_rules(program):
    """Whether each rule is a default."""
    rows = [line.split() for line in program("optimize", "--list-rules").stdout.splitlines()[1:]]
    return {row[0]: row[1] == "yes" for row in rows}


def work(connection, seeds, optimizer):
    rules = listed_rules(optimizer.program)
    optional = [name for name, is_default in rules.items() if not is_default]
    for seed in seeds:
        connection.send(Trial(seed, optimizer, optional).run(connection.send))
        connection.send(None)


def verdicts(seeds, optimizer):
    context = multiprocessing.get_context("spawn")
    while seeds:
        reader, writer = context.Pipe(duplex=False)
        worker = context.Process(target=work, args=(writer, seeds, optimizer), daemon=True)
        worker.start()
        writer.close()
        first, running = seeds[0], None
        try:
            while seeds and reader.poll(PATIENCE_SECONDS):
                running = reader.recv()
                if isinstance(running, Verdict):
                    seeds = seeds[1:]
                    yield running
        except EOFError:
            pass
        finally:
            worker.kill()
            worker.join()
        # An earlier model may have damaged the process, so only a fresh one is evidence.
        if seeds and seeds[0] == first:
            assert running, f"the generator fails at seed {first}"
            yield Verdict(
                first, fault=f"{running} crashes or hangs" if running == OPTIMIZED else ""
            )
            seeds = seeds[1:]


def summary(results, rules):
    fired = Counter(rule for verdict in results for rule in verdict.rules)
    return "\n".join([
        *(f"{rule:<34}{fired[rule]:>7} graphs" for rule in rules),
        f"{len(results)} graphs, of which {sum(each.compared > 0 for each in results)} run",
        f"{sum(each.compared for each in results)} runs compared",
        f"{sum(each.excused > 0 for each in results)} graphs in which rounding is amplified",
        f"{sum(bool(each.fault) for each in results)} faults",
    ])  # fmt: skip
