"""Sweeps under kills, full disks and each other. `make test-kills` kills more often."""

import os
import random
import resource
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest
from sweeps import STRAIGHT, column, results

KILLS = int(os.environ.get("KILLS", "10"))


@pytest.fixture(autouse=True)
def heed_ctrl_c():
    """A shell's background job ignores it, and so would all that the tests start."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


class Sweep:
    """A sweep that is long enough to interrupt, with the rows and time of an unbroken one."""

    def __init__(self, program, folder):
        shape = ["--count=12", "--blocks=20", "--instructions=1000"]
        subprocess.run([program, "generate", *shape, "-o", folder / "made"], check=True)
        inputs = [folder / "made", "data/histogram.comp"]  # which starts the tools of import
        self.command = [program, "run", *inputs, "--regs=10..24:2", "--jobs=2", "--no-execute"]
        self.command += ["--strategy=braun-hack,hack-thesis,linear-scan,everywhere"]
        start = time.monotonic()
        self.finish(folder / "whole.db")
        self.seconds = time.monotonic() - start
        self.rows = results(folder / "whole.db")

    def start(self, database, **options):
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(
            [*self.command, "--db", database], start_new_session=True, **streams, **options
        )

    def finish(self, database):
        process = self.start(database)
        errors = process.communicate()[1]
        assert process.returncode == 0, errors


@pytest.fixture(scope="module")
def sweep(program, tmp_path_factory):
    return Sweep(program, tmp_path_factory.mktemp("sweep"))


def living_members(session):
    members = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _parent, _group, its_session = stat.read_text().rpartition(")")[2].split()[:4]
            if int(its_session) == session and state != "Z":
                members.append(int(stat.parent.name))
    return members


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def kill_worker(leader):
    """Or a tool that a worker runs."""
    for worker in sorted(set(living_members(leader)) - {leader})[-1:]:
        os.kill(worker, signal.SIGKILL)


BLOWS = [
    lambda leader: os.kill(leader, signal.SIGKILL),
    lambda leader: os.killpg(leader, signal.SIGINT),
    kill_worker,
    lambda leader: os.killpg(leader, signal.SIGKILL),
    lambda leader: os.killpg(leader, signal.SIGTERM),
]


def assert_sound(database, sweep):
    """Every ok row is whole, and equal to the unbroken sweep's."""
    with tempfile.TemporaryDirectory() as folder:
        # Opening the files themselves would recover them, which is the next sweep's job.
        copy = shutil.copytree(database.parent, Path(folder, "copy")) / database.name
        assert column(copy, "PRAGMA integrity_check") == ["ok"]
        if column(copy, "SELECT 1 FROM sqlite_master WHERE name = 'results'"):
            assert {row for row in results(copy) if "crash" not in row} <= set(sweep.rows)


@pytest.mark.parametrize("moment", range(KILLS))
def test_a_killed_sweep_resumes_to_the_unbroken_one(sweep, tmp_path, moment):
    database = tmp_path / "killed.db"
    process = sweep.start(database, env={**os.environ, "TMPDIR": str(tmp_path)})
    time.sleep(random.Random(moment).random() * sweep.seconds)
    with suppress(ProcessLookupError):
        BLOWS[moment % len(BLOWS)](process.pid)
    process.communicate()
    wait_until(lambda: not living_members(process.pid))
    assert_sound(database, sweep)
    sweep.finish(database)
    assert list(tmp_path.iterdir()) == [database]
    assert results(database) == sweep.rows


def test_a_command_dies_with_the_sweep_and_ctrl_c_keeps_what_was_done(program, tmp_path):
    (tmp_path / "slow.sh").write_text(": > started; sleep 100 | cat\n")
    command = [program, "run", STRAIGHT, "-k3", "-j1", "-sbraun-hack", "-sexec:sh slow.sh"]
    process = subprocess.Popen(command, cwd=tmp_path, start_new_session=True)
    wait_until((tmp_path / "started").exists)
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait() == -signal.SIGINT
    wait_until(lambda: not living_members(process.pid))
    assert [path.name for path in tmp_path.glob("*.db*")] == ["spillbench.db"]
    assert column(tmp_path / "spillbench.db", "SELECT traffic FROM results") == [4]


@pytest.mark.parametrize("kilobytes", [8, 200, 800])
def test_a_full_disk_is_reported_and_loses_nothing(sweep, tmp_path, kilobytes):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (kilobytes << 10, kilobytes << 10))

    database = tmp_path / "full.db"
    process = sweep.start(database, preexec_fn=limit_files)
    assert "full.db" in process.communicate()[1] and process.returncode == 1
    assert_sound(database, sweep)
    sweep.finish(database)
    assert results(database) == sweep.rows


def test_a_read_only_database_is_refused_untouched(program, spillbench):
    with tempfile.TemporaryDirectory() as name:
        folder, database = Path(name), Path(name) / "spillbench.db"
        shutil.copy(program, folder / "spillbench")
        shutil.copy(STRAIGHT, folder / "a.sir")
        spillbench("run", "a.sir", cwd=folder)
        folder.chmod(0o755)
        database.chmod(0o444)
        before = database.read_bytes()
        # Root may write to anything.
        user = {"user": "nobody"} if os.geteuid() == 0 else {}
        done = subprocess.run(
            ["./spillbench", "run", "a.sir", "-k", "3"],
            cwd=folder,
            capture_output=True,
            text=True,
            **user,
        )
        assert done.returncode == 1 and "spillbench.db" in done.stderr
        assert database.read_bytes() == before


def test_two_sweeps_and_a_report_share_a_database(sweep, spillbench, tmp_path):
    database = tmp_path / "shared.db"
    processes = [sweep.start(database) for _ in range(2)]
    while any(process.poll() is None for process in processes):
        done = spillbench("report", "--db", database, status=None)
        assert done.returncode in (0, 1) and "locked" not in done.stderr
        time.sleep(0.1)
    assert [(process.communicate()[1], process.returncode) for process in processes] == [
        ("", 0)
    ] * 2
    assert results(database) == sweep.rows
