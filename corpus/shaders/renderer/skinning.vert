#version 450
#extension GL_EXT_control_flow_attributes : require
// Morph targets, then four bones, for this frame and for the last one's motion vector.
struct Morph { vec4 position, normal; };
layout(binding = 0) uniform View { mat4 to_clip, last_to_clip; uint morph_count, vertex_count; };
layout(binding = 1) readonly buffer Bones { mat3x4 bones[]; }; // this frame's and the last in turn
layout(binding = 2) readonly buffer Morphs { Morph morphs[]; };
layout(binding = 3) readonly buffer Blend { float blend[]; };
layout(location = 0) in vec3 rest_position;
layout(location = 1) in vec3 rest_normal;
layout(location = 2) in vec4 rest_tangent;
layout(location = 3) in uvec4 joints;
layout(location = 4) in vec4 weights;
layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;
layout(location = 2) out vec4 tangent;
layout(location = 3) out vec4 last_clip;

void main() {
    vec4 p = vec4(rest_position, 1), n = vec4(rest_normal, 0);
    for (uint i = 0; i < morph_count; i++) {
        if (blend[i] == 0) continue;
        Morph morph = morphs[i * vertex_count + gl_VertexIndex];
        p.xyz += blend[i] * morph.position.xyz;
        n.xyz += blend[i] * morph.normal.xyz;
    }
    mat3x4 skin = mat3x4(0), last_skin = mat3x4(0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        skin += weights[i] * bones[2 * joints[i]];
        last_skin += weights[i] * bones[2 * joints[i] + 1];
    }
    vec3 world = p * skin;
    position = world;
    normal = normalize(n * skin);
    tangent = vec4(normalize(vec4(rest_tangent.xyz, 0) * skin), rest_tangent.w);
    last_clip = last_to_clip * vec4(p * last_skin, 1);
    gl_Position = to_clip * vec4(world, 1);
}
