"""The HTML report in Chromium, and the LaTeX tables in pdfLaTeX."""

import shutil
import subprocess

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select
from support.studies import ODD_NAMES, make_study, odd_cells


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for option in ("--headless=new", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(option)
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    yield driver
    driver.quit()


def open_page(browser, spillbench, tmp_path):
    spillbench("report", "--html", "-o", "report.html")
    browser.get((tmp_path / "report.html").as_uri())


def find(browser, selector):
    return browser.find_elements(By.CSS_SELECTOR, selector)


def column(browser, number):
    return [cell.text for cell in find(browser, f"#shaders td:nth-child({number})")]


def test_the_list_sorts_and_leads_to_curves(browser, spillbench, root, tmp_path):
    spillbench("run", root / "tests/cases", "--regs", "2,4", "-s", "braun-hack", "-s", "everywhere")
    open_page(browser, spillbench, tmp_path)
    assert [image.get_property("naturalWidth") > 0 for image in find(browser, "img")] == [True] * 5
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    for descending in (True, False):
        find(browser, "#shaders th button")[4].click()
        shown = column(browser, 5)
        numbers = [float(text) for text in shown if text != "infeasible"]
        assert numbers == sorted(numbers, reverse=descending) and shown[-1] == "infeasible"

    Select(find(browser, "#group")[0]).select_by_visible_text("k = 4")
    find(browser, "#search")[0].send_keys("Many-acc")
    (link,) = find(browser, "#shaders a")
    link.click()
    assert find(browser, "#curves h3")[0].text.endswith("many-accumulators.sir, k = 4")
    assert len(find(browser, "#curves svg path")) == 2 * 3 and find(browser, "#curves rect")
    assert browser.get_log("browser") == []


def test_odd_names_stay_text_on_the_page(browser, spillbench, tmp_path):
    make_study(spillbench, tmp_path / "spillbench.db", odd_cells())
    open_page(browser, spillbench, tmp_path)
    assert sorted(column(browser, 2)) == sorted(ODD_NAMES)
    assert all(name in find(browser, "#tables")[0].text for name in ODD_NAMES)
    assert all(image.get_property("naturalWidth") for image in find(browser, "img"))
    assert not find(browser, "b") and browser.get_log("browser") == []


def compile_paper(folder, preamble, body):
    (folder / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}{preamble}"
        rf"\begin{{document}}{body}\end{{document}}"
    )
    latex = ["pdflatex", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(latex, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout[-600:]
    return done.stdout


def test_every_table_fits_a_page(spillbench, tmp_path):
    strategies = "braun-hack:header=loop|nearest,exit-weight=0|100000,hack-thesis,"
    strategies += "linear-split,colouring,priced"
    spillbench("run", "--match", "renderer", "-s", strategies, "-k", "16,24")
    names = "headline ranking gap strategies cycles braun-hack loop-header corpus".split()
    for name in names:
        shown = [] if name in ("braun-hack", "loop-header") else ["-s", "braun-hack,priced"]
        spillbench("table", name, *shown, "-o", f"{name}.tex")
    spillbench("compare", "braun-hack", "priced", "--summary", "-o", "compare.tex")
    body = "".join(rf"\noindent\input{{{name}}}\par" for name in [*names, "compare"])
    assert b"Overfull \\hbox" not in compile_paper(tmp_path, r"\textwidth=6.5in", body)


def test_latex_compiles_and_shows_odd_names(spillbench, tmp_path):
    cells = odd_cells()
    cells["".join(map(chr, range(0xA0, 0x190))), 32] = {"p/1": 1}
    make_study(spillbench, tmp_path / "spillbench.db", cells)
    for name in ("ranking", "corpus"):
        spillbench("table", name, "-o", f"{name}.tex")
    compile_paper(tmp_path, r"\pdfpagewidth=90in", r"\input{ranking}\par\input{corpus}")
    text = subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=tmp_path, text=True)
    for piece in ("100%s", "#1", "{a}", "<b>bold</b> &amp;", "=1+1", "@home, (U+5F71)"):
        assert piece in text
