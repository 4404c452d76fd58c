"""The parts that time whole commands."""

import os
import re
import shutil
import sys
from pathlib import Path

from figures import Bench, Usage, output_of, short

# The cells of `bench cells`.
QUICK = "braun-hack hack-thesis linear-scan everywhere".split()
QUICK_OPTIONS = [word for strategy in QUICK for word in ("--strategy", strategy)]
TINY_SHAPE = "--blocks 4 --instructions 50 --pressure 20 --width 1".split()


def sweep_afresh(bench: Bench, *options: object) -> Usage:
    """Sweeps the corpus into sweep.db, in which it is imported already."""
    study = shutil.copy(bench.imported(), bench.folder / "sweep.db")
    return bench.spillbench("run", *bench.corpus, "--db", study, *options)


def sweep(bench: Bench) -> None:
    one, two = (sweep_afresh(bench, "--jobs", jobs) for jobs in (1, 2))
    note = f" ({short(one.wall_seconds)} / {short(two.wall_seconds)} s)"
    what = f"the default sweep on 1 core over 2, {bench.corpus_name}"
    if one.wall_seconds > 1.2 * one.cpu_seconds or len(os.sched_getaffinity(0)) < 2:
        bench.goals.append([what, "at least 1.8×", "needs two idle cores", "not measured"])
    else:
        bench.at_least(what, 1.8, one.wall_seconds / two.wall_seconds, "×", note)

    again = bench.spillbench("run", *bench.corpus, "--db", bench.folder / "sweep.db")
    bench.at_most("that sweep, run again", 2, again.wall_seconds, " s")

    quick = sweep_afresh(bench, *QUICK_OPTIONS)
    checking = bench.figures("cells", "study", bench.imported())["checking ns"] / 1e9
    # The first process stores. What it also does in a sweep with nothing to store is not storing.
    idle = bench.spillbench("run", *bench.corpus, "--db", bench.folder / "sweep.db", *QUICK_OPTIONS)
    storing = max(quick.own_seconds - idle.own_seconds, 0)
    rest = quick.cpu_seconds - checking - storing
    note = f" ({short(checking)} + {short(storing)} against {short(rest)} s)"
    what = "checking, counting and storing over the rest of a sweep without `priced`"
    bench.at_most(what, 0.5, (checking + storing) / rest, "×", note)


def importing(bench: Bench) -> None:
    figures = bench.figures("import", *bench.corpus)
    own, tools = figures["own ns"] / 1e9, figures["tools ns"] / 1e9
    what = f"our part of import over that of glslang and SPIRV-Tools, {bench.corpus_name}"
    bench.at_most(what, 0.2, own / tools, "×", f" ({short(own)} / {short(tools)} s)")


def many_cells(bench: Bench) -> None:
    """A real sweep of tiny programs, whose rows are smaller than those of `reports`."""
    budgets = range(8, 33)
    programs, study = bench.folder / "tiny", bench.folder / "tiny.db"
    count = max(bench.cells // (len(QUICK) * len(budgets)), 2)
    bench.spillbench(
        "generate", "--seed", bench.seed, "--count", count, "-o", programs, *TINY_SHAPE
    )
    regs = ",".join(map(str, budgets))
    usage = bench.spillbench("run", programs, "--db", study, "--regs", regs, *QUICK_OPTIONS)
    what = f"a sweep of {bench.cells:,} cells: memory of its largest process"
    bench.at_most(what, 500, usage.megabytes, " MB", f" (in {short(usage.wall_seconds)} s)")
    study.unlink()


def reports(bench: Bench) -> None:
    script, study = Path(__file__).with_name("big_database.py"), bench.folder / "big.db"
    text = output_of(sys.executable, script, bench.build / "spillbench", study, bench.cells)
    study.unlink()
    (size,) = re.findall(r"(\d+) bytes each", text)
    commands = re.findall(r"^(\S.*?) +([\d.]+) s +(\d+) MB$", text, re.MULTILINE)
    seconds, slowest = max(
        (float(seconds), name) for name, seconds, _ in commands if not name.startswith("export")
    )
    megabytes, largest = max((float(megabytes), name) for name, _, megabytes in commands)
    cells = f"{bench.cells:,} cells"
    bench.at_most(f"{cells}: disk for each", 1500, float(size), " bytes")
    bench.at_most(f"{cells}: the slowest report or plot", 10, seconds, " s", f" (`{slowest}`)")
    bench.at_most(f"{cells}: the largest report or plot", 500, megabytes, " MB", f" (`{largest}`)")
    rows = [[f"`{name}`", *figures] for name, *figures in commands]
    bench.detail(f"Commands on {cells}.", ["command", "CPU seconds", "MB"], rows)
