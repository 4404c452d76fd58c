"""Every input format, as people save it and as it breaks."""

import array
import gzip
import os
import re
import sqlite3
import struct
import subprocess
import sys
from contextlib import closing

import pytest
from support.fossils import ARCHIVE, module_record, record

SCALE = """#version 450
layout(location = 0) in float x;
layout(location = 0) out float y;
layout(constant_id = 3) const float GAIN = 2.5;
void main() { y = x * GAIN; }
"""

TWO_ENTRIES = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %a "first"
OpEntryPoint Vertex %b "second"
OpExecutionMode %a LocalSize 1 1 1
%void = OpTypeVoid
%type = OpTypeFunction %void
%a = OpFunction %void None %type
%1 = OpLabel
OpReturn
OpFunctionEnd
%b = OpFunction %void None %type
%2 = OpLabel
OpReturn
OpFunctionEnd
"""


@pytest.fixture
def put(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write


@pytest.fixture
def rows(spillbench, tmp_path):
    """Sweeps the paths, and gives each shader's message, which is empty where it imported."""

    def sweep(*paths, status=0):
        spillbench("run", "-s", "everywhere", "-k", 16, "--", *paths, status=status)
        database = sqlite3.connect(tmp_path / "spillbench.db")
        return dict(database.execute("SELECT shader, coalesce(message, '') FROM shaders"))

    return sweep


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    folder = tmp_path_factory.mktemp("module")
    (folder / "a.frag").write_text(SCALE)
    subprocess.run(["glslangValidator", "--quiet", "-V", "a.frag"], cwd=folder, check=True)
    return (folder / "frag.spv").read_bytes()


def code(done):
    return re.sub(r' file=("(\\.|[^"])*"|\S+)', "", done.stdout)


def test_glsl_as_people_save_it(spillbench, put):
    clean = code(spillbench("import", put("a.frag", SCALE)))
    assert re.search(r"fmul %\w+, 2\.5 line=5", clean)
    windows = b"\xef\xbb\xbf" + SCALE.replace("\n", " // caf\xe9\r\n").encode("latin-1")
    saved = {
        "windows.FRAG": windows,
        'é "q" x.frag.glsl': SCALE.replace(" ", "\t"),
        "-dash.fs": "/* first */ " + SCALE.rstrip(),
        "plain.glsl": SCALE + "#pragma shader_stage(fragment)\n",
    }
    for name, content in saved.items():
        done = spillbench("import", "--", put(name, content))
        assert code(done) == clean, name
        assert f'file="{name[0]}' in done.stdout or f"file={name}" in done.stdout


def test_both_byte_orders_and_assembly_agree(spillbench, put, module):
    swapped = array.array("I", module)
    swapped.byteswap()
    text = subprocess.run(["spirv-dis", "-"], input=module, capture_output=True, check=True).stdout
    clean = spillbench("import", put("a.spv", module)).stdout
    assert "2.5" in clean
    for name, content in {"big.SPV": swapped.tobytes(), "a.spvasm": text, "a.bin": module}.items():
        assert spillbench("import", put(name, content)).stdout == clean


def test_the_command_line_overrides_the_sidecar(spillbench, put):
    put("a.frag", SCALE.replace("x * GAIN", "x * GAIN + BIAS"))
    put("a.frag.ini", "[constants]\n3 = 7.5\n[defines]\nBIAS = 0.25\n")
    assert {"7.5", "0.25"} <= set(re.findall(r"[\d.]+", spillbench("import", "a.frag").stdout))
    done = spillbench("import", "a.frag", "--constant", "GAIN=9.5", "-DBIAS=0.75")
    assert {"9.5", "0.75"} <= set(re.findall(r"[\d.]+", done.stdout))


def test_a_sidecar_as_people_type_it(spillbench, put):
    put("a.frag", SCALE)
    put("a.frag.ini", '\ufeff[Constants]\r\n\u00a0gain\u00a0=\u00a0"7.5" ; copied\r\n')
    assert ", 7.5 " in spillbench("import", "a.frag").stdout


@pytest.mark.parametrize(
    "text", ["\n[constant]\n3 = 1", "\n[constants]\n3 = fast", "\n\n3 = 1", "\n[defines]\ngain = 2"]
)
def test_a_wrong_sidecar_is_refused_with_its_line(spillbench, put, text):
    put("a.frag", SCALE)
    put("a.frag.ini", text)
    assert "a.frag.ini:3: " in spillbench("run", "a.frag", status=1).stderr
    assert "a.frag.ini:3: " in spillbench("import", "a.frag", status=1).stderr


