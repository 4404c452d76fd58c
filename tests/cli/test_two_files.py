"""Targets with a scalar and a vector register file, as a user meets them."""

import re

import pytest
from sweeps import CASES, column, query

GCN = ["--target", "amd-gcn"]
SOURCE = ["--schedule", "source"]

# One value feeds three linear phis.
THREE_PHIS = """function three {
@entry
    %x = load 0 space=push
    jmp @head
@head
    %a = phi @entry %x, @again %a1
    %b = phi @entry %x, @again %b1
    %c = phi @entry %x, @again %c1
    %a1 = iadd %a, 1
    %b1 = imul %b, 3
    %c1 = xor %c, %a1
    br %c1, @again, @exit
@again
    jmp @head
@exit
    ret %b1
}
"""


def crowd(scalars, vectors):
    """So many scalars and vectors are live together; then each is read once."""
    lines = [f"%s{n} = op class=scalar" for n in range(scalars)]
    lines += [f"%v{n} = op" for n in range(vectors)]
    lines += [f"op %v{n}" for n in range(vectors)] + [f"op %s{n}" for n in range(scalars)]
    return "function crowd {\n@entry\n" + "\n".join(lines) + "\nret\n}\n"


@pytest.fixture
def shader(tmp_path):
    def write(text, name="shader.sir"):
        (tmp_path / name).write_text(text)
        return name

    return write


@pytest.fixture
def db(tmp_path):
    return tmp_path / "spillbench.db"


def test_a_branch_counts_the_results_of_linear_phis(spillbench, shader, db):
    run = ["run", shader(THREE_PHIS), *GCN, *SOURCE, "-k", 4, "-s", "braun-hack"]
    spillbench(*run, "--scalar-regs", "2,3")
    curve = """SELECT before, after FROM scalar_pressure_curves JOIN results ON id = result_id
               WHERE scalar_regs = ? ORDER BY point"""
    # The load, the jump, the first phi.
    assert query(db, curve, 3)[:3] == [(1, 1), (3, 3), (3, 3)]
    assert query(db, curve, 2)[:3] == [(1, 1), (3, 2), (3, 2)]
    assert column(db, "SELECT scalar_traffic > 0 FROM results ORDER BY scalar_regs") == [1, 0]
    assert column(db, "SELECT max(before) FROM pressure_curves") == [0]
    listing = spillbench("explain", "shader.sir", *GCN, *SOURCE, "-k", 4).stdout
    assert re.search(r"^ +3 +3 .* jmp @head$", listing, re.MULTILINE)


@pytest.mark.parametrize(("target", "lane_regs"), [("amd-gcn", 1), ("amd-rdna2", 2)])
@pytest.mark.parametrize("assign", [[], ["--no-assign"]])
def test_spilled_scalars_take_lanes_of_vectors(spillbench, shader, db, target, lane_regs, assign):
    run = ["run", shader(crowd(50, 10)), "-t", target, "-k", 10, "-s", "braun-hack", *assign]
    spillbench(*run, "--scalar-regs", "10,all")
    figures = """SELECT regs, vector_regs, scalar_pressure_before, scalar_pressure_after,
                 scalar_spills, scalar_traffic, scalar_stack_words, pressure_before, traffic
                 FROM results ORDER BY scalar_regs"""
    assert query(db, figures) == [
        (10, 10 - lane_regs, 50, 10, 40, 80, 40, 10, 2 * lane_regs),
        (10, 10, 50, 50, 0, 0, 0, 10, 0),
    ]
    assert column(db, "SELECT DISTINCT regs_used FROM results") == [None if assign else 10]


def test_either_file_can_be_infeasible(spillbench, shader, db):
    spillbench("run", shader(crowd(50, 1)), *GCN, "-k", 1, "--scalar-regs", 10, "-s", "braun-hack")
    spillbench(
        "run", shader(THREE_PHIS, "b.sir"), *GCN, "-k", 4, "--scalar-regs", 1, "-s", "priced"
    )
    (first, lanes), (second, scalars) = query(db, "SELECT status, message FROM results ORDER BY id")
    assert first == second == "infeasible"
    assert "spilled scalars take 1 vector registers" in lanes
    assert "scalar registers: infeasible at k = 1: xor" in scalars


