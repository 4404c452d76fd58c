#version 450
// One a-trous wavelet pass, which smooths diffuse and specular light but stops at edges.
layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Pass { int spacing; float depth_tolerance, light_tolerance; };
layout(binding = 0) uniform sampler2D geometry; // normal and depth
layout(binding = 1) uniform sampler2D diffuse;  // colour and variance
layout(binding = 2) uniform sampler2D specular;
layout(binding = 3, rgba16f) writeonly uniform image2D smooth_diffuse;
layout(binding = 4, rgba16f) writeonly uniform image2D smooth_specular;

float luma(vec4 c) { return dot(c.rgb, vec3(0.2126, 0.7152, 0.0722)); }
float spline(int i) { return i == 0 ? 0.375 : abs(i) == 1 ? 0.25 : 0.0625; }

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = textureSize(geometry, 0);
    if (any(greaterThanEqual(pixel, size))) return;
    vec4 surface = texelFetch(geometry, pixel, 0);
    vec4 own_diffuse = texelFetch(diffuse, pixel, 0), own_specular = texelFetch(specular, pixel, 0);
    vec2 own_luma = vec2(luma(own_diffuse), luma(own_specular)), total = vec2(0);
    vec2 strictness = 1 / (light_tolerance * sqrt(vec2(own_diffuse.a, own_specular.a)) + 1e-4);
    vec4 sum_diffuse = vec4(0), sum_specular = vec4(0);
    for (int y = -2; y <= 2; y++) {
        for (int x = -2; x <= 2; x++) {
            ivec2 at = pixel + spacing * ivec2(x, y);
            if (at != clamp(at, ivec2(0), size - 1)) continue;
            vec4 other = texelFetch(geometry, at, 0);
            vec4 d = texelFetch(diffuse, at, 0), s = texelFetch(specular, at, 0);
            vec2 facing = pow(vec2(max(dot(surface.xyz, other.xyz), 0)), vec2(32, 128));
            vec2 unlike = abs(vec2(luma(d), luma(s)) - own_luma) * strictness +
                          abs(other.w - surface.w) / depth_tolerance;
            vec2 weight = spline(x) * spline(y) * facing * exp(-unlike);
            sum_diffuse += d * vec4(weight.xxx, weight.x * weight.x);
            sum_specular += s * vec4(weight.yyy, weight.y * weight.y);
            total += weight;
        }
    }
    imageStore(smooth_diffuse, pixel, sum_diffuse / vec4(total.xxx, total.x * total.x));
    imageStore(smooth_specular, pixel, sum_specular / vec4(total.yyy, total.y * total.y));
}
