"""`exec`, and the built-in shaders against the definitions of what they compute."""

import cmath
import hashlib
import math
import random
import re
import runpy
import struct

import pytest

SQUARES = """#version 450
layout(push_constant) uniform P { uint count; };
layout(binding = 0) buffer B { uint numbers[]; };
void main() { for (uint i = 0; i < count; i++) numbers[i] *= numbers[i]; }
"""
ALLOCATED = pytest.mark.parametrize("flags", [[], ["--regs", 12]], ids=["imported", "allocated"])


@pytest.fixture
def squares(tmp_path):
    (tmp_path / "squares.comp").write_text(SQUARES)
    (tmp_path / "squares.comp.ini").write_text("[push]\n0 = u32 2\n[binding 0.0]\n0 = u32 3 5\n")
    return "squares.comp"


@pytest.fixture
def built_in(spillbench, root, tmp_path):
    """Runs a shader's first invocation on buffers from binding 0 up, and returns the next one."""

    def run(name, buffers, flags):
        given = ["--save", f"0.{len(buffers)}=out"]
        for binding, content in enumerate(buffers):
            (tmp_path / f"in{binding}").write_bytes(content)
            given += ["--buffer", f"0.{binding}=in{binding}"]
        spillbench("exec", root / "corpus/shaders" / name, *given, *flags)
        return (tmp_path / "out").read_bytes()

    return run


def test_lists_what_is_written(spillbench, squares):
    lines = spillbench("exec", squares).stdout.splitlines()
    assert lines[0].startswith("binding 0.0 +0 = 0x00000009  u32 9 ")
    assert lines[1].startswith("binding 0.0 +4 = 0x00000019  u32 25 ")
    assert "inputs supplied" in lines[2] and "100% reached, 2 writes" in lines[2]


def test_a_file_overrides_the_sidecar_and_keeps_its_size(spillbench, squares, tmp_path):
    (tmp_path / "in").write_bytes(struct.pack("<3IB", 6, 7, 8, 9))
    spillbench("exec", squares, "--buffer", "0.0=in", "--save", "0.0=out")
    assert (tmp_path / "out").read_bytes() == struct.pack("<3IB", 36, 49, 8, 9)


def test_seeds_repeat_and_differ(spillbench, root):
    shader = root / "corpus/shaders/post-processing/tone-map.frag"
    first, again, other = (spillbench("exec", shader, "--seed", n).stdout for n in (1, 1, 2))
    assert first == again
    assert first.splitlines()[0] != other.splitlines()[0]


def test_an_endless_shader_ends_at_the_step_limit(spillbench, tmp_path):
    (tmp_path / "spin.sir").write_text("function spin {\n@entry\njmp @spin\n@spin\njmp @spin\n}\n")
    assert "step limit of 1000000" in spillbench("exec", "spin.sir", status=1).stderr


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--buffer", "in"], 2, "SET.BINDING=FILE"),
        (["--save", "zero=out"], 2, "SET.BINDING"),
        (["--steps", "0"], 2, "--steps"),
        (["--strategy", "braun-hack"], 2, "--regs"),
        (["--buffer", "0.0=missing"], 1, "missing"),
        (["--save", "0.7=out"], 1, "no buffer"),
    ],
)
def test_wrong_flags(spillbench, squares, flags, status, message):
    assert message in spillbench("exec", squares, *flags, status=status).stderr


def test_a_wrong_sidecar_names_its_line(spillbench, squares, tmp_path):
    (tmp_path / "squares.comp.ini").write_text("[push]\n0 = u32 two\n")
    assert "squares.comp.ini:2: " in spillbench("exec", squares, status=1).stderr


def test_the_real_corpus_gets_valid_sidecars(spillbench, squares, root, tmp_path):
    script = runpy.run_path(str(root / "scripts/corpus/inputs.py"))
    assert script["sidecar_inputs"]("unknown", "shader") == ""
    for patterns in script["read_table"]().sections():
        sidecar = script["sidecar_inputs"](*patterns.split()[0].replace("*", "x").split("/"))
        (tmp_path / "squares.comp.ini").write_text(sidecar + "[push]\n0 = u32 1\n")
        assert sidecar and "1 writes" in spillbench("exec", squares).stdout, patterns


@ALLOCATED
def test_sha256_matches_hashlib(built_in, flags):
    primes = [n for n in range(2, 312) if all(n % d for d in range(2, n))]
    roots = [p ** (1 / 2) for p in primes[:8]] + [p ** (1 / 3) for p in primes]
    constants = struct.pack("<72I", *(int(root % 1 * 2**32) for root in roots))
    message = random.Random(1).randbytes(247)
    words = struct.unpack(">64I", message + b"\x80" + struct.pack(">Q", 8 * len(message)))
    digest = built_in("data/sha256.comp", [constants, struct.pack("<64I", *words)], flags)
    assert struct.unpack("<8I", digest) == struct.unpack(">8I", hashlib.sha256(message).digest())


@ALLOCATED
def test_fft_matches_the_definition(built_in, flags):
    rng = random.Random(1)
    signal = [rng.uniform(-1, 1) for _ in range(2 * 4096)]
    spectrum = built_in("signal/fft.comp", [struct.pack("<8192f", *signal)], flags)
    points = [complex(*signal[512 * n : 512 * n + 2]) for n in range(16)]
    for k in range(16):
        expected = sum(x * cmath.exp(-2j * math.pi * k * n / 16) for n, x in enumerate(points))
        assert complex(*struct.unpack_from("<2f", spectrum, 128 * k)) == pytest.approx(
            expected, abs=1e-5
        )


def test_every_built_in_shader_runs_and_survives_spilling(spillbench, root):
    shaders = [path for path in root.glob("corpus/shaders/*/*") if path.suffix != ".ini"]
    assert len(shaders) >= 24
    for shader in shaders:
        imported = spillbench("exec", shader).stdout
        allocated = spillbench("exec", shader, "--regs", 12).stdout
        writes = [
            sorted(re.findall(r"^[^#].*", text, re.MULTILINE)) for text in (imported, allocated)
        ]
        assert writes[0] and writes[0] == writes[1], shader
