#version 450
#extension GL_EXT_control_flow_attributes : require
// A 3 x 3 convolution with bias and ReLU over a padded image, with channels in groups of four.
// An invocation makes four neighbouring pixels of one output group.
layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Sizes { uint width, height, input_groups; };
layout(binding = 0) readonly buffer Input { vec4 pixels[]; };
layout(binding = 1) readonly buffer Weights { mat4 weights[]; };
layout(binding = 2) readonly buffer Biases { vec4 biases[]; };
layout(binding = 3) writeonly buffer Output { vec4 outputs[]; };

void main() {
    uvec3 id = gl_GlobalInvocationID * uvec3(4, 1, 1);
    if (id.x >= width || id.y >= height) return;
    vec4 sum[4];
    [[unroll]] for (uint x = 0; x < 4; x++) sum[x] = biases[id.z];
    for (uint group = 0; group < input_groups; group++) {
        for (uint dy = 0; dy < 3; dy++) {
            uint start = (group * (height + 2) + id.y + dy) * (width + 2) + id.x;
            vec4 row[6];
            [[unroll]] for (uint x = 0; x < 6; x++) row[x] = pixels[start + x];
            [[unroll]] for (uint dx = 0; dx < 3; dx++) {
                mat4 weight = weights[(id.z * input_groups + group) * 9 + dy * 3 + dx];
                [[unroll]] for (uint x = 0; x < 4; x++) sum[x] += weight * row[x + dx];
            }
        }
    }
    [[unroll]] for (uint x = 0; x < 4; x++)
        outputs[(id.z * height + id.y) * width + id.x + x] = max(sum[x], 0);
}
