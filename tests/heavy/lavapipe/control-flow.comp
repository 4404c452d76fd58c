#version 450
// Nested loops with early exits, switches that fall through, calls, and values that swap.
layout(binding = 0) readonly buffer Input { uint given[]; };
layout(binding = 1) buffer Output { uint made[]; };

uint collatz_steps(uint n) {
    for (uint steps = 0; steps < 40; steps++) {
        if (n <= 1) return steps;
        n = (n & 1) == 0 ? n / 2 : 3 * n + 1;
    }
    return n;
}

bool count_if_odd(uint n, inout uint count) {
    count += n & 1;
    return (n & 1) != 0;
}

void main() {
    for (uint row = 0; row < 64; row++) {
        uint a = given[3 * row], b = given[3 * row + 1], c = given[3 * row + 2], count = 0;
        for (uint i = 0; i < given[row] % 7; i++) {
            uint first = a;
            a = b;
            b = c;
            c = first;
            if (count_if_odd(a, count) && count_if_odd(b >> i, count)) continue;
            uint j = 0;
            do {
                switch (int((a >> j) & 7) - 2) {
                case -2: b ^= c;
                case 0:
                case 1: c += 17; break;
                case 3: a = collatz_steps(a & 63); break;
                default: count += j;
                }
                if ((c & 15) == 3) break;
            } while (++j < 5);
        }
        made[4 * row] = a;
        made[4 * row + 1] = b;
        made[4 * row + 2] = c;
        made[4 * row + 3] = count;
        if (row > 50 && (a & 7) == 0) return;
    }
}
