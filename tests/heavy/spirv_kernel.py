"""Makes a compute shader of some cases, with inputs for it, and reads its results.

The shader loops over ROWS rows. A row of the input holds every case's operands, and one of the
output every result, each scalar in 8 bytes of its own.
"""

import math
import random
import struct
from dataclasses import dataclass

from spirv_cases import Case

ROWS = 64
FLOAT_FORMATS = {16: "<e", 32: "<f", 64: "<d"}
FRACTION_BITS = {16: 10, 32: 23, 64: 52}
CAPABILITIES = """Shader Int8 Int16 Int64 Float16 Float64 StorageBuffer8BitAccess
    StorageBuffer16BitAccess DotProduct DotProductInputAll DotProductInput4x8Bit
    DotProductInput4x8BitPacked SignedZeroInfNanPreserve PhysicalStorageBufferAddresses"""


@dataclass(frozen=True)
class Slot:
    case: Case
    kind: str
    bits: int
    domain: str = ""
    on_diagonal: bool = False


def draw_float(rng: random.Random, slot: Slot) -> float:
    sign = rng.choice((-1, 1))
    return {
        "": sign * rng.uniform(0.25, 4),
        "positive": rng.uniform(0.25, 4),
        "negative": -rng.uniform(0.25, 4),
        "large": rng.uniform(1.5, 8),
        "unit": sign * rng.uniform(0.1, 0.9),
        "angle": sign * rng.uniform(0.01, 3.14),
        "halves": rng.randint(-6, 6) / 2,
        "awkward": sign * rng.choice((1.4, 2.7, 3.3)),
        "packable": rng.choice((-1.5, -1, -0.73, -0.21, 0, 0.13, 0.41, 0.97, 1, 1.5)),
        "special": rng.choice((math.nan, math.inf, -math.inf, 0, 1, -2)),
        "invertible": sign * (rng.uniform(2, 3) if slot.on_diagonal else rng.uniform(0.2, 0.5)),
    }[slot.domain]


def draw_integer(rng: random.Random, slot: Slot) -> int:
    top = 1 << slot.bits - 1
    edge = rng.choice((0, 1, 2, -1, -2, top, top - 1))
    anything = rng.choice(
        (edge, rng.getrandbits(slot.bits) >> rng.randrange(slot.bits), rng.getrandbits(slot.bits))
    )
    return {
        "": anything,
        "divisor": anything if 0 < anything % (2 * top) < 2 * top - 1 else 7,
        "natural": anything % top,
        "positive": anything % top or 3,
        "tiny": rng.randint(0, 5),
        "large": rng.randrange(6, top),
        "short": anything % min(2 * top, 30000),
        "shift": rng.randrange(slot.case.bits),
        "field": rng.randint(0, 16),
        "exponent": rng.randint(-8, 8),
        "two_halves": rng.getrandbits(32) & 0xBFFFBFFF | 0x04000400,
    }[slot.domain] % (2 * top)


def draw(rng: random.Random, slot: Slot) -> bytes:
    if slot.kind == "f":
        return struct.pack(FLOAT_FORMATS[slot.bits], draw_float(rng, slot)).ljust(8, b"\0")
    return (rng.getrandbits(1) if slot.kind == "b" else draw_integer(rng, slot)).to_bytes(
        8, "little"
    )


