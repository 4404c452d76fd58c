"""`compare`, against the answer of shader-db's own script."""

import pytest
from support.studies import make_study

BEFORE = {f"p/{i}": traffic for i, traffic in enumerate((100, 200, 300, 400, 500))}
AFTER = {f"p/{i}": traffic for i, traffic in enumerate((90, 180, 310, 350, 500))}
KNOWN_ANSWER = [
    "total traffic in shared programs: 1500 -> 1430 (-4.67%)",
    "traffic in affected programs: 1000 -> 930 (-7.00%)",
    "helped: 3\nHURT: 1",
    "helped stats (abs) min: 10 max: 50 mean: 26.67 median: 20",
    "helped stats (rel) min: 10.00% max: 12.50% mean: 10.83% median: 10.00%",
    "traffic value: -57.28 22.28",
    "traffic %-change: -18.72% 4.13%\nInconclusive",
]


@pytest.fixture
def compare(spillbench, tmp_path):
    def run(before, after, *options, status=0):
        make_study(spillbench, tmp_path / "spillbench.db", {("a", 16): before, ("b", 16): after})
        return spillbench("compare", "a", "b", *options, status=status).stdout

    return run


def test_the_known_answer_for_strategies_configurations_and_databases(spillbench, tmp_path):
    cells = {("a", 16): BEFORE, ("b", 16): AFTER, ("a", 24): AFTER}
    make_study(spillbench, tmp_path / "spillbench.db", cells)
    make_study(spillbench, tmp_path / "new.db", {("a", 16): AFTER})
    for sides in ("a b", "a@regs=16 a@regs=24", "@regs=16 @regs=24", "spillbench.db new.db"):
        report = spillbench("compare", *sides.split()).stdout
        assert [line for line in KNOWN_ANSWER if line not in report] == []
        assert report.count("total traffic") == 1
    assert "no match: b, k = 16; a, k = 24." in report


def test_failed_and_missing_cells_are_left_out_of_both_sides_and_named(compare):
    before = {**BEFORE, "p/crashes": 9000, "p/vanishes": 9000, "p/recovers": "timeout"}
    report = compare(before, {**AFTER, "p/crashes": "crash", "p/recovers": 1, "q/new": 1})
    assert [line for line in KNOWN_ANSWER if line not in report] == []
    assert "LOST: 2\nGAINED: 2" in report
    assert [line.split()[3:] for line in report.splitlines()[-4:]] == [
        ["p/crashes", "lost", "ok", "crash"],
        ["p/vanishes", "lost", "ok", "missing"],
        ["p/recovers", "gained", "timeout", "ok"],
        ["q/new", "gained", "missing", "ok"],
    ]


@pytest.mark.parametrize(
    ("after", "status"),
    [
        (AFTER, 0),
        (BEFORE, 0),
        ({**BEFORE, "p/0": 101}, 1),
        ({**BEFORE, "p/0": 50, "p/4": 560}, 1),  # only the total is worse
        ({**BEFORE, "p/0": 150, "p/4": 440}, 1),  # only the mean is worse
        ({**AFTER, "p/2": "invalid"}, 1),
    ],
)
def test_fail_on_regression(compare, after, status):
    compare(BEFORE, after, "--fail-on-regression", status=status)


def test_a_comparison_of_nothing_does_not_pass(compare, spillbench, tmp_path):
    compare(BEFORE, {name: {"cycles": None} for name in BEFORE}, "-m", "cycles", status=1)
    make_study(spillbench, tmp_path / "moved.db", {("a", 16): {"elsewhere/1": 1}})
    done = spillbench("compare", "spillbench.db", "moved.db", status=1)
    assert "no shader in common" in done.stderr


@pytest.mark.parametrize(
    ("change", "count", "verdict"),
    [(-10, 4, "traffic: helped"), (10, 4, "traffic: HURT"), (10, 3, "Too few")],
)
def test_verdicts(compare, change, count, verdict):
    after = {
        name: traffic * (1 + change / 100 * (traffic <= 100 * count))
        for name, traffic in BEFORE.items()
    }
    assert verdict in compare(BEFORE, after, "--metric", "traffic")


def test_the_bootstrap_resamples_applications(compare):
    # Their ratios are 1/2 and 2, and a quarter of the resamples draw either one twice.
    report = compare({"p/1": 3, "p/2": 7, "q/1": 0}, {"p/1": 1, "p/2": 3, "q/1": 1})
    assert "after to before: 1.000; of the totals: 0.500" in report
    assert "over 2 applications: 0.500 2.000" in report
    assert "rose from 0, and so have no %-change: 1" in report


def test_the_worst_regressions_come_first(compare):
    report = compare(BEFORE, {name: traffic + 50 for name, traffic in BEFORE.items()})
    assert report.split("worst regressions")[1].split()[3:7] == ["p/0", "100", "150", "+50.00%"]
