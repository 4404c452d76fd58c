"""Reports and tables, against figures worked out from the definitions."""

import math
import shlex
import shutil
import sqlite3

import pytest
from support.studies import ODD_NAMES, csv_rows, make_study, odd_cells


@pytest.fixture
def study(spillbench, tmp_path):
    return lambda cells: make_study(spillbench, tmp_path / "spillbench.db", cells)


def table(spillbench, *arguments):
    done = spillbench("table", *arguments, "--format", "csv")
    return csv_rows(done), " ".join(done.stderr.split())


def test_the_ratio_is_a_mean_within_applications_and_then_across_them(spillbench, study):
    a = {"p/1": 1, "p/2": 3, "p/3": 0, "q/1": 9, "q/none": 0, "q/crash": 50, "q/missing": 1}
    b = {"p/1": 7, "p/2": 7, "p/3": 7, "q/1": 19, "q/none": 0, "q/crash": "crash"}
    study({("b", 16): b, ("a", 16): a})
    rows, notes = table(spillbench, "ranking")
    assert [(row["strategy"], row["shaders"]) for row in rows] == [("a", "4"), ("b", "4")]
    # In p the cube root of 4 x 2 x 8, and in q 2.
    assert float(rows[1]["ratio"]) == pytest.approx(math.sqrt(4 * 2), abs=5e-4)
    assert float(rows[1]["of totals"]) == pytest.approx(40 / 13, abs=5e-4)
    assert "4 shaders used; left out: 1 with no traffic, 2 failed or missing" in notes
    assert "q/crash" in spillbench("report").stdout


def test_each_k_has_its_own_shaders_in_the_order_of_k(spillbench, study):
    study(
        {
            ("a", 128): {"p/1": {"pressure_before": 77}, "p/2": 0},
            ("a", 24): {"p/1": 2, "p/2": 3},
            ("a", 8): {"p/1": 10, "p/2": "infeasible"},
        }
    )
    rows, notes = table(spillbench, "ranking")
    assert [(row["budget"], row["traffic"]) for row in rows] == [("k = 8", "10"), ("k = 24", "5")]
    assert "k = 128: nothing spills (the peak pressure is 77)" in notes


def test_the_headline_has_one_baseline_and_counts_what_it_leaves_out(spillbench, study):
    study(
        {
            ("a", 16): {"p/1": 3, "p/2": "infeasible", "p/3": 0},
            ("b", 16): {"p/1": 1, "p/2": "infeasible", "p/3": 0},
            ("llvm-greedy", 16): {"p/1": 0, "p/2": "infeasible", "p/3": 0},
            ("a", 24): {"p/1": 2, "p/2": 1, "p/3": "timeout"},
            ("b", 24): {"p/1": 2, "p/2": 2, "p/3": 1},
            ("a", 64): {"p/1": 0, "p/2": 0, "p/3": 0},
        }
    )
    done = spillbench("table", "headline", "--format", "markdown", "--bare")
    assert done.stdout.splitlines() == [
        "| strategy | k = 16 | k = 24 |",
        "|---|--:|--:|",
        "| llvm-greedy\\* | 0.50 (0.00) | - |",
        "| b | 1.00 (1.00) | 1.00 (1.00) |",
        "| a | 2.00 (3.00) | 0.82 (0.75) |",
        "| baseline's total | 1 | 4 |",
        "| shaders used | 1 | 2 |",
        "| left out: all zero | 1 | 0 |",
        "| left out: infeasible | 1 | 0 |",
        "| left out: failed | 0 | 1 |",
    ]
    assert "k = 64: nothing spills" in done.stderr and "outside our checker" in done.stderr


def test_a_default_run_prints_one_screen(spillbench):
    spillbench("generate", "--blocks", 2, "--pressure", 80, "--width", 1, "-o", "crowded.sir")
    lines = spillbench("run", "crowded.sir").stdout.splitlines()
    assert len(lines) <= 30 and any(line.startswith("braun-hack ") for line in lines)


def test_filters_take_the_lists_and_ranges_of_run(spillbench, study):
    strategies = ("a", "braun-hack", "braun-hack:store=def", "z")
    study({(strategy, k): {"p/1": 1} for strategy in strategies for k in (8, 16, 24, 32)})
    rows, _ = table(spillbench, "ranking", "-s", "a,braun-hack:store=late|def", "-k", "16..32:16")
    expected = [(f"k = {k}", strategy) for k in (16, 32) for strategy in strategies[:3]]
    assert [(row["budget"], row["strategy"]) for row in rows] == expected


def test_spilled_scalars_are_not_passed_over(spillbench, study):
    study({(s, 16): {"p/1": {"scalar_traffic": words}} for s, words in (("a", 1), ("b", 3))})
    report = spillbench("report").stdout
    assert "only scalars spill" in report and "nothing spills" not in report
    assert "2.00 (3.00)" in report.split("== scalar_traffic")[1]


