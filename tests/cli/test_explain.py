"""`explain`, `spill --assigned` and users' target files."""

import re

import pytest

LOOP = """function f {
.defaulted TILE
.private_bytes 128
@entry
    %far = op file=f.comp line=3
    %a = op file=f.comp line=4
    jmp @head
@head
    %i = phi @entry %a, @body %next
    br %i, @body, @exit file=f.comp line=6
@body
    %t = op %i file=f.comp line=7
    %next = op %t, %i file=f.comp line=7
    jmp @head
@exit
    ret %far file=f.comp line=9
}
"""

SHADER = """#version 450
layout(binding = 0) buffer B { float v[]; };
void main() {
    float a = v[0], b = v[1], c = v[2], d = v[3];
    v[4] = (a * b + c * d) * (a - c) * (b - d);
}
"""


@pytest.fixture
def loop(tmp_path):
    (tmp_path / "f.sir").write_text(LOOP)
    return "f.sir"


def rows(text):
    return [line.split() for line in text.splitlines()]


def test_the_listing_shows_pressure_ranges_and_edits(spillbench, loop):
    out = spillbench("explain", loop, "--regs", 2).stdout
    assert re.search(r"S.*> spill %far\n", out)
    assert re.search(r"F.*> fill %far\n", out)
    assert re.search(r"^ +3 +2 +[+o]{2} +%t = op %i$", out, re.MULTILINE)
    assert "@body freq=10\n" in out
    assert "peak pressure  3, first in @body at f.comp:7; 2 after spilling" in out


def test_the_cost_is_charged_to_values_and_lines(spillbench, loop):
    out = spillbench("explain", loop, "--regs", 2, "--summary").stdout
    assert "@body freq" not in out
    assert ["2.0", "100.0%", "1", "1", "0", "0", "%far", "f.comp:3"] in rows(out)
    assert ["1.0", "50.0%", "0", "1", "0", "0", "f.comp:9"] in rows(out)


def test_assumptions_are_marked(spillbench, loop):
    out = spillbench("explain", loop).stdout
    assert "loop at @head (f.comp:6) is guessed" in out
    assert "defaults: TILE" in out
    assert "private arrays take 128 bytes" in out


def test_source_lines_are_quoted(spillbench, tmp_path):
    (tmp_path / "s.comp").write_text(SHADER)
    out = spillbench("explain", "s.comp", "--regs", 3).stdout
    assert "# s.comp:5  v[4] = (a * b + c * d)" in out
    assert "guessed" not in out


def test_without_regs_each_budget_has_a_row(spillbench, loop, tmp_path):
    (tmp_path / "my.ini").write_text("[registers]\noccupancy = 1:8, 2:4, 8:2\n")
    out = spillbench("explain", loop, "--target", "my.ini").stdout
    table = {row[0]: row[1:] for row in rows(out) if row and row[0].isdigit()}
    assert list(table) == ["1", "2", "3", "8"]
    assert table["1"][0] == "infeasible:"
    assert table["2"][:2] == ["2.0", "4"]
    assert table["8"][:2] == ["0.0", "2"]
    assert table["8"][3] == "registers"
    assert "The least k that needs no spill is 3." in out


def test_an_infeasible_k_is_an_error(spillbench, loop):
    done = spillbench("explain", loop, "--regs", 1, status=1)
    assert done.stdout == ""
    assert "needs 2" in done.stderr


def test_a_wrong_target_file_is_refused_with_its_line(spillbench, loop, tmp_path):
    (tmp_path / "my.ini").write_text("[registers]\n\nbudgte = 8\n")
    done = spillbench("explain", loop, "--target", "my.ini", status=None)
    assert done.returncode != 0
    assert "my.ini:3" in done.stderr
    assert "budget" in done.stderr


def test_assigned_code_keeps_within_k(spillbench, loop):
    out = spillbench("spill", loop, "--regs", 2, "--assigned").stdout
    assert set(re.findall(r"\br(\d+)", out)) == {"0", "1"}
    assert "stack_bytes=4" in out
