#version 450
#extension GL_EXT_control_flow_attributes : require
// The 8 x 8 cosine transform and quantisation of a JPEG encoder. An invocation owns one block.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D luma;
layout(binding = 1) readonly buffer Table { float inverse_steps[64]; };
layout(binding = 2) writeonly buffer Output { int coefficients[]; };

// Half of cos(k pi / 16).
const float C1 = 0.49039264, C2 = 0.46193977, C3 = 0.41573481, C4 = 0.35355339;
const float C5 = 0.27778512, C6 = 0.19134172, C7 = 0.09754516;

void transform(vec4 front, vec4 back, out vec4 even, out vec4 odd) {
    vec4 s = front + back.wzyx, d = front - back.wzyx;
    vec2 outer = s.xy + s.wz, inner = s.xy - s.wz;
    even = vec4(C4 * (outer.x + outer.y), C2 * inner.x + C6 * inner.y,
                C4 * (outer.x - outer.y), C6 * inner.x - C2 * inner.y);
    odd = d * mat4(C1, C3, C5, C7, C3, -C7, -C1, -C5, C5, -C1, C7, C3, C7, -C5, C3, -C1);
}

void main() {
    ivec2 corner = ivec2(gl_GlobalInvocationID.xy) * 8;
    uint block = gl_GlobalInvocationID.y * gl_NumWorkGroups.x * 8 + gl_GlobalInvocationID.x;
    float rows[64];
    vec4 front, back, even, odd;
    [[unroll]] for (int y = 0; y < 8; y++) {
        [[unroll]] for (int x = 0; x < 4; x++) {
            front[x] = texelFetch(luma, corner + ivec2(x, y), 0).r * 255 - 128;
            back[x] = texelFetch(luma, corner + ivec2(x + 4, y), 0).r * 255 - 128;
        }
        transform(front, back, even, odd);
        [[unroll]] for (int u = 0; u < 4; u++) {
            rows[y * 8 + 2 * u] = even[u];
            rows[y * 8 + 2 * u + 1] = odd[u];
        }
    }
    [[unroll]] for (int u = 0; u < 8; u++) {
        transform(vec4(rows[u], rows[u + 8], rows[u + 16], rows[u + 24]),
                  vec4(rows[u + 32], rows[u + 40], rows[u + 48], rows[u + 56]), even, odd);
        [[unroll]] for (int v = 0; v < 4; v++) {
            int at = 16 * v + u;
            coefficients[block * 64 + at] = int(round(even[v] * inverse_steps[at]));
            coefficients[block * 64 + at + 8] = int(round(odd[v] * inverse_steps[at + 8]));
        }
    }
}
