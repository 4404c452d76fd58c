"""Writes valid inputs for each fuzzer to start from. Usage: seeds.py PROGRAM FOLDER"""

import gzip
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from support.fossils import ARCHIVE, module_record, record

ROOT = Path(__file__).resolve().parents[2]
SHADERS = sorted((ROOT / "corpus/shaders").glob("*/*[!i]"), key=lambda path: path.stat().st_size)
CASES = sorted((ROOT / "tests").glob("**/*.sir"))

SHADER_TEST = b"""[require]
GLSL >= 1.20
[vertex shader]
#extension GL_ARB_draw_buffers : require
attribute vec4 sample; /* a comment */
void main() { gl_Position = ftransform() + sample; } // another
[fragment shader]
#include "b.glsl"
#if __VERSION__ > 100 || defined GL_ES
layout(shared) uniform U { float texture, filter; };
#endif
void main() { gl_FragColor = gl_Color; }
[test]
"""


def output(*command):
    return subprocess.run(command, capture_output=True).stdout


def compiled(shader):
    with tempfile.NamedTemporaryFile() as module:
        output("glslangValidator", "-V", "--target-env", "vulkan1.2", shader, "-o", module.name)
        return output("spirv-opt", "-O", module.name, "-o", "-")


def texts(*patterns):
    return [path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def ini_in_manual(page):
    return re.findall(rb"```ini\n(.*?)```", (ROOT / "docs" / page).read_bytes(), re.DOTALL)


def strategies(program):
    """Each strategy with each of its options."""
    name = b""
    for line in output(program, "list", "strategies").splitlines():
        word = line.split()[0]
        name = name if line.startswith(b" ") else word
        yield name if word == name else name + b":" + word


def plans(program):
    for case in CASES:
        flags = [case, "--schedule=source", "--regs=1%"]
        plan = output(program, "import", *flags) + b"\0" + output(program, "spill", *flags)
        yield from (plan, plan + b"\0" + bytes([4, 1, 3]))


def seeds(program):
    modules = [compiled(shader) for shader in SHADERS]
    small = min(modules, key=len)
    sidecars = texts("corpus/shaders/*/*.ini") + ini_in_manual("inputs.md")
    with tempfile.NamedTemporaryFile() as library:
        source = f"const char blur_data[] = {{{','.join(map(str, small))}}};"
        command = ["cc", "-w", "-c", "-xc", "-", "-o", library.name]
        subprocess.run(command, input=source, text=True, check=True)
        binary = Path(library.name).read_bytes()
    return {
        "experiment": texts("examples/*.ini", "experiments/*.ini")
        + ini_in_manual("experiments.md"),
        "extract": [small, gzip.compress(small), binary],
        "fossilize": [
            ARCHIVE + record(1, 0, b"{}") + module_record(1, small[:200], flags) for flags in (1, 2)
        ],
        "inputs": sidecars + ini_in_manual("interpreter.md"),
        "plan": plans(program),
        "shader_test": [SHADER_TEST, b"[compute shader]\n" + SHADERS[0].read_bytes()],
        "sidecar": [*sidecars, b"[constants]\na = true\nb = -0x80\n2 = 7\n3 = 1e-3\n"],
        "sir": [case.read_bytes() for case in CASES]
        + [output(program, "import", shader) for shader in SHADERS[:4]],
        "spirv": modules,
        "strategy": strategies(program),
        "target": texts("ir/targets/*.ini"),
    }


if __name__ == "__main__":
    for fuzzer, contents in seeds(sys.argv[1]).items():
        folder = Path(sys.argv[2], fuzzer)
        folder.mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(contents):
            (folder / f"seed-{number}").write_bytes(content)
