"""Specialization constants for FFmpeg's shaders.

The defaults are mostly zero, which would remove every loop over planes. FFmpeg sets them from the
stream; these values stand for 10-bit 1920x1080 video in three planes, with the codecs' and filters'
usual options.
"""

import math
import re

Constants = dict[int, float]

DCT_SCALES = [math.cos((i or 4) * math.pi / 16) / 2 for i in range(8)]
IDCT_TABLE: Constants = {18 + i: DCT_SCALES[i // 8] * DCT_SCALES[i % 8] for i in range(64)}


def workgroup(x: int, y: int = 1, z: int = 1) -> Constants:
    return {253: x, 254: y, 255: z}


def in_order(*values: int) -> Constants:
    return dict(enumerate(values))


# Every row that matches applies, the later over the earlier.
ROWS: list[tuple[str, Constants]] = [
    (r".*", workgroup(32)),
    # Checksums, version 4, two quantization tables, the offset, the planes, 4:2:2 chroma.
    (r"ffv1_.*", {1: 1, 2: 4, 3: 2, 5: 1024, 9: 2, 10: 3, 11: 3, 12: 10, 13: 1}),
    (r"ffv1_.*(rgb|bayer|rct_search|remap|sort32).*", {6: 1, 8: 1, 12: 11, 13: 0}),
    (r"ffv1_.*(float|remap|sort32).*", {5: 65536, 12: 17, 18: 1}),
    (r"ffv1_.*bayer.*", {6: 2, 8: 0, 9: 3, 10: 4, 11: 1}),
    (r"ffv1_.*setup", workgroup(1)),
    (r"(apv|prores)_idct", {16: 8, **IDCT_TABLE, **workgroup(32, 2)}),
    (r"prores_raw_idct", {16: 16, 17: 4, **IDCT_TABLE, **workgroup(8, 16, 4)}),
    (r"prores_raw_decode", workgroup(4)),
    (r"prores_ks_slice_data", {**in_order(8, 4, 120, 1), 16: 32, **workgroup(8, 4, 8)}),
    (r"prores_ks_alpha_data", {**in_order(16, 15, 120, 8), **workgroup(16, 16)}),
    (r"prores_ks_estimate_slice", in_order(8, 2, 0, 3, 1020, 1, 6, 950)),
    (r"prores_ks_trellis_node", in_order(15, 1, 3, 0, 1, 6, 8, 950)),
    (r"prores_ks_encode_slice", in_order(8, 2, 0, 3, 1020, 6)),
    (r"dpx_copy", {1: 16}),
    (r"blend|overlay|scale", {0: 3}),
    (r"scdet", in_order(3, 16)),
    (r"blackdetect", {1: 16}),
    (r"interlace", in_order(1, 3)),
    (r"xfade", {1: 3}),
    (r"v360", {2: math.pi, 3: math.pi / 2}),
]


def constants(name: str) -> Constants:
    rows = (row for pattern, row in ROWS if re.fullmatch(pattern, name))
    return {key: value for row in rows for key, value in row.items()}
