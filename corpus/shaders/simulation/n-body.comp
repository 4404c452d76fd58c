#version 450
#extension GL_EXT_control_flow_attributes : require
// A leapfrog step under gravity in double precision, for two bodies a lane.
layout(local_size_x = 32) in;
layout(push_constant) uniform Step { double dt, softening; uint count; };
layout(binding = 0) readonly buffer Bodies { dvec4 bodies[]; }; // position and mass
layout(binding = 1) buffer Velocities { dvec4 velocities[]; };
layout(binding = 2) writeonly buffer Moved { dvec4 moved[]; };
shared dvec4 tile[32];

void main() {
    uint first = gl_GlobalInvocationID.x * 2;
    dvec4 body[2] = {bodies[first], bodies[first + 1]};
    dvec3 pull[2] = {dvec3(0), dvec3(0)};
    for (uint base = 0; base < count; base += 32) {
        tile[gl_LocalInvocationID.x] = bodies[base + gl_LocalInvocationID.x];
        barrier();
        for (uint j = 0; j < 32; j++) {
            dvec4 other = tile[j];
            [[unroll]] for (uint i = 0; i < 2; i++) {
                dvec3 towards = other.xyz - body[i].xyz;
                double nearness = inversesqrt(dot(towards, towards) + softening);
                pull[i] += towards * (other.w * nearness * nearness * nearness);
            }
        }
        barrier();
    }
    [[unroll]] for (uint i = 0; i < 2; i++) {
        dvec4 velocity = velocities[first + i] + dvec4(pull[i] * dt, 0);
        velocities[first + i] = velocity;
        moved[first + i] = body[i] + dvec4(velocity.xyz * dt, 0);
    }
}
