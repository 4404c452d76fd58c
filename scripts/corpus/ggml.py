"""Which of llama.cpp's kernels the corpus takes, and the specialization constants that
ggml-vulkan.cpp gives them on a device with 32 lanes and no cooperative matrices.

The choice goes by names alone. Of kernels that differ only in a variant that the program picks by
device (16-bit accumulators, the kind of reduction), it takes one.
"""

import re
from collections.abc import Iterator

LANES = 32
QUANTIZED = r"(i?q[1-8]_[a-z01]+|mxfp4|nvfp4)"
COMMON = r"(q4_0|q8_0|q4_k|q6_k)"  # the types of the most used model files
FLOATS = r"(f32_f32|f32_f16|f16|f16_f32)"

LARGE_TILES = r"matmul_(f32_f32_aligned|f16_aligned|q4_0_f32_aligned|q4_k_q8_1)"
MANY_COLUMNS = rf"mul_mat_vec_(f16|{COMMON})_(f32|q8_1)_f32_subgroup_no_shmem"

SELECTION = {
    "ggml-matmul": [
        rf"matmul_{FLOATS}(_aligned)?",
        rf"matmul_{QUANTIZED}_(f32_aligned|q8_1)",
        rf"matmul_id_subgroup_(f16|{COMMON})_(f32_aligned|q8_1)",
    ],
    "ggml-matvec": [
        rf"mul_mat_vec_(f32|f16|{QUANTIZED})_(f32|q8_1)_f32_subgroup_no_shmem",
        rf"mul_mat_vec_id_(f16|{COMMON})_f32_f32_subgroup_no_shmem",
        r"mul_mat_vec_(nc|p021)_f16_f32",
    ],
    "ggml-attention": [
        r"flash_attn_f32_f16(_f16acc|_fp32|_int8)?",
        r"fa_(mask_opt|split_k_reduce)",
    ],
    "ggml-other": [
        rf"dequant_{QUANTIZED}",
        rf"get_rows_{COMMON}_f32",
        r"cpy_f32_(f16|q4_0|q5_1|q8_0|iq4_nl)",
        r"(add|mul)_f32_f32_f32",
        r"conv(2d|_transpose_2d)_(f16_)?f32_unroll",
        r"conv(2d_dw_cwhn|2d_dw_whcn|_transpose_1d)_f32",
        r"((rms_|l2_|group_)?norm|rms_norm_back|rms_norm_mul_rope_f32|soft_max(_back|_large.)?)_f32",
        r"(rope_[a-z]+|rwkv_wkv.|ssm_conv|ssm_scan_subgroup|gated_delta_net|solve_tri)_f32",
        r"(argmax|argsort(_large)?|topk_[a-z_]+|cumsum|sum_rows|im2col(_3d)?|pool2d|upscale)_f32",
        r"(gelu|gelu_erf|silu|swiglu|geglu|concat|pad|multi_add|opt_step_adamw)_f32",
        r"quantize_q8_1_x4|split_k_reduce|count_experts",
    ],
}

# From id 0 up. Where the program makes a pipeline for each shape, these are a common shape's.
# A kernel without a row runs with its defaults.
CONVOLUTION = [256, 128, 16, 128, 8, 0, 4, 1, 1, 1, 1, 1, 1, 3, 3]
OTHER_CONSTANTS = {
    r"conv(2d|_transpose_2d)_(f16_)?f32_unroll": CONVOLUTION,
    r"(soft_max|soft_max_back|argmax|sum_rows|im2col)_f32|fa_split_k_reduce": [LANES],
    r"quantize_q8_1_x4": [LANES],
    r"soft_max_large._f32": [128, 4],
    r"im2col_3d_f32": [512],
    r"(topk_)?argsort_f32": [1024, 10],
    r"argsort_large_f32": [512, 2],
    r"topk_nary_search_f32": [1024, LANES, 5],
    r"topk_moe_f32": [LANES, 128],
    r"cumsum_f32|ssm_scan_subgroup_f32": [128, LANES],
    r"ssm_conv_f32": [32, 16],
    r"solve_tri_f32": [0, 64, 32, 64, 128],
    r"rms_norm_mul_rope_f32_f32": [0, 1],
    r"multi_add_f32": [4],
    r"mul_mat_vec_p021_f16_f32": [LANES, 4],
}

Variant = tuple[str, list[int]]  # what is added to the name, and the constants


def matmul_variants(name: str) -> Iterator[Variant]:
    """Block size, BM, BN, BK, WM, WN, WMITER, TM, TN, TK, lanes."""
    depth = 32 if re.search(f"_{QUANTIZED}_", name) else 16
    integer = name.endswith("_q8_1")
    passes = 1 if integer and "_k_" in name else 2
    yield "", [128, 64, 64, depth, LANES, 32, passes, 2 if integer else 4, 2, 1, LANES]
    if re.fullmatch(LARGE_TILES, name):
        yield "-large", [128, 128, 128, depth, 2 * LANES, 64, passes, 4, 4, 1, LANES]


def matvec_variants(name: str) -> Iterator[Variant]:
    """Block size, rows, columns."""
    kind = re.sub(r"mul_mat_vec_(id_)?", "", name)
    if "_q8_1_" in kind:
        rows = 2 if kind.startswith(("mxfp4", "q2_k", "iq1_m")) else 1
    elif kind.startswith(("iq", "mxfp4", "nvfp4")):
        rows = 4
    else:
        rows = 1 if kind.startswith(("f32", "q8_0")) else 2
    yield "", [LANES, rows, 1]
    if re.fullmatch(MANY_COLUMNS, name):
        yield "-columns4", [LANES, rows, 4]


def attention_variants(name: str) -> Iterator[Variant]:
    """Workgroup, Br, Bc, both head sizes, clamp, head split, row split, lanes, staging, flags
    (2 is a mask), occupancy limit, the types of K and V, and their blocks' bytes."""
    cache = [8, 8, 34, 34] if name.endswith("_int8") else [1, 1, 2, 2]  # q8_0 or f16
    for head in (64, 128):
        split = 1 if head == 64 else 4
        prompt = (8 if split == 1 else 16, 32, split)
        for use, (rows, columns, row_split) in {"token": (1, 64, 1), "prompt": prompt}.items():
            shape = [4 * LANES, rows, columns, head, head, 0, 8, row_split, LANES, 0, 2, 0]
            yield f"-head{head}-{use}", shape + cache


def variants(name: str) -> list[Variant]:
    if name.startswith("matmul_"):
        return list(matmul_variants(name))
    if name.startswith("flash_attn_"):
        return list(attention_variants(name))
    if name.endswith("_subgroup_no_shmem"):
        return list(matvec_variants(name))
    rows = (values for pattern, values in OTHER_CONSTANTS.items() if re.fullmatch(pattern, name))
    return [("", next(rows, []))]