def number(slot: Slot, data: bytes) -> float:
    if slot.kind == "f":
        return struct.unpack_from(FLOAT_FORMATS[slot.bits], data)[0]
    return int.from_bytes(data[: slot.bits // 8], "little")


def agree(slot: Slot, ours: float, theirs: float) -> bool:
    if ours == theirs or slot.kind != "f":
        return ours == theirs
    if not (math.isfinite(ours) and math.isfinite(theirs)):
        return math.isnan(ours) and math.isnan(theirs)
    rule = slot.case.precision
    ulps = rule.half_ulps if slot.bits == 16 and rule.half_ulps else rule.ulps
    exponent = math.frexp(max(abs(ours), abs(theirs), rule.scale))[1] - 1
    return abs(ours - theirs) <= ulps * 2.0 ** (exponent - FRACTION_BITS[slot.bits])


class Kernel:
    def __init__(self, cases: list[Case]):
        self.declarations: dict[str, str] = {}
        self.body: list[str] = []
        self.slots: dict[str, list[Slot]] = {"in": [], "out": []}
        for case in cases:
            self.add_case(case)

    def declare(self, name: str, text: str) -> str:
        self.declarations.setdefault(name, text)
        return name

    def emit(self, opcode: str, *operands: object) -> str:
        name = f"%t{len(self.body)}"
        self.body.append(f"{name} = Op{opcode} {' '.join(map(str, operands))}")
        return name

    def type_of(self, kind: str, bits: int, shape: tuple[int, ...] = ()) -> str:
        if shape:
            inner, opcode = (
                self.type_of(kind, bits, shape[:-1]),
                ("Vector", "Matrix")[len(shape) - 1],
            )
            return self.declare(f"{inner}x{shape[-1]}", f"OpType{opcode} {inner} {shape[-1]}")
        texts = {"f": f"OpTypeFloat {bits}", "u": f"OpTypeInt {bits} 0", "b": "OpTypeBool"}
        return self.declare("%bool" if kind == "b" else f"%{kind}{bits}", texts[kind])

    def pointer_to(self, space: str, pointee: str) -> str:
        return self.declare(f"{pointee}_{space}", f"OpTypePointer {space} {pointee}")

    def constant(self, value: int) -> str:
        return self.declare(f"%c{value}", f"OpConstant {self.type_of('u', 32)} {value}")

    def stored_type(self, slot: Slot) -> str:
        return self.type_of("u" if slot.kind == "b" else slot.kind, slot.bits)

    def place(self, buffer: str, slot: Slot) -> str:
        member = self.constant(len(self.slots[buffer]))
        self.slots[buffer].append(slot)
        pointer = self.pointer_to("StorageBuffer", self.stored_type(slot))
        return self.emit("AccessChain", pointer, f"%{buffer}", self.constant(0), "%row", member)

    def load(self, slot: Slot, shape: tuple[int, ...], path: tuple[int, ...] = ()) -> str:
        if shape:
            parts = [self.load(slot, shape[:-1], (*path, i)) for i in range(shape[-1])]
            return self.emit(
                "CompositeConstruct", self.type_of(slot.kind, slot.bits, shape), *parts
            )
        slot = Slot(slot.case, slot.kind, slot.bits, slot.domain, len(set(path)) == 1)
        value = self.emit("Load", self.stored_type(slot), self.place("in", slot))
        if slot.kind == "b":
            return self.emit("INotEqual", self.type_of("b", 1), value, self.constant(0))
        return value

    def store(self, slot: Slot, shape: tuple[int, ...], value: str) -> None:
        if shape:
            inner = self.type_of(slot.kind, slot.bits, shape[:-1])
            for i in range(shape[-1]):
                self.store(slot, shape[:-1], self.emit("CompositeExtract", inner, value, i))
            return
        if slot.kind == "b":
            value = self.emit("Select", "%u32", value, self.constant(1), self.constant(0))
        self.body.append(f"OpStore {self.place('out', slot)} {value}")

    def apply(self, case: Case, types: list[str], operands: list[str]) -> list[str]:
        extended = case.name.removeprefix("GLSL.")
        if "Ptr" in case.name:
            pointer = self.pointer_to("PhysicalStorageBuffer", "%u32")
            return [
                self.emit("ConvertPtrToU", types[0], self.emit("ConvertUToPtr", pointer, *operands))
            ]
        if extended in ("Modf", "Frexp"):
            space = self.pointer_to("Private", types[1])
            variable = self.declare(f"{types[1]}_variable", f"OpVariable {space} Private")
            first = self.emit("ExtInst", types[0], "%glsl", extended, *operands, variable)
            return [first, self.emit("Load", types[1], variable)]
        whole = types[0]
        if len(types) > 1:
            whole = self.declare(f"{types[0]}_{types[1][1:]}", f"OpTypeStruct {' '.join(types)}")
        if extended != case.name:
            result = self.emit("ExtInst", whole, "%glsl", extended, *operands)
        else:
            result = self.emit(case.name, whole, *operands, case.literal)
        if len(types) == 1:
            return [result]
        return [self.emit("CompositeExtract", part, result, i) for i, part in enumerate(types)]

    def add_case(self, case: Case) -> None:
        def parse(text: str) -> tuple[Slot, tuple[int, ...]]:
            spelling, _, domain = text.partition(":")
            scalar, *shape = spelling.split("*")
            bits = 32 if scalar == "b" else int(scalar[1:] or case.bits)
            return Slot(case, scalar[0], bits, domain), tuple(map(int, shape))

        operands = [self.load(*parse(operand)) for operand in case.operands]
        results = [parse(result) for result in case.results]
        types = [self.type_of(slot.kind, slot.bits, shape) for slot, shape in results]
        for (slot, shape), value in zip(results, self.apply(case, types, operands), strict=True):
            self.store(slot, shape, value)

    def buffer_lines(self, name: str, binding: int) -> tuple[list[str], list[str]]:
        slots = self.slots[name]
        decorations = [
            *(f"OpMemberDecorate %{name}_row {i} Offset {8 * i}" for i in range(len(slots))),
            f"OpDecorate %{name}_rows ArrayStride {8 * len(slots)}",
            f"OpMemberDecorate %{name}_block 0 Offset 0",
            f"OpDecorate %{name}_block Block",
            f"OpDecorate %{name} DescriptorSet 0",
            f"OpDecorate %{name} Binding {binding}",
        ]
        return decorations, [
            f"%{name}_row = OpTypeStruct {' '.join(map(self.stored_type, slots))}",
            f"%{name}_rows = OpTypeRuntimeArray %{name}_row",
            f"%{name}_block = OpTypeStruct %{name}_rows",
            f"%{name}_pointer = OpTypePointer StorageBuffer %{name}_block",
            f"%{name} = OpVariable %{name}_pointer StorageBuffer",
        ]

    def assembly(self) -> str:
        inputs, outputs = self.buffer_lines("in", 0), self.buffer_lines("out", 1)
        one, rows, boolean = self.constant(1), self.constant(ROWS), self.type_of("b", 1)
        variables = " ".join(name for name in self.declarations if name.endswith("_variable"))
        lines = [
            *(f"OpCapability {name}" for name in CAPABILITIES.split()),
            '%glsl = OpExtInstImport "GLSL.std.450"',
            "OpMemoryModel PhysicalStorageBuffer64 GLSL450",
            f'OpEntryPoint GLCompute %main "main" %in %out {variables}',
            "OpExecutionMode %main LocalSize 1 1 1",
            *(f"OpExecutionMode %main SignedZeroInfNanPreserve {bits}" for bits in FLOAT_FORMATS),
            *inputs[0],
            *outputs[0],
            *(f"{name} = {text}" for name, text in self.declarations.items()),
            *inputs[1],
            *outputs[1],
            "%void = OpTypeVoid",
            "%signature = OpTypeFunction %void",
            "%main = OpFunction %void None %signature",
            "%entry = OpLabel\nOpBranch %head",
            "%head = OpLabel\n%row = OpPhi %u32 %c0 %entry %next %body",
            f"%more = OpULessThan {boolean} %row {rows}",
            "OpLoopMerge %exit %body DontUnroll\nOpBranchConditional %more %body %exit",
            "%body = OpLabel",
            *self.body,
            f"%next = OpIAdd %u32 %row {one}\nOpBranch %head",
            "%exit = OpLabel\nOpReturn\nOpFunctionEnd\n",
        ]
        return "\n".join(lines)

    def buffers(self) -> list[bytes]:
        rng = random.Random(1)
        inputs = b"".join(draw(rng, slot) for _ in range(ROWS) for slot in self.slots["in"])
        return [inputs, b"\x55" * (8 * ROWS * len(self.slots["out"]))]

    def row_of(self, name: str, data: bytes, row: int) -> list[tuple[Slot, float]]:
        start = 8 * row * len(self.slots[name])
        return [(s, number(s, data[start + 8 * i :][:8])) for i, s in enumerate(self.slots[name])]

    def differences(self, ours: bytes, theirs: bytes) -> dict[Case, str]:
        """The first for each case."""
        found: dict[Case, str] = {}
        inputs = self.buffers()[0]
        for row in range(ROWS):
            pairs = zip(self.row_of("out", ours, row), self.row_of("out", theirs, row), strict=True)
            for (slot, our), (_, their) in pairs:
                if slot.case not in found and not agree(slot, our, their):
                    given = [x for s, x in self.row_of("in", inputs, row) if s.case is slot.case]
                    what = f"{slot.case.name} at {slot.case.bits} bits of {given}"
                    found[slot.case] = f"{what}: {our}, lavapipe {their}"
        return found
