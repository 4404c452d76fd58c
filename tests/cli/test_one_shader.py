"""import, spill, check, reduce and list."""

import pytest
from sweeps import CASES, STRAIGHT, query

ROTATING = CASES / "rotating-phis.sir"


def counts(line):
    return {name: float(value) for name, value in (word.split("=") for word in line.split()[1:])}


def test_what_import_prints_imports_as_itself(spillbench):
    first = spillbench("import", ROTATING).stdout
    assert spillbench("import", "-", input=first).stdout == first


def test_spill_and_check_show_the_cell_that_run_measured(spillbench, tmp_path):
    shader = spillbench("list", "shaders").stdout.split()[0]
    flags = ["--regs", "12", "--remat", "cheap", "--target", "apple-agx"]
    spillbench("run", shader, "--strategy", "hack-thesis", *flags)
    [(cell, fills, cost)] = query(tmp_path / "spillbench.db", "SELECT id, fills, cost FROM results")
    plan = spillbench("spill", shader, "--strategy", "hack-thesis", *flags).stdout
    assert spillbench("spill", "--cell", cell).stdout == plan
    (tmp_path / "plan.sir").write_text(plan)
    spillbench("import", shader, *flags, "-o", "original.sir")
    for original in ([shader, *flags], ["original.sir", *flags], ["--cell", cell]):
        counted = counts(spillbench("check", *original, "plan.sir").stdout)
        assert counted["fills"] == fills > 0 and counted["cost"] == pytest.approx(cost)


def test_check_takes_a_plan_for_the_order_as_written(spillbench, tmp_path):
    body = "%x = op\n%a = iadd %x, 1\n%b = iadd %x, 2\n%c = iadd %x, 3\n%d = iadd %a, %x\n"
    body += "%e = iadd %d, %b\n%f = iadd %e, %c\nret %f, %x\n"
    (tmp_path / "a.sir").write_text(f"function f {{\n@e\n{body}}}\n")
    assert (
        spillbench("import", "a.sir").stdout
        != spillbench("import", "a.sir", "--schedule=source").stdout
    )
    assert counts(spillbench("check", "a.sir", "a.sir", "-k", "4").stdout)["pressure_after"] == 4


def test_check_refuses_a_broken_plan_with_its_line(spillbench, tmp_path):
    plan = spillbench("spill", STRAIGHT, "--regs", "3").stdout
    (tmp_path / "good.sir").write_text(plan)
    assert "good.sir:" in spillbench("check", STRAIGHT, "good.sir", "-k", "2", status=1).stderr
    kept = [line for line in plan.splitlines() if "spill %a" not in line]
    (tmp_path / "bad.sir").write_text("\n".join(kept))
    line = 1 + next(at for at, text in enumerate(kept) if "fill %a" in text)
    assert (
        f"bad.sir:{line}:" in spillbench("check", STRAIGHT, "bad.sir", "-k", "3", status=1).stderr
    )


def test_assigned_code_names_registers_below_k(spillbench):
    listing = spillbench("spill", STRAIGHT, "--regs", "3", "--assigned").stdout
    assert "r2" in listing and "r3" not in listing


@pytest.mark.parametrize(
    ("arguments", "status", "told"),
    [
        (["spill", STRAIGHT], 2, "--regs"),
        (["spill", STRAIGHT, "--regs", "3,4"], 2, "one value"),
        (["spill", "--regs", "3"], 2, "a file or --cell"),
        (["spill", STRAIGHT, "--regs", "1"], 1, "infeasible"),
        (["spill", "--cell", "1"], 1, "spillbench.db"),
        (["spill", "--cell", "one"], 2, "--cell"),
        (["import", "missing.sir"], 1, "missing.sir"),
        (["check", STRAIGHT, STRAIGHT], 2, "--regs"),
        (["check", STRAIGHT, ROTATING, "--regs", "9"], 1, "rotating-phis.sir:"),
        (["reduce", STRAIGHT, "--regs", "3"], 1, "does not fail"),
        (["reduce", STRAIGHT, "--regs", "3", "--against", "everywhere"], 1, "not cost more"),
        (["list", "target"], 2, "targets"),
    ],
)
def test_refusals(spillbench, arguments, status, told):
    assert told in spillbench(*arguments, status=status).stderr


def test_reduce_leaves_a_few_lines_that_still_fail(spillbench, tmp_path):
    spillbench("generate", "--blocks", "12", "--pressure", "14", "--width", "1", "-o", "big.sir")
    flags = ["--strategy", "exec:cat", "--regs", "8"]
    small = spillbench("reduce", "big.sir", *flags).stdout
    assert len(small.splitlines()) < 25 < len((tmp_path / "big.sir").read_text().splitlines())
    assert "exec:cat" in spillbench("spill", "-", *flags, input=small, status=1).stderr
    spillbench("spill", "-", "--strategy", "exec:cat", "--regs", "9", input=small)


def test_reduce_keeps_a_loss(spillbench, tmp_path):
    spillbench("generate", "--blocks", "20", "--pressure", "24", "-o", "big.sir")
    pair = ["--strategy", "everywhere", "--against", "braun-hack"]
    spillbench("reduce", "big.sir", *pair, "--regs", "16", "--lower-regs", "-o", "small.sir")
    lines = (tmp_path / "small.sir").read_text().splitlines()
    assert len(lines) < 20
    spillbench("run", "small.sir", "-s", "braun-hack", *lines[-1].split("FILE")[1].split())
    costs = dict(query(tmp_path / "spillbench.db", "SELECT strategy, cost FROM results"))
    assert costs["everywhere"] > costs["braun-hack"]


@pytest.mark.parametrize(
    ("topic", "entry"),
    [
        ("strategies", "store=late"),
        ("targets", "mali-valhall"),
        ("metrics", "traffic"),
        ("opcodes", "fmul"),
    ],
)
def test_list(spillbench, topic, entry):
    assert entry in spillbench("list", topic).stdout
