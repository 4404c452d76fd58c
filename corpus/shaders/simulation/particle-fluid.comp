#version 450
// Pressure and viscosity forces of smoothed particles, from the 27 grid cells around each.
struct Particle { vec3 position; float density; vec3 velocity; float pressure; };
layout(local_size_x = 64) in;
layout(push_constant) uniform Fluid { float radius, mass, viscosity, dt; uint cell_mask; };
layout(binding = 0) readonly buffer Particles { Particle particles[]; };
layout(binding = 1) readonly buffer Cells { uvec2 cells[]; }; // first particle and count
layout(binding = 2) writeonly buffer Moved { Particle moved[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    Particle self = particles[id];
    ivec3 home = ivec3(floor(self.position / radius));
    vec3 push = vec3(0), drag = vec3(0);
    for (int z = -1; z <= 1; z++) {
        for (int y = -1; y <= 1; y++) {
            for (int x = -1; x <= 1; x++) {
                uvec3 key = uvec3(home + ivec3(x, y, z)) * uvec3(73856093, 19349663, 83492791);
                uvec2 cell = cells[(key.x ^ key.y ^ key.z) & cell_mask];
                for (uint j = cell.x; j < cell.x + cell.y; j++) {
                    vec3 away = self.position - particles[j].position;
                    float gap = length(away), overlap = radius - gap;
                    if (j == id || overlap <= 0) continue;
                    float share = overlap / particles[j].density;
                    push += away / gap * overlap * share * (self.pressure + particles[j].pressure) / 2;
                    drag += (particles[j].velocity - self.velocity) * share;
                }
            }
        }
    }
    float kernel = mass * 45 / (3.14159265 * pow(radius, 6));
    self.velocity += dt * (kernel * (push + viscosity * drag) / self.density + vec3(0, -9.81, 0));
    self.position += dt * self.velocity;
    if (self.position.y < 0) {
        self.position.y = 0;
        self.velocity.y *= -0.5;
    }
    moved[id] = self;
}
