"""Writes Fossilize archives."""

import array
import json
import struct
import zlib

ARCHIVE = b"\x81FOSSILIZEDB\0\0\0\6"


def record(tag, number, payload, flags=1):
    stored = zlib.compress(payload) if flags == 2 else payload
    sizes = struct.pack("<4I", len(stored), flags, zlib.crc32(stored), len(payload))
    return b"%024x%016x" % (tag, number) + sizes + stored


def module_record(number, module, flags=1):
    words = bytearray()
    for word in array.array("I", module):
        groups = [word >> shift & 0x7F for shift in range(0, word.bit_length() or 1, 7)]
        words += bytes(group | 0x80 for group in groups[:-1]) + bytes(groups[-1:])
    about = {"varintOffset": 0, "varintSize": len(words), "codeSize": len(module), "flags": 0}
    text = json.dumps({"version": 6, "shaderModules": {f"{number:016x}": about}})
    return record(4, number, text.encode() + b"\0" + words, flags)
