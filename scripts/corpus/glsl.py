"""Completes the GLSL of glmark2 and gl-transitions with what their programs add at run time."""

import re

# The exact values differ from scene to scene. None is 0 or 1 where that would fold arithmetic away.
GLMARK2_CONSTANTS = {
    "LightSourcePosition": "vec4(20.0, 20.0, 10.0, 1.0)",
    "LightSourceHalfVector": "vec3(0.408248, 0.408248, 0.816497)",
    "LightColor": "vec4(0.8, 0.8, 0.8, 1.0)",
    "MaterialDiffuse": "vec4(0.7, 0.7, 0.7, 1.0)",
    "TextureStepX": "float(1.0 / 1024.0)",
    "TextureStepY": "float(1.0 / 1024.0)",
    "TextureSize": "vec2(512.0, 512.0)",
    "PI": "float(3.14159265)",
    "RefractiveIndex": "float(1.2)",
}

TRANSITION_START = """\
precision highp float;
varying vec2 _uv;
uniform sampler2D _source, _destination;
uniform float progress, ratio;
vec4 getFromColor(vec2 at) { return texture2D(_source, at); }
vec4 getToColor(vec2 at) { return texture2D(_destination, at); }
"""
TRANSITION_END = "\nvoid main() { gl_FragColor = transition(_uv); }\n"


def is_template(text: str) -> bool:
    """Whether glmark2 generates part of the shader's code."""
    return re.search(r"\$[A-Z_]+\$", text) is not None


def complete_glmark2(text: str) -> str:
    start = "#define HIGHP_OR_DEFAULT highp\n#define MEDIUMP_OR_DEFAULT mediump\n"
    for name, value in GLMARK2_CONSTANTS.items():
        kind = value.partition("(")[0]
        if re.search(rf"\b{name}\b", text) and not re.search(rf"\b(float|vec.) +{name}\b", text):
            start += f"const {kind} {name} = {value};\n"
    return start + text


def complete_transition(text: str) -> str:
    return TRANSITION_START + text + TRANSITION_END
