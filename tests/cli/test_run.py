"""The sweep: what it stores, what it leaves out when run again, and what it refuses."""

import csv
import os
import pty
import re
import shutil
import subprocess

import pytest
from sweeps import CASES, STRAIGHT, column, query, results

ONE = ["--strategy", "braun-hack", "--regs", "3"]


@pytest.fixture
def db(tmp_path):
    return tmp_path / "spillbench.db"


def test_defaults_are_every_default_strategy_at_five_budgets(spillbench, db):
    spillbench("run", STRAIGHT)
    listed = spillbench("list", "strategies").stdout.splitlines()
    defaults = [line.split()[0] for line in listed if line.endswith("(runs by default)")]
    assert {"braun-hack", "hack-thesis", "linear-scan", "everywhere"} <= set(defaults)
    assert set(query(db, "SELECT strategy, regs, target, schedule, remat FROM results")) == {
        (name, k, "generic", "pressure", "const") for name in defaults for k in (16, 24, 32, 48, 64)
    }


def test_no_cell_beats_the_known_optimum_and_below_the_least_k_none_is_feasible(spillbench, db):
    done = spillbench("run", CASES, "--regs", "1..13", "--remat", "none", "--verify", "exec")
    assert "braun-hack" in done.stdout and done.stderr == ""
    for answer in csv.DictReader((CASES / "answers.csv").open()):
        where = "FROM results WHERE shader = ? AND regs = ?"
        shader, least = str(CASES / answer["file"]), int(answer["least_regs"])
        rows = query(db, f"SELECT traffic, pressure_before {where}", shader, int(answer["regs"]))
        assert rows and min(rows)[0] >= float(answer["least_traffic"])
        assert {row[1] for row in rows} == {int(answer["pressure"])}
        assert set(query(db, f"SELECT status, traffic {where}", shader, least - 1)) == {
            ("infeasible", None)
        }


def test_metrics_and_curve_of_a_plan_worked_by_hand(spillbench, db):
    # Six values are stored once, and their nine reads each load.
    spillbench("run", STRAIGHT, "--strategy", "everywhere:pick=all", "--regs", "2")
    metrics = "spills, fills, traffic, executed_spills, executed_fills, pressure_after, regs_used"
    assert query(db, f"SELECT {metrics} FROM results") == [(6, 9, 15, 6, 9, 2, 2)]
    before = column(db, "SELECT before FROM pressure_curves ORDER BY point")
    assert before == [1, 2, 3, 4, 4, 3, 4, 5, 5, 3, 2, 1, 0]


def test_a_second_run_measures_only_what_is_missing(spillbench):
    assert "1 measured now and 0 found" in spillbench("run", STRAIGHT, *ONE).stdout
    assert "1 measured now and 1 found" in spillbench("run", STRAIGHT, *ONE, "-k", "4").stdout
    assert "0 measured now and 1 found" in spillbench("run", STRAIGHT, *ONE).stdout
    assert "1 measured now and 0 found" in spillbench("run", STRAIGHT, *ONE, "--force").stdout


def test_an_edited_shader_shows_no_stale_figure_nor_does_its_undoing(spillbench, db, tmp_path):
    for frequency in (1, 5, 1):
        (tmp_path / "a.sir").write_text(STRAIGHT.read_text().replace("freq=1", f"freq={frequency}"))
        spillbench("run", "a.sir", *ONE)
        assert column(db, "SELECT traffic FROM results") == [4 * frequency]


def test_an_edited_target_shows_no_stale_figure(spillbench, db, tmp_path, root):
    generic = (root / "ir" / "targets" / "generic.ini").read_text()
    assert "\nload = 1\n" in generic
    for price in (1, 11):
        (tmp_path / "my.ini").write_text(generic.replace("\nload = 1\n", f"\nload = {price}\n"))
        spillbench("run", STRAIGHT, *ONE, "--target", "my.ini")
        assert column(db, "SELECT cost FROM results") == [2 + 2 * price]


def test_what_was_switched_off_is_measured_when_it_is_asked_for(spillbench, db):
    sql = "SELECT regs_used, executed_fills FROM results"
    spillbench("run", STRAIGHT, *ONE, "--no-assign", "--no-execute")
    assert query(db, sql) == [(None, None)]
    spillbench("run", STRAIGHT, *ONE, "--repeat", "3")
    assert query(db, sql) == [(3, 2)]


