#version 450
#extension GL_EXT_control_flow_attributes : require
// C = A B in 64 x 64 tiles through shared memory. An invocation keeps an 8 x 8 patch of sums.
// The sizes are multiples of the tile's.
const uint TILE = 64, DEPTH = 8, PATCH = 8;
layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Sizes { uint columns, depth; float alpha; };
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
shared float tile_a[DEPTH][TILE], tile_b[DEPTH][TILE];

void main() {
    uvec2 corner = gl_WorkGroupID.xy * TILE, own = gl_LocalInvocationID.xy * PATCH;
    uint lane = gl_LocalInvocationIndex;
    float sum[PATCH * PATCH];
    [[unroll]] for (uint i = 0; i < PATCH * PATCH; i++) sum[i] = 0;
    for (uint base = 0; base < depth; base += DEPTH) {
        [[unroll]] for (uint k = 0; k < DEPTH; k++) {
            tile_a[k][lane] = a[(corner.y + lane) * depth + base + k];
            tile_b[k][lane] = b[(base + k) * columns + corner.x + lane];
        }
        barrier();
        for (uint k = 0; k < DEPTH; k++) {
            float row[PATCH];
            [[unroll]] for (uint x = 0; x < PATCH; x++) row[x] = tile_b[k][own.x + x];
            [[unroll]] for (uint y = 0; y < PATCH; y++) {
                float left = tile_a[k][own.y + y];
                [[unroll]] for (uint x = 0; x < PATCH; x++)
                    sum[y * PATCH + x] = fma(left, row[x], sum[y * PATCH + x]);
            }
        }
        barrier();
    }
    [[unroll]] for (uint y = 0; y < PATCH; y++)
        [[unroll]] for (uint x = 0; x < PATCH; x++)
            c[(corner.y + own.y + y) * columns + corner.x + own.x + x] = alpha * sum[y * PATCH + x];
}
