#version 450
// Horizon-based ambient occlusion from a buffer of view depths.
layout(push_constant) uniform Settings { vec2 texel, focal; float radius, bias; int directions, steps; };
layout(binding = 0) uniform sampler2D depths;
layout(location = 0) in vec2 uv;
layout(location = 0) out float openness;

vec3 position_at(vec2 at) { return vec3((2 * at - 1) / focal, 1) * textureLod(depths, at, 0).r; }
vec3 shorter(vec3 a, vec3 b) { return dot(a, a) < dot(b, b) ? a : b; }

void main() {
    vec3 p = position_at(uv);
    vec2 dx = vec2(texel.x, 0), dy = vec2(0, texel.y);
    vec3 normal = normalize(cross(shorter(position_at(uv + dy) - p, p - position_at(uv - dy)),
                                  shorter(position_at(uv + dx) - p, p - position_at(uv - dx))));
    float noise = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))), hidden = 0;
    vec2 stride = focal * radius / (2 * p.z * steps);
    for (int d = 0; d < directions; d++) {
        float angle = 6.2831853 * (d + noise) / directions, horizon = bias;
        vec2 heading = vec2(cos(angle), sin(angle)) * stride;
        for (int s = 1; s <= steps; s++) {
            vec3 towards = position_at(uv + heading * (s - 0.5 * noise)) - p;
            float square = dot(towards, towards), rise = dot(normal, towards) * inversesqrt(square);
            if (square < radius * radius && rise > horizon) {
                hidden += (rise - horizon) * (1 - square / (radius * radius));
                horizon = rise;
            }
        }
    }
    openness = clamp(1 - hidden / directions, 0, 1);
}
