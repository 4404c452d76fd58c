"""Makes a database of synthetic cells, and times the commands that read it.

Usage: big_database.py PROGRAM FILE.db CELLS

The rows have every metric and a curve of 256 points that differs from the one before spilling, so
they are as large as real ones get. FILE.db is made only where it does not exist yet.
"""

import os
import random
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

STRATEGIES = {
    "optimal": 1.0,
    "priced": 1.01,
    "braun-hack": 1.3,
    "braun-hack:exit-weight=0": 1.5,
    "braun-hack:header=nearest": 1.7,
    "hack-thesis": 2.0,
    "linear-split": 1.8,
    "colouring": 1.9,
    "linear-scan": 2.4,
    "everywhere": 3.0,
}
BUDGETS = (16, 24, 32, 48, 64)
APPLICATIONS = 20
Configuration = tuple[int, int, str, int]  # the ids of its setting and of itself, strategy and k
COMMANDS = (
    "report",
    "report --all",
    "report --html",
    "compare braun-hack priced",
    "compare {database} {database}",
    *(f"table {name}" for name in "headline gap strategies braun-hack loop-header corpus".split()),
    *(
        f"plot {kind} -o {{folder}}/plot.svg"
        for kind in "sweep pressure occupancy profile scatter bars pareto".split()
    ),
    "export --csv",
)


def insert(db: sqlite3.Connection, table: str, **row: object) -> int:
    marks = ", ".join("?" * len(row))
    cursor = db.execute(f"INSERT INTO {table}({', '.join(row)}) VALUES({marks})", (*row.values(),))
    return cursor.lastrowid or 0


def metrics_of(
    chance: random.Random, factor: float, k: int, pressure: int, size: int
) -> dict[str, float | None]:
    least = max(pressure - k, 0) * size / 7
    cost = least * (1 + (factor - 1) * 2 * chance.random())
    waves = 256 // k
    return {
        "spills": int(cost / 30),
        "fills": int(cost / 15),
        "remats": int(cost / 90),
        "slot_copies": 0,
        "weighted_spills": cost / 3,
        "weighted_fills": 2 * cost / 3,
        "traffic": cost,
        "cost": cost,
        "schedule_cost": 0,
        "lower_bound": least if factor < 1.1 else None,
        "executed_spills": cost / 3.1,
        "executed_fills": cost / 1.6,
        "reached": 0.3 + pressure % 7 / 10,
        "inputs_supplied": size % 2,
        "pressure_before": pressure,
        "pressure_after": min(k, pressure),
        "stack_bytes": 4 * max(pressure - k, 0),
        "moves": size // 50,
        "regs_used": min(k, pressure),
        "waves": waves,
        "cycles": cost + size * 300 / waves,
        "analysis_ns": 90 * size,
        "strategy_ns": int(size * 100 / (factor - 0.995)),
        "schedule_ns": 50 * size,
        "assign_ns": 300 * size,
    }


def add_shader(
    db: sqlite3.Connection, number: int, run: int, configurations: list[Configuration]
) -> None:
    chance = random.Random(number)
    pressure, size = chance.randint(20, 99), chance.randint(300, 3000)
    facts = {"instructions": size, "blocks": 9, "loops": 1, "pressure": pressure}
    function = insert(db, "functions", identity=number, sir_size=0, sir=b"", **facts)
    application = f"application{number % APPLICATIONS}"
    path = insert(db, "paths", name=f"corpus/{application}/shader{number}.comp")
    shader = insert(db, "inputs", path_id=path, application=application, function_id=function)
    db.execute("UPDATE paths SET input_id = ? WHERE id = ?", (shader, path))
    insert(db, "sweep_inputs", sweep_id=run, path_id=path, input_id=shader)
    curve = [pressure - abs(point - 128) * pressure // 140 for point in range(256)]
    before = insert(db, "texts", hash=number, text="".join(f"{p:02}" for p in curve))
    after = {k: "".join(f"{min(p, k):02}" for p in curve) for k in BUDGETS}
    for setting, configuration, strategy, k in configurations:
        cell = insert(
            db,
            "cells",
            function_id=function,
            configuration_id=configuration,
            run_id=run,
            regs=k,
            status="ok",
            time_limited=0,
            curve_length=size,
            **metrics_of(chance, STRATEGIES[strategy], k, pressure, size),
        )
        db.execute("INSERT INTO curve_parts VALUES(?, 256, ?, ?)", (cell << 20, before, after[k]))
        db.execute(
            "INSERT INTO latest VALUES(NULL, ?, ?, ?, ?)", (path, setting, shader, configuration)
        )


def make(program: str, database: Path, cells: int) -> None:
    """A real run of one cell makes the schema, and is then given the synthetic cells."""
    tiny = Path(__file__).resolve().parents[1] / "tests/cases/straight-line.sir"
    first = [
        program,
        "run",
        str(tiny),
        "--db",
        str(database),
        "--strategy",
        "braun-hack",
        "--regs",
        "9",
    ]
    subprocess.run(first, check=True, stdout=subprocess.DEVNULL)
    db = sqlite3.connect(database)
    db.execute("PRAGMA cache_size = -200000")
    db.row_factory = sqlite3.Row
    setting, configuration = (
        dict[str, object](db.execute(f"SELECT * FROM {table}").fetchone(), id=None)
        for table in ("settings", "configurations")
    )
    for table in "latest cells curve_parts sweep_inputs sweep_configurations inputs paths".split():
        db.execute(f"DELETE FROM {table}")
    configurations = []
    for strategy in STRATEGIES:
        for k in BUDGETS:
            point = insert(db, "settings", **(setting | {"strategy": strategy, "budget": k}))
            whole = insert(db, "configurations", **(configuration | {"setting_id": point}))
            insert(db, "sweep_configurations", sweep_id=1, setting_id=point, configuration_id=whole)
            configurations.append((point, whole, strategy, k))
    for number in range(cells // len(configurations)):
        add_shader(db, number, 1, configurations)
    db.commit()
    db.close()


def measure(program: str, database: Path) -> None:
    """Prints each command's CPU time, gnuplot's included, and its peak memory."""
    cells = sqlite3.connect(database).execute("SELECT count(*) FROM cells").fetchone()[0]
    print(f"{cells} cells, {database.stat().st_size / cells:.0f} bytes each")
    with tempfile.TemporaryDirectory() as folder:
        for command in COMMANDS:
            words = [word.format(database=database, folder=folder) for word in command.split()]
            child = subprocess.Popen([program, *words, "--db", database], stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            if status:
                sys.exit(f"{command} failed")
            name = command.split(" -o ")[0].replace("{database}", "DB")
            seconds = usage.ru_utime + usage.ru_stime
            print(f"{name:28}{seconds:6.2f} s{usage.ru_maxrss / 1024:6.0f} MB", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    if not Path(sys.argv[2]).exists():
        # In a process of its own, as a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as maker:
            maker.submit(make, sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])).result()
    measure(sys.argv[1], Path(sys.argv[2]))
