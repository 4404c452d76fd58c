#version 450
#extension GL_EXT_control_flow_attributes : require
// One radix-16 pass of a Stockham FFT. `span` is the length of the transforms made so far.
layout(local_size_x = 64) in;
layout(push_constant) uniform Pass { uint count, span; };
layout(binding = 0) readonly buffer Input { vec2 source[]; };
layout(binding = 1) writeonly buffer Output { vec2 target[]; };
const float TAU = 6.28318530718;

vec2 times(vec2 a, vec2 b) { return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
vec2 turn(float share) { return vec2(cos(TAU * share), -sin(TAU * share)); }

void radix4(inout vec2 a, inout vec2 b, inout vec2 c, inout vec2 d) {
    vec2 even_sum = a + c, even_step = a - c, odd_sum = b + d, odd_step = (b - d).yx * vec2(1, -1);
    a = even_sum + odd_sum;
    b = even_step + odd_step;
    c = even_sum - odd_sum;
    d = even_step - odd_step;
}

void main() {
    uint id = gl_GlobalInvocationID.x, phase = id & (span - 1);
    vec2 x[16], root = turn(float(phase) / float(16 * span)), twiddle = vec2(1, 0);
    [[unroll]] for (uint i = 0; i < 16; i++) {
        x[i] = times(source[id + i * (count / 16)], twiddle);
        twiddle = times(twiddle, root);
    }
    [[unroll]] for (uint i = 0; i < 4; i++) radix4(x[i], x[i + 4], x[i + 8], x[i + 12]);
    [[unroll]] for (uint i = 4; i < 16; i++) x[i] = times(x[i], turn(float(i / 4 * (i % 4)) / 16));
    [[unroll]] for (uint i = 0; i < 16; i += 4) radix4(x[i], x[i + 1], x[i + 2], x[i + 3]);
    uint start = (id - phase) * 16 + phase;
    [[unroll]] for (uint i = 0; i < 16; i++) target[start + i * span] = x[i % 4 * 4 + i / 4];
}
