#version 450
// The nearest triangle on each ray, by a stack over a binary tree of boxes.
struct Node { vec3 low; uint first; vec3 high; uint triangles; }; // inner nodes have no triangles
struct Ray { vec3 origin; float near; vec3 direction; float far; };
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Nodes { Node nodes[]; };
layout(binding = 1) readonly buffer Corners { vec4 corners[]; };
layout(binding = 2) readonly buffer Rays { Ray rays[]; };
layout(binding = 3) writeonly buffer Hits { vec4 hits[]; }; // u, v, distance and triangle

float enter(uint node, Ray ray, vec3 slope) {
    vec3 a = (nodes[node].low - ray.origin) * slope, b = (nodes[node].high - ray.origin) * slope;
    vec3 first = min(a, b), last = max(a, b);
    float entry = max(max(first.x, first.y), max(first.z, ray.near));
    return entry <= min(min(last.x, last.y), min(last.z, ray.far)) ? entry : 1e30;
}

void main() {
    Ray ray = rays[gl_GlobalInvocationID.x];
    vec3 slope = 1 / ray.direction;
    vec4 hit = vec4(-1);
    uint stack[32], depth = 1;
    stack[0] = 0;
    while (depth > 0) {
        Node node = nodes[stack[--depth]];
        if (node.triangles == 0) {
            float left = enter(node.first, ray, slope), right = enter(node.first + 1, ray, slope);
            if (max(left, right) < 1e30) stack[depth++] = node.first + uint(left <= right);
            if (min(left, right) < 1e30) stack[depth++] = node.first + uint(left > right);
            continue;
        }
        for (uint i = node.first; i < node.first + node.triangles; i++) {
            vec3 corner = corners[3 * i].xyz, offset = ray.origin - corner;
            vec3 edge_u = corners[3 * i + 1].xyz - corner, edge_v = corners[3 * i + 2].xyz - corner;
            vec3 p = cross(ray.direction, edge_v), q = cross(offset, edge_u);
            vec3 at = vec3(dot(offset, p), dot(ray.direction, q), dot(edge_v, q)) / dot(edge_u, p);
            if (at.x >= 0 && at.y >= 0 && at.x + at.y <= 1 && at.z > ray.near && at.z < ray.far) {
                ray.far = at.z;
                hit = vec4(at, i);
            }
        }
    }
    hits[gl_GlobalInvocationID.x] = hit;
}
