"""The commands of the manual's pages on reports and on the database."""

import os
import re
import subprocess

from support.studies import csv_rows


def run_page(page, program, folder):
    script = "\n".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL))
    environment = {**os.environ, "PATH": f"{program.parent}:{os.environ['PATH']}"}
    return subprocess.check_output(["sh", "-euc", script], cwd=folder, env=environment, text=True)


def test_the_page_on_reports(root, program, tmp_path):
    assert "spills:fills" in run_page(root / "docs/reports.md", program, tmp_path)


def test_the_query_for_the_ratio_gives_what_the_ranking_does(spillbench, root, program, tmp_path):
    printed = run_page(root / "docs/database.md", program, tmp_path)
    queried = re.search(r"│ 24 +│ ([\d.]+) +│ ([\d.]+) +│", printed).groups()
    ranked = csv_rows(spillbench("table", "ranking", "-f", "csv"))[1]
    assert [*map(float, queried)] == [float(ranked["ratio"]), float(ranked["of totals"])]
