"""Input past a stated limit is refused, under a cap on memory and CPU time."""

import os
import resource
import struct
import zlib

import pytest
from support.fossils import ARCHIVE
from sweeps import STRAIGHT

START = """#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { float d[]; };
"""


def capped(megabytes=1024):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    return {"preexec_fn": cap}


def lines(pattern, count):
    return "".join(pattern.format(i=i, next=i + 1) + "\n" for i in range(count))


def function(body):
    return f"function f {{\n@entry\n%c = op\n{body}ret\n}}\n"


def nested_sir(depth):
    ends = lines("br %c, @head{i}, @end{i}\n@end{i}", depth).splitlines(keepends=True)
    pairs = ["".join(ends[at : at + 2]) for at in range(0, len(ends), 2)]
    return function(lines("jmp @head{i}\n@head{i}", depth) + "".join(reversed(pairs)))


def nested_glsl(depth):
    return START + "void main() {" + "while (d[0] > 0) {" * depth + "d[0]--;" + "}" * (depth + 1)


def doubling_calls(levels):
    calls = lines("float f{next}(float x) {{ return f{i}(f{i}(x)); }}", levels)
    main = f"void main() {{ d[0] = f{levels}(d[1]); }}"
    return START + "float f0(float x) { return sin(x); }\n" + calls + main


def many_entry_points(count):
    start = "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
    return start + lines('OpEntryPoint Vertex %main "entry{i}"', count)


def archive_that_inflates_to(claimed):
    stored = zlib.compress(bytes(65 << 20), 1)
    return (
        ARCHIVE + b"%024x%016x" % (4, 1) + struct.pack("<4I", len(stored), 2, 0, claimed) + stored
    )


PAST_A_LIMIT = {
    "wide.sir": (lambda: function("%a:257 = op\n"), "1 to 256 words"),
    "long.sir": (lambda: function("op\n" * 4_000_000), "4000000 instructions"),
    "deep.sir": (lambda: nested_sir(20_000), "limit of 250"),
    "deep.comp": (lambda: nested_glsl(251), "limit of 250"),
    "calls.comp": (lambda: doubling_calls(70), "2000000 instructions"),
    "entries.spvasm": (lambda: many_entry_points(1001), "1000 entry points"),
    "parts.shader_test": (lambda: "[vertex shader]\nfloat x;\n" * 501, "500 sections"),
    "honest.foz": (lambda: archive_that_inflates_to(65 << 20), "64 MiB"),
    "lying.foz": (lambda: archive_that_inflates_to(100), "damaged"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_shader_past_a_limit_is_refused(spillbench, tmp_path, name):
    make, told = PAST_A_LIMIT[name]
    content = make()
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    message = spillbench("import", name, status=1, **capped()).stderr
    assert f"{name}:" in message and told in message


def test_just_inside_the_limits_imports(spillbench, tmp_path):
    (tmp_path / "deep.sir").write_text(nested_sir(250))
    assert "@head249" in spillbench("import", "deep.sir", **capped()).stdout
    (tmp_path / "calls.comp").write_text(doubling_calls(6))
    assert spillbench("import", "calls.comp", **capped()).stdout.count("fsin") == 64
    loops = lines("while (d[{i}] > 0) d[{i}]--;", 260)
    (tmp_path / "row.comp").write_text(START + f"void main() {{ {loops} }}")
    assert spillbench("import", "row.comp", **capped()).stdout.count("store") == 260


@pytest.mark.parametrize(
    ("command", "name", "megabytes"),
    [
        (["import"], "a.sir", 512),
        (["import"], "a.spvasm", 512),
        (["import"], "a.spv", 64),
        (["import"], "a.frag", 16),
        (["import"], "a.shader_test", 16),
        (["extract", "-o", "out"], "a.bin", 1024),
        (["run", "--experiment"], "a.ini", 16),
        (["run", "--target"], "a.ini", 1),
    ],
)
def test_a_file_that_is_too_large_is_refused_unread(spillbench, tmp_path, command, name, megabytes):
    (tmp_path / name).touch()
    os.truncate(tmp_path / name, (megabytes << 20) + 1)
    message = spillbench(*command, name, status=1, **capped(48)).stderr
    assert f"{name}: larger than the limit of {megabytes << 20} bytes" in message


@pytest.mark.parametrize(
    ("body", "stores"),
    [
        ("[[unroll]] for (int i = 0; i < 1024; i++) d[i] = 1;", 1024),
        ("[[unroll]] for (int i = 0; i < 1000000000; i++) d[i] = 1;", 1),
        ("float a[100000000]; a[5] = d[0]; a[7] = d[1]; d[2] = a[5] + a[7];", 1),
    ],
)
def test_what_is_too_large_to_expand_stays_as_it_is(spillbench, tmp_path, body, stores):
    (tmp_path / "a.comp").write_text(START + f"void main() {{ {body} }}")
    assert spillbench("import", "a.comp", **capped()).stdout.count("store") == stores


def test_a_tool_that_runs_out_of_memory_costs_one_input(spillbench, tmp_path):
    macros = "#define M0 d[0]++;\n" + lines("#define M{next} M{i} M{i}", 40)
    (tmp_path / "a.comp").write_text(START + macros + "void main() { M40 }")
    done = spillbench("run", "a.comp", STRAIGHT, "-k", "3", status=1, **capped(160))
    assert "a.comp: glslangValidator ran out of memory" in done.stderr
    assert "1 shader under" in done.stdout


def test_too_many_cells_are_refused(spillbench):
    spillbench("generate", "--count", 2001, "--blocks", 2, "--instructions", 30, "-o", "made")
    axes = ["--strategy", "everywhere", "--regs", "1..60000"]
    done = spillbench("run", "made", *axes, "--dry-run", status=1, **capped())
    assert "over 100000000 cells" in done.stderr
