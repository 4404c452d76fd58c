"""Prints what corpus/spirv/grammar.c needs of the SPIR-V grammar, as lists for X macros."""

import json
from pathlib import Path
from typing import Any

HEADERS = Path("/usr/include/spirv/unified1")
RESULTS = {"IdResultType": "t", "IdResult": "r"}


def letter(operand: dict[str, str]) -> str:
    """One operand in the notation of `struct grammar_row`."""
    kind = operand["kind"]
    if kind in RESULTS:
        return RESULTS[kind]
    if kind.startswith("Id"):
        return "*" if operand.get("quantifier") == "*" else "i"
    if kind == "ImageOperands":
        return "l*"
    if kind in ("LiteralString", "MemoryAccess") or kind.startswith("Pair"):
        return "."
    return "l"


def print_list(name: str, rows: list[tuple[int, str, str]]) -> None:
    """Sorted by number. Of several names for one number, the first counts."""
    first = {row[0]: row for row in reversed(rows)}
    print(f"#define {name}(X) \\")
    for number, text, operands in sorted(first.values()):
        print(f'    X({number}, "{text}", "{operands}") \\')
    print()


def instructions(grammar: dict[str, Any]) -> list[tuple[int, str, str]]:
    return [
        (row["opcode"], row["opname"], "".join(map(letter, row.get("operands", []))))
        for row in grammar["instructions"]
    ]


def main() -> None:
    core = json.loads((HEADERS / "spirv.core.grammar.json").read_text())
    kinds = {kind["kind"]: kind for kind in core["operand_kinds"]}
    built_ins = kinds["BuiltIn"]["enumerants"]
    print_list("SPIRV_INSTRUCTIONS", instructions(core))
    print_list("SPIRV_BUILT_INS", [(row["value"], row["enumerant"], "") for row in built_ins])


if __name__ == "__main__":
    main()
