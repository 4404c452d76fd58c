"""Measures the importer on a seeded sample of piglit's .shader_test files."""

import argparse
import random
import re
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from packages import Package, unpack

MEANT_TO_FAIL = re.compile(rb"^\s*(link|compile) error", re.MULTILINE)


def import_all(program: Path, root: Path, files: list[Path], jobs: int) -> list[tuple[str, str]]:
    """The status and cause of each stage. A file that has no GLSL stage counts as one failure."""
    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder) / "piglit.db"
        least_work = ["--strategy=everywhere", "--regs=256", "--no-assign", "--no-execute"]
        names = [str(file.relative_to(root)) for file in files]
        command = [str(program), "run", *least_work, f"--jobs={jobs}", f"--db={database}", *names]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
        if done.returncode not in (0, 1) or not database.exists():
            sys.exit(done.stderr)
        return sqlite3.connect(database).execute("SELECT status, cause FROM shaders").fetchall()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the spillbench binary")
    parser.add_argument("--folder", type=Path, help="piglit's files; downloaded if left out")
    parser.add_argument("--sample", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = arguments.folder or unpack(Package("Debian", "piglit", "MIT"), Path(scratch))
        files = sorted(root.rglob("*.shader_test"))
        sample = random.Random(arguments.seed).sample(files, min(arguments.sample, len(files)))
        kept = [file for file in sample if not MEANT_TO_FAIL.search(file.read_bytes())]
        stages = import_all(arguments.program.resolve(), root, kept, arguments.jobs)
    causes = Counter(cause for status, cause in stages if status != "ok")
    imported = len(stages) - causes.total()
    print(f"{len(sample)} of {len(files)} files, less {len(sample) - len(kept)} meant to fail")
    print(f"{imported} of {len(stages)} stages import ({imported / len(stages):.1%})")
    for cause, count in causes.most_common():
        print(f"{count:6}  {cause}")
    return 0 if imported >= 0.9 * len(stages) else 1


if __name__ == "__main__":
    sys.exit(main())
