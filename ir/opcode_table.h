/* The rows of the opcode table; see struct opcode_info.
 *
 * Operands are a, b, c and d, each of `bits` bits (n below) unless the row says otherwise. A number
 * of at most 32 bits lies in one word with zeros above it, and one of 64 bits in two words, low
 * word first. A boolean is 0 or 1, and has bits=1. Integers wrap. Floats are IEEE 754 and round to
 * nearest even. An arithmetic result has n bits, but one bit with OPCODE_COMPARES and `to` bits
 * with OPCODE_CONVERTS. */
#ifndef IR_OPCODE_TABLE_H
#define IR_OPCODE_TABLE_H

/* clang-format off */
#define OPCODES(X) \
    STRUCTURE_OPCODES(X) INTEGER_OPCODES(X) FLOAT_OPCODES(X) CONVERSION_OPCODES(X) \
    MEMORY_OPCODES(X) IMAGE_OPCODES(X) LANE_OPCODES(X)

#define STRUCTURE_OPCODES(X) \
    X(OPAQUE, "op", INTEGER, ANY_COUNT, ANY_COUNT, EFFECT_PINNED, 0, "any operands, any results; never removed or moved") \
    X(FOREIGN, "foreign", INTEGER, ANY_COUNT, ANY_COUNT, EFFECT_READS | EFFECT_WRITES | EFFECT_BARRIER | EFFECT_CONVERGENT, 0, "the SPIR-V instruction `name`, which has no lowering; without effects if access=readonly") \
    X(PHI, "phi", FREE, 1, ANY_COUNT, 0, 0, "the value paired with the block that control came from") \
    X(JMP, "jmp", BRANCH, 0, 1, EFFECT_PINNED, OPCODE_TERMINATOR, "go to the block") \
    X(BR, "br", BRANCH, 0, 3, EFFECT_PINNED, OPCODE_TERMINATOR, "go to the first block if the operand is not zero, else to the second") \
    X(SWITCH, "switch", BRANCH, 0, ANY_COUNT, EFFECT_PINNED, OPCODE_TERMINATOR, "selector, default block, then pairs of an immediate and a block") \
    X(RET, "ret", BRANCH, 0, ANY_COUNT, EFFECT_PINNED, OPCODE_TERMINATOR, "end the run; the operands are results of it") \
    X(CONST, "const", MOVE, 1, 1, 0, 0, "the immediate") \
    X(COPY, "copy", MOVE, 1, 1, 0, 0, "the operand") \
    X(COLLECT, "collect", FREE, 1, ANY_COUNT, 0, 0, "the operands' words, side by side") \
    X(SPLIT, "split", FREE, ANY_COUNT, 1, 0, 0, "the operand's words, dealt to the results in order")

#define ARITHMETIC_ROW(X, id, name, class, operands, flags, meaning) \
    X(id, name, class, 1, operands, 0, OPCODE_ARITHMETIC | (flags), meaning)
#define FLOAT_ROW(X, id, name, class, operands, flags, meaning) \
    ARITHMETIC_ROW(X, id, name, class, operands, OPCODE_FLOAT_OPERANDS | (flags), meaning)

