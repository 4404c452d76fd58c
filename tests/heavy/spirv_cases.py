"""A case for each SPIR-V instruction that computes, at each size that Vulkan allows it.

A type is `f`, `u` or `b` for a float, an integer or a boolean, then its bits unless they are the
case's own, then `*ROWS` for a vector and `*ROWS*COLUMNS` for a matrix. An operand adds `:DOMAIN`.
Operands stay where the instruction is defined, and clear of denormals, which may be flushed.
"""

from dataclasses import dataclass

INTEGERS, FLOATS, NARROW_FLOATS, WORD = (8, 16, 32, 64), (16, 32, 64), (16, 32), (32,)


@dataclass(frozen=True)
class Precision:
    """The allowed difference: units in the last place of the result, or of `scale` if that is
    more. Where Vulkan derives a bound from a formula, `scale` is its largest intermediate."""

    ulps: float = 0
    scale: float = 0
    half_ulps: float | None = None  # at 16 bits, where that differs


EXACT = Precision()
ROUNDED = Precision(1)  # up or down, as the driver likes
SINE = Precision(2**12, 1, 2**3)  # 2^-11 from the true value, or 2^-7 at 16 bits
ARC = Precision(4096, 1, 5)


@dataclass(frozen=True)
class Case:
    name: str  # a core instruction without its "Op", or "GLSL." and an extended one
    bits: int
    results: tuple[str, ...]  # several make a struct
    operands: tuple[str, ...]
    precision: Precision
    literal: str  # follows the operands


def cases(names, sizes, signature, precision=EXACT, literal=""):
    operands, results = (tuple(side.split()) for side in signature.split("->"))
    return [
        Case(name, bits, results, operands, precision, literal)
        for name in names.split()
        for bits in sizes
    ]


def glsl(names, *rest):
    return cases(" ".join(f"GLSL.{name}" for name in names.split()), *rest)


def spelled(prefixes, stems):
    return " ".join(prefix + stem for prefix in prefixes.split() for stem in stems.split())


ORDERS = "LessThan GreaterThan LessThanEqual GreaterThanEqual"
PACKED = "PackedVectorFormat4x8Bit"

INTEGER_CASES = [
    *cases("IAdd ISub IMul BitwiseAnd BitwiseOr BitwiseXor", INTEGERS, "u u -> u"),
    *cases("SNegate Not", INTEGERS, "u -> u"),
    *cases("UDiv UMod SDiv", INTEGERS, "u u:divisor -> u"),
    # Vulkan leaves these undefined for negative operands.
    *cases("SRem SMod", INTEGERS, "u:natural u:positive -> u"),
    *cases("IAddCarry ISubBorrow", INTEGERS, "u u -> u u"),
    *cases("UMulExtended SMulExtended", INTEGERS, "u u -> u u"),
    *cases("ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic", INTEGERS, "u u:shift -> u"),
    *cases(
        "ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic", (8, 16, 64), "u u32:shift -> u"
    ),
    *cases(f"IEqual INotEqual {spelled('U S', ORDERS)}", INTEGERS, "u u -> b"),
    *cases("Select", INTEGERS, "b u u -> u"),
    *cases("BitReverse BitCount", WORD, "u -> u"),
    *cases("BitFieldSExtract BitFieldUExtract", WORD, "u u:field u:field -> u"),
    *cases("BitFieldInsert", WORD, "u u u:field u:field -> u"),
    *cases("LogicalAnd LogicalOr LogicalEqual LogicalNotEqual", WORD, "b b -> b"),
    *cases("LogicalNot", WORD, "b -> b"),
    *cases("Any All", WORD, "b*3 -> b"),
    *cases("SDot UDot SUDot", WORD, "u u -> u", EXACT, PACKED),
    *cases("SDotAccSat UDotAccSat SUDotAccSat", WORD, "u u u -> u", EXACT, PACKED),
    *cases("SDot UDot SUDot", INTEGERS, "u8*4 u8*4 -> u"),
    *cases("SDot UDot SUDot", INTEGERS, "u*3 u*3 -> u"),
    *cases("SDotAccSat UDotAccSat SUDotAccSat", INTEGERS, "u*3:tiny u*3:tiny u -> u"),
    *glsl("SAbs SSign", INTEGERS, "u -> u"),
    *glsl("UMin UMax SMin SMax", INTEGERS, "u u -> u"),
    *glsl("UClamp SClamp", INTEGERS, "u u:tiny u:large -> u"),
    *glsl("FindILsb FindSMsb FindUMsb", WORD, "u -> u"),
]

