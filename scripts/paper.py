"""Runs the experiments, and rewrites the tables and plots that the docs make from them.

A shell block after the line `<!-- make paper -->` is run beside the databases. The tables that it
prints replace those that follow it, and an image that it draws goes to docs/images.
"""

import argparse
import os
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TABLE = r"(?:^\|[^\n]*\n)+"
FIGURE = re.compile(rf"(?ms)(<!-- make paper -->\n```sh\n(.*?)```\n)(?:\n{TABLE})*")


def refresh(page: Path, out: Path, program: Path) -> None:
    environment = {**os.environ, "PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}

    def made_again(figure: re.Match[str]) -> str:
        printed = subprocess.run(
            ["sh", "-ec", figure[2]],
            cwd=out,
            env=environment,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        ).stdout
        return "\n".join([figure[1], *re.findall(TABLE, printed, re.MULTILINE)])

    page.write_text(FIGURE.sub(made_again, page.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    program = parser.parse_args().program.resolve()
    if not (ROOT / "corpus/real").is_dir():
        parser.error("corpus/real is missing; 'make corpus' downloads it")
    out = ROOT / "out/paper"
    out.mkdir(parents=True, exist_ok=True)
    for experiment in sorted(Path("experiments").glob("*.ini")):
        print(experiment, flush=True)
        database = out / f"{experiment.stem}.db"
        subprocess.run([program, "run", "--experiment", experiment, "--db", database], check=True)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
        refresh(page, out, program)
    for image in out.glob("*.svg"):
        shutil.copy(image, ROOT / "docs/images")


if __name__ == "__main__":
    main()
