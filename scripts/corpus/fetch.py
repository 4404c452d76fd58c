"""Downloads the real corpus and lays it out by application, with a manifest and the licences."""

import argparse
import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import ffmpeg
import ggml
import glsl
from inputs import sidecar_inputs
from packages import Package, run, unpack

MANIFEST = Path(__file__).with_name("manifest.sha256")


@dataclass
class Shader:
    application: str
    file: str
    content: bytes
    constants: Mapping[int, float] = field(default_factory=dict)


def extract(program: Path, file: Path, match: str = "^") -> Iterator[tuple[str, bytes]]:
    with tempfile.TemporaryDirectory() as folder:
        run(program, "extract", file, "--match", match, "-o", folder)
        for module in sorted(Path(folder).iterdir()):
            yield module.stem, module.read_bytes()


def ggml_shaders(program: Path, root: Path) -> Iterator[Shader]:
    for application, patterns in ggml.SELECTION.items():
        match = f"^({'|'.join(patterns)})$"
        for name, module in extract(program, root / "lib/libggml-vulkan.so", match):
            for suffix, values in ggml.variants(name):
                yield Shader(application, f"{name}{suffix}.spv", module, dict(enumerate(values)))


def ffmpeg_shaders(program: Path, root: Path) -> Iterator[Shader]:
    for library in ("libavcodec.so", "libavfilter.so"):
        for source, module in extract(program, root / "lib" / library):
            name = source.removesuffix(".comp")
            yield Shader("ffmpeg", f"{name}.spv", module, ffmpeg.constants(name))


def mame_shaders(program: Path, root: Path) -> Iterator[Shader]:
    folder = root / "usr/share/games/mame/bgfx/shaders/spirv"
    for file in sorted(folder.rglob("*.bin")):
        name = "-".join(file.relative_to(folder).with_suffix("").parts).removeprefix("chains-")
        for _, module in extract(program, file):
            yield Shader("mame", f"{name}.spv", module)


def glmark2_shaders(_: Path, root: Path) -> Iterator[Shader]:
    for file in sorted((root / "usr/share/glmark2/shaders").iterdir()):
        text = file.read_text("utf-8")
        if file.suffix in (".vert", ".frag") and not glsl.is_template(text):
            yield Shader("glmark2", file.name, glsl.complete_glmark2(text).encode())


def transition_shaders(_: Path, root: Path) -> Iterator[Shader]:
    for file in sorted(root.glob("transitions/*.glsl")):
        text = glsl.complete_transition(file.read_text("utf-8"))
        yield Shader("gl-transitions", f"{file.stem}.frag", text.encode())


Reader = Callable[[Path, Path], Iterator[Shader]]


def inside(application: str, pattern: str) -> Reader:
    """Reads one binary's modules. They have no symbols, so each is named after its content."""

    def read(program: Path, root: Path) -> Iterator[Shader]:
        for binary in sorted(root.glob(pattern)):
            for _, module in extract(program, binary):
                yield Shader(application, f"{hashlib.sha256(module).hexdigest()[:8]}.spv", module)

    return read


SOURCES: dict[Package, Reader] = {
    Package("conda-forge", "llama.cpp=9222=cpu_mkl_h261e0c4_0", "MIT"): ggml_shaders,
    Package("conda-forge", "ffmpeg=9.0.2=lgpl_hb9c85af_800", "LGPL 2.1 or later"): ffmpeg_shaders,
    Package("Debian", "mame-data", "various"): mame_shaders,
    Package("Debian", "gamescope", "BSD, MIT"): inside("gamescope", "usr/games/gamescope"),
    Package("Debian", "vkbasalt", "Zlib and others"): inside(
        "vkbasalt", "usr/lib/*/vkbasalt/libvkbasalt.so"
    ),
    Package("Debian", "mesa-vulkan-drivers", "MIT"): inside(
        "radv", "usr/lib/*/libvulkan_radeon.so"
    ),
    Package("Debian", "glmark2-data", "GPL 3 or later"): glmark2_shaders,
    Package("npm", "gl-transitions@1.71.0", "MIT, BSD"): transition_shaders,
}


