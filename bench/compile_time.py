"""The parts on single functions: time per instruction, its growth, and the moves that remain."""

from figures import Bench, Figures, short

HEURISTICS = ("hack-thesis", "linear-scan", "everywhere", "linear-split")
MOST_GROWTH, MOST_GROWTH_WITH_K = 12, 2
# Below this, a stage's memory is lost among the pages that the allocator happens to touch.
LEAST_KILOBYTES = 256


def with_analyses(costs: Figures, stage: str) -> float:
    return float(costs["ns"][stage] + costs["analysis ns"].get(stage, 0))


def against_llvm(bench: Bench, name: str, narrow: Figures) -> None:
    ns = narrow["ns"]
    # Assignment needs the home slots, which priced has asked for and braun-hack has not.
    ours = {
        "braun-hack": (20, with_analyses(narrow, "braun-hack") + ns["home slots"] + ns["assign"]),
        "priced": (1, with_analyses(narrow, "priced") + ns["assign priced"]),
    }
    for strategy, (goal, time) in ours.items():
        each = [f"{side / narrow['instructions']:.0f}" for side in (ns["LLVM"], time)]
        what = f"LLVM over analyses + `{strategy}` + assignment, {name}"
        bench.at_least(what, goal, ns["LLVM"] / time, "×", f" ({each[0]} / {each[1]} ns)")


def against_braun_hack(bench: Bench, name: str, whole: Figures) -> None:
    base = with_analyses(whole, "braun-hack")
    ratio, slowest = max((with_analyses(whole, stage) / base, stage) for stage in HEURISTICS)
    what = f"the slowest other heuristic over `braun-hack`, {name}"
    bench.at_most(what, 3, ratio, "×", f" (`{slowest}`)")
    colouring = with_analyses(whole, "colouring")
    bench.at_most(f"`colouring` over `braun-hack`, {name}", 10, colouring / base, "×")


def per_instruction(whole: Figures, stage: str) -> str:
    times = [whole[kind][stage] for kind in ("ns", "analysis ns") if stage in whole[kind]]
    return " + ".join(f"{time / whole['instructions']:.0f}" for time in times)


def stages(bench: Bench) -> None:
    surveys = {name: bench.figures("stages", *words) for name, words in bench.subjects().items()}
    for name, survey in surveys.items():
        against_llvm(bench, name, survey["narrow"])
    for name, survey in surveys.items():
        against_braun_hack(bench, name, survey["whole"])
    wholes = {name: survey["whole"] for name, survey in surveys.items()}
    corpus = wholes[bench.corpus_name]
    for what, limit, time in (
        ("analyses + `braun-hack`", 1000, with_analyses(corpus, "braun-hack")),
        ("rewrite + assignment", 500, corpus["ns"]["assign"]),
    ):
        each = time / corpus["instructions"]
        bench.at_most(f"{what} for an instruction, {bench.corpus_name}", limit, each, " ns")
    sizes = [
        f"{name} ({whole['functions']:.0f} functions, {whole['instructions']:,.0f} instructions)"
        for name, whole in wholes.items()
    ]
    bench.detail(
        f"Nanoseconds for an instruction at k = {surveys['generated']['regs']:.0f}. "
        "A strategy's second figure is for the analyses that it needs.",
        ["stage", *sizes],
        [[stage, *(per_instruction(w, stage) for w in wholes.values())] for stage in corpus["ns"]],
    )


def growth_of(kind: str, case: Figures, stage: str) -> tuple[float, float]:
    """Time and memory of the larger case over the smaller, scaled to exactly ten times the size."""
    small, large = case["small"], case["large"]
    measure = "graph" if stage == "colouring" else "instructions"
    scale = (1 if kind == "k" else 10) * small[measure] / large[measure]
    floor = LEAST_KILOBYTES * small["functions"]
    return (
        scale * large["ns"][stage] / small["ns"][stage],
        scale * large["kilobytes"][stage] / max(small["kilobytes"][stage], floor),
    )


def growth(bench: Bench) -> None:
    cases = bench.figures("growth", "seed", bench.seed)
    table = {
        stage: {kind: growth_of(kind, case, stage) for kind, case in cases.items()}
        for stage in cases["k"]["small"]["ns"]
    }
    held = {stage: row for stage, row in table.items() if stage != "priced"}
    for kind in cases:
        limit = MOST_GROWTH_WITH_K if kind == "k" else MOST_GROWTH
        change = "k from 16 to 256" if kind == "k" else f"ten times the size, {kind}"
        for at, resource in enumerate(("time",) if kind == "k" else ("time", "memory")):
            ratios = sorted(((row[kind][at], stage) for stage, row in held.items()), reverse=True)
            over = sum(ratio > limit for ratio, _ in ratios)
            note = f" ({ratios[0][1]}" + (f"; {over} stages over)" if over > 1 else ")")
            bench.at_most(
                f"{change}: {resource} of the worst stage", limit, ratios[0][0], "×", note
            )
    bench.detail(
        "Time / memory for ten times the size (`colouring`: its graph), and k from 16 to 256.",
        ["stage", *cases],
        [
            [stage, *(f"{time:.1f} / {memory:.1f}" for time, memory in row.values())]
            for stage, row in table.items()
        ],
    )


def percent_removed(cells: list[Figures], left: str) -> float:
    without = sum(cell["without"] for cell in cells)
    return float(100 - 100 * sum(cell[left] for cell in cells) / without)


def affinities(bench: Bench) -> None:
    rows = []
    for name, words in bench.subjects().items():
        moves = bench.figures("cells", *words)["moves"]
        every = [cell for budgets in moves.values() for cell in budgets.values()]
        what = f"weighted phi moves that affinities remove, {name}"
        note = f" (no assignment can pass {short(percent_removed(every, 'forced'))}%)"
        bench.at_least(what, 90, percent_removed(every, "with"), "%", note)
        for strategy, budgets in moves.items():
            shares = (
                " / ".join(f"{percent_removed([cell], left):.0f}" for left in ("with", "forced"))
                for cell in budgets.values()
            )
            rows.append([name, f"`{strategy}`", *shares])
    bench.detail(
        "The percentage of weighted phi moves that affinities remove / a bound on any assignment.",
        ["programs", "strategy", *(f"k = {k}" for k in budgets)],
        rows,
    )