#define INTEGER_OPCODES(X) \
    ARITHMETIC_ROW(X, SELECT, "select", INTEGER, 3, 0, "b if the boolean a is not zero, else c") \
    ARITHMETIC_ROW(X, IADD, "iadd", INTEGER, 2, OPCODE_COMMUTATIVE, "a + b") \
    ARITHMETIC_ROW(X, ISUB, "isub", INTEGER, 2, 0, "a - b") \
    ARITHMETIC_ROW(X, IMUL, "imul", INTEGER, 2, OPCODE_COMMUTATIVE, "a * b") \
    ARITHMETIC_ROW(X, SMULH, "smulh", INTEGER, 2, OPCODE_COMMUTATIVE, "the upper n bits of the signed product") \
    ARITHMETIC_ROW(X, UMULH, "umulh", INTEGER, 2, OPCODE_COMMUTATIVE, "the upper n bits of the unsigned product") \
    ARITHMETIC_ROW(X, SDIV, "sdiv", SPECIAL, 2, 0, "signed a / b, toward zero; all ones if b is 0") \
    ARITHMETIC_ROW(X, UDIV, "udiv", SPECIAL, 2, 0, "unsigned a / b; all ones if b is 0") \
    ARITHMETIC_ROW(X, SREM, "srem", SPECIAL, 2, 0, "the remainder of sdiv, with a's sign; all ones if b is 0") \
    ARITHMETIC_ROW(X, UREM, "urem", SPECIAL, 2, 0, "the remainder of udiv; all ones if b is 0") \
    ARITHMETIC_ROW(X, SADD_SAT, "sadd_sat", INTEGER, 2, OPCODE_COMMUTATIVE, "signed a + b, clamped to the range") \
    ARITHMETIC_ROW(X, UADD_SAT, "uadd_sat", INTEGER, 2, OPCODE_COMMUTATIVE, "unsigned a + b, clamped to the range") \
    ARITHMETIC_ROW(X, IABS, "iabs", INTEGER, 1, 0, "the magnitude of signed a") \
    ARITHMETIC_ROW(X, SMIN, "smin", INTEGER, 2, OPCODE_COMMUTATIVE, "the signed minimum") \
    ARITHMETIC_ROW(X, SMAX, "smax", INTEGER, 2, OPCODE_COMMUTATIVE, "the signed maximum") \
    ARITHMETIC_ROW(X, UMIN, "umin", INTEGER, 2, OPCODE_COMMUTATIVE, "the unsigned minimum") \
    ARITHMETIC_ROW(X, UMAX, "umax", INTEGER, 2, OPCODE_COMMUTATIVE, "the unsigned maximum") \
    ARITHMETIC_ROW(X, AND, "and", INTEGER, 2, OPCODE_COMMUTATIVE, "a & b") \
    ARITHMETIC_ROW(X, OR, "or", INTEGER, 2, OPCODE_COMMUTATIVE, "a | b") \
    ARITHMETIC_ROW(X, XOR, "xor", INTEGER, 2, OPCODE_COMMUTATIVE, "a ^ b") \
    ARITHMETIC_ROW(X, NOT, "not", INTEGER, 1, 0, "a with its n bits flipped") \
    ARITHMETIC_ROW(X, SHL, "shl", INTEGER, 2, 0, "a shifted left by b modulo n; b is one word") \
    ARITHMETIC_ROW(X, SSHR, "sshr", INTEGER, 2, 0, "signed a shifted right by b modulo n; b is one word") \
    ARITHMETIC_ROW(X, USHR, "ushr", INTEGER, 2, 0, "unsigned a shifted right by b modulo n; b is one word") \
    ARITHMETIC_ROW(X, SBFE, "sbfe", INTEGER, 3, 0, "ubfe with the field's top bit extended; 0 for an empty field") \
    ARITHMETIC_ROW(X, UBFE, "ubfe", INTEGER, 3, 0, "the c bits of a from bit b modulo n, as far as they exist; b and c are one word") \
    ARITHMETIC_ROW(X, BFI, "bfi", INTEGER, 4, 0, "a with the d bits from bit c modulo n, as far as they exist, taken from the low bits of b; c and d are one word") \
    ARITHMETIC_ROW(X, BIT_REVERSE, "bit_reverse", INTEGER, 1, 0, "a's n bits in reverse order") \
    ARITHMETIC_ROW(X, BIT_COUNT, "bit_count", INTEGER, 1, OPCODE_CONVERTS, "how many bits of a are set") \
    ARITHMETIC_ROW(X, FIND_LSB, "find_lsb", INTEGER, 1, OPCODE_CONVERTS, "the place of a's lowest set bit; -1 if a is 0") \
    ARITHMETIC_ROW(X, FIND_MSB, "find_msb", INTEGER, 1, OPCODE_CONVERTS, "the place of a's highest set bit; -1 if a is 0") \
    ARITHMETIC_ROW(X, SDOT4, "sdot4", INTEGER, 3, OPCODE_COMMUTATIVE, "c plus the dot product of the four signed bytes of a and of b") \
    ARITHMETIC_ROW(X, UDOT4, "udot4", INTEGER, 3, OPCODE_COMMUTATIVE, "c plus the dot product of the four unsigned bytes of a and of b") \
    ARITHMETIC_ROW(X, SUDOT4, "sudot4", INTEGER, 3, 0, "c plus the dot product of the four signed bytes of a and unsigned bytes of b") \
    ARITHMETIC_ROW(X, IEQ, "ieq", INTEGER, 2, OPCODE_COMPARES | OPCODE_COMMUTATIVE, "a = b") \
    ARITHMETIC_ROW(X, INE, "ine", INTEGER, 2, OPCODE_COMPARES | OPCODE_COMMUTATIVE, "a differs from b") \
    ARITHMETIC_ROW(X, SLT, "slt", INTEGER, 2, OPCODE_COMPARES, "signed a < b") \
    ARITHMETIC_ROW(X, SLE, "sle", INTEGER, 2, OPCODE_COMPARES, "signed a <= b") \
    ARITHMETIC_ROW(X, ULT, "ult", INTEGER, 2, OPCODE_COMPARES, "unsigned a < b") \
    ARITHMETIC_ROW(X, ULE, "ule", INTEGER, 2, OPCODE_COMPARES, "unsigned a <= b")

