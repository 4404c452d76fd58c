"""Downloads and unpacks a package with its registry's own client. Nothing is installed."""

import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

CLIENTS = {"Debian": "apt-get", "conda-forge": "micromamba", "npm": "npm"}


@dataclass(frozen=True)
class Package:
    registry: str
    name: str  # as the client takes it
    licence: str

    @property
    def client(self) -> str:
        return CLIENTS[self.registry]


def run(*command: str | Path, folder: Path | None = None) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


@cache
def package_lists() -> TemporaryDirectory[str]:
    """The machine's own lists may be old or missing, and only root can renew those."""
    folder = TemporaryDirectory()
    run(*apt_get(folder), "update")
    return folder


def apt_get(lists: TemporaryDirectory[str]) -> list[str]:
    return ["apt-get", f"-oDir::State::Lists={lists.name}", f"-oDir::Cache={lists.name}"]


def unpack(package: Package, folder: Path) -> Path:
    """Works in the empty `folder`, and returns the root of the package's files."""
    root = folder / "package"
    if package.registry == "Debian":
        run(*apt_get(package_lists()), "download", package.name, folder=folder)
        run("dpkg-deb", "--extract", next(folder.glob("*.deb")), root)
    elif package.registry == "npm":
        run("npm", "pack", "--ignore-scripts", package.name, folder=folder)
        run("tar", "-xf", next(folder.glob("*.tgz")), folder=folder)
    else:
        create = ["micromamba", "create", "--yes", "--quiet", "--no-deps", "--platform=linux-64"]
        channel = ["--override-channels", "--channel=conda-forge"]
        run(*create, *channel, f"--root-prefix={folder}/cache", f"--prefix={root}", package.name)
    return root
