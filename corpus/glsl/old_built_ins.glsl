// What core GLSL dropped, from the GLSL 1.20 and ES 1.00 specifications and their extensions.
// The prefix gl_ of these built-ins is respelled, and only those that a shader uses are declared.
#if defined(stage_is_vert)
#define attribute in
#define varying out
#define ftransform() (old_ModelViewProjectionMatrix * old_Vertex)
in vec4 old_Vertex;
in vec3 old_Normal;
in vec4 old_Color;
in vec4 old_SecondaryColor;
in float old_FogCoord;
in vec4 old_MultiTexCoord0;
in vec4 old_MultiTexCoord1;
in vec4 old_MultiTexCoord2;
in vec4 old_MultiTexCoord3;
in vec4 old_MultiTexCoord4;
in vec4 old_MultiTexCoord5;
in vec4 old_MultiTexCoord6;
in vec4 old_MultiTexCoord7;
#endif

#if defined(stage_is_frag)
#define varying in
#define gl_FragDepthEXT gl_FragDepth
in vec4 old_Color;
in vec4 old_SecondaryColor;
in vec4 old_TexCoord[8];
in float old_FogFragCoord;
out vec4 old_FragColor;
out vec4 old_FragData[8];
#elif !defined(stage_is_comp)
out vec4 old_FrontColor;
out vec4 old_BackColor;
out vec4 old_FrontSecondaryColor;
out vec4 old_BackSecondaryColor;
out vec4 old_TexCoord[8];
out vec4 old_ClipVertex;
out float old_FogFragCoord;
#endif

#define gl_InstanceIDARB gl_InstanceID
#define samplerExternalOES sampler2D
#define texture1D texture
#define texture1DProj textureProj
#define texture1DLod textureLod
#define texture1DProjLod textureProjLod
#define texture2D texture
#define texture2DProj textureProj
#define texture2DLod textureLod
#define texture2DProjLod textureProjLod
#define texture3D texture
#define texture3DProj textureProj
#define texture3DLod textureLod
#define texture3DProjLod textureProjLod
#define textureCube texture
#define textureCubeLod textureLod
#define texture2DRect texture
#define texture2DRectProj textureProj
#define texture1DArray texture
#define texture1DArrayLod textureLod
#define texture2DArray texture
#define texture2DArrayLod textureLod
#define texture1DGradARB textureGrad
#define texture1DProjGradARB textureProjGrad
#define texture2DGradARB textureGrad
#define texture2DProjGradARB textureProjGrad
#define texture3DGradARB textureGrad
#define texture3DProjGradARB textureProjGrad
#define textureCubeGradARB textureGrad
#define texture2DRectGradARB textureGrad
#define texture2DRectProjGradARB textureProjGrad
#define texture2DLodEXT textureLod
#define texture2DProjLodEXT textureProjLod
#define textureCubeLodEXT textureLod
#define texture2DGradEXT textureGrad
#define texture2DProjGradEXT textureProjGrad
#define textureCubeGradEXT textureGrad
#define shadow2DEXT texture
#define shadow2DProjEXT textureProj
#define shadow1D(s, at) vec4(texture(s, at))
#define shadow1DProj(s, at) vec4(textureProj(s, at))
#define shadow1DLod(s, at, lod) vec4(textureLod(s, at, lod))
#define shadow1DProjLod(s, at, lod) vec4(textureProjLod(s, at, lod))
#define shadow2D(s, at) vec4(texture(s, at))
#define shadow2DProj(s, at) vec4(textureProj(s, at))
#define shadow2DLod(s, at, lod) vec4(textureLod(s, at, lod))
#define shadow2DProjLod(s, at, lod) vec4(textureProjLod(s, at, lod))
#define shadow2DRect(s, at) vec4(texture(s, at))
#define shadow2DRectProj(s, at) vec4(textureProj(s, at))
#define shadow1DArray(s, at) vec4(texture(s, at))
#define shadow2DArray(s, at) vec4(texture(s, at))

const int old_MaxLights = 8;
const int old_MaxClipPlanes = 8;
const int old_MaxTextureUnits = 8;
const int old_MaxTextureCoords = 8;
const int old_MaxVaryingFloats = 64;

uniform mat4 old_ModelViewMatrix;
uniform mat4 old_ModelViewMatrixInverse;
uniform mat4 old_ModelViewMatrixTranspose;
uniform mat4 old_ModelViewMatrixInverseTranspose;
uniform mat4 old_ProjectionMatrix;
uniform mat4 old_ProjectionMatrixInverse;
uniform mat4 old_ProjectionMatrixTranspose;
uniform mat4 old_ProjectionMatrixInverseTranspose;
uniform mat4 old_ModelViewProjectionMatrix;
uniform mat4 old_ModelViewProjectionMatrixInverse;
uniform mat4 old_ModelViewProjectionMatrixTranspose;
uniform mat4 old_ModelViewProjectionMatrixInverseTranspose;
uniform mat4 old_TextureMatrix[8];
uniform mat4 old_TextureMatrixInverse[8];
uniform mat4 old_TextureMatrixTranspose[8];
uniform mat4 old_TextureMatrixInverseTranspose[8];
uniform mat3 old_NormalMatrix;
uniform float old_NormalScale;
uniform vec4 old_ClipPlane[8];
uniform vec4 old_TextureEnvColor[8];
uniform vec4 old_EyePlaneS[8];
uniform vec4 old_EyePlaneT[8];
uniform vec4 old_EyePlaneR[8];
uniform vec4 old_EyePlaneQ[8];
uniform vec4 old_ObjectPlaneS[8];
uniform vec4 old_ObjectPlaneT[8];
uniform vec4 old_ObjectPlaneR[8];
uniform vec4 old_ObjectPlaneQ[8];

struct DepthRange_ { float near, far, diff; };
struct Point_ {
    float size, sizeMin, sizeMax, fadeThresholdSize;
    float distanceConstantAttenuation, distanceLinearAttenuation, distanceQuadraticAttenuation;
};
struct Material_ { vec4 emission, ambient, diffuse, specular; float shininess; };
struct LightSource_ {
    vec4 ambient, diffuse, specular, position, halfVector;
    vec3 spotDirection;
    float spotExponent, spotCutoff, spotCosCutoff;
    float constantAttenuation, linearAttenuation, quadraticAttenuation;
};
struct LightModel_ { vec4 ambient; };
struct LightModelProduct_ { vec4 sceneColor; };
struct LightProduct_ { vec4 ambient, diffuse, specular; };
struct Fog_ { vec4 color; float density, start, end, scale; };
#define gl_DepthRangeParameters DepthRange_
#define gl_MaterialParameters Material_
#define gl_LightSourceParameters LightSource_
#define gl_LightProducts LightProduct_
#define gl_FogParameters Fog_
uniform DepthRange_ old_DepthRange;
uniform Point_ old_Point;
uniform Material_ old_FrontMaterial;
uniform Material_ old_BackMaterial;
uniform LightSource_ old_LightSource[8];
uniform LightModel_ old_LightModel;
uniform LightModelProduct_ old_FrontLightModelProduct;
uniform LightModelProduct_ old_BackLightModelProduct;
uniform LightProduct_ old_FrontLightProduct[8];
uniform LightProduct_ old_BackLightProduct[8];
uniform Fog_ old_Fog;
uniform int old_NumSamples;