#define FLOAT_OPCODES(X) \
    FLOAT_ROW(X, FADD, "fadd", FLOAT, 2, OPCODE_COMMUTATIVE, "a + b") \
    FLOAT_ROW(X, FSUB, "fsub", FLOAT, 2, 0, "a - b") \
    FLOAT_ROW(X, FMUL, "fmul", FLOAT, 2, OPCODE_COMMUTATIVE, "a * b") \
    FLOAT_ROW(X, FFMA, "ffma", FLOAT, 3, OPCODE_COMMUTATIVE, "a * b + c, rounded once") \
    FLOAT_ROW(X, FDIV, "fdiv", SPECIAL, 2, 0, "a / b") \
    FLOAT_ROW(X, FNEG, "fneg", MOVE, 1, 0, "a with its sign bit flipped") \
    FLOAT_ROW(X, FABS, "fabs", MOVE, 1, 0, "a with its sign bit cleared") \
    FLOAT_ROW(X, FMIN, "fmin", FLOAT, 2, OPCODE_COMMUTATIVE, "the minimum, with -0 below 0; the other operand if one is NaN") \
    FLOAT_ROW(X, FMAX, "fmax", FLOAT, 2, OPCODE_COMMUTATIVE, "the maximum, with -0 below 0; the other operand if one is NaN") \
    FLOAT_ROW(X, FSAT, "fsat", FLOAT, 1, 0, "fmin(fmax(a, 0), 1)") \
    FLOAT_ROW(X, FSIGN, "fsign", FLOAT, 1, 0, "1 if a > 0, -1 if a < 0, else 0") \
    FLOAT_ROW(X, FFLOOR, "ffloor", FLOAT, 1, 0, "a rounded down") \
    FLOAT_ROW(X, FCEIL, "fceil", FLOAT, 1, 0, "a rounded up") \
    FLOAT_ROW(X, FTRUNC, "ftrunc", FLOAT, 1, 0, "a rounded toward zero") \
    FLOAT_ROW(X, FROUND, "fround", FLOAT, 1, 0, "a rounded to the nearest whole number, ties to even") \
    FLOAT_ROW(X, FFRACT, "ffract", FLOAT, 1, 0, "a - ffloor(a)") \
    FLOAT_ROW(X, FRCP, "frcp", SPECIAL, 1, 0, "1 / a") \
    FLOAT_ROW(X, FSQRT, "fsqrt", SPECIAL, 1, 0, "the square root") \
    FLOAT_ROW(X, FRSQ, "frsq", SPECIAL, 1, 0, "1 / the square root") \
    FLOAT_ROW(X, FEXP2, "fexp2", SPECIAL, 1, 0, "2 to the power a") \
    FLOAT_ROW(X, FLOG2, "flog2", SPECIAL, 1, 0, "the logarithm to base 2") \
    FLOAT_ROW(X, FSIN, "fsin", SPECIAL, 1, 0, "the sine of a radians") \
    FLOAT_ROW(X, FCOS, "fcos", SPECIAL, 1, 0, "the cosine of a radians") \
    ARITHMETIC_ROW(X, LDEXP, "ldexp", FLOAT, 2, 0, "the float a times 2 to the power b, a signed word") \
    FLOAT_ROW(X, FREXP_FRACTION, "frexp_fraction", FLOAT, 1, 0, "what C's frexp returns") \
    FLOAT_ROW(X, FREXP_EXPONENT, "frexp_exponent", FLOAT, 1, OPCODE_CONVERTS, "the signed exponent that C's frexp stores; 0 if a is not finite") \
    FLOAT_ROW(X, FEQ, "feq", FLOAT, 2, OPCODE_COMPARES | OPCODE_COMMUTATIVE, "a = b; false with a NaN") \
    FLOAT_ROW(X, FNE, "fne", FLOAT, 2, OPCODE_COMPARES | OPCODE_COMMUTATIVE, "not feq; true with a NaN") \
    FLOAT_ROW(X, FLG, "flg", FLOAT, 2, OPCODE_COMPARES | OPCODE_COMMUTATIVE, "a < b or b < a; false with a NaN") \
    FLOAT_ROW(X, FLT, "flt", FLOAT, 2, OPCODE_COMPARES, "a < b; false with a NaN") \
    FLOAT_ROW(X, FLE, "fle", FLOAT, 2, OPCODE_COMPARES, "a <= b; false with a NaN")

