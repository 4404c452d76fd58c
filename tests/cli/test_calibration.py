"""`table calibration` and `plot calibration`, on databases whose figures are given."""

import csv
import io
import os
import sqlite3
from contextlib import closing

from support.studies import insert, make_study

# Our registers and cycles, RADV's, and the instruction count.
SHADERS = {
    "game/a": (10, 100, 10, 50, 40),
    "game/b": (20, 200, 25, 100, 30),
    "game/c": (30, 300, 20, 100, 20),
    "game/d": (44, 400, 40, 800, 10),
    "real/mame/e": (8, 70, 16, 7, 5),
    "inference/matmul.comp": (9, 80, 18, 8, 5),
    "mame/below/f": (5, 5, None, None, 5),
}


def calibrated(spillbench, path, shaders=SHADERS, driver="radv 1"):
    cells = {name: {"pressure_after": row[0], "cycles": row[1]} for name, row in shaders.items()}
    make_study(spillbench, path, {("braun-hack", 256): cells})
    with closing(sqlite3.connect(path)) as db, db:
        for name, (_, _, registers, cycles, instructions) in shaders.items():
            query = "UPDATE functions SET instructions = ? WHERE identity = ? RETURNING id"
            [(function,)] = db.execute(query, (instructions, name)).fetchall()
            report = {"function_id": function, "target": "generic", "run_id": 1, "driver": driver}
            if registers:
                report.update(statistics="{}", scalar_demand=9, waves=4)
                report.update(vector_spills=0, scalar_spills=0)
                report.update(vector_demand=registers, cycles=cycles)
            else:
                report.update(message=f"{name}: RADV crashed")
            insert(db, "driver_reports", **report)


def agreement(spillbench, *flags):
    text = spillbench("table", "calibration", "--format", "csv", *flags).stdout
    return {tuple(row[:2]): row[2:] for row in csv.reader(io.StringIO(text))}


def test_correlations_and_errors_follow_their_definitions(spillbench, tmp_path):
    calibrated(spillbench, tmp_path / "spillbench.db")
    rows = agreement(spillbench)
    # Ranks 1 2 3 4 and 1 3 2 4: 1 - 6 * 2 / (4 * 15). The ratios are 1, 0.8, 1.5 and 1.1.
    assert [*map(float, rows["vector registers", "held out"])] == [4, 0.8, -0.8, 1.05, 15]
    # RADV's ranks are 1, 2.5, 2.5 and 4, which gives 4.5 / sqrt(5 * 4.5).
    assert [*map(float, rows["cycles", "held out"])] == [4, 0.949, -0.949, 2, 100]
    assert rows["vector registers", "tuning"] == ["2", "", "", "0.500", "50.0"]


def test_the_table_names_disagreements_and_what_is_left_out(spillbench, tmp_path):
    calibrated(spillbench, tmp_path / "spillbench.db")
    text = spillbench("table", "calibration", "--application", "game").stdout
    worst = [
        line.split()[-4] for line in text.split("disagreements")[1].splitlines() if "/" in line
    ]
    assert worst[:4] == ["game/c", "game/b", "game/d", "game/a"]
    assert "not with hardware" in " ".join(text.split())
    assert "mame/below/f: RADV crashed" in spillbench("table", "calibration").stdout


def test_a_later_run_does_not_hide_the_calibration(spillbench, tmp_path):
    calibrated(spillbench, tmp_path / "spillbench.db")
    before = agreement(spillbench)
    spillbench("run", "tiny.sir", "--regs", 4, "--strategy", "linear-scan")
    assert agreement(spillbench) == before
    refusal = spillbench("table", "calibration", "--run", 2, status=1).stderr
    assert "tiny.sir: RADV was not asked" in refusal


def test_the_plot_has_each_shader_in_both_panels(spillbench, tmp_path):
    calibrated(spillbench, tmp_path / "spillbench.db")
    spillbench("plot", "calibration", "--keep")
    script = (tmp_path / "calibration.gp").read_text().splitlines()
    for ours, our_cycles, theirs, their_cycles, _ in SHADERS.values():
        assert not theirs or {f"{theirs} {ours}", f"{their_cycles} {our_cycles}"} <= set(script)
    assert "held out: 0.80" in (tmp_path / "calibration.svg").read_text()


def test_a_merge_keeps_figures_over_failures(spillbench, tmp_path):
    calibrated(spillbench, tmp_path / "a.db")
    later = {**SHADERS, "game/a": (10, 100, None, None, 40), "game/b": (20, 200, 26, 100, 30)}
    calibrated(spillbench, tmp_path / "b.db", later)
    spillbench("merge", "spillbench.db", "a.db", "b.db", "a.db")
    with closing(sqlite3.connect(tmp_path / "spillbench.db")) as db:
        found = dict(db.execute("SELECT shader, vector_demand FROM radv"))
    assert found == {name: row[2] for name, row in SHADERS.items()} | {"game/b": 26}


def test_two_drivers_are_not_pooled(spillbench, tmp_path):
    calibrated(spillbench, tmp_path / "spillbench.db")
    with closing(sqlite3.connect(tmp_path / "spillbench.db")) as db, db:
        db.execute("UPDATE driver_reports SET driver = 'radv 2' WHERE vector_demand = 40")
    assert "two drivers" in spillbench("table", "calibration", status=1).stderr


def test_a_database_without_the_driver_names_the_command(spillbench, tmp_path):
    make_study(spillbench, tmp_path / "spillbench.db", {("braun-hack", 16): {"game/a": 1}})
    for command in ("table", "plot"):
        assert "`spillbench calibrate`" in spillbench(command, "calibration", status=1).stderr


def test_a_missing_driver_is_named_before_any_work(spillbench, tmp_path):
    without = os.environ | {"VK_ICD_FILENAMES": str(tmp_path / "none.json")}
    flags = ["--target", "generic", "--family", "navi21"]
    assert "mesa-vulkan-drivers" in spillbench("calibrate", *flags, env=without, status=1).stderr
    assert not (tmp_path / "spillbench.db").exists()
    assert "--family" in spillbench("calibrate", "--target", "generic", status=2).stderr
