"""LLVM's greedy allocator faces our problem, and what we store of it is what it did."""

import os
import re
import shlex
import sqlite3
import subprocess
from contextlib import closing

import pytest

ENDING = "generated in function"


def function(*lines):
    return "\n".join(["function f {", "@entry freq=1", *lines, "}", ""])


def live_at_once(count, width=1):
    values = [f"%v{n}" for n in range(count)]
    return function(*(f"{v}:{width} = op" for v in values), *(f"op {v}" for v in values), "ret")


def rows(folder, strategy="llvm-greedy"):
    with closing(sqlite3.connect(folder / "spillbench.db")) as database:
        database.row_factory = sqlite3.Row
        query = "SELECT * FROM results WHERE strategy = ? ORDER BY shader, regs"
        return database.execute(query, (strategy,)).fetchall()


@pytest.fixture
def peer(spillbench, tmp_path):
    """LLVM's rows for a function."""

    def run(text, regs, *flags):
        (tmp_path / "f.sir").write_text(text)
        spillbench("peers", "f.sir", "--strategy", "braun-hack", "--regs", regs, *flags)
        return rows(tmp_path)

    return run


@pytest.mark.parametrize("regs", [2, 3, 16, 27, 28])
def test_k_values_fit_and_one_more_does_not(peer, regs):
    (fitting,) = peer(live_at_once(regs), regs)
    assert (fitting["status"], fitting["traffic"]) == ("ok", 0)
    (over,) = peer(live_at_once(regs + 1), regs)
    assert over["spills"] >= 1
    assert over["fills"] >= 1
    assert over["outside_checker"] == 1


def test_a_wide_value_counts_each_of_its_words(peer, tmp_path):
    tight, fitting = peer(live_at_once(2, width=4), "4,8")
    assert (tight["spills"], fitting["spills"]) in [(4, 0), (8, 0)]
    assert tight["traffic"] == tight["spills"] + tight["fills"]
    assert rows(tmp_path, "braun-hack")[0]["pressure_before"] == tight["pressure_before"] == 8


def test_an_early_result_takes_a_register_of_its_own(peer):
    text = function("%a = op", "%b = op", "%c = op %b early=1", "ret %a, %c")
    tight, fitting = peer(text, "2,3")
    assert (tight["traffic"], fitting["traffic"]) == (2, 0)


def test_a_switch_needs_only_its_selector(peer):
    cases = ", ".join(f"{1000 * n}, @c{n}" for n in range(1, 9))
    blocks = (line for n in range(9) for line in (f"@c{n}", "ret %a"))
    (row,) = peer(function("%a = op", "%s = op", f"switch %s, @c0, {cases}", *blocks), 2)
    assert (row["status"], row["traffic"]) == ("ok", 0)


def test_spill_code_is_weighted_by_our_frequencies(peer):
    """%a has to leave for the pair, and to come back, on every trip."""
    text = function(
        *("%a = op", "jmp @head"),
        *("@head freq=50", "%x, %y = op", "op %x, %y", "%more = op %a", "br %more, @latch, @exit"),
        *("@latch freq=49", "jmp @head", "@exit freq=1", "ret"),
    )
    (row,) = peer(text, 2)
    assert (row["weighted_spills"], row["weighted_fills"], row["cost"]) == (1, 50, 51)


@pytest.mark.parametrize("name", ["many-accumulators", "cold-inner-loop", "one-side-spills"])
def test_llvm_reports_the_same_costs_for_the_exported_module(spillbench, peer, root, name):
    (row,) = peer((root / "tests" / "cases" / f"{name}.sir").read_text(), 4)
    module = spillbench("export", "--llvm", "f.sir", "--regs", 4).stdout
    command = shlex.split(module.splitlines()[1].lstrip("; "))
    report = subprocess.run(command, input=module, text=True, capture_output=True, check=True)
    (remark,) = [line for line in report.stderr.splitlines() if line.endswith(ENDING)]
    costs = {kind: float(cost) for cost, kind in re.findall(r"(\S+) total (\w+) cost", remark)}
    assert costs["spills"] == pytest.approx(row["weighted_spills"], rel=0.02)
    assert costs["reloads"] == pytest.approx(row["weighted_fills"], rel=0.02)


def test_the_cases_run_once_beside_all_classic_strategies(spillbench, root, tmp_path):
    arguments = ("peers", root / "tests" / "cases", "--regs", "6,8")
    assert "llvm-greedy" in spillbench(*arguments).stdout
    assert {row["status"] for row in rows(tmp_path)} == {"ok"}
    assert len(rows(tmp_path)) == len(rows(tmp_path, "colouring"))
    assert sum(row["strategy_ns"] for row in rows(tmp_path)) > 0
    assert " 0 measured now" in spillbench(*arguments).stdout


@pytest.mark.parametrize("flags", [("--regs", "29"), ("--remat", "const"), ("--wide", "whole")])
def test_an_unfair_comparison_is_refused(spillbench, tmp_path, flags):
    assert flags[0] in spillbench("peers", *flags, status=2).stderr
    assert not (tmp_path / "spillbench.db").exists()


def test_a_missing_llc_is_named(spillbench, tmp_path):
    done = spillbench("peers", status=1, env={**os.environ, "PATH": str(tmp_path)})
    assert "llvm-14" in done.stderr
