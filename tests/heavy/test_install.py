"""Built, packaged and installed, then used elsewhere with the sources gone, and not as root."""

import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

USER = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.geteuid() == 0 else {}
SYSTEM_PATH = f"{Path(shutil.which('cc')).parent}:/usr/bin:/bin"

MAIN_JOB = """
spillbench run --regs 24,32 >report.txt
spillbench plot sweep -o sweep.svg
cc -shared -fPIC "$@" "$DOC/examples/least_used.c" -o mine.so
spillbench run signal --plugin mine.so --strategy least-used --regs 24 --db mine.db
man -l "$PREFIX"/share/man/man1/spillbench.1* >manual.txt
"""


class Home:
    """A folder of a user who is not root, with a repository of the sources."""

    def __init__(self, folder, root):
        self.folder = folder
        listed = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in subprocess.check_output(listed, cwd=root, text=True).split("\0"):
            if (root / name).is_file():
                (folder / "origin" / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(root / name, folder / "origin" / name)
        if USER:
            subprocess.run(["chown", "-R", "nobody:", folder], check=True)
        self.run("""cd origin; git init -q; git add .
            git -c user.name=test -c user.email=test@localhost commit -qm sources""")

    def run(self, script, **variables):
        environment = {"PATH": SYSTEM_PATH, "HOME": str(self.folder), **variables}
        command = ["sh", "-euc", script]
        subprocess.run(command, cwd=self.folder, env=environment, check=True, **USER)

    def do_the_main_job(self, prefix, sysroot=""):
        self.run(
            "rm -rf origin spillbench*; mkdir work; cd work\n"
            'eval "set -- $(pkg-config --cflags spillbench)"' + MAIN_JOB,
            PREFIX=str(prefix),
            DOC=f"{prefix}/share/doc/spillbench",
            PATH=f"{prefix}/bin:{SYSTEM_PATH}",
            PKG_CONFIG_PATH=f"{prefix}/share/pkgconfig",
            PKG_CONFIG_SYSROOT_DIR=str(sysroot),
            PKG_CONFIG_ALLOW_SYSTEM_CFLAGS="1",
        )
        work = self.folder / "work"
        assert "braun-hack" in (work / "report.txt").read_text()
        assert "<svg" in (work / "sweep.svg").read_text()
        assert "--experiment" in (work / "manual.txt").read_text()
        assert {row[3] for row in rows(work / "mine.db")} == {"ok"}
        return rows(work / "spillbench.db")


def rows(database):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(
            "SELECT shader, strategy, regs, status, cost, executed_fills, moves, cycles "
            "FROM results ORDER BY 1, 2, 3"
        ).fetchall()


@pytest.fixture
def home(root):
    with tempfile.TemporaryDirectory() as name:
        yield Home(Path(name), root)


@pytest.fixture(scope="module")
def expected(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("expected")
    subprocess.run([program, "run", "--regs", "24,32"], cwd=folder, check=True)
    return rows(folder / "spillbench.db")


def test_a_clone_built_with_clang_gives_the_same_figures(home, expected):
    home.run("""git clone -q "file://$HOME/origin" spillbench
        make -C spillbench install CC=clang-22 CFLAGS='-O1 -Werror' PREFIX="$HOME/my tools"
    """)
    assert home.do_the_main_job(home.folder / "my tools") == expected


def test_the_package_made_from_the_archive_of_the_sources(home, expected):
    home.run("""make -C origin dist
        tar xf origin/build/spillbench-*.tar.gz
        make -C spillbench-* deb CFLAGS=-O0
        apt-get install --simulate ./spillbench-*/build/*.deb
        mkdir -p system/var/lib/dpkg
        dpkg --root=system --log=dpkg.log --force-not-root,depends,bad-path \
            --install spillbench-*/build/*.deb""")
    prefix = home.folder / "system/usr"
    assert home.do_the_main_job(prefix, prefix.parent) == expected
    for page in prefix.glob("share/doc/spillbench/docs/**/*.md"):
        for link in re.findall(r"\]\(([\w./-]+\.md)", page.read_text()):
            assert (page.parent / link).exists(), f"{page} links to {link}"
