def test_a_seed_always_gives_the_same_program(spillbench):
    first = spillbench("generate", "--seed", 7).stdout
    assert first == spillbench("generate", "--seed", 7).stdout
    assert first != spillbench("generate", "--seed", 8).stdout


def test_a_folder_of_programs_runs(spillbench, tmp_path):
    spillbench("generate", "--count", 5, "--pressure", 30, "-o", "made")
    assert len(list((tmp_path / "made").glob("*.sir"))) == 5
    assert "braun-hack" in spillbench("run", "made", "--regs", 24).stdout


def test_sizes_are_met_roughly(spillbench):
    text = spillbench("generate", "--blocks", 500, "--instructions", 20000, "--phis", 2).stdout
    assert 400 < text.count("\n@") < 800
    assert 14000 < text.count("\n    ") < 26000


def test_a_program_past_the_limit_is_refused(spillbench):
    done = spillbench("generate", "--blocks", 400000, "--phis", 99, "--pressure", 99, status=2)
    assert "limit" in done.stderr
