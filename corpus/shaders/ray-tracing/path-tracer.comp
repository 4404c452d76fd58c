#version 450
// Paths through spheres that are matte, metal or glass, with Russian roulette.
struct Sphere { vec3 centre; float radius; vec3 colour; uint material; vec3 glow; float roughness; };
layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Frame { uint frame, samples, bounces, sphere_count; vec3 eye; };
layout(binding = 0) readonly buffer Scene { Sphere spheres[]; };
layout(binding = 1, rgba32f) uniform image2D film;
uint state;

float random() {
    state = state * 1664525 + 1013904223;
    return float((state ^ state >> 15) >> 8) / 16777216;
}

vec3 random_direction() {
    float z = 2 * random() - 1, angle = 6.2831853 * random();
    return vec3(sqrt(1 - z * z) * vec2(cos(angle), sin(angle)), z);
}

int nearest_hit(vec3 origin, vec3 direction, out float nearest) {
    int hit = -1;
    nearest = 1e30;
    for (int i = 0; i < sphere_count; i++) {
        vec3 to_centre = spheres[i].centre - origin;
        float along = dot(to_centre, direction);
        float square = along * along - dot(to_centre, to_centre) + spheres[i].radius * spheres[i].radius;
        if (square < 0) continue;
        float t = along - sqrt(square) > 1e-3 ? along - sqrt(square) : along + sqrt(square);
        if (t > 1e-3 && t < nearest) {
            nearest = t;
            hit = i;
        }
    }
    return hit;
}

vec3 through_glass(vec3 direction, vec3 normal) {
    float ratio = dot(direction, normal) < 0 ? 1 / 1.5 : 1.5;
    normal = faceforward(normal, direction, normal);
    vec3 bent = refract(direction, normal, ratio);
    float mirrored = 0.04 + 0.96 * pow(1 + dot(direction, normal), 5);
    return bent == vec3(0) || random() < mirrored ? reflect(direction, normal) : bent;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec2 size = imageSize(film);
    state = pixel.x * 1973 + pixel.y * 9277 + frame * 26699;
    vec3 total = vec3(0);
    for (uint s = 0; s < samples; s++) {
        vec2 on_film = (2 * (pixel + vec2(random(), random())) - size) / size.y;
        vec3 origin = eye, direction = normalize(vec3(on_film, 2)), carried = vec3(1);
        for (uint bounce = 0; bounce < bounces; bounce++) {
            float t;
            int hit = nearest_hit(origin, direction, t);
            if (hit < 0) {
                total += carried * mix(vec3(1), vec3(0.4, 0.6, 1), direction.y * 0.5 + 0.5);
                break;
            }
            Sphere sphere = spheres[hit];
            origin += t * direction;
            vec3 normal = (origin - sphere.centre) / sphere.radius;
            switch (sphere.material) {
            case 0: direction = normal + random_direction(); break;
            case 1: direction = reflect(direction, normal) + sphere.roughness * random_direction(); break;
            default: direction = through_glass(direction, normal);
            }
            direction = normalize(direction);
            total += carried * sphere.glow;
            carried *= sphere.colour;
            float survival = max(carried.r, max(carried.g, carried.b));
            if (random() > survival) break;
            carried /= survival;
        }
    }
    imageStore(film, pixel, mix(imageLoad(film, pixel), vec4(total / samples, 1), 1.0 / (frame + 1)));
}