FLOAT_CASES = [
    *cases("FAdd FSub FMul", FLOATS, "f f -> f"),
    *cases("FNegate", FLOATS, "f -> f"),
    *cases("FDiv", FLOATS, "f f -> f", Precision(2.5)),
    *cases("FMod FRem", FLOATS, "f f:awkward -> f", Precision(4, 8)),
    *cases(spelled("FOrd FUnord", f"Equal NotEqual {ORDERS}"), FLOATS, "f:special f:special -> b"),
    *cases("IsNan IsInf", FLOATS, "f:special -> b"),
    *cases("VectorTimesScalar", FLOATS, "f*3 f -> f*3"),
    *cases("MatrixTimesScalar", FLOATS, "f*2*3 f -> f*2*3"),
    *cases("OuterProduct", FLOATS, "f*3 f*2 -> f*3*2"),
    *cases("Transpose", FLOATS, "f*3*2 -> f*2*3"),
    *cases("Dot", FLOATS, "f*4 f*4 -> f", Precision(4, 32)),
    *cases("VectorTimesMatrix", FLOATS, "f*3 f*3*2 -> f*2", Precision(4, 32)),
    *cases("MatrixTimesVector", FLOATS, "f*3*2 f*2 -> f*3", Precision(4, 32)),
    *cases("MatrixTimesMatrix", FLOATS, "f*2*3 f*3*2 -> f*2*2", Precision(4, 32)),
    *glsl("RoundEven Trunc Floor Ceil Fract FAbs FSign", FLOATS, "f:halves -> f"),
    *glsl("Round", FLOATS, "f:awkward -> f"),
    *glsl("FMin FMax Step", FLOATS, "f:halves f:halves -> f"),
    *glsl("NMin NMax", FLOATS, "f:special f:special -> f"),
    *glsl("FClamp", FLOATS, "f f:negative f:positive -> f"),
    *glsl("NClamp", FLOATS, "f:special f:negative f:positive -> f"),
    *glsl("Fma", FLOATS, "f f f -> f", Precision(2, 16)),
    *glsl("FMix", FLOATS, "f f f:unit -> f", Precision(4, 8)),
    *glsl("SmoothStep", FLOATS, "f:negative f:positive f -> f", Precision(12, 1)),
    *glsl("Modf ModfStruct", FLOATS, "f -> f f"),
    *glsl("Frexp FrexpStruct", FLOATS, "f -> f u32"),
    *glsl("Ldexp", FLOATS, "f u32:exponent -> f"),
    *glsl("InverseSqrt", FLOATS, "f:positive -> f", Precision(2)),
    *glsl("Sqrt", FLOATS, "f:positive -> f", Precision(4.5)),
    *glsl("Radians Degrees", NARROW_FLOATS, "f -> f", Precision(2)),
    *glsl("Sin Cos", NARROW_FLOATS, "f:angle -> f", SINE),
    *glsl("Tan", NARROW_FLOATS, "f:unit -> f", Precision(2**14, 1, 2**5)),
    *glsl("Asin Acos", NARROW_FLOATS, "f:unit -> f", ARC),
    *glsl("Atan", NARROW_FLOATS, "f -> f", ARC),
    *glsl("Atan2", NARROW_FLOATS, "f f -> f", ARC),
    *glsl("Exp Exp2", NARROW_FLOATS, "f -> f", Precision(3 + 2 * 4, 0, 1 + 2 * 4)),
    *glsl("Log Log2", NARROW_FLOATS, "f:positive -> f", Precision(4, 1, 8)),
    *glsl("Pow", NARROW_FLOATS, "f:positive f -> f", Precision(40)),
    *glsl("Sinh Cosh Tanh", NARROW_FLOATS, "f -> f", Precision(24, 1)),
    *glsl("Asinh", NARROW_FLOATS, "f -> f", Precision(24, 4)),
    *glsl("Acosh", NARROW_FLOATS, "f:large -> f", Precision(12, 1)),
    *glsl("Atanh", NARROW_FLOATS, "f:unit -> f", Precision(12, 1)),
    *glsl("Length", FLOATS, "f*3 -> f", Precision(6)),
    *glsl("Distance", FLOATS, "f*3 f*3 -> f", Precision(6)),
    *glsl("Normalize", FLOATS, "f*3 -> f*3", Precision(8)),
    *glsl("Cross", FLOATS, "f*3 f*3 -> f*3", Precision(2, 16)),
    *glsl("FaceForward", FLOATS, "f*3 f*3:halves f*3:halves -> f*3"),
    *glsl("Reflect", FLOATS, "f*3:unit f*3:unit -> f*3", Precision(6, 4)),
    *glsl("Refract", FLOATS, "f*2:halves f*2:halves f:halves -> f*2", Precision(8, 128)),
]
for n in (2, 3, 4):
    FLOAT_CASES += glsl("Determinant", FLOATS, f"f*{n}*{n}:unit -> f", Precision(8, 4))
    FLOAT_CASES += glsl(
        "MatrixInverse", FLOATS, f"f*{n}*{n}:invertible -> f*{n}*{n}", Precision(16, 0.5)
    )

