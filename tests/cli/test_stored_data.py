"""Databases from other releases, and cells from other versions of the code."""

import gzip
import sqlite3

import pytest
from support.studies import content, csv_rows, make_study, rows_of


def change(path, script):
    db = sqlite3.connect(path)
    db.executescript(script)
    db.close()


@pytest.fixture
def old(root, tmp_path):
    """Made by scripts/format-fixture.sh: tests/cases at k = 3 and 4, under three strategies."""
    path = tmp_path / "spillbench.db"
    path.write_bytes(gzip.decompress((root / "tests/results/format-1.db.gz").read_bytes()))
    return path


def test_format_1_opens_whole(spillbench, root, tmp_path, old):
    before = content(old)
    results, curves, shaders = before
    assert shaders and len(results) == len(shaders) * 2 * 3
    assert {row["result_id"] for row in curves} == {r["id"] for r in results if r["status"] == "ok"}
    exported = csv_rows(spillbench("export", "--csv"))
    assert sorted(int(row["id"]) for row in exported) == [row["id"] for row in results]

    answers = [line.split(",") for line in (root / "tests/cases/answers.csv").read_text().split()]
    least = {(f"tests/cases/{file}", k): traffic for file, *_, k, traffic in answers[1:]}
    solved = [(row, least.get((row["shader"], row["regs"]))) for row in exported]
    solved = [(row, answer) for row, answer in solved if answer and row["strategy"] == "optimal"]
    assert solved and all(float(row["traffic"]) == float(answer) for row, answer in solved)

    for command in ("report --html", "plot pressure", "compare braun-hack optimal"):
        spillbench(*command.split())
    for cell in {row["shader"]: row["id"] for row in results}.values():
        assert "function" in spillbench("import", "--cell", cell).stdout
    spillbench("merge", "new.db", old)
    assert content(tmp_path / "new.db") == before == content(old)


def test_a_run_adds_to_format_1_and_loses_nothing(spillbench, root, old):
    before = rows_of(old)
    spillbench("run", root / "tests/cases/through-loop.sir", "-s", "everywhere", "-k", 5)
    assert rows_of(old)[:-1] == before


def test_the_schema_changes_only_with_the_format(spillbench, root, tmp_path):
    new = tmp_path / "new.db"
    spillbench("run", root / "tests/cases/through-loop.sir", "-k", 5, "--db", new)
    (version,) = rows_of(new, "PRAGMA user_version")[0].values()
    kept = tmp_path / "kept.db"
    kept.write_bytes(gzip.decompress((root / f"tests/results/format-{version}.db.gz").read_bytes()))
    columns = """SELECT s.name AS owner, c.name, c.type
                 FROM sqlite_schema s, pragma_table_info(s.name) c ORDER BY s.name, c.cid"""
    assert rows_of(new, columns) == rows_of(kept, columns)


@pytest.mark.parametrize(
    "command",
    [
        "run",
        "report",
        "table corpus",
        "plot sweep",
        "export --csv",
        "compare braun-hack optimal",
        "reproduce spillbench.db",
        "merge out.db spillbench.db",
        "merge spillbench.db other.db",
    ],
)
def test_a_newer_format_is_refused_untouched(spillbench, tmp_path, old, command):
    (tmp_path / "other.db").write_bytes(old.read_bytes())
    change(old, "PRAGMA user_version = 1000")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "newer spillbench" in spillbench(*command.split(), status=1).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_database_that_cannot_be_made_says_why(spillbench, old):
    message = spillbench("merge", "spillbench.db/below/new.db", old, status=1).stderr
    assert "cannot create the database: Not a directory" in message


@pytest.mark.parametrize(
    ("difference", "thing"),
    [
        ("code = 'older'", "spillbench"),
        ("strategy_code = 'older'", "the strategy 'mine'"),
        ("target_id = (SELECT max(id) FROM texts)", "the target 'generic'"),
        ("measurement = 'assign=0'", "the measurement"),
    ],
)
def test_versions_are_never_mixed_silently(spillbench, tmp_path, difference, thing):
    path = tmp_path / "spillbench.db"
    make_study(spillbench, path, {("mine", 16): {"p/1": 1}, ("mine:x=1", 16): {"p/1": 2}})
    change(path, f"UPDATE configurations SET {difference} WHERE id = 2")
    said = f"different versions of {thing}"
    for command in ("report", "table headline -f latex", "plot sweep", "export --csv"):
        assert said in spillbench(*command.split(), "--all", status=1).stderr
    assert said in spillbench("table", "ranking", "--mix-versions", "-o", "ranking.tex").stderr
    assert said in spillbench("export", "--csv", "--mix-versions").stderr
    assert said in spillbench("compare", "mine", "mine:x=1", "--summary").stdout
    assert said not in spillbench("report", "--strategy", "mine").stdout


def test_a_shader_that_changed_between_two_databases_is_pointed_out(spillbench, tmp_path):
    for name, constant in (("old", 1), ("new", 2)):
        text = f"function f {{\n@entry\n    %a = const {constant}\n    ret %a\n}}\n"
        (tmp_path / "a.sir").write_text(text)
        spillbench("run", "a.sir", "-s", "braun-hack", "-k", 4, "--db", f"{name}.db")
    assert "Imported differently" in spillbench("compare", "old.db", "new.db").stdout
    assert "Imported differently" not in spillbench("compare", "old.db", "old.db").stdout
