"""Runs compute shaders on lavapipe, Mesa's Vulkan driver for the CPU, and in the interpreter."""

import json
import os
import random
import re
import subprocess
from pathlib import Path

import pytest
from spirv_cases import CASES, FLOATS, INTEGERS
from spirv_kernel import Kernel

GRAMMARS = Path("/usr/include/spirv/unified1")
SHADERS = sorted((Path(__file__).parent / "lavapipe").glob("*.comp"))
GROUPS = [CASES[first : first + 24] for first in range(0, len(CASES), 24)]


def tool(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def on_lavapipe(program, tmp_path):
    """Runs a module on two buffers, and returns the second."""
    driver = next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))
    settings = {"VK_ICD_FILENAMES": str(driver), "MESA_SHADER_CACHE_DISABLE": "true"}
    # Without AVX-512 it rounds eight doubles in software, and gets ties wrong. Four it gets right.
    settings["LP_NATIVE_VECTOR_WIDTH"] = "128"

    def run(module, buffers):
        files = [tmp_path / "theirs0", tmp_path / "theirs1"]
        for file, content in zip(files, buffers, strict=True):
            file.write_bytes(content)
        tool(program.parent / "scripts/vulkan/dispatch", module, *files, env=os.environ | settings)
        return files[1].read_bytes()

    return run


@pytest.fixture
def interpreted(spillbench, tmp_path):
    def run(module, buffers, *flags):
        for binding, content in enumerate(buffers):
            (tmp_path / f"ours{binding}").write_bytes(content)
        given = ["--buffer", "0.0=ours0", "--buffer", "0.1=ours1", "--save", "0.1=ours1"]
        spillbench("exec", module, "--quiet", *given, *flags)
        return (tmp_path / "ours1").read_bytes()

    return run


def assemble(kernel, folder):
    module = folder / "kernel.spv"
    tool("spirv-as", "--target-env", "vulkan1.3", "-o", module, "-", input=kernel.assembly())
    tool("spirv-val", "--target-env", "vulkan1.3", module)
    return module


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: f"{group[0].name}-{group[-1].name}")
def test_instructions_agree(group, on_lavapipe, interpreted, tmp_path):
    kernel = Kernel(group)
    module, buffers = assemble(kernel, tmp_path), kernel.buffers()
    ours = interpreted(module, buffers)
    differences = kernel.differences(ours, on_lavapipe(module, buffers))
    assert not differences, "\n".join(differences.values())
    assert set(kernel.differences(ours, buffers[1])) == set(group), "a case wrote nothing"
    assert interpreted(module, buffers, "--regs", 16) == ours


@pytest.mark.parametrize("shader", SHADERS, ids=lambda shader: shader.stem)
def test_programs_agree_bit_for_bit(shader, on_lavapipe, interpreted, tmp_path):
    module = tmp_path / "shader.spv"
    tool("glslangValidator", "-V", "--target-env", "vulkan1.2", "-o", module, shader)
    buffers = [random.Random(1).randbytes(16384), bytes(16384)]
    theirs = on_lavapipe(module, buffers)
    assert theirs != buffers[1]
    assert interpreted(module, buffers) == theirs
    for strategy in ("braun-hack", "linear-scan", "everywhere"):
        assert interpreted(module, buffers, "--strategy", strategy, "--regs", 10) == theirs


def grammar(name):
    return json.loads((GRAMMARS / f"{name}.grammar.json").read_text())["instructions"]


def test_cases_cover_every_instruction_that_computes():
    classes = {"Arithmetic", "Conversion", "Bit", "Relational_and_Logical"}
    core = [row for row in grammar("spirv.core") if row.get("class") in classes]
    covered = {row["opcode"] for row in core if row["opname"][2:] in {case.name for case in CASES}}
    opencl = {"OpSatConvertSToU", "OpSatConvertUToS"}
    missing = [
        row["opname"]
        for row in core
        if row["opcode"] not in covered and "Kernel" not in row.get("capabilities", [])
    ]
    assert set(missing) <= opencl
    # IMix was withdrawn, and the others need a fragment.
    left_out = {"IMix", "InterpolateAtCentroid", "InterpolateAtSample", "InterpolateAtOffset"}
    extended = {row["opname"] for row in grammar("extinst.glsl.std.450")}
    assert extended - {case.name.removeprefix("GLSL.") for case in CASES} == left_out


def test_cases_cover_every_size():
    """An instruction has all its sizes unless SPIR-V or Vulkan restricts it."""
    one_size = r"Logical[A-Z]|^Any|^All|^Bit[FRC]|Find|ack|Quantize|Ptr"
    no_doubles = r"GLSL\.(A?(sin|cos|tan)h?2?|Exp2?|Log2?|Pow|Radians|Degrees)$"
    for name in {case.name for case in CASES if not re.search(one_size, case.name)}:
        sizes = tuple(sorted({case.bits for case in CASES if case.name == name}))
        narrow = re.match(no_doubles, name, re.IGNORECASE)
        assert sizes in ([(16, 32)] if narrow else [INTEGERS, FLOATS]), name


def test_cases_reach_every_arithmetic_opcode(spillbench, root, tmp_path):
    table = (root / "ir/opcode_table.h").read_text()
    arithmetic = set(re.findall(r'_ROW\(X, \w+, "(\w+)"', table))
    listing = spillbench("import", assemble(Kernel(CASES), tmp_path)).stdout
    used = set(re.findall(r"= (\w+) ", listing))
    assert len(arithmetic) > 70
    assert arithmetic <= used
    assert not used & {"foreign", "op"}