def test_includes(spillbench, put):
    put("lib/twice.h", '#pragma once\n#include "twice.h"\nfloat twice(float v) { return v * 6.5; }')
    start = '#include <twice.h>\n#include "twice.h"\n#if 0\n#include "absent.h"\n#endif\nvoid'
    put("a.frag", SCALE.replace("void", start).replace("x * GAIN", "twice(x)"))
    done = spillbench("import", "a.frag", "-I", "lib")
    assert re.search(r'6\.5 file="?lib/twice.h"? line=3', done.stdout)
    assert re.search("a.frag:5: .*twice.h", spillbench("import", "a.frag", status=1).stderr)
    put("twice.h", '#include "twice.h"\n')
    assert "nesting" in spillbench("import", "a.frag", status=1).stderr


@pytest.mark.parametrize(
    "start",
    [
        "#version 100\n#ifdef GL_ES\nprecision mediump float;\nvarying vec2 at;\n#endif\n",
        "#version 120\n#if __VERSION__ == 120\n#define at gl_TexCoord[1].xy\n#endif\n",
        "#version 150 compatibility\nin vec2 at;\n",
        "#version 450 compatibility\n#define at gl_Fog.color.xy\n",
        "#extension GL_ARB_draw_buffers : require\nuniform bvec2 on;\n#define at vec2(on)\n",
    ],
)
def test_old_glsl(spillbench, put, start):
    name = "image" if "compatibility" in start else "texture"
    body = f"uniform sampler2D {name};\nvoid main() {{ gl_FragColor = texture2D({name}, at); }}\n"
    done = spillbench("import", put("a.frag", start + body))
    assert re.search(rf"= sample .* line={start.count(chr(10)) + 2}\b", done.stdout)


def test_es_300(spillbench, put):
    text = "#version 300 es\nin vec2 sample;\nflat out uint y;\n"
    text += "void main() { y = packHalf2x16(sample) + uint(gl_VertexID); }"
    assert ".stage vert" in spillbench("import", put("a.vert", text)).stdout


@pytest.mark.parametrize(
    "second_line", ["uniform float loose;", "layout(push_constant) uniform P { float p; };"]
)
def test_an_error_is_that_of_the_api_meant(spillbench, put, second_line):
    put("a.frag", f"#version 450\n{second_line}\n/* two\nlines */\nvoid main() {{ typo = 1; }}\n")
    assert "a.frag:5: 'typo'" in spillbench("import", "a.frag", status=1).stderr


def test_each_entry_point_is_a_shader(spillbench, put, rows):
    put("a.spvasm", TWO_ENTRIES)
    assert rows("a.spvasm") == {"a.spvasm:comp:first": "", "a.spvasm:vert:second": ""}
    assert "a.spvasm:vert:second" in spillbench("import", "a.spvasm", status=1).stderr
    for choice in (["a.spvasm", "--entry=second"], ["a.spvasm:vert:second"]):
        assert ".stage vert" in spillbench("import", *choice).stdout


def test_parts_of_a_stage_link(spillbench, put):
    text = """[require]
GLSL >= 1.30
[vertex shader passthrough]
[fragment shader]
float shade();
void main() { gl_FragColor = vec4(shade()); }
[fragment shader]
float shade() { return gl_Color.x * 6.5; }
[test]
draw rect -1 -1 2 2
"""
    assert "6.5 line=8" in code(spillbench("import", put("a.shader_test", text)))


def test_fossilize(spillbench, put, rows, module):
    records = [module_record(number, module, 1 + number % 2) for number in range(20)]
    damaged = module_record(20, module)[:-1] + b"\x7f"
    cut_off = module_record(21, module)[:-9]
    put("a.foz", b"".join([ARCHIVE, record(1, 0, b"{}"), *records, records[0], damaged, cut_off]))
    found = rows("a.foz", status=1)
    assert "checksum" in found.pop(f"a.foz:{20:016x}")
    assert found == {f"a.foz:{number:016x}": "" for number in range(20)}
    clean = spillbench("import", put("a.spv", module)).stdout
    assert spillbench("import", f"a.foz:{19:016x}").stdout == clean


def test_a_damaged_archive_keeps_its_first_modules(put, rows, module):
    put("a.foz", ARCHIVE[:-1] + b"\5" + module_record(1, module) + b"?" * 100)
    found = rows("a.foz", status=1)
    assert found[f"a.foz:{1:016x}"] == ""
    assert "damaged from byte" in found["a.foz"]


