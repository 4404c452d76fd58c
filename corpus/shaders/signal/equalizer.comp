#version 450
#extension GL_EXT_control_flow_attributes : require
// An eight-band equalizer: biquads in series, in transposed direct form II, a channel a lane.
const uint BANDS = 8;
struct Band { float b0, b1, b2, a1, a2; };
layout(local_size_x = 32) in;
layout(push_constant) uniform Sizes { uint channels, frames; };
layout(binding = 0) readonly buffer Bands { Band bands[]; };
layout(binding = 1) buffer States { vec2 states[]; };
layout(binding = 2) buffer Audio { float audio[]; };

void main() {
    uint channel = gl_GlobalInvocationID.x;
    if (channel >= channels) return;
    Band band[BANDS];
    vec2 state[BANDS];
    [[unroll]] for (uint i = 0; i < BANDS; i++) {
        band[i] = bands[channel * BANDS + i];
        state[i] = states[channel * BANDS + i];
    }
    for (uint frame = 0; frame < frames; frame++) {
        float x = audio[frame * channels + channel];
        [[unroll]] for (uint i = 0; i < BANDS; i++) {
            float y = band[i].b0 * x + state[i].x;
            state[i] = vec2(band[i].b1 * x - band[i].a1 * y + state[i].y, band[i].b2 * x - band[i].a2 * y);
            x = y;
        }
        audio[frame * channels + channel] = x;
    }
    [[unroll]] for (uint i = 0; i < BANDS; i++) states[channel * BANDS + i] = state[i];
}
