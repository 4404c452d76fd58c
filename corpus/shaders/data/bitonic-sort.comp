#version 450
// Sorts each run of 256 pairs of a key and a payload in shared memory.
layout(local_size_x = 128) in;
layout(binding = 0) buffer Pairs { uvec2 pairs[]; };
shared uvec2 run[256];

void main() {
    uint lane = gl_LocalInvocationID.x, start = gl_WorkGroupID.x * 256;
    run[lane] = pairs[start + lane];
    run[lane + 128] = pairs[start + lane + 128];
    for (uint size = 2; size <= 256; size <<= 1) {
        for (uint stride = size >> 1; stride > 0; stride >>= 1) {
            barrier();
            uint low = 2 * lane - (lane & (stride - 1)), high = low + stride;
            uvec2 a = run[low], b = run[high];
            if ((a.x > b.x) == ((low & size) == 0)) {
                run[low] = b;
                run[high] = a;
            }
        }
    }
    barrier();
    pairs[start + lane] = run[lane];
    pairs[start + lane + 128] = run[lane + 128];
}
