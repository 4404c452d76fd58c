import re


def test_every_command_has_help_with_an_example(spillbench):
    names = re.findall(r"^  (\w+) ", spillbench("--help").stdout, re.M)
    assert {"run", "import", "spill", "check", "report", "plot", "export"} <= set(names)
    assert not re.search(r"^  \w+ +[a-z]", spillbench("--help").stdout, re.M)
    assert spillbench("help", "run").stdout == spillbench("run", "--help").stdout
    for name in names:
        assert f"Example:\n  spillbench {name}" in spillbench(name, "--help").stdout


def test_wrong_usage_names_the_nearest_word(spillbench):
    assert "nearest is 'report'" in spillbench("reprot", status=2).stderr
    assert "nearest is 'seed'" in spillbench("generate", "--sead=1", status=2).stderr
    assert "--seed needs a value" in spillbench("generate", "--seed", status=2).stderr
    assert "whole number" in spillbench("generate", "--seed", "x", status=2).stderr
    assert "usage:" in spillbench("generate", "extra", status=2).stderr
