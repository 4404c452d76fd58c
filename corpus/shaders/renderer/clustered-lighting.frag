#version 450
// Metallic-roughness shading under the lights of the fragment's cluster, with filtered shadows.
struct Light { vec3 position; float range; vec3 colour; int shadow_map; vec3 axis; float cone; };
layout(binding = 0) uniform View { vec3 eye; float slices_per_octave; uvec3 grid; };
layout(binding = 1) readonly buffer Lights { Light lights[]; };
layout(binding = 2) readonly buffer Clusters { uvec2 clusters[]; }; // first index and count
layout(binding = 3) readonly buffer Indices { uint indices[]; };
layout(binding = 4) readonly buffer Shadows { mat4 to_shadow[]; };
layout(binding = 5) uniform sampler2DArrayShadow shadow_maps;
layout(binding = 6) uniform samplerCube environment;
layout(set = 1, binding = 0) uniform sampler2D albedo_map;
layout(set = 1, binding = 1) uniform sampler2D normal_map;
layout(set = 1, binding = 2) uniform sampler2D surface_map; // occlusion, roughness and metalness
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 uv;
layout(location = 0) out vec4 colour;

float visibility(int map) {
    vec4 p = to_shadow[map] * vec4(position, 1);
    p.xyz /= p.w;
    float lit = 0;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            lit += texture(shadow_maps, vec4(p.xy + vec2(x, y) / 1024, map, p.z));
    return lit / 9;
}

vec3 fresnel(vec3 head_on, float cosine) { return head_on + (1 - head_on) * pow(1 - cosine, 5); }

void main() {
    vec4 albedo = texture(albedo_map, uv);
    if (albedo.a < 0.05) discard;
    vec3 surface = texture(surface_map, uv).rgb;
    mat3 frame = mat3(tangent.xyz, cross(vertex_normal, tangent.xyz) * tangent.w, vertex_normal);
    vec3 n = normalize(frame * (texture(normal_map, uv).xyz * 2 - 1)), v = normalize(eye - position);
    vec3 diffuse = albedo.rgb * (1 - surface.b), head_on = mix(vec3(0.04), albedo.rgb, surface.b);
    float alpha = surface.g * surface.g, nv = max(dot(n, v), 1e-4);
    uvec3 cell = uvec3(gl_FragCoord.xy / 64, max(-log2(gl_FragCoord.w), 0) * slices_per_octave);
    uvec2 cluster = clusters[(cell.z * grid.y + cell.y) * grid.x + cell.x];
    vec3 total = vec3(0);
    for (uint i = 0; i < cluster.y; i++) {
        Light light = lights[indices[cluster.x + i]];
        vec3 l = light.position - position;
        float square = dot(l, l), fade = clamp(1 - square / (light.range * light.range), 0, 1);
        l *= inversesqrt(square);
        float nl = dot(n, l), power = fade * fade / square;
        if (light.cone > -1) power *= smoothstep(light.cone, light.cone + 0.1, dot(-l, light.axis));
        if (nl <= 0 || power <= 0) continue;
        if (light.shadow_map >= 0) power *= visibility(light.shadow_map);
        vec3 h = normalize(l + v), f = fresnel(head_on, max(dot(v, h), 0));
        float nh = dot(n, h), lobe = alpha / (nh * nh * (alpha * alpha - 1) + 1);
        float masking = 0.5 / mix(2 * nl * nv, nl + nv, alpha);
        total += ((1 - f) * diffuse + f * lobe * lobe * masking) * light.colour * (power * nl / 3.14159265);
    }
    vec3 mirrored = textureLod(environment, reflect(-v, n), surface.g * 8).rgb;
    total += surface.r * (diffuse * textureLod(environment, n, 8).rgb + fresnel(head_on, nv) * mirrored);
    colour = vec4(total, albedo.a);
}
