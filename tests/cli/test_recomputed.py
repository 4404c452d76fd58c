"""The tables of a real sweep, against figures computed again from the `results` view."""

import subprocess
from collections import defaultdict
from statistics import geometric_mean

import pytest
from support.studies import csv_rows, rows_of

STRATEGIES = ["braun-hack", "linear-scan", "priced"]
BUDGETS = [2, 7, 12]
FIGURES = {
    "traffic": lambda cell: cell["traffic"],
    "cycles": lambda cell: cell["cycles"],
    "total_cost": lambda cell: cell["cost"] + cell["schedule_cost"],
    "executed_fills": lambda cell: (
        cell["executed_fills"] if (cell["reached"] or 0) >= 0.5 else None
    ),
}


@pytest.fixture(scope="module")
def database(program, tmp_path_factory):
    """Twelve programs in applications of unequal size. Some never spill, and k = 2 fits few."""
    folder = tmp_path_factory.mktemp("sweep")
    for seed, application in enumerate("aaaaaabbbbcc", 1):
        shape = ["--seed", seed, "--blocks", 1 + seed, "--pressure", 2 * seed, "--width", 1]
        output = folder / "in" / application / f"{seed}.sir"
        subprocess.run([program, "generate", *map(str, shape), "-o", output], check=True)
    axes = ["-s", ",".join(STRATEGIES), "-k", ",".join(map(str, BUDGETS))]
    run = [program, "run", "in", *axes, "--schedule", "source,pressure,search"]
    subprocess.run(run, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder / "spillbench.db"


def cells_of(database, strategy, k, schedule="pressure", where="true"):
    rows = rows_of(database, f"SELECT * FROM results WHERE status = 'ok' AND {where}")
    wanted = (strategy, k, schedule)
    return {r["shader"]: r for r in rows if (r["strategy"], r["regs"], r["schedule"]) == wanted}


def shaders_used(columns, figure):
    shared = set.intersection(*map(set, columns))
    figures = {shader: [figure(column[shader]) for column in columns] for shader in shared}
    return [shader for shader, values in figures.items() if None not in values and any(values)]


def ratios(pairs):
    """The mean and the ratio of totals, from (application, a, b) for each shader."""
    within = defaultdict(list)
    for application, a, b in pairs:
        within[application].append((1 + a) / (1 + b))
    mean = geometric_mean(map(geometric_mean, within.values()))
    return mean, sum(a for _, a, _ in pairs) / sum(b for _, _, b in pairs)


def ratios_of(a, b, shaders, figure):
    return ratios([(a[s]["application"], figure(a[s]), figure(b[s])) for s in shaders])


def shown(row):
    return pytest.approx((float(row["ratio"]), float(row["of totals"])), abs=5.1e-4)


@pytest.mark.parametrize("metric", FIGURES)
@pytest.mark.parametrize(
    ("filters", "where"),
    [
        ([], "true"),
        (["--application", "b,c"], "application != 'a'"),
        (["--exclude-application", "b"], "application != 'b'"),
    ],
)
def test_ranking_and_headline(spillbench, database, metric, filters, where):
    options = [*filters, "--db", database, "--schedule", "pressure", "-m", metric, "-f", "csv"]
    ranking, headline = (
        csv_rows(spillbench("table", name, *options, "--baseline", "linear-scan"))
        for name in ("ranking", "headline")
    )
    ranking = {(row["budget"], row["strategy"]): row for row in ranking}
    headline = {row["strategy"]: row for row in headline}
    for k in BUDGETS[1:]:
        columns = {s: cells_of(database, s, k, where=where) for s in STRATEGIES}
        shaders = shaders_used(columns.values(), FIGURES[metric])
        assert int(headline["shaders used"][f"k = {k}"]) == len(shaders)
        for strategy, column in columns.items():
            mean, totals = ratios_of(column, columns["linear-scan"], shaders, FIGURES[metric])
            assert (mean, totals) == shown(ranking[f"k = {k}", strategy])
            assert headline[strategy][f"k = {k}"] == f"{mean:.2f} ({totals:.2f})"


def test_the_distance_to_the_bound_and_the_time(spillbench, database):
    options = ["--db", database, "--schedule", "source", "-k", 7, "-f", "csv"]
    gap, times = (csv_rows(spillbench("table", name, *options)) for name in ("gap", "strategies"))
    columns = {strategy: cells_of(database, strategy, 7, "source") for strategy in STRATEGIES}
    shaders = shaders_used(columns.values(), lambda cell: cell["cost"])
    bounds = [columns["priced"][shader]["lower_bound"] for shader in shaders]
    assert len(gap) == len(STRATEGIES)
    for row, timed in zip(gap, times, strict=True):
        cells = [columns[row["strategy"]][shader] for shader in shaders]
        pairs = [(c["application"], c["cost"], b) for c, b in zip(cells, bounds, strict=True)]
        assert ratios(pairs) == shown(row) and ratios(pairs) == shown(timed)
        worst = max((1 + cost) / (1 + bound) for _, cost, bound in pairs)
        assert float(row["worst cell"]) == pytest.approx(worst, abs=5.1e-4)
        ns = sum(cell["analysis_ns"] + cell["strategy_ns"] for cell in cells)
        assert int(timed["ns/instruction"]) == round(ns / sum(c["instructions"] for c in cells))


def test_search_against_the_better_of_two_schedules(spillbench, database):
    sides = ["braun-hack@schedule=source+pressure", "priced@schedule=search"]
    options = ["--db", database, "-k", "7,12", "-m", ",".join(FIGURES), "--summary", "-f", "csv"]
    rows = csv_rows(spillbench("compare", *sides, *options))
    assert len(rows) == 2 * len(FIGURES)
    taken = set()
    for row in rows:
        k, figure = int(row["budget"].split()[-1]), FIGURES[row["metric"]]
        source, pressure = (cells_of(database, "braun-hack", k, s) for s in ("source", "pressure"))
        before = {s: min(source[s], pressure[s], key=FIGURES["total_cost"]) for s in source}
        taken |= {cell["schedule"] for cell in before.values()}
        after = cells_of(database, "priced", k, "search")
        shaders = shaders_used([before, after], figure)
        assert ratios_of(after, before, shaders, figure) == shown(row)
        assert (int(row["shaders"]), int(row["left out"])) == (len(shaders), 12 - len(shaders))
        assert int(row["hurt"]) == sum(figure(after[s]) > figure(before[s]) + 1e-9 for s in shaders)
    assert taken == {"source", "pressure"}