def sidecar_of(shader: Shader) -> str:
    lines = "".join(f"{key} = {value}\n" for key, value in sorted(shader.constants.items()))
    constants = f"[constants]\n{lines}" if lines else ""
    return constants + sidecar_inputs(shader.application, Path(shader.file).stem)


def write_shaders(shaders: list[Shader], folder: Path) -> dict[str, str]:
    """Writes each distinct shader once, and returns the hash of each by its path in `folder`."""
    hashes, seen = {}, set()
    for shader in shaders:
        identity = (shader.content, str(shader.constants))
        if identity in seen:
            continue
        seen.add(identity)
        name = f"{shader.application}/{shader.file}"
        hashes[name] = hashlib.sha256(shader.content).hexdigest()
        (folder / shader.application).mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(shader.content)
        if sidecar := sidecar_of(shader):
            (folder / f"{name}.ini").write_text(sidecar)
    return hashes


def write_licence(package: Package, root: Path, folder: Path) -> None:
    notes = [f"These shaders come from {package.name} ({package.registry}): {package.licence}.\n"]
    texts = [*root.glob("usr/share/doc/*/copyright"), *root.glob("LICENSE")]
    texts += sorted(root.parent.glob("cache/pkgs/**/info/licenses/*"))
    notes += [text.read_text("utf-8", "replace") for text in texts if text.is_file()]
    (folder / "LICENCE.txt").write_text("\n".join(notes), "utf-8")


def read_manifest(path: Path) -> dict[str, str]:
    lines = path.read_text().splitlines() if path.exists() else []
    return {name: digest for digest, name in (line.split(maxsplit=1) for line in lines)}


def fetch(package: Package, program: Path, folder: Path, earlier: dict[str, str]) -> dict[str, str]:
    """Replaces the package's shaders. `earlier` lists those that the last download wrote."""
    with tempfile.TemporaryDirectory() as scratch:
        root = unpack(package, Path(scratch))
        shaders = list(SOURCES[package](program, root))
        if not shaders:
            raise FileNotFoundError("this version of the package has no shaders where ours has")
        applications = {shader.application for shader in shaders}
        for name in [name for name in earlier if name.partition("/")[0] in applications]:
            del earlier[name]
            for stale in (name, f"{name}.ini"):
                (folder / stale).unlink(missing_ok=True)
        hashes = write_shaders(shaders, folder)
        for application in applications:
            write_licence(package, root, folder / application)
    return hashes


def differences(hashes: dict[str, str], expected: dict[str, str]) -> list[str]:
    """Of the applications that are there, the shaders that are new, missing or changed."""
    present = {name.partition("/")[0] for name in hashes}
    names = {name for name in hashes | expected if name.partition("/")[0] in present}
    return sorted(name for name in names if hashes.get(name) != expected.get(name))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the spillbench binary")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", metavar="REGEX", help="the packages to fetch")
    arguments = parser.parse_args()
    folder, status = arguments.folder, 0
    folder.mkdir(parents=True, exist_ok=True)
    hashes = read_manifest(folder / MANIFEST.name)
    for package in (package for package in SOURCES if re.search(arguments.only, package.name)):
        if not shutil.which(package.client):
            print(f"Skipped {package.name}: {package.client} is not installed.", file=sys.stderr)
            continue
        try:
            fetched = fetch(package, arguments.program.resolve(), folder, hashes)
        except (subprocess.CalledProcessError, OSError) as failure:
            cause = getattr(failure, "stderr", failure)
            print(f"Could not fetch {package.name}:\n{cause}", file=sys.stderr)
            status = 1
            continue
        hashes |= fetched
        lines = (f"{digest}  {name}\n" for name, digest in sorted(hashes.items()))
        (folder / MANIFEST.name).write_text("".join(lines))
        print(f"{package.name}: {len(fetched)} shaders", flush=True)
    if changed := differences(hashes, read_manifest(MANIFEST)):
        print(f"{len(changed)} shaders differ from {MANIFEST}:", file=sys.stderr)
        print("\n".join(f"  {name}" for name in changed[:20]), file=sys.stderr)
    return status if hashes else 1


if __name__ == "__main__":
    sys.exit(main())
