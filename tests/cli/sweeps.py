"""What the tests of sweeps share."""

import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests" / "cases"
STRAIGHT = CASES / "straight-line.sir"
NOT_COMPARED = {"id", "run", "schedule_ns", "analysis_ns", "strategy_ns", "assign_ns"}


def query(database, sql, *parameters):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(sql, parameters).fetchall()


def column(database, sql, *parameters):
    return [row[0] for row in query(database, sql, *parameters)]


def results(database):
    """Every row of `results` with its curve, but for ids and times."""
    names = column(database, "SELECT name FROM pragma_table_info('results')")
    kept = ", ".join(f'"{name}"' for name in names if name not in NOT_COMPARED)
    curve = """(SELECT group_concat(point || ' ' || before || ' ' || after)
                FROM pressure_curves WHERE result_id = results.id)"""
    return sorted(query(database, f"SELECT {kept}, {curve} FROM results"), key=repr)


def build_plugin(source, output, *flags):
    """Builds against the one header that is installed, and nothing else of the tree."""
    header = subprocess.check_output([ROOT / "scripts" / "plugin-header.sh"], cwd=ROOT)
    (output.parent / "spillbench.h").write_bytes(header)
    compiler = ["cc", "-std=c23", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    subprocess.run([*compiler, "-I", output.parent, *flags, source, "-o", output], check=True)
    return output