CONVERSION_CASES = [
    *cases("QuantizeToF16", WORD, "f -> f", Precision(2**13)),
    *cases("ConvertUToPtr ConvertPtrToU", (64,), "u -> u"),
    *cases("Bitcast", FLOATS, "f -> u"),
    *glsl("PackSnorm4x8 PackUnorm4x8", WORD, "f*4:packable -> u"),
    *glsl("PackSnorm2x16 PackUnorm2x16", WORD, "f*2:packable -> u"),
    *glsl("PackHalf2x16", WORD, "f*2:halves -> u"),
    *glsl("UnpackSnorm4x8 UnpackUnorm4x8", WORD, "u -> f*4", Precision(2.5)),
    *glsl("UnpackSnorm2x16 UnpackUnorm2x16", WORD, "u -> f*2", Precision(2.5)),
    *glsl("UnpackHalf2x16", WORD, "u:two_halves -> f*2"),
    *glsl("PackDouble2x32", (64,), "u32*2:two_halves -> f"),
    *glsl("UnpackDouble2x32", (64,), "f -> u32*2"),
]
for to in INTEGERS:
    CONVERSION_CASES += cases("UConvert SConvert", [n for n in INTEGERS if n != to], f"u -> u{to}")
    CONVERSION_CASES += cases("ConvertFToS", FLOATS, f"f -> u{to}")
    CONVERSION_CASES += cases("ConvertFToU", FLOATS, f"f:positive -> u{to}")
    for part in (n for n in INTEGERS if to // n in (2, 4)):
        CONVERSION_CASES += cases("Bitcast", (part,), f"u*{to // part} -> u{to}")
        CONVERSION_CASES += cases("Bitcast", (part,), f"u{to} -> u*{to // part}")
for to in FLOATS:
    source = "u:short" if to == 16 else "u"
    CONVERSION_CASES += cases("ConvertSToF ConvertUToF", INTEGERS, f"{source} -> f{to}", ROUNDED)
    CONVERSION_CASES += cases("FConvert", [n for n in FLOATS if n != to], f"f -> f{to}", ROUNDED)

CASES = INTEGER_CASES + FLOAT_CASES + CONVERSION_CASES
