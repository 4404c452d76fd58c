"""The rules that the AMD targets take from RADV."""

import re
import sqlite3
from contextlib import closing

LANE = "%lane = load 0 space=input name=LocalInvocationId"


def write(folder, *lines, name="f.sir"):
    (folder / name).write_text("\n".join(["function f {", "@entry", *lines, "}", ""]))
    return name


def lowered(spillbench, name, target):
    return spillbench("import", name, "--target", target, "--schedule", "source").stdout


def test_neighbouring_loads_merge_where_the_target_says_so(spillbench, tmp_path):
    name = write(tmp_path, LANE, "%a = load %lane", "%b = load %lane offset=4", "ret %a, %b")
    assert lowered(spillbench, name, "generic").count("load %lane") == 2
    assert re.findall(r":(\d) = load %lane", lowered(spillbench, name, "amd-gcn")) == ["2"]


def test_merged_shaders_compute_the_same(spillbench, tmp_path):
    (tmp_path / "t.ini").write_text("[core]\nmerged_bytes = 16\n")
    flags = ["--strategy", "braun-hack", "--regs", 32, "--verify", "exec"]
    spillbench("run", "inference", "signal", "--target", "t.ini", *flags)


def test_a_texel_that_all_lanes_share_is_scalar(spillbench, tmp_path):
    name = write(
        tmp_path,
        LANE,
        "%at = load 0 space=push",
        "%same = image_load %at space=image",
        "%own = image_load %lane space=image",
        "ret %same, %own",
    )
    text = lowered(spillbench, name, "amd-gcn")
    assert re.search(r"%same = .*class=scalar", text)
    assert not re.search(r"%own = .*class=scalar", text)


def test_each_side_of_a_divergent_branch_gets_its_share(spillbench, tmp_path):
    sides = ["@a", "op", "jmp @join", "@b", "op", "jmp @join", "@join", "ret"]
    name = write(tmp_path, LANE, "%c = ult %lane, 3", "br %c, @a, @b", *sides)
    for target, share in [("amd-rdna2", "1"), ("amd-rdna2-wave64", "0.75")]:
        found = dict(re.findall(r"^@(\w+) freq=(\S+)", lowered(spillbench, name, target), re.M))
        assert found == {"entry": "1", "a": share, "b": share, "join": "1"}


def test_only_a_division_by_a_variable_is_slow(spillbench, tmp_path):
    (tmp_path / "t.ini").write_text("[target]\nbase = amd-gcn\n[timing]\ndivide = alu 1000 0 0\n")
    names = [
        write(tmp_path, LANE, f"%q = udiv %lane, {by}", "ret %q", name=name)
        for name, by in [("constant.sir", "7"), ("variable.sir", "%lane")]
    ]
    spillbench("run", *names, "--target", "t.ini", "--strategy", "braun-hack", "--regs", 24)
    with closing(sqlite3.connect(tmp_path / "spillbench.db")) as db:
        cycles = dict(db.execute("SELECT shader, cycles FROM results"))
    assert cycles["constant.sir"] < 100 and cycles["variable.sir"] >= 1000
