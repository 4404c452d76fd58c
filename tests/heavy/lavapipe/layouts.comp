#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Offsets, strides and matrix orders in buffers. The floats are small integers, so all is exact.
struct Mixed { uint8_t tag; i16vec3 shorts; u8vec4 bytes; uvec3 words; int64_t wide; u64vec2 pair; };
layout(binding = 0) readonly buffer Input { uint given[64]; Mixed mixed[]; };
layout(binding = 1) buffer Output {
    layout(row_major) mat3x2 by_rows[4];
    mat2x3 by_columns[4];
    dmat2 doubles[4];
    f16vec3 halves[4];
    mat3 products[4];
    uint count;
    Mixed copies[];
};

float small(uint i) { return float(given[i] % 16) - 8; }

void main() {
    for (uint i = 0; i < 4; i++) {
        mat3x2 m = mat3x2(small(i), small(i + 4), small(i + 8), small(i + 12), small(i + 16), 9);
        by_rows[i] = m;
        by_columns[i] = transpose(m);
        by_rows[i][i % 3] = vec2(small(i + 20), 11);
        by_columns[i][i % 2][i % 3] += 20;
        m[i % 3][i % 2] = 13;
        doubles[i] = dmat2(m * by_columns[i]);
        halves[i] = f16vec3(by_columns[i] * by_rows[i][(i + 1) % 3]);
        products[i] = by_columns[i] * by_rows[i] + outerProduct(by_columns[i][0], vec3(1, 2, 3));
    }
    for (uint i = 0; i < 16; i++) {
        Mixed item = mixed[given[i] % 32];
        item.shorts = item.shorts.zxy + int16_t(item.tag);
        item.wide += item.shorts.y;
        copies[i] = item;
        copies[i].bytes[i % 4] = uint8_t(i);
    }
    count = copies.length();
}
