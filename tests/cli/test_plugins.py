"""Strategies from shared objects and from commands."""

import shlex
import sys

import pytest
from sweeps import CASES, ROOT, STRAIGHT, build_plugin, column, query

UNRULY = ROOT / "tests" / "cli" / "unruly_plugin.c"
SPILL_ALL = f"exec:{sys.executable} {shlex.quote(str(ROOT / 'examples' / 'spill_all.py'))}"


@pytest.fixture(scope="module")
def unruly(tmp_path_factory):
    return build_plugin(UNRULY, tmp_path_factory.mktemp("plugin") / "unruly.so")


@pytest.fixture
def db(tmp_path):
    return tmp_path / "spillbench.db"


def test_the_example_plugin_passes_both_checkers(spillbench, db, tmp_path):
    plugin = build_plugin(ROOT / "examples" / "least_used.c", tmp_path / "least_used.so")
    spillbench("generate", "--count", "30", "--blocks", "12", "-o", "made")
    axes = [
        "-s",
        "least-used:weigh=frequency|count",
        "-k",
        "1%,50%,100%",
        "-t",
        "generic,apple-agx",
    ]
    spillbench("run", CASES, "made", "--plugin", plugin.name, *axes, "--no-execute")
    assert column(db, "SELECT DISTINCT status FROM results") == ["ok"]
    assert "weigh=frequency" in spillbench("list", "--plugin", plugin).stdout


def test_the_example_command_loads_before_every_read(spillbench, db):
    spillbench("run", CASES, "--strategy", SPILL_ALL, "--regs", "1%")
    assert query(db, "SELECT spills, fills FROM results WHERE shader = ?", str(STRAIGHT)) == [
        (6, 9)
    ]


@pytest.mark.parametrize(
    ("behaviour", "status", "told"),
    [
        ("crash", "crash", "signal 6"),
        ("spin", "timeout", "0.5 seconds"),
        ("sleep", "timeout", "0.5 seconds"),
        ("eat", "crash", "32 MB"),
        ("exit", "crash", "status 0"),
        ("refuse", "crash", "not today"),
        ("narrow", "invalid", "@entry"),
        ("nothing", "invalid", "@entry"),
        ("stray", "invalid", "value"),
    ],
)
def test_a_failing_plugin_costs_its_own_cell(spillbench, db, unruly, behaviour, status, told):
    limits = ["--timeout", "0.5" if status == "timeout" else "60", "--memory", "32", "--jobs", "1"]
    strategies = f"unruly:do={behaviour}, everywhere:pick=all"
    done = spillbench(
        "run", STRAIGHT, "--plugin", unruly, "-s", strategies, "-k", "3", *limits, status=1
    )
    rows = query(db, "SELECT status, traffic FROM results ORDER BY strategy")
    assert rows == [("ok", 15), (status, None)]
    assert told in done.stderr
    [message] = column(db, "SELECT message FROM results WHERE status != 'ok'")
    command = message.split("; to repeat: spillbench ")[1]
    assert told in spillbench(*shlex.split(command), status=1).stderr


def test_printing_and_writing_to_the_input_change_nothing(spillbench, db, unruly):
    strategies = ["-s", "unruly:do=print|reweigh|well", "-s", "braun-hack", "--jobs", "1"]
    done = spillbench("run", STRAIGHT, "--plugin", unruly, *strategies, "-k", "3")
    assert column(db, "SELECT traffic FROM results") == [4] * 4
    assert "noise" not in done.stdout + done.stderr
    done = spillbench("spill", STRAIGHT, "--plugin", unruly, "-s", "unruly:do=print", "-k", "3")
    assert "noise" in done.stderr and "noise" not in done.stdout


def test_a_refusal_gives_the_command_that_repeats_it(spillbench, db, unruly, tmp_path):
    (tmp_path / "it's here.sir").write_text(STRAIGHT.read_text())
    flags = ["--plugin", unruly, "-s", "unruly:do=nothing", "-k", "3", "--remat", "none"]
    spillbench("run", "it's here.sir", *flags, status=1)
    assert "0 measured now" in spillbench("run", "it's here.sir", *flags, status=1).stdout
    [message] = column(db, "SELECT message FROM results")
    cause, command = message.split("; to repeat: spillbench ")
    assert "--remat none" in command
    assert cause in spillbench(*shlex.split(command), status=1).stderr


def test_a_cost_below_a_proven_bound_is_a_fault(spillbench, unruly):
    flags = ["--plugin", unruly, "-s", "unruly:do=boast", "-k", "3"]
    assert "lower bound" in spillbench("run", STRAIGHT, *flags, status=1).stderr


