#version 450
// Normalises each row to zero mean and unit variance. A workgroup owns one row.
layout(local_size_x = 64) in;
layout(push_constant) uniform Sizes { uint columns; float epsilon; };
layout(binding = 0) buffer Rows { float rows[]; };
layout(binding = 1) readonly buffer Affine { vec2 affine[]; };
shared vec2 partial[64];

void main() {
    uint lane = gl_LocalInvocationID.x, start = gl_WorkGroupID.x * columns;
    vec2 moments = vec2(0);
    for (uint i = lane; i < columns; i += 64) {
        float x = rows[start + i];
        moments += vec2(x, x * x);
    }
    partial[lane] = moments;
    barrier();
    for (uint stride = 32; stride > 0; stride >>= 1) {
        if (lane < stride) partial[lane] += partial[lane + stride];
        barrier();
    }
    moments = partial[0] / float(columns);
    float scale = inversesqrt(max(moments.y - moments.x * moments.x, 0) + epsilon);
    for (uint i = lane; i < columns; i += 64)
        rows[start + i] = (rows[start + i] - moments.x) * scale * affine[i].x + affine[i].y;
}
