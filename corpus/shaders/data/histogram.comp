#version 450
// Counts the bytes of a buffer, first in shared memory and then in the result.
layout(local_size_x = 256) in;
layout(push_constant) uniform Sizes { uint count; };
layout(binding = 0) readonly buffer Data { uint words[]; };
layout(binding = 1) buffer Bins { uint bins[256]; };
shared uint local_bins[256];

void main() {
    uint lane = gl_LocalInvocationID.x;
    local_bins[lane] = 0;
    barrier();
    for (uint i = gl_GlobalInvocationID.x; i < count; i += gl_NumWorkGroups.x * 256) {
        uint word = words[i];
        for (int shift = 0; shift < 32; shift += 8)
            atomicAdd(local_bins[bitfieldExtract(word, shift, 8)], 1);
    }
    barrier();
    atomicAdd(bins[lane], local_bins[lane]);
}