def test_a_rebuilt_plugin_runs_again_and_reproduce_sees_the_change(spillbench, db, tmp_path):
    arguments = ["run", STRAIGHT, "--plugin", "p.so", "-s", "unruly,braun-hack", "-k", "3"]
    build_plugin(UNRULY, tmp_path / "p.so")
    spillbench(*arguments)
    assert "2 equal" in spillbench("reproduce", db, "--plugin", "p.so").stdout
    assert "--plugin" in spillbench("reproduce", db, status=1).stderr
    build_plugin(UNRULY, tmp_path / "p.so", '-DFOLLOWS="everywhere:pick=all"')
    assert (
        "traffic was 4 and is 15"
        in spillbench("reproduce", db, "--plugin", "p.so", status=1).stdout
    )
    assert "1 measured now and 1 found" in spillbench(*arguments).stdout
    assert column(db, "SELECT traffic FROM results ORDER BY strategy") == [4, 15]


def test_what_is_no_plugin_of_this_version_is_refused(spillbench, db, tmp_path):
    build_plugin(UNRULY, tmp_path / "old.so", "-DINTERFACE=999")
    build_plugin(UNRULY, tmp_path / "other.so", "-Dspillbench_strategy=other")
    build_plugin(UNRULY, tmp_path / "early.so", "-DCRASH_ON_LOADING")
    for file, told in [
        ("early.so", "signal 6"),
        ("old.so", "version 999"),
        ("other.so", "spillbench_strategy"),
        (STRAIGHT, "cannot load"),
        ("none.so", "none.so"),
    ]:
        assert told in spillbench("run", STRAIGHT, "--plugin", file, status=1).stderr
    assert not db.exists()


@pytest.mark.parametrize(
    ("command", "status", "told"),
    [
        ("echo why >&2; exit 3", "crash", "status 3: why"),
        ("printf 'caf\\351' >&2; exit 3", "crash", "status 3: caf?"),
        ("no-such-program", "crash", "not found"),
        ("sleep 100", "timeout", "seconds"),
        ("true", "invalid", "plan"),
        ("sed s/freq=1/freq=0/", "invalid", "freq"),
    ],
)
def test_a_failing_command_costs_its_own_cell(spillbench, db, command, status, told):
    limit = ["--timeout", "0.3"] if status == "timeout" else []
    done = spillbench(
        "run", STRAIGHT, "-s", f"exec:{command}", "-s", "braun-hack", "-k", "5", *limit, status=1
    )
    assert column(db, "SELECT status FROM results ORDER BY strategy") == ["ok", status]
    assert told in done.stderr


def test_a_command_runs_again_when_it_crashed_or_its_file_changed(spillbench, tmp_path):
    script = tmp_path / "my script.sh"
    script.write_text('echo "$SPILLBENCH_REGS $SPILLBENCH_REMAT"; test -e ready && cat >&3\n')
    arguments = ["run", STRAIGHT, "-s", "exec:sh 'my script.sh' 3>&1 >> calls", "-k", "5"]
    spillbench(*arguments, status=1)
    (tmp_path / "ready").touch()
    spillbench(*arguments)
    spillbench(*arguments)
    assert (tmp_path / "calls").read_text() == "5 const\n" * 2
    script.write_text(script.read_text() + "# edited\n")
    spillbench(*arguments)
    assert (tmp_path / "calls").read_text() == "5 const\n" * 3


def test_a_database_alone_runs_no_command(spillbench, db, tmp_path):
    strategy = "exec:cat; : > ran"
    spillbench("run", STRAIGHT, "--strategy", strategy, "--regs", "5")
    (tmp_path / "ran").unlink()
    [cell] = column(db, "SELECT id FROM results")
    assert "--strategy" in spillbench("reproduce", db, status=1).stderr
    assert "--strategy" in spillbench("spill", "--cell", cell, status=1).stderr
    assert not (tmp_path / "ran").exists()
    assert "1 equal" in spillbench("reproduce", db, "--strategy", strategy).stdout


def test_a_built_in_strategy_is_stopped_at_the_limit_and_tried_again(spillbench, db):
    spillbench("generate", "--instructions", "30000", "--pressure", "100", "-o", "long.sir")
    arguments = [
        "run",
        "long.sir",
        STRAIGHT,
        "-s",
        "colouring",
        "-k",
        "16",
        "--jobs",
        "1",
        "--no-execute",
    ]
    spillbench(*arguments, "--timeout", "0.001", status=1)
    assert column(db, "SELECT status FROM results WHERE shader = 'long.sir'") == ["timeout"]
    spillbench(*arguments)
    assert column(db, "SELECT status FROM results") == ["ok", "ok"]
