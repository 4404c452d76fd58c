#version 450
#extension GL_EXT_control_flow_attributes : require
// SHA-256 of many padded messages of one length, a message a lane.
layout(local_size_x = 64) in;
layout(push_constant) uniform Sizes { uint blocks; };
layout(binding = 0) readonly buffer Constants { uint initial[8], round_constants[64]; };
layout(binding = 1) readonly buffer Messages { uint words[]; };
layout(binding = 2) writeonly buffer Digests { uint digests[]; };

uint rotate(uint x, uint by) { return x >> by | x << (32 - by); }

void main() {
    uint message = gl_GlobalInvocationID.x, hash[8], w[16];
    [[unroll]] for (uint i = 0; i < 8; i++) hash[i] = initial[i];
    for (uint block = 0; block < blocks; block++) {
        [[unroll]] for (uint i = 0; i < 16; i++) w[i] = words[(message * blocks + block) * 16 + i];
        uint a = hash[0], b = hash[1], c = hash[2], d = hash[3];
        uint e = hash[4], f = hash[5], g = hash[6], h = hash[7];
        for (uint first = 0; first < 64; first += 16) {
            [[unroll]] for (uint i = 0; i < 16; i++) {
                uint t = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + (e & f ^ ~e & g) +
                         round_constants[first + i] + w[i];
                uint u = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + (a & b ^ a & c ^ b & c);
                h = g; g = f; f = e; e = d + t;
                d = c; c = b; b = a; a = t + u;
                uint x = w[(i + 1) & 15], y = w[(i + 14) & 15];
                w[i] += (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + w[(i + 9) & 15] +
                        (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
            }
        }
        hash[0] += a; hash[1] += b; hash[2] += c; hash[3] += d;
        hash[4] += e; hash[5] += f; hash[6] += g; hash[7] += h;
    }
    [[unroll]] for (uint i = 0; i < 8; i++) digests[message * 8 + i] = hash[i];
}