def test_a_bound_holds_only_at_an_equal_vector_k(spillbench, shader, db):
    # With all of its scalars in lanes, `everywhere` has one vector register fewer.
    strategies = ["-s", "optimal", "-s", "everywhere:pick=all"]
    spillbench(
        "run", shader(crowd(2, 10)), shader(crowd(0, 10), "b.sir"), *GCN, "-k", 8, *strategies
    )
    unequal = "SELECT vector_regs FROM results WHERE shader = 'shader.sir' ORDER BY strategy"
    assert column(db, unequal) == [7, 8]
    table = " ".join(spillbench("table", "gap").stdout.split())
    assert "no bound is shared on 1" in table
    # On b.sir alone: 20 words against 4.
    assert re.search(r"everywhere:pick=all optimum 4\.200 5\.000", table)

    # A plan with more vector registers may cost less than this bound, which is no fault.
    spillbench(
        "run", shader(crowd(50, 10)), *GCN, "-k", 8, "--scalar-regs", "10,all", "-s", "optimal"
    )
    bounds = "SELECT lower_bound, scalar_lower_bound FROM results WHERE scalar_pressure_before = 50"
    assert query(db, bounds + " ORDER BY scalar_regs") == [(6, 80), (4, 0)]


def test_a_scalar_bound_holds_only_for_the_order_that_was_searched(spillbench, shader, db):
    # Where the vectors fit, the order stays: five of eight constants are made again, at 0.25 each.
    # At k = 4 the search sinks them to their uses, so that cell costs less than the other's bound.
    lines = [f"%c{n} = const {n}\n%v{n} = load {4 * n} space=input" for n in range(8)]
    lines += ["jmp @uses", "@uses"]
    lines += [f"%s{n} = iadd %v{n}, %c{n}\nstore {4 * n}, %s{n} space=output" for n in range(8)]
    path = shader("function f {\n@entry\n" + "\n".join(lines) + "\nret\n}\n")
    search = ["--schedule", "search", "-s", "priced"]
    spillbench("run", path, *GCN, *search, "-k", "4,32", "--scalar-regs", 3)
    figures = "SELECT scalar_cost, scalar_lower_bound FROM results ORDER BY regs"
    assert query(db, figures) == [(0, 0), (1.25, 1.25)]


@pytest.mark.parametrize(
    ("target", "scalars", "vectors", "waves", "limit"),
    [
        ("amd-gcn", 78, 24, 10, "the hardware"),
        ("amd-gcn", 79, 24, 8, "scalar registers"),
        ("amd-gcn", 100, 24, 7, "scalar registers"),
        ("amd-gcn", 79, 65, 3, "registers"),
        ("amd-rdna2", 106, 64, 16, "the hardware"),
        ("amd-rdna2", 106, 65, 12, "registers"),
        ("amd-rdna2-wave64", 10, 33, 12, "registers"),
    ],
)
def test_each_file_limits_the_waves(spillbench, shader, target, scalars, vectors, waves, limit):
    name = shader(crowd(scalars, vectors))
    text = spillbench("explain", name, "-t", target, "-k", 256, "--summary").stdout
    assert f"waves          {waves}, limited by {limit}\n" in text


def test_cycles_pay_for_both_sides_of_a_divergent_branch(spillbench, shader, db):
    text = """function f {{
    @entry
        %c = op class={}
        br %c, @then, @else
    @then
        %a = op
        %b = frcp %a
        ret
    @else
        %d = op
        %e = frcp %d
        ret
    }}"""
    timing = "[target]\nbase = amd-gcn\n[timing]\nspecial = slow 1000 0 0\n"
    inputs = shader(text.format("mask"), "a.sir"), shader(text.format("scalar"), "b.sir")
    spillbench("run", *inputs, "-t", shader(timing, "slow.ini"), "-k", 8, "-s", "braun-hack")
    assert column(db, "SELECT cycles FROM results ORDER BY shader") == [2000, 1000]


def test_cycles_pay_for_spilled_scalars(spillbench, shader, db):
    target = shader("[target]\nbase = amd-gcn\n[timing]\nlane = slow 0 1000 0\n", "slow.ini")
    flags = ["-t", target, "-k", 8, "--scalar-regs", 10, "-s", "braun-hack"]
    spillbench("run", shader(crowd(12, 0)), *flags)
    # Two spills and two fills.
    assert column(db, "SELECT cycles FROM results") == [4000]


