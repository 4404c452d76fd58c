#version 450
// Adds bloom and a vignette, compresses the range and encodes as sRGB.
layout(push_constant) uniform Grade { float exposure, bloom_share, white; };
layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform sampler2D bloom;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    vec3 c = mix(texture(scene, uv).rgb, texture(bloom, uv).rgb, bloom_share) * exposure;
    c *= 1 - 0.6 * dot(uv - 0.5, uv - 0.5);
    c = clamp(c * (1 + c / (white * white)) / (1 + c), 0, 1);
    colour = vec4(mix(1.055 * pow(c, vec3(1 / 2.4)) - 0.055, 12.92 * c, lessThan(c, vec3(0.0031308))), 1);
}