#define CONVERSION_OPCODES(X) \
    ARITHMETIC_ROW(X, S2S, "s2s", INTEGER, 1, OPCODE_CONVERTS, "signed a, extended or cut") \
    ARITHMETIC_ROW(X, U2U, "u2u", INTEGER, 1, OPCODE_CONVERTS, "unsigned a, extended or cut") \
    ARITHMETIC_ROW(X, S2F, "s2f", CONVERT, 1, OPCODE_CONVERTS, "signed a as a float") \
    ARITHMETIC_ROW(X, U2F, "u2f", CONVERT, 1, OPCODE_CONVERTS, "unsigned a as a float") \
    FLOAT_ROW(X, F2S, "f2s", CONVERT, 1, OPCODE_CONVERTS, "a as a signed integer, toward zero, clamped to the range; 0 for NaN") \
    FLOAT_ROW(X, F2U, "f2u", CONVERT, 1, OPCODE_CONVERTS, "a as an unsigned integer, toward zero, clamped to the range; 0 for NaN") \
    FLOAT_ROW(X, F2F, "f2f", CONVERT, 1, OPCODE_CONVERTS, "a as a float of another size")

/* A memory is named by `space`, `set`, `binding` and `name`, and by an optional last operand: the
 * index into an array of descriptors, or the vertex of an input or output. The address is a + `offset`
 * bytes; it has 32 bits and wraps, but 64 in the global space. Memory is little-endian, and holds a
 * wide value's elements of n bits without gaps. */
#define MEMORY_OPCODES(X) \
    X(LOAD, "load", MEMORY, 1, ANY_COUNT, EFFECT_READS, OPCODE_ADDRESSES, "as many elements from the address as fill the result") \
    X(STORE, "store", MEMORY, 0, ANY_COUNT, EFFECT_WRITES, OPCODE_ADDRESSES, "write the elements of the value b to the address") \
    X(ATOMIC, "atomic", MEMORY, 1, ANY_COUNT, EFFECT_READS | EFFECT_WRITES, OPCODE_ADDRESSES, "the element at the address, which becomes its `operation` with the value b") \
    X(BUFFER_SIZE, "buffer_size", UNIFORM, 1, ANY_COUNT, 0, 0, "the memory's size in bytes") \
    X(BARRIER, "barrier", BRANCH, 0, 0, EFFECT_BARRIER | EFFECT_CONVERGENT, 0, "wait for the other invocations, and order memory") \
    X(FENCE, "fence", BRANCH, 0, 0, EFFECT_BARRIER, 0, "order memory") \
    X(DISCARD, "discard", BRANCH, 0, 0, EFFECT_BARRIER, 0, "drop the fragment: later writes are not seen") \
    X(EMIT, "emit", BRANCH, 0, ANY_COUNT, EFFECT_BARRIER, 0, "hand the outputs to the next stage, as the SPIR-V instruction `name` does")

