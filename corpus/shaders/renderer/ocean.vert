#version 450
// Sums Gerstner waves over a grid, with the derivatives that give the normal and the foam.
struct Wave { vec2 heading; float height, steepness; };
layout(push_constant) uniform Sea { mat4 to_clip; float time; uint wave_count; };
layout(binding = 0) readonly buffer Waves { Wave waves[]; };
layout(location = 0) in vec2 grid;
layout(location = 0) out vec3 normal;
layout(location = 1) out float foam;

void main() {
    vec3 p = vec3(grid.x, 0, grid.y), along_x = vec3(1, 0, 0), along_z = vec3(0, 0, 1);
    for (uint i = 0; i < wave_count; i++) {
        Wave wave = waves[i];
        float number = length(wave.heading);
        float phase = dot(wave.heading, grid) - sqrt(9.81 * number) * time;
        vec2 sway = wave.heading / number * wave.steepness * wave.height;
        vec3 slope = vec3(-sway * sin(phase), wave.height * cos(phase)).xzy;
        p += vec3(sway * cos(phase), wave.height * sin(phase)).xzy;
        along_x += slope * wave.heading.x;
        along_z += slope * wave.heading.y;
    }
    normal = normalize(cross(along_z, along_x));
    foam = clamp(1 - determinant(mat2(along_x.xz, along_z.xz)), 0, 1);
    gl_Position = to_clip * vec4(p, 1);
}
