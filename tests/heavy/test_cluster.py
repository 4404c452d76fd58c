"""Sharded sweeps under a one-node Slurm on loopback, and under GNU parallel."""

import getpass
import os
import re
import socket
import sqlite3
import subprocess
import time
from contextlib import ExitStack, closing

import pytest

CONFIGURATION = """ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SchedulerParameters=batch_sched_delay=0
NodeName=localhost NodeAddr=127.0.0.1 CPUs=1
PartitionName=p Nodes=localhost Default=YES
"""


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def free_ports():
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        return one.getsockname()[1], two.getsockname()[1]


@pytest.fixture
def slurm(tmp_path_factory, program):
    """The environment in which Slurm's commands reach a private cluster."""
    folder = tmp_path_factory.mktemp("slurm")
    (folder / "slurm.conf").write_text(
        CONFIGURATION.format(folder=folder, ports=free_ports(), user=getpass.getuser())
    )
    (folder / "munge.key").write_bytes(os.urandom(128))
    path = f"{os.environ['PATH']}:/usr/sbin"
    environment = {
        **os.environ,
        "SLURM_CONF": str(folder / "slurm.conf"),
        "SPILLBENCH": str(program),
        "PATH": path,
    }
    munge_files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
    with ExitStack() as daemons:

        def start(*command):
            daemon = daemons.enter_context(subprocess.Popen(command, env=environment, cwd=folder))
            daemons.callback(daemon.terminate)

        start("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *munge_files)
        wait_until((folder / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", "localhost")
        wait_until(
            lambda: (
                b"idle" in subprocess.run(["sinfo"], env=environment, capture_output=True).stdout
            )
        )
        yield environment


def rows(database):
    with closing(sqlite3.connect(database)) as connection:
        sql = "SELECT shader, strategy, regs, status, traffic, cycles FROM results ORDER BY 1, 2, 3"
        return connection.execute(sql).fetchall()


@pytest.fixture
def whole(spillbench, root, tmp_path):
    (tmp_path / "stores.ini").write_text(
        f"[corpus]\npath = {root}/tests/cases\n[axes]\nregs = 3, 6\n"
    )
    spillbench("run", "--experiment", "stores.ini", "--db", "whole.db")
    return rows(tmp_path / "whole.db")


def test_a_job_array_equals_the_whole_run(slurm, whole, root, tmp_path):
    command = [root / "scripts/slurm-sweep.sh", "stores.ini", "3", "my study.db", "--time=5"]
    subprocess.run(command, cwd=tmp_path, env=slurm, check=True)
    wait_until(lambda: not subprocess.check_output(["squeue", "--noheader"], env=slurm))
    assert rows(tmp_path / "my study.db") == whole


def test_the_manual_on_gnu_parallel(whole, root, program, tmp_path):
    [script] = re.findall(
        r"```sh\n(parallel .*?)```", (root / "docs/experiments.md").read_text(), re.DOTALL
    )
    environment = {
        **os.environ,
        "PATH": f"{program.parent}:{os.environ['PATH']}",
        "HOME": str(tmp_path),
    }
    subprocess.run(["sh", "-euc", script], cwd=tmp_path, env=environment, check=True)
    assert rows(tmp_path / "stores.db") == whole
