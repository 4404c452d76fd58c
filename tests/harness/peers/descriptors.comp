// One variable of each kind of descriptor, for test_layout.c.
#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(constant_id = 0) const int COUNT = 2;
layout(binding = 0) buffer Floats { float floats[]; };
layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 1) uniform Block { float scale; } blocks[COUNT + 1];
layout(binding = 2) uniform sampler2D combined;
layout(binding = 3) uniform texture2D textures[];
layout(binding = 4) uniform sampler filtering;
layout(binding = 5) uniform texture2D shared_texture;
layout(binding = 5) uniform sampler shared_sampler;
layout(set = 2, binding = 7, r32f) uniform image2D picture;
layout(set = 2, binding = 8, r32f) uniform imageBuffer texels;
layout(set = 2, binding = 9) uniform samplerBuffer table;
layout(push_constant) uniform Push { int at; };

void main()
{
    vec4 sum = textureLod(combined, vec2(blocks[at].scale), 0);
    sum += textureLod(sampler2D(textures[words[0]], filtering), sum.xy, 0);
    sum += textureLod(sampler2D(shared_texture, shared_sampler), sum.xy, 0);
    sum += imageLoad(picture, ivec2(at)) + imageLoad(texels, at) + texelFetch(table, at);
    floats[1] = sum.x;
}
