"""Experiment files: axes, filters and typos."""

import shutil

import pytest
from sweeps import CASES, STRAIGHT, column, query


@pytest.fixture
def db(tmp_path):
    return tmp_path / "spillbench.db"


@pytest.fixture
def experiment(spillbench, tmp_path):
    """Runs a text that lies in another folder than the corpus and the current one."""
    shutil.copytree(CASES, tmp_path / "cases")
    (tmp_path / "plans").mkdir()

    def run(text, *flags, status=0):
        (tmp_path / "plans" / "e.ini").write_bytes(text.encode())
        return spillbench("run", "--experiment", "plans/e.ini", *flags, status=status)

    return run


AXES = """[corpus]
path = ../cases/straight-line.sir
[axes]
strategy = braun-hack:store=late|def, exit-weight=0..20:10, linear-scan
strategy = linear-scan   ; twice is once
regs = 2..4, 3
remat = none, const
"""


def test_axes_multiply_and_a_dry_run_counts_them(experiment, db):
    assert ": 42 cells" in experiment(AXES, "--dry-run").stdout
    assert not db.exists()
    experiment(AXES)
    assert query(db, "SELECT DISTINCT shader, count(*) FROM results") == [
        ("cases/straight-line.sir", 42)
    ]
    assert set(column(db, "SELECT strategy FROM results")) == {"linear-scan"} | {
        f"braun-hack:exit-weight={weight}{store}"
        for weight in (0, 10, 20)
        for store in ("", ",store=def")
    }


def test_a_file_as_windows_saves_it(experiment):
    saved = "\ufeff" + AXES.replace("[axes]", "\n[Axes]").replace("regs =", "\tREGS=").replace(
        "\n", "\r\n"
    )
    assert ": 42 cells" in experiment(saved, "--dry-run").stdout


def test_a_value_may_stand_in_quotes(experiment):
    assert (
        ": 42 cells" in experiment(AXES.replace("none, const", '"none, const"'), "--dry-run").stdout
    )


def test_flags_replace_the_settings_of_the_file(experiment):
    assert ": 14 cells" in experiment(AXES, "--regs", "8", "--dry-run").stdout


def test_k_as_a_share_of_the_pressure_is_rounded_down_but_feasible(spillbench, db):
    # The pressure is 5, and an instruction reads 2.
    spillbench("run", STRAIGHT, "--strategy", "braun-hack", "--regs", "10%,70%..100%:15")
    assert column(db, "SELECT regs FROM results ORDER BY regs") == [2, 3, 4, 5]


@pytest.mark.parametrize(
    ("filters", "names"),
    [
        ("match = *-loop.sir\nexclude = cold*", ["last-use-in-loop", "through-loop"]),
        (
            "match = cases/l*\nmatch = wide-values.sir",
            ["last-use-in-loop", "lost-copy", "wide-values"],
        ),
        ("min-pressure = 11", ["many-accumulators", "wide-values"]),
        ("min-pressure = 6\nmax-pressure = 11", ["wide-values"]),
        ("min-instructions = 35", ["many-accumulators"]),
        ("match = [sm]*.sir\nmax-instructions = 13", ["straight-line"]),
    ],
)
def test_filters(experiment, db, filters, names):
    experiment(f"[corpus]\npath = ../cases\n[filter]\n{filters}\n", "--regs", "8")
    assert column(db, "SELECT DISTINCT shader FROM results ORDER BY 1") == [
        f"cases/{name}.sir" for name in names
    ]


def test_the_filter_by_stage(experiment, db, tmp_path):
    for stage in ("vert", "frag"):
        (tmp_path / f"a.{stage}").write_text("#version 450\nvoid main() {}\n")
    experiment("[corpus]\npath = ../a.vert, ../a.frag\n[filter]\nstage = fragment\n")
    assert column(db, "SELECT DISTINCT shader FROM results") == ["a.frag"]


def test_a_sample_follows_from_its_seed(experiment, tmp_path):
    samples = []
    for at, seed in enumerate((1, 1, 2)):
        experiment(
            f"[corpus]\npath = ../cases\n[filter]\nsample = 5\nseed = {seed}\n",
            "-k",
            "8",
            "--db",
            f"{at}.db",
        )
        samples.append(set(column(tmp_path / f"{at}.db", "SELECT shader FROM results")))
    assert samples[0] == samples[1] != samples[2] and {len(sample) for sample in samples} == {5}


def test_filters_that_leave_nothing_are_an_error(experiment):
    assert "filters" in experiment("[filter]\nmatch = nothing\n", status=1).stderr


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("[axes]\nstratgy = everywhere", "'strategy'"),
        ("[axis]\nregs = 8", "'axes'"),
        ("[axes]\nstrategy = linear-scn", "'linear-scan'"),
        ("[axes]\nstrategy = braun-hack:store=late|cheeper", "'cheaper'"),
        ("[axes]\ntarget = mali-valhal", "'mali-valhall'"),
        ("[filter]\nstage = fragg", "'frag'"),
        ("[filter]\nregs = 8", "[axes]"),
        ("\nregs = 8", "[axes]"),
        ("[axes]\nregs =", "no value"),
        ("[axes]\nregs = 1..99999999999", "configurations"),
        ("[axes]\nregs = 65\ntarget = mali-valhall", "64"),
        ("[corpus]\npath = signal, ../cases, ../csaes", "nearest is '../cases'"),
        ("[corpus]\ninclude = signal", "'signal'"),
        ("[run]\nrepeat = many", "whole number"),
    ],
)
def test_a_typo_is_refused_with_its_line_before_any_work(experiment, db, text, told):
    message = experiment(text, status=1).stderr
    assert "plans/e.ini:2: " in message and told in message
    assert not db.exists()
