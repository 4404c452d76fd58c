#version 450
// Each atomic operation, on a buffer and on shared memory.
layout(binding = 0) readonly buffer Input { uint given[]; };
layout(binding = 1) buffer Output { uint cells[4]; int signed_cells[4]; uint made[]; };
shared uint scratch[4];

void main() {
    for (uint i = 0; i < 4; i++) scratch[i] = i;
    barrier();
    for (uint i = 0; i < 32; i++) {
        uint n = given[2 * i], m = given[2 * i + 1], at = 10 * i;
        made[at] = atomicAdd(cells[n & 3], m);
        made[at + 1] = atomicMin(cells[m & 3], n);
        made[at + 2] = atomicMax(scratch[n & 3], m);
        made[at + 3] = atomicMin(signed_cells[n & 3], int(m));
        made[at + 4] = atomicMax(signed_cells[m & 3], int(n));
        made[at + 5] = atomicAnd(scratch[m & 3], n);
        made[at + 6] = atomicOr(cells[n >> 30], m >> 20);
        made[at + 7] = atomicXor(scratch[n >> 30], m);
        made[at + 8] = atomicExchange(cells[m >> 30], n);
        made[at + 9] = atomicCompSwap(cells[i & 3], n, m);
    }
}
