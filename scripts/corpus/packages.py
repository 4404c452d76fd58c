"""Downloads and unpacks a package with its registry's own client. Nothing is installed."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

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


def unpack(package: Package, folder: Path) -> Path:
    """Works in the empty `folder`, and returns the root of the package's files."""
    root = folder / "package"
    if package.registry == "Debian":
        run("apt-get", "download", package.name, folder=folder)
        run("dpkg-deb", "--extract", next(folder.glob("*.deb")), root)
    elif package.registry == "npm":
        run("npm", "pack", "--ignore-scripts", package.name, folder=folder)
        run("tar", "-xf", next(folder.glob("*.tgz")), folder=folder)
    else:
        create = ["micromamba", "create", "--yes", "--quiet", "--no-deps", "--platform=linux-64"]
        channel = ["--override-channels", "--channel=conda-forge"]
        run(*create, *channel, f"--root-prefix={folder}/cache", f"--prefix={root}", package.name)
    return root
