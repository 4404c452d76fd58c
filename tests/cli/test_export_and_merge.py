"""Moving results: exports and merged shards."""

import csv
import io
import re
import sqlite3

from support.studies import ODD_NAMES, content, make_study, odd_cells, rows_of


def test_csv_is_the_results_view(spillbench, root, tmp_path):
    spillbench("run", root / "tests/cases", "--regs", "2,4")
    spillbench("export", "--csv", "-o", "out/cells.csv")
    text = (tmp_path / "out/cells.csv").read_text()
    assert text == spillbench("export", "--csv").stdout
    exported = sorted(csv.DictReader(io.StringIO(text)), key=lambda row: int(row["id"]))
    for written, stored in zip(exported, rows_of(tmp_path / "spillbench.db"), strict=True):
        assert list(written) == list(stored)
        for key, value in stored.items():
            assert written[key] == "" if value is None else type(value)(written[key]) == value


def test_odd_names_stay_text_in_exports(spillbench, tmp_path):
    make_study(spillbench, tmp_path / "spillbench.db", odd_cells())
    rows = list(csv.DictReader(io.StringIO(spillbench("export", "--csv").stdout)))
    assert {row["application"] for row in rows} == {n.replace("=1", "'=1") for n in ODD_NAMES}
    lines = spillbench("export", "--shader-db", "--strategy", "=1+1", "--regs", 16).stdout
    line = r"\S+ - compute shader: 2 inst, \d+ cycles, 0:0 spills:fills\n"
    assert re.fullmatch(f"({line}){{{len(ODD_NAMES)}}}", lines)


def test_one_problem_for_a_solver_or_llvm(spillbench, root):
    shader = root / "tests/cases/wide-values.sir"
    assert "Minimize" in spillbench("export", "--lp", shader, "--regs", 8).stdout
    assert "asm sideeffect" in spillbench("export", "--llvm", shader, "--regs", 8).stdout
    assert "--regs" in spillbench("export", "--lp", shader, status=2).stderr
    assert "28" in spillbench("export", "--llvm", shader, "--regs", 29, status=2).stderr
    spillbench("export", "--lp", shader, "--regs", 1, status=1)
    spillbench("export", "--csv", shader, status=2)


def test_merged_shards_equal_the_whole_run(spillbench, root, tmp_path):
    sweep = ("run", root / "tests/cases", "--regs", "3,4")
    spillbench(*sweep, "--db", "whole.db")
    for shard in (1, 2, 3):
        spillbench(*sweep, "--db", f"{shard}.db", "--shard", f"{shard}/3")
    spillbench("merge", "merged.db", "3.db", "1.db", "2.db")
    assert content(tmp_path / "merged.db") == content(tmp_path / "whole.db")
    tables = [
        spillbench("table", "ranking", "-f", "csv", "--db", db) for db in ("whole.db", "merged.db")
    ]
    assert tables[0].stdout == tables[1].stdout

    dump = list(sqlite3.connect(tmp_path / "merged.db").iterdump())
    spillbench("merge", "merged.db", "1.db", "2.db", "3.db", "merged.db")
    assert list(sqlite3.connect(tmp_path / "merged.db").iterdump()) == dump

    assert "shard 2/3 is missing" in spillbench("merge", "part.db", "1.db", "3.db", status=1).stderr
    assert "shard 2/3 is missing" in spillbench("report", "--db", "part.db").stdout
    (tmp_path / "junk.db").write_text("not a database")
    assert "junk.db" in spillbench("merge", "part.db", "junk.db", "2.db", status=1).stderr
    assert "missing" not in spillbench("report", "--db", "part.db").stdout


def test_a_result_outlives_a_later_timeout(spillbench, tmp_path):
    make_study(spillbench, tmp_path / "a.db", {("a", 16): {"p/1": 1, "p/2": "crash", "p/3": 3}})
    make_study(spillbench, tmp_path / "b.db", {("a", 16): {"p/1": "timeout", "p/2": 2, "p/3": 4}})
    spillbench("merge", "merged.db", "a.db", "b.db")
    assert [row["traffic"] for row in rows_of(tmp_path / "merged.db")] == [1, 2, 4]
