"""What the parts of the benchmark share: running programs, and Markdown tables."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# Nested dictionaries with a number at each leaf.
Figures = dict[str, Any]


@dataclass
class Usage:
    """What a command took. `own_seconds` is its first process's share of `cpu_seconds`."""

    wall_seconds: float
    cpu_seconds: float
    own_seconds: float
    megabytes: float


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


@dataclass
class Bench:
    """One run: where its programs and inputs are, and what it has found so far."""

    build: Path
    folder: Path
    corpus: list[str]  # a path, or none for the built-in shaders
    seed: int
    cells: int
    goals: list[list[str]] = field(default_factory=list)
    details: list[str] = field(default_factory=list)

    @property
    def corpus_name(self) -> str:
        return "real corpus" if self.corpus else "built-in corpus"

    def goal(self, what: str, goal: str, measured: str, met: bool) -> None:
        self.goals.append([what, goal, measured, "met" if met else "**missed**"])

    def at_most(self, what: str, limit: float, value: float, unit: str, note: str = "") -> None:
        self.goal(what, f"at most {limit:g}{unit}", f"{short(value)}{unit}{note}", value <= limit)

    def at_least(self, what: str, limit: float, value: float, unit: str, note: str = "") -> None:
        self.goal(what, f"at least {limit:g}{unit}", f"{short(value)}{unit}{note}", value >= limit)

    def detail(self, title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.details.append(f"{title}\n\n{markdown(header, rows)}")

    def figures(self, *arguments: object) -> Figures:
        """Runs the C part, each line of whose output is some keys and a number."""
        figures: Figures = {}
        for line in output_of(self.build / "bench/bench", *arguments).splitlines():
            *keys, last, number = line.split("\t")
            branch = figures
            for key in keys:
                branch = branch.setdefault(key, {})
            branch[last] = float(number)
        return figures

    def spillbench(self, *arguments: object) -> Usage:
        command = [str(word) for word in (self.build / "spillbench", *arguments)]
        start = time.monotonic()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        wall = time.monotonic() - start
        # Until it is reaped, its own time (utime and stime in proc(5)) is apart from its workers'.
        status = Path(f"/proc/{child.pid}/stat").read_text().rpartition(")")[2].split()
        own = (int(status[11]) + int(status[12])) / os.sysconf("SC_CLK_TCK")
        _, code, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(code)
        if child.returncode:
            sys.exit(f"bench: failed: {' '.join(command)}")
        return Usage(wall, usage.ru_utime + usage.ru_stime, own, usage.ru_maxrss / 1024)

    def imported(self) -> Path:
        """A study that holds the corpus, and no cell that a part measures."""
        study = self.folder / "imported.db"
        if not study.exists():
            options = "--strategy everywhere:pick=all --regs 256 --no-assign --no-execute"
            self.spillbench("run", *self.corpus, "--db", study, *options.split())
        return study

    def subjects(self) -> dict[str, list[object]]:
        """The C part's arguments for each set of functions."""
        return {self.corpus_name: ["study", self.imported()], "generated": ["seed", self.seed]}


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"bench: failed: {' '.join(words)}")
    return done.stdout


def short(number: float) -> str:
    """Three digits, or all those before the point."""
    return f"{number:.0f}" if number >= 100 else f"{number:.3g}"