@pytest.mark.parametrize(
    "body",
    [
        "br 1, @a, @b\n@a\nret %u\n@b\nret %x",
        "switch %x, @a\n@a\nret %u",
        "switch %x, @a, 1, @a, 2, @a\n@a\nret %u",
        "br %x, @a, @b\n@a\njmp @a\n@b\nret",
        "jmp @a\n@a\nbr %x, @a, @a",
        "%w:2 = collect %u, %u\n%a, %b = split %w class=vector/scalar\nret %a, %b",
        "%m = ult %x, 4\n%w:3 = collect %m, %u, %x\n%c = copy %m\nret %w, %c",
        "%w:2 = collect %u, %u\nbr %w, @a, @b\n@a\nret\n@b\nret %w",
        "%f = fmul %u, 2.0\nbr %f, @a, @b\n@a\nret\n@b\nret %f",
        "%a = load\n%b = buffer_size\n%c = texture space=image\nstore\nret %a, %b, %c",
        "%a = texture %u, %x space=image sampler=3\n%b = load 0, %u\nret %a, %b",
        "%a = iadd %u, 1 fixed=3\n%m = ult %x, 4\nret %u, %a, %m, %u fixed=2",
        "%m = ult %x, 4\n%a:2 = ballot %m\n%e = elect\n%b = read_first %x\nret %a, %e, %b",
        "%a = iadd %u, %x early=1\n%b = iadd %u, 1 early=1\nret %a, %b",
    ],
)
def test_unusual_functions_run_right(spillbench, shader, body):
    text = "function f {\n@e\n%x = load 0 space=input\n%u = load 0 space=push\n" + body + "\n}\n"
    flags = [*GCN, "-k", 8, "--scalar-regs", 16, "-s", "everywhere:pick=all", "--remat", "cheap"]
    plan = spillbench("spill", shader(text), *flags, "--verify", "exec").stdout
    spillbench("check", "shader.sir", shader(plan, "plan.sir"), *flags)


def test_check_reads_what_spill_prints(spillbench, shader, tmp_path):
    flags = [*GCN, "-k", 10, "--scalar-regs", 10]
    plan = spillbench("spill", shader(crowd(50, 10)), *flags).stdout
    said = spillbench("check", "shader.sir", shader(plan.replace("\n", "\r\n"), "p.sir"), *flags)
    assert "ok: spills=1 fills=1 " in said.stdout
    assert "scalars: spills=40 fills=40 " in said.stdout
    assert "vector_regs=9 scalar_regs=10" in said.stdout

    lines = plan.splitlines()
    spill = next(line for line in lines if "spill %s" in line)
    unstored = [line for line in lines if line != spill]
    fill = unstored.index(spill.replace("spill", "fill")) + 1
    shader("\n".join(unstored), "p.sir")
    assert f"p.sir:{fill}: " in spillbench("check", "shader.sir", "p.sir", *flags, status=1).stderr

    # Ten vectors fit into --regs, but not beside the scalars' lanes.
    shader("\n".join(line for line in lines if not re.search(r"(spill|fill) %v", line)), "p.sir")
    assert "k = 9" in spillbench("check", "shader.sir", "p.sir", *flags, status=1).stderr

    shader(plan[: plan.index("}") + 1], "p.sir")
    assert "two functions" in spillbench("check", "shader.sir", "p.sir", *flags, status=1).stderr


def test_exec_runs_the_code_of_both_files(spillbench, root):
    source = root / "corpus" / "shaders" / "ray-tracing" / "path-tracer.comp"
    allocated = spillbench("exec", source, *GCN, *SOURCE, "-k", 24, "--scalar-regs", 16).stdout
    plain = spillbench("exec", source).stdout
    writes = [line for line in plain.splitlines() if not line.startswith("#")]
    assert writes
    assert [line for line in allocated.splitlines() if not line.startswith("#")] == writes
    assert re.search(r"scalar registers: [1-9]\d* words spilled", allocated)


def test_every_strategy_passes_on_the_built_in_shaders(spillbench, db):
    names = re.findall(r"^([a-z-]+) ", spillbench("list", "strategies").stdout, re.MULTILINE)
    strategies = ",".join(name + ":work=1" * (name == "optimal") for name in names)
    flags = ["-t", "amd-rdna2-wave64", "-k", 32, "--scalar-regs", 16, "--verify", "exec"]
    spillbench("run", *flags, "-s", strategies)
    spilled = "SELECT strategy FROM results GROUP BY 1 HAVING max(traffic) AND max(scalar_traffic)"
    assert len(column(db, spilled)) == len(names) >= 8
    assert column(db, "SELECT DISTINCT status FROM results") == ["ok"]


