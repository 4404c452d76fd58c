"""Measures spillbench against its speed goals, and prints Markdown tables."""

import argparse
import os
import random
import re
import sys
import tempfile
import time
from pathlib import Path

import compile_time
import sweeps
from figures import Bench, markdown, output_of

PARTS = {
    "stages": compile_time.stages,
    "affinities": compile_time.affinities,
    "growth": compile_time.growth,
    "sweep": sweeps.sweep,
    "import": sweeps.importing,
    "cells": sweeps.many_cells,
    "reports": sweeps.reports,
}
REAL_CORPUS = Path(__file__).resolve().parents[1] / "corpus/real"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with spillbench and bench/bench")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--seed", type=int, help="of the generated programs (default: a fresh one)")
    parser.add_argument("--cells", type=int, default=1_000_000, help="for `cells` and `reports`")
    parser.add_argument(
        "--built-in", action="store_true", help="use the built-in corpus even if corpus/real exists"
    )
    arguments = parser.parse_intermixed_args()
    for part in set(arguments.parts) - set(PARTS):
        parser.error(f"no part is called '{part}'; there are {', '.join(PARTS)}")
    if not (arguments.build / "bench/bench").exists():
        parser.error(f"{arguments.build}/bench/bench is not built; `make bench` builds it")
    if arguments.cells < 100 or (arguments.seed or 0) < 0:
        parser.error("--cells must be at least 100, and --seed at least 0")
    return arguments


def machine() -> str:
    models = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{len(os.sched_getaffinity(0))} cores of {models[0] if models else os.uname().machine}"


def main() -> None:
    arguments = parse_arguments()
    seed = random.randrange(1, 10**9) if arguments.seed is None else arguments.seed
    corpus = [str(REAL_CORPUS)] if REAL_CORPUS.is_dir() and not arguments.built_in else []
    start, load = time.monotonic(), os.getloadavg()[0]
    with tempfile.TemporaryDirectory(prefix="bench-", dir=arguments.build) as folder:
        bench = Bench(arguments.build, Path(folder), corpus, seed, arguments.cells)
        for name, part in PARTS.items():
            if name in (arguments.parts or PARTS):
                print(f"{time.monotonic() - start:4.0f} s  {name}", file=sys.stderr, flush=True)
                part(bench)
    version = output_of(arguments.build / "spillbench", "--version").splitlines()[0]
    heading = (
        f"{version} on {machine()}, with a load of {load:.1f} at the start. "
        f"Seed {seed}; {time.monotonic() - start:.0f} seconds."
    )
    goals = markdown(["what", "goal", "measured", ""], bench.goals)
    print(heading, goals, *bench.details, sep="\n\n")


if __name__ == "__main__":
    main()
