#!/usr/bin/env python3
"""A spilling strategy as a program: every value lives in memory.

    spillbench run --strategy 'exec:python3 spill_all.py' --strategy braun-hack

It reads a function as .sir and prints it with edits. This plan fits any feasible k; one that wants
to do better finds k in the environment, as SPILLBENCH_REGS.
"""

import re
import sys


def values_in(text: str) -> list[str]:
    """Each %name once, in order. What stands in quotes is an attribute's text."""
    return list(dict.fromkeys(re.findall(r"%[\w.]+", re.sub(r'"(\\.|[^"\\])*"', "", text))))


def sides(line: str) -> tuple[str, str]:
    """An instruction's results, and the rest of it."""
    if not line.lstrip().startswith("%"):
        return "", line
    results, _, rest = line.partition(" = ")
    return results, rest


lines = sys.stdin.read().splitlines()
read = {value for line in lines for value in values_in(sides(line)[1])}
for line in lines:
    results, rest = sides(line)
    if rest.startswith("phi "):
        print(f"{results} = mem{rest}")
        continue
    for value in values_in(rest):
        print(f"    fill {value}")
    print(line)
    for value in values_in(results):
        if value in read:
            print(f"    spill {value}")