def test_more_waves_rank_first(spillbench, study):
    study({("a", 16): {"p/1": {"waves": 1}}, ("b", 16): {"p/1": {"waves": 3}}})
    rows, _ = table(spillbench, "ranking", "--metric", "waves")
    assert [(row["strategy"], row["ratio"]) for row in rows] == [("b", "1.000"), ("a", "0.500")]


def test_the_better_schedule_is_by_total_cost_and_never_hides_a_failure(spillbench, study):
    dear = {"traffic": 1, "schedule_cost": 9}
    source = {"p/1": 5, "p/2": 7, "p/3": "infeasible", "p/4": 1, "p/5": 1}
    pressure = {"p/1": dear, "p/2": 2, "p/3": 3, "p/4": {"status": "crash", "traffic": None}}
    study({("a", 16, "source"): source, ("a", 16): pressure, ("b", 16): pressure})
    done = spillbench("export", "--csv", "--schedule", "source+pressure")
    assert [(row["schedule"], row["status"], row["traffic"]) for row in csv_rows(done)] == [
        ("source", "ok", "5"),
        ("pressure", "ok", "2"),
        ("pressure", "ok", "3"),
        ("pressure", "crash", ""),
    ]
    assert "b, k = 16 has no cells under source" in done.stderr


def test_disagreeing_ratios_are_pointed_out(spillbench, study):
    study({("a", 16): {"p/1": 0, "p/2": 1100}, ("b", 16): {"p/1": 9, "p/2": 1000}})
    assert "a is better by the mean, b by the totals" in spillbench("report").stdout


def test_the_gap_says_where_it_has_only_a_bound(spillbench, study):
    def solved(cost, bound):
        return {"p/1": {"traffic": cost, "lower_bound": bound}}

    study(
        {
            ("optimal", 16): solved(9, 9),
            ("a", 16): {"p/1": 14},
            ("llvm-greedy", 16): {"p/1": 19},
            ("optimal", 24): solved(5, 4),
            ("a", 24): {"p/1": 9},
        }
    )
    rows, notes = table(spillbench, "gap")
    assert [(r["strategy"], r["against"], r["ratio"], r["proven optimal"]) for r in rows] == [
        ("optimal", "optimum", "1.000", "1"),
        ("a", "optimum", "1.500", "0"),
        ("llvm-greedy*", "optimum", "2.000", "0"),
        ("optimal", "bound", "1.200", "0"),
        ("a", "bound", "2.000", "0"),
    ]
    assert "outside our checker" in notes


def test_time_is_per_instruction_and_counts_the_analyses(spillbench, study):
    times = {"analysis_ns": 100, "strategy_ns": 300, "assign_ns": 600}
    cells = {"p/1": {"traffic": 1, "lower_bound": 1, "schedule_ns": 70, **times}}
    study({("optimal", 16): cells, ("optimal", 16, "search"): cells})
    (row, _), _ = table(spillbench, "strategies")  # The function has two instructions.
    assert (row["ns/instruction"], row["with assignment"]) == ("200", "500")
    assert row["schedule alone"] == "35"


