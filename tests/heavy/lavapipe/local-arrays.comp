#version 450
// Arrays that become values, arrays that stay in memory, constant tables and indexed vectors.
layout(binding = 0) readonly buffer Input { uint given[]; };
layout(binding = 1) buffer Output { uint made[]; };
struct Pair { uvec2 key; bool odd; };
const uint PRIMES[20] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71};
const ivec2 STEPS[4] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};

void main() {
    uint small[6] = {1, 2, 3, 4, 5, 6}, large[40], grid[3][4];
    Pair few[4], many[12];
    uvec4 vector = uvec4(0);
    for (uint i = 0; i < 40; i++) {
        large[i] = given[i];
        grid[i % 3][i % 4] = given[i + 40];
        many[i % 12] = few[i % 4] = Pair(uvec2(given[i], i), (given[i] & 1) != 0);
    }
    for (uint i = 0; i < 64; i++) {
        uint n = given[100 + i];
        small[n % 6] += large[n % 40] * PRIMES[n % 20];
        large[(n >> 8) % 40] ^= small[(n >> 4) % 6] + grid[n % 3][n >> 30];
        vector[n & 3] += STEPS[n >> 30][i & 1] + vector[n >> 2 & 3];
        Pair moved = many[n % 12];
        many[n % 12] = few[n >> 30];
        few[i & 3] = moved;
        made[i] = small[i % 6] + large[i % 40] + vector[i & 3] + (moved.odd ? moved.key.x : moved.key.y);
    }
}