def test_curves_are_shortened_unless_asked_for_in_full(spillbench, db):
    spillbench("generate", "--instructions", "1000", "-o", "long.sir")
    sql = "SELECT count(*), max(before), max(after) FROM pressure_curves"
    spillbench("run", "long.sir", "-s", "braun-hack", "-k", "32")
    [(size, *peaks)] = query(
        db, "SELECT instructions, pressure_before, pressure_after FROM results"
    )
    [(points, *curve_peaks)] = query(db, sql)
    assert points <= 256 < size and curve_peaks == peaks
    spillbench("run", "long.sir", "-s", "braun-hack", "-k", "32", "--curves", "full")
    assert query(db, sql) == [(size, *peaks)]


def test_identical_shaders_run_once_under_the_first_name(spillbench, db, tmp_path):
    shader = "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = gl_FragCoord; }\n"
    (tmp_path / "b.frag").write_text(shader)
    (tmp_path / "a.frag").write_text(shader + "// a copy\n")
    assert "1 identical shader" in spillbench("run", "b.frag", "a.frag", "-k", "8").stdout
    assert column(db, "SELECT DISTINCT shader FROM results") == ["a.frag"]
    assert column(db, "SELECT shader FROM shaders ORDER BY 1") == ["a.frag", "b.frag"]


def test_a_target_is_swept_over_its_occupancy_steps(spillbench, db):
    spillbench("run", STRAIGHT, "--strategy", "braun-hack", "--target", "mali-valhall")
    assert column(db, "SELECT regs FROM results ORDER BY regs") == [32, 64]


def test_a_profile_replaces_the_estimate(spillbench, tmp_path):
    (tmp_path / "a.sir").write_text(
        "function f {\n@e\n%c = const 0\nbr %c, @never, @always\n@never\nret\n@always\nret\n}\n"
    )
    assert "@always freq=0.5" in spillbench("import", "a.sir").stdout
    assert "@always freq=1" in spillbench("import", "a.sir", "--freq", "profile").stdout


def test_bad_inputs_are_named_and_the_rest_is_stored(spillbench, db, tmp_path):
    (tmp_path / "bad.sir").write_text("function f {\n@e\n  op %nowhere\n  ret\n}\n")
    (tmp_path / "empty").mkdir()
    for _ in range(2):
        done = spillbench("run", "bad.sir", "empty", "missing.spv", STRAIGHT, *ONE, status=1)
        assert all(text in done.stderr for text in ("bad.sir:3:", "empty:", "missing.spv:"))
        assert column(db, "SELECT traffic FROM results") == [4]
        assert column(db, "SELECT count(*) FROM shaders WHERE status != 'ok'") == [3]


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        (["--strategy", "braun-hak"], "braun-hack"),
        (["--strategy", "braun-hack:stor=def"], "store"),
        (["--strategy", "exec:"], "needs a command"),
        (["--regs", "0"], "from 1"),
        (["--regs", "16,x"], "'x'"),
        (["--regs", ""], "missing"),
        (["--regs", "64..16"], "rising"),
        (["--regs", "1..60000", "--remat", "none,const"], "configurations"),
        (["--regs", "65", "--target", "mali-valhall"], "64"),
        (["--schedule", "presure"], "pressure"),
        ([""], "empty path"),
        (["--jobs", "0"], "--jobs"),
        (["--timeout", "-1"], "timeout"),
        (["--shard", "0/2"], "--shard"),
        (["--shard", "3/2"], "--shard"),
        (["--verify", "exec", "--no-assign"], "assignment"),
        (["--verify", "exec", "--wide", "split"], "cannot be verified"),
    ],
)
def test_wrong_usage_is_refused_before_any_work(spillbench, db, flags, told):
    assert told in spillbench("run", STRAIGHT, *flags, status=2).stderr
    assert not db.exists()


@pytest.mark.parametrize("programs", [2, 30])
def test_merged_shards_equal_the_whole(spillbench, tmp_path, programs):
    spillbench("generate", "--count", programs, "--blocks", "8", "-o", "made")
    spillbench("run", "made", "-k", "12,50%", "--db", "whole.db", "--jobs", "1")
    for shard in (1, 2, 3):
        spillbench("run", "made", "-k", "12,50%", "--shard", f"{shard}/3", "--db", f"{shard}.db")
    parts = [len(results(tmp_path / f"{shard}.db")) for shard in (1, 2, 3)]
    spillbench("merge", "merged.db", "1.db", "2.db", "3.db")
    whole = results(tmp_path / "whole.db")
    assert results(tmp_path / "merged.db") == whole
    assert sum(parts) == len(whole) and min(parts) > 0