def test_the_k_with_the_fewest_cycles(spillbench, study):
    cycles = {"a": (99, 49, 199), "b": (7, 7, 7)}
    study({(s, k): {"p/1": {"cycles": cycles[s][k // 16 - 1]}} for s in "ab" for k in (48, 16, 32)})
    rows, _ = table(spillbench, "cycles")
    assert [(r["best k"], r["ratio to largest k"]) for r in rows] == [
        ("32", "0.250"),
        ("16", "1.000"),
    ]


def test_the_papers_table_counts_only_shaders_that_were_half_reached(spillbench, study):
    def ran(loads, stores):
        cell = {"executed_fills": loads, "executed_spills": stores, "inputs_supplied": 1}
        barely = {**cell, "executed_fills": 1e6, "reached": 0.49}
        return {"p/1": {**cell, "reached": 0.5}, "p/barely": barely, "p/endless": 5}

    study(
        {
            ("colouring", 16): ran(40, 4),
            ("braun-hack", 16): ran(10, 6),
            ("linear-split", 16): ran(20, 8),
        }
    )
    rows, notes = table(spillbench, "braun-hack")
    assert list(rows[0].values())[1:] == ["p", "1", "-50.00%", "-25.00%", "-75.00%", "+50.00%"]
    assert list(rows[-1].values())[3:] == ["-54.5%", "-61.5%", "-58.2%", "-41.9%"]
    assert "inputs supplied for 1 and seeded for 0" in notes
    assert "2 unfinished or under half reached" in notes


@pytest.mark.parametrize("name", ["braun-hack", "loop-header", "gap"])
def test_a_table_without_its_cells_gives_a_command_that_makes_them(spillbench, root, name):
    shader = root / "tests/cases/through-loop.sir"
    spillbench("run", shader, "--strategy", "everywhere", "--regs", 3, "--db", "my study.db")
    advice = spillbench("table", name, "--db", "my study.db", status=1).stderr.splitlines()[-1]
    spillbench("run", shader, "--regs", 3, *shlex.split(advice)[3:])
    assert "k = 3" in spillbench("table", name, "--db", "my study.db").stdout


def test_failures_by_cause_and_duplicates(spillbench, root, tmp_path):
    (tmp_path / "in").mkdir()
    for name in "ab":
        shutil.copy(root / "tests/cases/through-loop.sir", tmp_path / f"in/{name}.sir")
        (tmp_path / f"in/bad-{name}.sir").write_text(f"function {name} {{\n@entry\n ret %x\n}}\n")
    spillbench("run", "in", "--regs", 3, status=1)
    words = " ".join(spillbench("report").stdout.split())
    assert "2 inputs failed to import == inputs cause first input 2 " in words
    assert "in/b.sir in/a.sir" in words
    rows, _ = table(spillbench, "corpus")
    assert [rows[-1][key] for key in ("shaders", "duplicates", "failed")] == ["1", "1", "2"]


def test_runs_schedules_and_versions_are_kept_apart(spillbench, root, tmp_path):
    for schedule in ("source", "pressure"):
        spillbench(
            *("run", root / "tests/cases/through-loop.sir", "--strategy", "everywhere"),
            *("--regs", 3, "--schedule", schedule),
        )
    assert "schedule pressure" in table(spillbench, "ranking")[1]
    assert "schedule source" in table(spillbench, "ranking", "--run", 1)[1]
    rows, _ = table(spillbench, "ranking", "--all")
    assert [r["budget"] for r in rows] == ["k = 3, schedule source", "k = 3, schedule pressure"]
    rows, _ = table(spillbench, "ranking", "--all", "--across", "schedule")
    assert [r["budget"] for r in rows] == ["k = 3"] * 2 and "total_cost" in rows[0]

    with sqlite3.connect(tmp_path / "spillbench.db") as db:
        db.execute("UPDATE configurations SET code = 'older' WHERE id = 1")
    assert "different versions" in spillbench("report", "--all", status=1).stderr
    assert "different versions" in spillbench("report", "--all", "--mix-versions").stdout
    assert "different versions" in spillbench("compare", "@run=1", "@run=2").stdout
    spillbench("report", "--all", "--schedule", "source")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("report --db absent.db", 1, "no such database"),
        ("report --run 9", 1, "no run 9"),
        ("report --regs 17", 1, "it has '16'"),
        ("report --shader absent", 1, "no selected shader matches"),
        ("report --exclude-application p,z", 1, "no application 'z'"),
        ("report --exclude-application p", 1, "no shader passes"),
        ("report --exclude-shader absent", 1, "no selected shader matches"),
        ("report --schedule source+pressure", 1, "no schedule 'source'"),
        ("report --schedule +", 1, "no selected configuration"),
        ("report --baseline c", 1, "names none"),
        ("report --baseline @regs=16", 1, "names several"),
        ("report --metric executed_fills", 1, "no selected cell has"),
        ("table gap --metric cycles", 2, "takes no --metric"),
        ("plot profile --baseline a", 2, "takes no --baseline"),
        ("report --metric trafic", 2, "traffic"),
        ("report -o spillbench.db", 2, "overwrite the database"),
        ("table gapp", 2, "gap"),
        ("table gap --format word", 2, "latex"),
        ("plot sweep -o plot.jpg", 2, ".svg, .png or .pdf"),
        ("compare a c", 1, "no strategy 'c'"),
        ("compare a b --metric executed_traffic", 1, "no selected cell has"),
        ("export", 2, "--csv"),
        ("export --shader-db", 2, "choose one with --strategy"),
    ],
)
def test_refusals(spillbench, study, arguments, status, message):
    study({("a", 16): {"p/1": 1}, ("b", 16): {"p/1": 2}})
    assert message in spillbench(*arguments.split(), status=status).stderr


def test_odd_names_stay_text_in_tables(spillbench, study):
    study(odd_cells())
    rows, _ = table(spillbench, "ranking", "--regs", 16)
    assert [row["strategy"] for row in rows] == [n.replace("=1", "'=1") for n in ODD_NAMES]
    for name in ODD_NAMES:
        assert name in spillbench("report", "--strategy", name, "--application", name).stdout
    lines = spillbench("table", "corpus", "--format", "markdown").stdout.splitlines()
    assert len({line.replace("\\|", "").count("|") for line in lines if line[:1] == "|"}) == 1
    assert "<b>" not in "".join(lines) + spillbench("report", "--html").stdout