/* An image is named as a memory is. The value a holds the coordinates and then the other arguments;
 * `name` is the SPIR-V instruction, with the image operands that it has. Each element of a result
 * has n bits, and `offset` has a bit for each channel that is left out of it. */
#define IMAGE_OPCODES(X) \
    X(SAMPLE, "sample", TEXTURE, 1, ANY_COUNT, EFFECT_CONVERGENT, 0, "a filtered texel, at a level found from neighbouring lanes") \
    X(TEXTURE, "texture", TEXTURE, 1, ANY_COUNT, 0, 0, "a texel sampled at a given level, gathered or fetched") \
    X(IMAGE_QUERY, "image_query", TEXTURE, 1, ANY_COUNT, 0, 0, "the image's size, levels or samples; a is the level, or 0") \
    X(IMAGE_LOAD, "image_load", TEXTURE, 1, ANY_COUNT, EFFECT_READS, 0, "a texel of a storage image") \
    X(IMAGE_STORE, "image_store", TEXTURE, 0, ANY_COUNT, EFFECT_WRITES, 0, "write the texel b") \
    X(IMAGE_ATOMIC, "image_atomic", TEXTURE, 1, ANY_COUNT, EFFECT_READS | EFFECT_WRITES, 0, "atomic on a texel")

#define LANE_OPCODES(X) \
    X(DDX, "ddx", SUBGROUP, 1, 1, EFFECT_CONVERGENT, OPCODE_FLOAT_OPERANDS, "the change in a to the next fragment across") \
    X(DDY, "ddy", SUBGROUP, 1, 1, EFFECT_CONVERGENT, OPCODE_FLOAT_OPERANDS, "the change in a to the next fragment down") \
    X(INTERPOLATE, "interpolate", FLOAT, 1, ANY_COUNT, 0, 0, "the input a at another place in the fragment: its centroid, sample b, or offset b, c") \
    X(ELECT, "elect", SUBGROUP, 1, 0, EFFECT_CONVERGENT, 0, "true in the first active lane alone") \
    X(BALLOT, "ballot", SUBGROUP, 1, 1, EFFECT_CONVERGENT, OPCODE_UNIFORM, "64 bits, one set for each active lane in which the boolean a is true") \
    X(READ_FIRST, "read_first", SUBGROUP, 1, 1, EFFECT_CONVERGENT, OPCODE_UNIFORM, "a in the first active lane") \
    X(BROADCAST, "broadcast", SUBGROUP, 1, 2, EFFECT_CONVERGENT, OPCODE_UNIFORM, "a in lane b, a word that is the same in all lanes") \
    X(SHUFFLE, "shuffle", SUBGROUP, 1, 2, EFFECT_CONVERGENT, 0, "a in lane b, a word") \
    X(SHUFFLE_XOR, "shuffle_xor", SUBGROUP, 1, 2, EFFECT_CONVERGENT, 0, "a in the lane whose number is this one's ^ b, a word") \
    X(REDUCE, "reduce", SUBGROUP, 1, 1, EFFECT_CONVERGENT, OPCODE_UNIFORM, "the `operation` over a in all active lanes") \
    X(REDUCE_CLUSTER, "reduce_cluster", SUBGROUP, 1, 2, EFFECT_CONVERGENT, 0, "reduce within each run of b lanes") \
    X(SCAN, "scan", SUBGROUP, 1, 1, EFFECT_CONVERGENT, 0, "reduce over the lanes up to this one") \
    X(SCAN_BEFORE, "scan_before", SUBGROUP, 1, 1, EFFECT_CONVERGENT, 0, "reduce over the lanes before this one; the operation's identity in the first")
/* clang-format on */

#endif
