#version 450
// Single Rayleigh and Mie scattering along the view ray. Lengths are in kilometres.
layout(push_constant) uniform Sky { vec3 sun; float altitude; int view_steps, sun_steps; };
layout(location = 0) in vec3 view;
layout(location = 0) out vec4 colour;
const float GROUND = 6360, TOP = 6420, MIE = 0.021, FORWARD = 0.76;
const vec3 RAYLEIGH = vec3(0.0058, 0.0135, 0.0331);

float way_out(vec3 p, vec3 direction) {
    float along = dot(p, direction);
    return sqrt(along * along - dot(p, p) + TOP * TOP) - along;
}

vec2 density(vec3 p) { return exp((GROUND - length(p)) / vec2(8, 1.2)); }

void main() {
    vec3 eye = vec3(0, GROUND + altitude, 0), direction = normalize(view);
    float stride = way_out(eye, direction) / view_steps;
    vec2 depth = vec2(0);
    vec3 by_air = vec3(0), by_haze = vec3(0);
    for (int i = 0; i < view_steps; i++) {
        vec3 p = eye + (i + 0.5) * stride * direction;
        vec2 here = density(p) * stride, sun_depth = vec2(0);
        depth += here;
        float sun_stride = way_out(p, sun) / sun_steps;
        int j = 0;
        for (; j < sun_steps; j++) {
            vec3 q = p + (j + 0.5) * sun_stride * sun;
            if (length(q) < GROUND) break;
            sun_depth += density(q) * sun_stride;
        }
        if (j < sun_steps) continue;
        vec3 kept = exp(-RAYLEIGH * (depth.x + sun_depth.x) - 1.1 * MIE * (depth.y + sun_depth.y));
        by_air += kept * here.x;
        by_haze += kept * here.y;
    }
    float cosine = dot(direction, sun), g = FORWARD;
    float air_phase = 0.0597 * (1 + cosine * cosine);
    float haze_phase = 0.0796 * (1 - g * g) / pow(1 + g * g - 2 * g * cosine, 1.5);
    colour = vec4(20 * (by_air * RAYLEIGH * air_phase + by_haze * MIE * haze_phase), 1);
}
