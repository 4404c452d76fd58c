"""Plots: their formats, the data in them, and names that stay text."""

import re
import subprocess
from xml.etree import ElementTree

import pytest
from support.studies import ODD_NAMES, make_study, odd_cells

KINDS = ["sweep", "pressure", "occupancy", "profile", "scatter", "bars", "pareto"]


def texts(path):
    elements = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return "\n".join("".join(element.itertext()).strip() for element in elements)


def plotted(spillbench, tmp_path, *arguments):
    """The points of each series of the first panel, from the kept script."""
    spillbench("plot", *arguments, "--keep", "-o", "plot.svg")
    data = (tmp_path / "plot.gp").read_text().split("$data << END\n")[1].split("END")[0]
    return {
        name: [tuple(map(float, line.split())) for line in points.strip().splitlines()]
        for name, points in re.findall(r'# "(.*)"\n([^#]*)', data)
    }


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_from_a_real_run(spillbench, root, tmp_path, kind):
    spillbench("run", root / "tests/cases", "--regs", "4,5")
    for ending, start in (("svg", b"<?xml"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF")):
        spillbench("plot", kind, "-o", f"out/a plot.{ending}")
        assert (tmp_path / f"out/a plot.{ending}").read_bytes().startswith(start)
    assert "braun-hack" in texts(tmp_path / "out/a plot.svg")


@pytest.mark.parametrize("kind", KINDS)
def test_odd_names_stay_text(spillbench, tmp_path, kind):
    make_study(spillbench, tmp_path / "spillbench.db", odd_cells())
    for pair in zip(ODD_NAMES[::2], ODD_NAMES[1::2], strict=True):
        spillbench("plot", kind, "--strategy", pair[0], "--strategy", pair[1], "-o", "plot.svg")
        shown = ODD_NAMES if kind == "bars" else pair
        assert [name for name in shown if name not in texts(tmp_path / "plot.svg")] == []
    assert not (tmp_path / "marker").exists()


def test_the_points_follow_from_the_cells(spillbench, tmp_path):
    cells = {
        ("a", 16): {"p/1": 9, "p/2": 19, "p/large": "infeasible"},
        ("b", 16): {"p/1": 19, "p/2": 19, "p/large": "infeasible"},
        ("a", 24): {"p/1": 0, "p/2": 4, "p/large": 900},
        ("b", 24): {"p/1": 2, "p/2": 4, "p/large": 900},
    }
    make_study(spillbench, tmp_path / "spillbench.db", cells)
    sweep = plotted(spillbench, tmp_path, "sweep")
    assert sweep == {"a": [(16, 14), (24, 2)], "b": [(16, 19), (24, 3)]}
    again = subprocess.run(["gnuplot", "plot.gp"], cwd=tmp_path, capture_output=True, check=True)
    assert again.stdout == (tmp_path / "plot.svg").read_bytes()
    # At k = 24 all three shaders count: the cube root of 3 x 1 x 1.
    ratios = plotted(spillbench, tmp_path, "sweep", "--baseline", "a")["b"]
    assert ratios == [(16, pytest.approx(2**0.5)), (24, pytest.approx(3 ** (1 / 3)))]
    assert plotted(spillbench, tmp_path, "bars", "--baseline", "b") == {
        "a": [(0, pytest.approx(0.5**0.5))]
    }
    profile = plotted(spillbench, tmp_path, "profile")
    assert (1, 100) in profile["a"] and {(1, 50), (2, 50), (2, 100)} <= set(profile["b"])
    assert plotted(spillbench, tmp_path, "bars")["b"] == [(0, pytest.approx(2**0.5))]
    assert plotted(spillbench, tmp_path, "scatter", "b", "a")["b"] == [(10, 20), (20, 20)]


def test_a_strategy_keeps_its_colour_with_options_and_bare_drops_the_title(spillbench, tmp_path):
    cells = {(strategy, 16): {"p/1": 1} for strategy in ("priced", "priced:effort=9")}
    make_study(spillbench, tmp_path / "spillbench.db", cells)
    styles = set()
    for strategy, _ in cells:
        spillbench("plot", "sweep", strategy, "--keep", "--bare")
        styles |= set(re.findall("set style line 1 .*", (tmp_path / "sweep.gp").read_text()))
    assert len(styles) == 1 and "against" not in texts(tmp_path / "sweep.svg")


def test_pareto_counts_the_schedule_where_it_compares_schedules(spillbench, tmp_path):
    times = {"traffic": 1, "analysis_ns": 1000, "strategy_ns": 2000, "assign_ns": 3000}
    cells = {
        ("a", 16, schedule): {"p/1": {**times, "schedule_ns": ns}}
        for schedule, ns in (("source", 0), ("search", 8000))
    }
    make_study(spillbench, tmp_path / "spillbench.db", cells)  # Two instructions each.
    assert plotted(spillbench, tmp_path, "pareto", "--schedule", "search") == {"a": [(3, 1)]}
    assert plotted(spillbench, tmp_path, "pareto", "--across", "schedule") == {
        "a, schedule source": [(3, 1)],
        "a, schedule search": [(7, 1)],
    }


def test_too_many_strategies_are_refused_and_the_page_goes_without(spillbench, tmp_path):
    make_study(
        spillbench, tmp_path / "spillbench.db", {(f"s{i}", 16): {"p/1": i} for i in range(49)}
    )
    assert "48 fit" in spillbench("plot", "sweep", status=1).stderr
    assert "No sweep plot" in spillbench("report", "--html").stdout


def test_pressure_picks_a_shader_that_spills_and_names_it(spillbench, tmp_path):
    make_study(spillbench, tmp_path / "spillbench.db", {("a", 16): {"p/1": 0, "p/10": 5, "p/2": 0}})
    assert "p/10, k = 16" in spillbench("plot", "pressure").stdout
    assert "p/1, k = 16" in spillbench("plot", "pressure", "p/1").stdout


def test_without_spills_or_without_gnuplot_it_says_why(spillbench, tmp_path):
    make_study(spillbench, tmp_path / "spillbench.db", {("a", 16): {"p/1": 0}})
    assert "nothing spills" in spillbench("plot", "profile", status=1).stderr
    assert "gnuplot-nox" in spillbench("plot", "sweep", status=1, env={"PATH": "/none"}).stderr
    assert not list(tmp_path.glob("*.svg"))
