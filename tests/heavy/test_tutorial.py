"""The tutorial's commands, as they stand in the manual."""

import os
import re
import subprocess


def test_the_tutorial_ends_in_a_paper(root, tmp_path):
    install, *rest = re.findall(
        r"```sh\n(.*?)```", (root / "docs/tutorial.md").read_text(), re.DOTALL
    )
    work = tmp_path / "work"
    work.mkdir()
    script = "\n".join([install, 'cd "$WORK"', *rest])
    environment = {**os.environ, "PREFIX": str(tmp_path / "prefix"), "WORK": str(work)}
    subprocess.run(["sh", "-euc", script], cwd=root, env=environment, check=True)
    paper = subprocess.check_output(["pdftotext", work / "paper.pdf", "-"], text=True)
    assert "mine:weigh=count" in paper and "braun-hack" in paper
