"""Runs a suite of random programs: in batches, on several cores, with a log to resume from."""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import batched
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event

from .worker import Worker, WorkerError

_BATCHES_PER_WORKER = 25
"""Reference libraries stay loaded, so a worker is restarted after this many."""


class Suite:
    """A family of random tests. Instances are sent to workers, so they must be picklable."""

    features = ()
    """What the programs must reach, such as transformations. A total of zero fails the run."""
    batch_size = 40
    case_name = "programs"

    def prepare_cases(self, seeds, directory):
        """In a worker: return a picklable case for each seed. Put libraries in `directory`."""
        raise NotImplementedError

    def check_case(self, case):
        """In a worker: return an error message or None, and a count for each feature reached."""
        raise NotImplementedError

    def format_failure(self, case, error_message, worker):
        """Return MLIR text that reproduces the failure. `worker` is free for shrinking."""
        raise NotImplementedError


def check_in_worker(suite, case, worker):
    """Return what `check_case` does. An exception, a crash or a timeout is an error message."""
    try:
        return worker.call(suite.check_case, case)
    except WorkerError as error:
        return str(error), {}


def read_log(directory, seeds):
    """Return the records of those `seeds` that have run."""
    path = directory / "log.jsonl"
    records = map(json.loads, path.read_text().splitlines() if path.exists() else ())
    seeds = set(seeds)
    return list({record["seed"]: record for record in records if record["seed"] in seeds}.values())


def _run_batch(suite, seeds, worker, output_directory):
    """Yield the record of each seed, and save each failure as `SEED.mlir`."""
    with tempfile.TemporaryDirectory() as directory:
        start = worker.cpu_seconds
        cases = worker.call(suite.prepare_cases, seeds, Path(directory))
        shared_seconds = (worker.cpu_seconds - start) / len(seeds)
        for seed, case in zip(seeds, cases, strict=True):
            start = worker.cpu_seconds
            error_message, counts = check_in_worker(suite, case, worker)
            seconds = round(worker.cpu_seconds - start + shared_seconds, 3)
            if error_message:
                print(f"seed {seed}: {error_message.splitlines()[0][:200]}", flush=True)
                comments = "".join(f"// {line}\n" for line in error_message.splitlines())
                text = suite.format_failure(case, error_message, worker)
                (output_directory / f"{seed}.mlir").write_text(comments + text)
            yield {"seed": seed, "error": error_message, "counts": counts, "seconds": seconds}


def run_suite(suite, seeds, output_directory, job_count=1, stop_at_failure=False):
    """Run the seeds that the log in `output_directory` lacks, and return the records of all."""
    output_directory.mkdir(parents=True, exist_ok=True)
    finished = {record["seed"] for record in read_log(output_directory, seeds)}
    batches, stopped = SimpleQueue(), Event()
    for batch in batched([s for s in seeds if s not in finished], suite.batch_size, strict=False):
        batches.put(batch)

    def run_job(log):
        with closing(Worker()) as worker:
            while True:
                for _ in range(_BATCHES_PER_WORKER):
                    try:
                        batch = batches.get_nowait()
                    except Empty:
                        return
                    for record in _run_batch(suite, batch, worker, output_directory):
                        log.write(json.dumps(record).encode() + b"\n")
                        if record["error"] and stop_at_failure:
                            stopped.set()
                        if stopped.is_set():
                            return
                worker.close()

    with (
        open(output_directory / "log.jsonl", "ab", buffering=0) as log,
        ThreadPoolExecutor(job_count) as pool,
    ):
        try:
            list(pool.map(run_job, [log] * job_count))
        finally:
            stopped.set()
    return read_log(output_directory, seeds)


def find_unreached_features(suite, records):
    return [name for name in suite.features if not any(r["counts"].get(name) for r in records)]


def format_report(suite, records):
    """Return a table with, for each feature, the programs that reached it and how they fared."""
    programs, failures, firings = Counter(), Counter(), Counter()
    for record in records:
        firings.update(record["counts"])
        programs.update(name for name, count in record["counts"].items() if count)
        failures.update(list(record["counts"]) if record["error"] else ())
    names = [*suite.features, *sorted(set(firings) - set(suite.features))]
    rows = [("", suite.case_name, "failures", "firings")]
    rows += [(name, programs[name], failures[name], firings[name]) for name in names]
    rows.append(("total", len(records), sum(bool(record["error"]) for record in records), ""))
    width = max(len(row[0]) for row in rows)
    lines = [f"{name:{width}}" + "".join(f"{n:>10}" for n in counts) for name, *counts in rows]
    return "\n".join([*lines, f"{sum(record['seconds'] for record in records):.0f} CPU-seconds"])


def make_argument_parser(description):
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("output_directory", type=Path, help="gets log.jsonl, and each failure as SEED.mlir")
    add("--first-seed", type=int, default=0)
    add("--count", type=int, default=10_000, help="the number of programs")
    add("--jobs", type=int, default=os.process_cpu_count(), help="default: all cores")
    add("--stop-at-failure", action="store_true")
    add("--report", action="store_true", help="run nothing, and summarise the log")
    return parser


def run_command(suite, options):
    """Run or resume `suite`, print its table, and exit with 1 on a failure or a zero count."""
    seeds = range(options.first_seed, options.first_seed + options.count)
    if not options.report:
        run_suite(suite, seeds, options.output_directory, options.jobs, options.stop_at_failure)
    records = read_log(options.output_directory, seeds)
    print(format_report(suite, records))
    if unreached := find_unreached_features(suite, records):
        print(f"no program reached: {', '.join(unreached)}")
    sys.exit(bool(unreached) or any(record["error"] for record in records))
