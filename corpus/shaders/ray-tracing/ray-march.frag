#version 450
// A Menger sponge on a floor, by sphere tracing, with soft shadows and ambient occlusion.
layout(push_constant) uniform View { vec3 eye; int levels; vec3 sun; };
layout(location = 0) in vec2 screen;
layout(location = 0) out vec4 colour;

float scene(vec3 p) {
    vec3 outside = abs(p) - 1;
    float sponge = length(max(outside, 0)) + min(max(outside.x, max(outside.y, outside.z)), 0);
    float scale = 1;
    for (int level = 0; level < levels; level++) {
        vec3 hole = abs(1 - 3 * abs(mod(p * scale, 2) - 1));
        hole = max(hole, hole.yzx);
        scale *= 3;
        sponge = max(sponge, (min(hole.x, min(hole.y, hole.z)) - 1) / scale);
    }
    return min(sponge, p.y + 1);
}

float shadow(vec3 p) {
    float light = 1, t = 0.02;
    for (int i = 0; i < 24 && light > 0.01 && t < 6; i++) {
        float gap = scene(p + t * sun);
        light = min(light, 12 * gap / t);
        t += clamp(gap, 0.02, 0.5);
    }
    return max(light, 0);
}

void main() {
    vec3 ahead = normalize(-eye), right = normalize(cross(ahead, vec3(0, 1, 0)));
    vec3 direction = normalize(mat3(right, cross(right, ahead), ahead) * vec3(screen, 2));
    vec3 sky = vec3(0.5, 0.7, 0.9) - 0.4 * direction.y, seen = sky;
    float t = 0;
    for (int i = 0; i < 96 && t < 20; i++) {
        float gap = scene(eye + t * direction);
        if (gap < 0.001 * t) break;
        t += gap;
    }
    if (t < 20) {
        vec3 p = eye + t * direction;
        vec2 e = vec2(0.001, -0.001);
        vec3 normal = normalize(e.xyy * scene(p + e.xyy) + e.yyx * scene(p + e.yyx) +
                                e.yxy * scene(p + e.yxy) + e.xxx * scene(p + e.xxx));
        float open = 1;
        for (int i = 1; i <= 4; i++) open -= (0.05 * i - scene(p + 0.05 * i * normal)) * 2 / i;
        float direct = max(dot(normal, sun), 0);
        if (direct > 0) direct *= shadow(p);
        float shine = pow(max(dot(reflect(direction, normal), sun), 0), 32);
        vec3 albedo = 0.5 + 0.3 * cos(p.y + vec3(0, 1, 2));
        seen = mix(sky, albedo * (direct + 0.3 * open * sky) + shine * direct, exp(-0.004 * t * t));
    }
    colour = vec4(sqrt(max(seen, 0)), 1);
}
