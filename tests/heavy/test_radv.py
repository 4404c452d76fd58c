"""RADV is given the shader that we measured, and what we store of it is what it reported."""

import json
import sqlite3
from contextlib import closing

import pytest

# COUNT floats of each lane are live through a loop that no compiler can unroll.
ACCUMULATORS = """#version 460
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x_id = 1) in;
layout(constant_id = 0) const int COUNT = 4;
layout(set = 1, binding = 5) buffer Data { float data[]; };
layout(push_constant) uniform Push { int trips; };
void main()
{
    uint lane = gl_LocalInvocationID.x + gl_WorkGroupID.x;
    float sums[COUNT];
    [[unroll]] for (int i = 0; i < COUNT; i++) sums[i] = float(i);
    for (int trip = 0; trip < trips; trip++) {
        float x = data[lane + 64 * trip];
        [[unroll]] for (int i = 0; i < COUNT; i++) sums[i] = fma(sums[i], x, x);
    }
    [[unroll]] for (int i = 0; i < COUNT; i++) data[lane + 64 * i] = sums[i];
}
"""

HINTS = """OpCapability Shader
OpCapability ExpectAssumeKHR
OpExtension "SPV_KHR_expect_assume"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 64 1 1
%void = OpTypeVoid
%bool = OpTypeBool
%true = OpConstantTrue %bool
%type = OpTypeFunction %void
%main = OpFunction %void None %type
%entry = OpLabel
%likely = OpExpectKHR %bool %true %true
OpAssumeTrueKHR %likely
OpReturn
OpFunctionEnd
"""


def add_shader(folder, name, count, threads=64):
    (folder / name).write_text(ACCUMULATORS)
    (folder / f"{name}.ini").write_text(f"[constants]\n0 = {count}\n1 = {threads}\n")


def rows(folder, view="radv"):
    with closing(sqlite3.connect(folder / "spillbench.db")) as database:
        database.row_factory = sqlite3.Row
        return {row["shader"]: row for row in database.execute(f"SELECT * FROM {view}")}


@pytest.mark.parametrize(
    ("target", "chip"), [("amd-rdna2-wave64", "NAVI21"), ("amd-gcn", "VEGA10")]
)
def test_both_sides_count_the_live_values(spillbench, tmp_path, target, chip):
    counts = {"a.comp": 20, "b.comp": 60, "c.comp": 120, "d.comp": 300}
    for name, count in counts.items():
        add_shader(tmp_path, name, count)
    spillbench("calibrate", *counts, "--target", target)
    theirs, ours = rows(tmp_path), rows(tmp_path, "results")
    for name, count in counts.items():
        assert chip in theirs[name]["driver"]
        for demand in (theirs[name]["vector_demand"], ours[name]["pressure_after"]):
            assert min(count, 250) <= demand <= min(count + 4, 256)
        spilled = theirs[name]["vector_spills"]
        assert (spilled > 0) == (ours[name]["spills"] > 0) == (count > 256)
    # 256 registers leave room for one wave on GCN, and for two of 64 lanes on RDNA 2.
    assert theirs["d.comp"]["waves"] == ours["d.comp"]["waves"] == (2 if chip == "NAVI21" else 1)


def test_cycles_are_those_of_one_wave(spillbench, tmp_path):
    """96 threads take two waves, and the driver charges for the idle quarter of their lanes."""
    add_shader(tmp_path, "full.comp", 60, threads=128)
    add_shader(tmp_path, "part.comp", 60, threads=96)
    spillbench("calibrate", ".")
    full, part = sorted(rows(tmp_path).values(), key=lambda row: row["shader"])
    reported = [json.loads(row["statistics"])["Inverse Throughput"] for row in (full, part)]
    assert reported[1] == pytest.approx(reported[0] * 4 / 3, rel=0.02)
    assert full["cycles"] == reported[0] == pytest.approx(part["cycles"], rel=0.02)


def test_only_what_changed_is_compiled_again(spillbench, tmp_path):
    add_shader(tmp_path, "a.comp", 8)
    add_shader(tmp_path, "b.comp", 16)
    assert "compiled 2 now" in spillbench("calibrate", ".").stdout
    assert "compiled 0 now" in spillbench("calibrate", ".").stdout
    add_shader(tmp_path, "b.comp", 40)
    assert "compiled 1 now" in spillbench("calibrate", ".").stdout
    assert max(row["vector_demand"] for row in rows(tmp_path).values()) >= 40
    assert "compiled 2 now" in spillbench("calibrate", ".", "--target", "amd-gcn").stdout
    assert "compiled 2 now" in spillbench("calibrate", ".", "--force").stdout
    assert "VEGA10" in spillbench("table", "calibration", "--target", "amd-gcn").stdout
    assert "0 different" in spillbench("reproduce", "spillbench.db").stdout


def test_each_failure_is_a_row_with_its_reason(spillbench, tmp_path):
    add_shader(tmp_path, "good.comp", 8)
    start = "#version 460\nlayout(binding = 0) buffer B { float b; };\n"
    (tmp_path / "opengl.comp").write_text(start + "uniform float u; void main() { b = u; }")
    (tmp_path / "clash.comp").write_text(
        start + "layout(binding = 0) uniform U { float u; }; void main() { b = u + 1; }"
    )
    (tmp_path / "text.sir").write_text("function f {\n.stage comp\n@entry\n    ret\n}\n")
    (tmp_path / "other.frag").write_text("#version 460\nvoid main() {}")
    files = ["good.comp", "opengl.comp", "clash.comp", "text.sir", "other.frag"]
    spillbench("calibrate", *files, status=1)
    found = rows(tmp_path)
    assert found["good.comp"]["status"] == "ok" and "other.frag" not in found
    assert "this is .sir" in found["text.sir"]["message"]
    assert "OpenGL" in found["opengl.comp"]["message"]
    assert "set 0, binding 0" in found["clash.comp"]["message"]


def test_a_driver_that_takes_too_long_costs_one_row(spillbench, tmp_path):
    add_shader(tmp_path, "a.comp", 8)
    # We keep this loop, and the driver unrolls it.
    (tmp_path / "long.comp").write_text(
        ACCUMULATORS.replace(
            "for (int trip = 0; trip < trips;", "[[unroll]] for (int trip = 0; trip < 2000;"
        )
    )
    (tmp_path / "long.comp.ini").write_text("[constants]\n0 = 100\n1 = 64\n")
    spillbench("calibrate", "a.comp", "long.comp", "--timeout", 1, "--jobs", 1, status=1)
    found = rows(tmp_path)
    assert found["a.comp"]["status"] == "ok"
    assert "RADV took over 1 s" in found["long.comp"]["message"]


def test_hints_do_not_reach_the_driver(spillbench, tmp_path):
    (tmp_path / "hints.spvasm").write_text(HINTS)
    spillbench("calibrate", "hints.spvasm")
    assert rows(tmp_path)["hints.spvasm"]["status"] == "ok"


def test_an_unknown_chip_is_refused(spillbench):
    assert "'navi99'" in spillbench("calibrate", "--family", "navi99", status=1).stderr