def test_other_schedules_frequencies_and_commands(spillbench, root, db):
    flags = [*GCN, "-k", 8, "--scalar-regs", 8, "--verify", "exec", "-s", "braun-hack"]
    flags += ["-s", f"exec:{root}/examples/spill_all.py", "--remat", "cheap"]
    spillbench("run", CASES, *flags, "--schedule", "source,search", "--freq", "estimate,profile")
    assert column(db, "SELECT DISTINCT status FROM results WHERE status != 'infeasible'") == ["ok"]


def test_the_search_lowers_the_vector_cost(spillbench, root, db):
    source = root / "corpus" / "shaders" / "post-processing"
    flags = [*GCN, "-k", 20, "-s", "braun-hack:store=cheaper", "--verify", "exec"]
    spillbench("run", source, *flags, "--schedule", "pressure,search")
    pairs = """SELECT a.cost, b.cost + b.schedule_cost FROM results a JOIN results b USING (shader)
               WHERE a.schedule = 'pressure' AND b.schedule = 'search'"""
    costs = query(db, pairs)
    assert all(searched <= usual for usual, searched in costs)
    assert any(searched < usual for usual, searched in costs)


def test_merging_keeps_the_scalar_curves(spillbench, shader, db, tmp_path):
    spillbench("run", shader(THREE_PHIS), *GCN, "-k", 4, "-s", "braun-hack")
    spillbench("merge", "merged.db", db)
    points = "SELECT point, before, after FROM scalar_pressure_curves"
    assert query(tmp_path / "merged.db", points) == query(db, points) != []


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--scalar-regs", 20], "needs a target with scalar registers"),
        ([*GCN, "--scalar-regs", 103], "more than the 102 that amd-gcn has"),
        ([*GCN, "--scalar-regs", 0], "whole number from 1"),
        ([*GCN, "--wide", "split"], "could not tell its scalars from its vectors"),
    ],
)
@pytest.mark.parametrize("command", ["run", "spill"])
def test_wrong_usage_is_named(spillbench, shader, command, flags, message):
    assert message in spillbench(command, shader(THREE_PHIS), "-k", 8, *flags, status=2).stderr


def test_a_target_with_one_file_ignores_the_scalar_budget(spillbench, shader, db):
    run = ["run", shader(THREE_PHIS), "-t", "generic,amd-gcn", "-k", 8, "-s", "braun-hack"]
    spillbench(*run, "--scalar-regs", "4,8")
    rows = "SELECT target, scalar_budget, scalar_regs, pressure_before FROM results ORDER BY 1, 2"
    assert query(db, rows) == [
        ("amd-gcn", "4", 4, 0),
        ("amd-gcn", "8", 8, 0),
        ("generic", "all", None, 3),
    ]


def test_an_experiment_varies_the_scalar_budget(spillbench, shader, db):
    axes = "[axes]\nstrategy = braun-hack\ntarget = amd-gcn\nregs = 8\nscalar-regs = 4..8:4, all\n"
    spillbench("run", shader(THREE_PHIS), "--experiment", shader(axes, "study.ini"))
    assert column(db, "SELECT scalar_regs FROM results ORDER BY 1") == [4, 8, 102]


def test_the_page_has_the_scalar_curve_beside_the_vector_one(spillbench, shader):
    spillbench("run", shader(crowd(12, 3)), *GCN, "-k", 8, "--scalar-regs", 10, "-s", "braun-hack")
    # Each curve starts with its k and its length: the values' definitions and reads, and `ret`.
    assert re.search(r"\[7,7,[\d,]+\[10,25,[\d,]+\]\]", spillbench("report", "--html").stdout)


def test_a_class_that_cannot_hold_is_refused_with_its_place(spillbench, shader):
    name = shader("function f {\n@e\n%x = op\n%y = iadd %x, 1 class=scalar\nret %y\n}\n")
    said = spillbench("import", name, *GCN, status=1).stderr
    assert "shader.sir: in @e: %y has class=scalar, but its lanes may differ" in said
    spillbench("import", name)
