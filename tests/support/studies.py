"""Databases whose cells have given figures, for tests of the commands that read them."""

import csv
import sqlite3

# Names that mean something in SQL, gnuplot, HTML, LaTeX, Markdown, a shell or a spreadsheet.
ODD_NAMES = [
    'it\'s "quoted"',
    "`touch marker` ]]> \\U+41",
    "100%s_done^2 #1 $x$ ~ {a} \\b|c",
    "<b>bold</b> &amp; &#x41; </script>",
    "=1+1",
    "exec:[déjà vu] @home, 影",
]


def rows_of(path, query="SELECT * FROM results ORDER BY id"):
    db = sqlite3.connect(path)
    db.row_factory = sqlite3.Row
    rows = [dict(row) for row in db.execute(query)]
    db.close()
    return rows


def content(path):
    """The three views, times aside."""
    results = [{k: v for k, v in row.items() if not k.endswith("_ns")} for row in rows_of(path)]
    curves = rows_of(path, "SELECT * FROM pressure_curves ORDER BY 1, 2")
    return results, curves, rows_of(path, "SELECT shader, status, message FROM shaders ORDER BY 1")


def csv_rows(done):
    """The first table that a command wrote as CSV."""
    return list(csv.DictReader(done.stdout.split("\n\n")[0].splitlines()))


def insert(db, table, **row):
    marks = ", ".join("?" * len(row))
    query = f"INSERT INTO {table}({', '.join(row)}) VALUES({marks})"
    return db.execute(query, (*row.values(),)).lastrowid


def make_study(spillbench, path, cells):
    """Makes a database with one run. `cells` maps (strategy, k) to {"application/shader": cell}.

    A key may have a schedule as a third part. A cell is its traffic, a status, or a dict of
    columns. One that is not given is missing.
    """
    tiny = path.parent / "tiny.sir"
    tiny.write_text("function f {\n@entry\n    %a = op\n    ret %a\n}\n")
    spillbench("run", tiny, "--db", path, "--strategy", "braun-hack", "--regs", 9)
    db = sqlite3.connect(path)
    db.row_factory = sqlite3.Row
    setting, configuration, function, model = (
        {**db.execute(f"SELECT * FROM {table}").fetchone(), "id": None}
        for table in ("settings", "configurations", "functions", "cells")
    )
    model.update(executed_spills=None, executed_fills=None)
    curve = dict(db.execute("SELECT * FROM curve_parts").fetchone())
    for table in "latest cells curve_parts sweep_inputs sweep_configurations inputs paths".split():
        db.execute(f"DELETE FROM {table}")
    shaders = {}
    for name in sorted({name for column in cells.values() for name in column}):
        own = insert(db, "functions", **{**function, "identity": name})
        named = insert(db, "paths", name=name, input_id=len(shaders) + 1)
        facts = {"application": name.rsplit("/", 1)[0], "stage": "compute", "function_id": own}
        shader = insert(db, "inputs", path_id=named, **facts)
        insert(db, "sweep_inputs", sweep_id=1, path_id=named, input_id=shader)
        shaders[name] = (own, named, shader)
    for key, column in cells.items():
        strategy, k, schedule = (*key, "pressure")[:3]
        axes = {"strategy": strategy, "budget": k, "schedule": schedule}
        point = insert(db, "settings", **{**setting, **axes})
        outside = strategy == "llvm-greedy"
        whole = {**configuration, "setting_id": point, "outside": outside}
        whole = insert(db, "configurations", **whole)
        insert(db, "sweep_configurations", sweep_id=1, setting_id=point, configuration_id=whole)
        for name, cell in column.items():
            own, named, shader = shaders[name]
            if not isinstance(cell, dict):
                cell = {"status": cell} if isinstance(cell, str) else {"traffic": cell}
            row = {**model, "function_id": own, "configuration_id": whole, "regs": k}
            row = insert(db, "cells", **{**row, "cost": cell.get("traffic", 0), **cell})
            insert(db, "curve_parts", **{**curve, "id": row << 20})
            db.execute("INSERT INTO latest VALUES(NULL, ?, ?, ?, ?)", (named, point, shader, whole))
    db.commit()
    db.close()


def odd_cells():
    """Every odd name as a strategy, an application and a shader."""
    return {
        (strategy, k): {f"{name}/s": 10 * (i + 1) + j for j, name in enumerate(ODD_NAMES)}
        for i, strategy in enumerate(ODD_NAMES)
        for k in (16, 24)
    }
