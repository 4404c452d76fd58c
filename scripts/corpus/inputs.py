"""The inputs that the real corpus's shaders run on in the interpreter, from inputs.ini."""

from configparser import ConfigParser
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path


@cache
def read_table() -> ConfigParser:
    table = ConfigParser(interpolation=None)
    table.optionxform = str  # type: ignore[assignment]
    table.read_string(Path(__file__).with_suffix(".ini").read_text("utf-8"))
    return table


def sidecar_inputs(application: str, name: str) -> str:
    """Sidecar text from the first entry that matches the shader; `name` has no ending."""
    table = read_table()
    for patterns in table.sections():
        if any(fnmatchcase(f"{application}/{name}", pattern) for pattern in patterns.split()):
            return "".join(f"[{key}]\n{lines.strip()}\n" for key, lines in table[patterns].items())
    return ""