def test_bad_inputs_do_not_stop_the_rest(put, rows, module, tmp_path):
    bomb = b"%024x%016x" % (4, 1) + struct.pack("<4I", 1, 2, 0, 2**31) + b"x"
    cooperative = module[:20] + struct.pack("<2I", 0x20011, 6022) + module[20:]
    bad = {
        "cut.spv": (module[:-30], "cut off"),
        "empty.spv": (b"", "magic number"),
        "matrix.spv": (cooperative, "cooperative matrices"),
        "a.spvasm": ("\nOpNonsense\n", "a.spvasm:2: "),
        "empty.spvasm": ("", "Missing assembly text"),
        "a.foz": ("text", "not a Fossilize archive"),
        "a.shader_test": ("[test]\n", "no section holds GLSL"),
        "new.foz": (ARCHIVE[:-1] + b"\7", "version 7"),
        "copied.frag": (SCALE.replace("x * ", "x\u00a0* "), "copied.frag:5: '?'"),
        "a.glsl": (SCALE, "which stage"),
        "large.frag": (" " * (17 << 20), "large.frag: "),
    }
    for name, (content, _) in bad.items():
        put(f"all/{name}", content)
    put("all/good.spv", module)
    put("all/bomb.foz", ARCHIVE + bomb)
    put("all/README.md", "other files are passed over")
    (tmp_path / "all/loop").symlink_to(".")
    (tmp_path / "empty").mkdir()
    found = rows("all", "empty", "absent.spv", status=1)
    assert found.pop("all/good.spv") == ""
    assert "when inflated" in found.pop(f"all/bomb.foz:{1:016x}")
    assert "no shaders" in found.pop("empty")
    assert "No such file" in found.pop("absent.spv")
    for name, (_, message) in bad.items():
        assert message in found.pop(f"all/{name}")
    assert not found


def test_names_in_latin_1_stay_apart_and_readable(spillbench, put, tmp_path):
    paths = [os.fsdecode(name) for name in (b"\xe4/caf\xe9.frag", b"b/caf\xe8.frag")]
    for gain, path in enumerate(paths):
        put(path, SCALE.replace("2.5", f"{gain}.5"))
    spillbench("run", *paths, "-k", "16")
    with closing(sqlite3.connect(tmp_path / "spillbench.db")) as database:
        names = database.execute("SELECT DISTINCT shader, application FROM results").fetchall()
        (command,) = database.execute("SELECT command FROM runs").fetchone()
    assert set(names) == {(r"\xE4/caf\xE9.frag", r"\xE4"), (r"b/caf\xE8.frag", "b")}
    assert r"caf\xE8.frag" in command


def test_a_missing_tool_is_named_and_not_remembered(spillbench, put):
    put("a.frag", SCALE)
    assert "glslangValidator" in spillbench("run", "a.frag", status=1, env={"PATH": "/"}).stderr
    spillbench("run", "a.frag")


def test_extract(spillbench, put, module, tmp_path):
    other = module.replace(struct.pack("<f", 2.5), struct.pack("<f", 3.5))
    put("pack.bin", b"odd" + module + b"\1" * 9 + module + module[:40] + gzip.compress(other))
    spillbench("extract", "pack.bin", "-o", "out")
    found = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert found == {"pack.spv": module, "pack-2.spv": other}
    assert "no SPIR-V" in spillbench("extract", put("a", "text"), "-o", "out", status=1).stderr
    spillbench("extract", "pack.bin", status=2)


def test_extract_names_modules_by_symbol(spillbench, put, module, tmp_path):
    data = ",".join(map(str, module))
    put("a.c", "".join(f"const unsigned char {n}_data[] = {{{data}}};" for n in ("blur", "sort")))
    subprocess.run(["cc", "-shared", "a.c", "-o", "a.so"], cwd=tmp_path, check=True)
    assert spillbench("extract", "a.so", "-o", "out", "--match", "^b").stdout == "out/blur.spv\n"


def test_fetching_says_what_it_skips(root, program, tmp_path):
    command = [sys.executable, "-B", root / "scripts/corpus/fetch.py", program, tmp_path]
    done = subprocess.run(command, env={"PATH": "/"}, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    for client in ("apt-get", "micromamba", "npm"):
        assert f"{client} is not installed" in done.stderr


def test_a_sweep_reads_a_pipe(spillbench, tmp_path):
    done = spillbench("run", "-", "-k", "16", input=spillbench("generate", "--blocks", 3).stdout)
    assert "1 shader under" in done.stdout


def test_sidecars_that_the_shell_lists_are_passed_over(put, rows):
    assert rows(put("a.frag", SCALE), put("a.frag.ini", "[constants]\n3 = 1")) == {"a.frag": ""}
    assert "--experiment" in rows(put("study.ini", ""), status=1)["study.ini"]