def test_progress_is_shown_on_a_terminal(program, tmp_path):
    reading, writing = pty.openpty()
    subprocess.run([program, "run", STRAIGHT], cwd=tmp_path, stderr=writing, check=True)
    os.close(writing)
    assert b" cells" in os.read(reading, 65536)
    os.close(reading)


def test_reproduce_needs_no_shader_or_tool(spillbench, db, tmp_path):
    shutil.copytree(CASES, tmp_path / "cases")
    spillbench("run", "cases", "-s", "braun-hack", "-k", "3,60%", "-t", "generic,apple-agx")
    shutil.rmtree(tmp_path / "cases")
    before = db.read_bytes()
    assert "52 equal, 0 different" in spillbench("reproduce", db, env={"PATH": ""}).stdout
    assert db.read_bytes() == before


@pytest.mark.parametrize(("bound", "wrote"), [(0, 0), (4000000000, 1)])
def test_a_row_says_whether_the_shader_wrote_anything(spillbench, db, tmp_path, bound, wrote):
    (tmp_path / "a.comp").write_text(
        "#version 450\nlayout(binding = 0) buffer B { uint d[]; };\n"
        "layout(push_constant) uniform P { uint bound; };\n"
        "void main() { if (gl_LocalInvocationIndex < bound) d[0] = 1; }\n"
    )
    (tmp_path / "a.comp.ini").write_text(f"[push]\n0 = u32 {bound}\n")
    spillbench("run", "a.comp", *ONE)
    assert column(db, "SELECT wrote_output FROM results") == [wrote]


def test_a_new_comment_keeps_the_cells_and_moves_the_lines(spillbench, db, tmp_path):
    shader = "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = gl_FragCoord; }\n"
    (tmp_path / "a.frag").write_text(shader)
    spillbench("run", "a.frag", "-s", "braun-hack", "-k", "8")
    (tmp_path / "a.frag").write_text("// new\n" + shader)
    assert "0 measured now" in spillbench("run", "a.frag", "-s", "braun-hack", "-k", "8").stdout
    [cell] = column(db, "SELECT id FROM results")
    assert "line=4" in spillbench("import", "--cell", cell).stdout


def test_a_locale_with_a_decimal_comma_changes_nothing(spillbench, tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de"], check=True)
    german = {**os.environ, "LOCPATH": str(tmp_path), "LC_ALL": "de"}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "1"], env=german) == b"1,0"
    shown = []
    for name, environment in {"c.db": os.environ, "de.db": german}.items():
        axes = ["-k", "62.5%,80%", "-s", "braun-hack,everywhere", "--timeout", "30.5"]
        spillbench("run", "post-processing/tone-map.frag", *axes, "--db", name, env=environment)
        spillbench("plot", "pressure", "--db", name, env=environment)
        plot = re.findall(r" d='[^']*'", (tmp_path / "pressure.svg").read_text())
        table = spillbench("table", "ranking", "-f", "csv", "--db", name, env=environment).stdout
        shown.append((results(tmp_path / name), plot, table))
    assert shown[0] == shown[1] and all(shown[0])


@pytest.mark.parametrize("folder", ["two words", "déjà", "-dash", "file:x?y#z%20", "it's"])
def test_any_name_serves_as_a_path(spillbench, tmp_path, root, folder):
    shutil.copytree(CASES, tmp_path / folder)
    shutil.copy(root / "ir/targets/generic.ini", tmp_path / folder / "target.ini")
    (tmp_path / folder / "e.ini").write_text(
        "[corpus]\npath = straight-line.sir\n[axes]\ntarget = target.ini\n"
    )
    spillbench("run", f"--experiment={folder}/e.ini", f"--db={folder}/a.db", *ONE)
    rows = query(tmp_path / folder / "a.db", "SELECT shader, application, traffic FROM results")
    assert rows == [(f"{folder}/straight-line.sir", folder, 4)]
    assert "1 equal" in spillbench("reproduce", "--", f"{folder}/a.db").stdout
