"""Fixtures for tests that run the program as a user does."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("SPILLBENCH", ROOT / "build" / "spillbench"))


@pytest.fixture
def spillbench(tmp_path):
    """Runs the program in an empty folder and checks its exit status, unless that is None."""

    def run(*arguments, status=0, **options):
        options = {"cwd": tmp_path, "timeout": 600, "text": True, **options}
        done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, **options)
        assert status is None or done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def program():
    return PROGRAM
