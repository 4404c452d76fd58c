#version 450
#extension GL_EXT_control_flow_attributes : require
// Causal attention with an online softmax. An invocation owns one query of a 64-wide head.
const uint QUADS = 16;
layout(local_size_x = 32) in;
layout(push_constant) uniform Sizes { uint tokens; float scale; };
layout(binding = 0) readonly buffer Q { vec4 queries[]; };
layout(binding = 1) readonly buffer K { vec4 keys[]; };
layout(binding = 2) readonly buffer V { vec4 values[]; };
layout(binding = 3) writeonly buffer O { vec4 outputs[]; };

void main() {
    uint token = gl_GlobalInvocationID.x, head = gl_WorkGroupID.y * tokens;
    if (token >= tokens) return;
    vec4 query[QUADS], sum[QUADS];
    [[unroll]] for (uint i = 0; i < QUADS; i++) {
        query[i] = queries[(head + token) * QUADS + i] * scale;
        sum[i] = vec4(0);
    }
    float peak = -1e30, total = 0;
    for (uint other = 0; other <= token; other++) {
        uint row = (head + other) * QUADS;
        float score = 0;
        [[unroll]] for (uint i = 0; i < QUADS; i++) score += dot(query[i], keys[row + i]);
        float new_peak = max(peak, score);
        float fade = exp(peak - new_peak), weight = exp(score - new_peak);
        [[unroll]] for (uint i = 0; i < QUADS; i++) sum[i] = sum[i] * fade + weight * values[row + i];
        total = total * fade + weight;
        peak = new_peak;
    }
    [[unroll]] for (uint i = 0; i < QUADS; i++) outputs[(head + token) * QUADS + i] = sum[i] / total;
}
