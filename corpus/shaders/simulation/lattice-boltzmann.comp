#version 450
#extension GL_EXT_control_flow_attributes : require
// Streams and collides a D3Q19 fluid on a periodic grid, with bounce-back at walls.
layout(local_size_x = 8, local_size_y = 4, local_size_z = 2) in;
layout(push_constant) uniform Grid { ivec3 size; float relaxation; };
layout(binding = 0) readonly buffer Before { float before[]; };
layout(binding = 1) writeonly buffer After { float after[]; };
layout(binding = 2) readonly buffer Walls { uint walls[]; };

// Directions 2i + 1 and 2i + 2 are AXES[i] and its opposite. Direction 0 is rest.
const ivec3 AXES[9] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 0}, {1, -1, 0},
                       {1, 0, 1}, {1, 0, -1}, {0, 1, 1}, {0, 1, -1}};

int cell_at(ivec3 p) {
    p = (p + size) & (size - 1);
    return (p.z * size.y + p.y) * size.x + p.x;
}

void main() {
    ivec3 p = ivec3(gl_GlobalInvocationID);
    int cell = cell_at(p), cells = size.x * size.y * size.z;
    float rest = before[cell], density = rest;
    vec2 moving[9];
    vec3 momentum = vec3(0);
    [[unroll]] for (int i = 0; i < 9; i++) {
        moving[i] = vec2(before[(2 * i + 1) * cells + cell_at(p - AXES[i])],
                         before[(2 * i + 2) * cells + cell_at(p + AXES[i])]);
        density += moving[i].x + moving[i].y;
        momentum += vec3(AXES[i]) * (moving[i].x - moving[i].y);
    }
    if (walls[cell] != 0) {
        [[unroll]] for (int i = 0; i < 9; i++) moving[i] = moving[i].yx;
    } else {
        vec3 velocity = momentum / density;
        float base = 1 - 1.5 * dot(velocity, velocity);
        rest = mix(rest, density / 3 * base, relaxation);
        [[unroll]] for (int i = 0; i < 9; i++) {
            float along = 3 * dot(vec3(AXES[i]), velocity), weight = i < 3 ? 1.0 / 18 : 1.0 / 36;
            vec2 settled = weight * density * (base + 0.5 * along * along + vec2(along, -along));
            moving[i] = mix(moving[i], settled, relaxation);
        }
    }
    after[cell] = rest;
    [[unroll]] for (int i = 0; i < 9; i++) {
        after[(2 * i + 1) * cells + cell] = moving[i].x;
        after[(2 * i + 2) * cells + cell] = moving[i].y;
    }
}
