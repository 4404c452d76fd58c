#version 450
#extension GL_EXT_control_flow_attributes : require
// Temporal anti-aliasing: a bicubic sample of the history, clipped to the neighbours' colours.
layout(push_constant) uniform Frame { vec2 texel, jitter; float feedback; };
layout(binding = 0) uniform sampler2D current;
layout(binding = 1) uniform sampler2D history;
layout(binding = 2) uniform sampler2D depths;
layout(binding = 3) uniform sampler2D motion;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
const mat3 TO_YCOCG = mat3(0.25, 0.5, -0.25, 0.5, 0, 0.5, 0.25, -0.5, -0.25);
const mat3 TO_RGB = mat3(1, 1, 1, 1, 0, -1, -1, 1, -1);

vec3 catmull_rom(vec2 at) {
    vec2 centre = floor(at / texel - 0.5) + 0.5, f = at / texel - centre;
    vec2 before = f * (f * (1 - 0.5 * f) - 0.5), after = f * f * (0.5 * f - 0.5);
    vec2 middle = 1 - before - after, lean = f * (0.5 + f * (2 - 1.5 * f)) / middle;
    vec2 weights[3] = {before, middle, after}, taps[3] = {centre - 1, centre + lean, centre + 2};
    vec3 sum = vec3(0);
    [[unroll]] for (int y = 0; y < 3; y++)
        [[unroll]] for (int x = 0; x < 3; x++)
            sum += textureLod(history, vec2(taps[x].x, taps[y].y) * texel, 0).rgb * weights[x].x * weights[y].y;
    return sum;
}

void main() {
    vec3 mean = vec3(0), squares = vec3(0), low = vec3(1e9), high = vec3(-1e9), nearest = vec3(uv, 1);
    vec4 filtered = vec4(0);
    [[unroll]] for (int i = 0; i < 9; i++) {
        vec2 offset = vec2(i % 3 - 1, i / 3 - 1), at = uv + offset * texel;
        vec3 c = TO_YCOCG * textureLod(current, at, 0).rgb;
        mean += c / 9;
        squares += c * c / 9;
        low = min(low, c);
        high = max(high, c);
        filtered += vec4(c, 1) * exp(-2.29 * dot(offset - jitter, offset - jitter));
        float depth = textureLod(depths, at, 0).r;
        if (depth < nearest.z) nearest = vec3(at, depth);
    }
    vec3 now = filtered.rgb / filtered.a;
    vec2 earlier = uv - textureLod(motion, nearest.xy, 0).xy;
    if (earlier == clamp(earlier, 0, 1)) {
        vec3 spread = sqrt(max(squares - mean * mean, 0));
        low = max(low, mean - spread);
        high = min(high, mean + spread);
        vec3 centre = (low + high) / 2, away = TO_YCOCG * catmull_rom(earlier) - centre;
        vec3 excess = abs(away) / (high - centre + 1e-5);
        vec3 past = centre + away / max(1, max(excess.x, max(excess.y, excess.z)));
        vec2 trust = vec2(1 - feedback, feedback) / (1 + vec2(now.x, past.x));
        now = (now * trust.x + past * trust.y) / (trust.x + trust.y);
    }
    colour = vec4(TO_RGB * now, 1);
}
