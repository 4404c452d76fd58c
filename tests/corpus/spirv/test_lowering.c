/* GLSL is compiled and lowered without spirv-opt, so that the importer does all the work itself,
 * and then run. Expected values follow from the GLSL specification. */
#include "corpus/spirv/import.h"
#include "harness/measure/interpreter/run.h"
#include "ir/evaluate.h"
#include "ir/sir.h"
#include "tests/support/testing.h"
#include "util/process.h"
#include "util/random.h"

#include <math.h>

#define PREAMBLE                                                          \
    "#version 460\n#extension GL_EXT_control_flow_attributes : require\n" \
    "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"      \
    "#extension GL_EXT_buffer_reference : require\n"                      \
    "#extension GL_KHR_shader_subgroup_clustered : require\n"             \
    "#extension GL_KHR_shader_subgroup_ballot : require\n"                \
    "#extension GL_EXT_shader_realtime_clock : require\n"
/* Word i of binding 0 is the float i. */
#define NUMBERS "layout(binding = 0) readonly buffer A { float a[]; };\n"
#define RESULTS "layout(binding = 1) buffer R { float r[]; };\n"

static struct bytes compile(struct arena *arena, const char *stage, const char *source)
{
    const char *argv[] = {"glslangValidator", "--quiet",   "--stdin", "-S",          stage,  "-g",
                          "--target-env",     "vulkan1.2", "-o",      "/dev/stdout", nullptr};
    struct process process = {
        .argv = argv, .input = bytes_of(arena_printf(arena, PREAMBLE "#line 1\n%s", source))};
    struct error error;
    assert_ok(process_run(arena, &process, &error), error);
    if (process.status != 0)
        fail_msg("%s", process.output.data);
    return process.output;
}

static struct function *imported(const char *stage, const char *source)
{
    struct arena arena = {};
    struct error error;
    struct function *f =
        spirv_import(compile(&arena, stage, source), &(struct spirv_options){}, &error);
    assert_ok(f, error);
    arena_free(&arena);
    return f;
}

static uint32_t count_of(const struct function *f, enum opcode opcode)
{
    uint32_t count = 0;
    for (instruction_id i = 0; i < f->instruction_count; i++)
        count += f->instructions[i].opcode == opcode;
    return count;
}

static void assert_lines(const struct function *f, const char *const *parts)
{
    struct arena arena = {};
    struct buffer text = {.arena = &arena};
    sir_print(&text, f, nullptr, SIR_GIVEN_FREQUENCIES);
    for (; *parts; parts++)
        if (!strstr(buffer_bytes(&text).data, *parts))
            fail_msg("no '%s' in %s", *parts, text.data);
    arena_free(&arena);
}

static void check_results(const struct function *f, const double *expected, size_t count)
{
    struct arena arena = {};
    float numbers[64];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = (float)i;
    struct inputs inputs = {};
    inputs_add_buffer(&arena, &inputs, memory_key(SPACE_STORAGE, 0, 0, ""),
                      (struct bytes){(const char *)numbers, sizeof numbers});
    struct bytecode bytecode = bytecode_from_function(&arena, f);
    struct seeding seeding = seeding_new(&arena, &bytecode, &inputs);
    struct lane lane = lane_new(&arena, &bytecode, &seeding, 1);
    assert_true(lane_run(&lane, 100000, nullptr));
    for (size_t i = 0; i < count; i++) {
        double result = float_from_bits(
            lane_word(&lane, (struct word_address){memory_key(SPACE_STORAGE, 0, 1, ""), 0, i}), 32);
        if (!(fabs(result - expected[i]) <= 1e-4 * MAX(1, fabs(expected[i]))))
            fail_msg("r[%zu] is %g, not %g", i, result, expected[i]);
    }
    arena_free(&arena);
}

#define assert_results(f, ...) \
    check_results(f, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))
#define assert_text(f, ...) assert_lines(f, (const char *const[]){__VA_ARGS__, nullptr})

TEST(shuffles_vanish_and_a_dot_product_is_multiply_adds)
{
    struct function *f =
        imported("comp", "layout(binding = 0) readonly buffer A { vec4 v[]; };\n" RESULTS
                         "void main() {\nr[0] = dot(v[0].wzyx, v[1]); }");
    assert_results(f, 3 * 4 + 2 * 5 + 1 * 6);
    assert_int_equal(count_of(f, OP_FFMA), 3);
    /* Two loads, their splits, four products, the store and the return. */
    assert_int_equal(f->instruction_count, 10);
    assert_int_equal(f->attributes[0].line, 4);
    function_free(f);
}

TEST(matrices_follow_their_layout)
{
    struct function *f = imported(
        "comp",
        "layout(binding = 0, std140) readonly buffer A { mat2 c; layout(row_major) mat2x3 m; float "
        "s[2]; };\n" RESULTS
        "void main() { vec2 v = c * vec2(1, 10), w = vec2(1, 10) * c; mat2 i = inverse(c);\n"
        "r[0] = v.x; r[1] = v.y; r[2] = w.y; r[3] = m[1].z; r[4] = s[1]; r[5] = determinant(c);\n"
        "r[6] = i[1][0]; r[7] = (m * c)[1].y; r[8] = transpose(m)[2].x; r[9] = outerProduct(v, "
        "w)[1].x; }");
    /* c's columns are (0, 1) and (4, 5); m's rows are (8, 9), (12, 13) and (16, 17). */
    assert_results(f, 40, 51, 54, 17, 24, -4, 1, 12 * 4 + 13 * 5, 16, 40 * 54);
    function_free(f);
}

TEST(functions_that_gpus_lack_are_expanded)
{
    struct function *f = imported(
        "comp", NUMBERS RESULTS
        "void main() { float h = a[1] / a[2]; r[0] = atan(-a[1], -a[3]); r[1] = acos(-h); r[2] = "
        "tanh(-a[63]);\n"
        "r[3] = asinh(-a[2]); r[4] = mod(-a[7], a[3]); r[5] = float(-int(a[7]) % int(a[3]));\n"
        "r[6] = smoothstep(a[1], a[5], a[2]); r[7] = pow(a[3], a[4]);\n"
        "r[8] = refract(vec2(0.6, -0.8), vec2(0, a[1]), h).y; r[9] = "
        "unpackHalf2x16(packHalf2x16(vec2(h, a[9]))).y;\n"
        "r[10] = float(unpack8(uint64_t(a[3]) << 40 >> 8 == 0 ? 0u : 0x04030201u).z); }");
    assert_results(f, atan2(-1, -3), acos(-0.5), -1, asinh(-2), 2, 2, 0.15625, 81, -sqrt(0.91), 9,
                   3);
    assert_int_equal(opaque_count(f), 0);
    function_free(f);
}

#define INDEXED_ARRAY(size)                                                                   \
    NUMBERS RESULTS                                                                           \
        "void main() { vec2 t[" #size                                                         \
        "]; [[dont_unroll]] for (int i = 0; i < t.length(); i++) t[i] = vec2(a[i], -a[i]);\n" \
        "t[int(a[2])].y += 50; r[0] = t[int(a[7])].x; r[1] = t[2].y; r[2] = t[3].y; }"

TEST(an_indexed_array_becomes_values_up_to_sixteen_words)
{
    struct function *small = imported("comp", INDEXED_ARRAY(8)),
                    *large = imported("comp", INDEXED_ARRAY(9));
    assert_results(small, 7, 48, -3);
    assert_results(large, 7, 48, -3);
    assert_int_equal(small->about.private_bytes, 0);
    assert_int_equal(large->about.private_bytes, 9 * 8);
    function_free(small);
    function_free(large);
}

TEST(nested_loops_unroll_and_free_their_array)
{
    struct function *f = imported(
        "comp", NUMBERS RESULTS
        "void main() { double t[40]; [[unroll]] for (int i = 0; i < 40; i++) t[i] = a[i];\n"
        "double sum = 0; for (int i = 0; i < 4; i++) for (int j = i; j < 4; j++) sum += t[4 * i + "
        "j];\n"
        "r[0] = float(sum); }");
    assert_results(f, 0 + 1 + 2 + 3 + 5 + 6 + 7 + 10 + 11 + 15);
    assert_int_equal(f->block_count, 1);
    assert_int_equal(f->about.private_bytes, 0);
    function_free(f);
}

TEST(other_loops_stay_rolled)
{
    struct function *f = imported(
        "comp", NUMBERS RESULTS
        "void main() { float sum = 0; for (int i = 0; i < 4; i++) sum += a[i]; r[0] = sum; }");
    assert_results(f, 6);
    assert_int_equal(count_of(f, OP_PHI), 2);
    function_free(f);
}

#define MANY_FEATURES                                                                              \
    NUMBERS RESULTS                                                                                \
        "layout(local_size_x = 8, local_size_y_id = 3) in; layout(constant_id = 5) const int n = " \
        "-2;\n"                                                                                    \
        "layout(buffer_reference) buffer P { uint u[]; }; layout(push_constant) uniform C { P p; " \
        "};\n"                                                                                     \
        "layout(binding = 2, r32ui) uniform uimage2D images[2]; shared f16vec3 tile[10]; shared "  \
        "float unused[99];\n"                                                                      \
        "void main() { uint i = gl_WorkGroupID.y; tile[i] = f16vec3(a[n + 4]); barrier();\n"       \
        "switch (i) { case 1: r[0] = subgroupClusteredAdd(float(tile[1].y), 4); break; case 2: "   \
        "r[1] = r.length(); }\n"                                                                   \
        "[[unroll]] for (int k = 0; k < 2; k++) imageAtomicMax(images[k], ivec2(i), "              \
        "subgroupBallot(i > 2).x);\n"                                                              \
        "atomicCompSwap(p.u[3], i, clockRealtime2x32EXT().y); }"

TEST(memories_and_sizes_are_named)
{
    struct function *f = imported("comp", MANY_FEATURES);
    assert_text(f, ".workgroup_x 8", ".shared_bytes 60",
                "space=input offset=4 access=uniform name=WorkgroupId",
                "load 0 offset=8 access=readonly", "bits=16 space=shared", "4 operation=fadd",
                "buffer_size binding=1", ", 1 space=image binding=2 operation=umax",
                "space=global offset=12 operation=compare_exchange", "name=OpReadClockKHR");
    assert_int_equal(opaque_count(f), 1);
    function_free(f);
}

TEST(stages_have_inputs_outputs_and_textures)
{
    struct function *f =
        imported("frag", "layout(location = 2, component = 1) in vec2 uv; layout(location = 1) out "
                         "vec2 colour; layout(binding = 3) uniform sampler2D t;\n"
                         "void main() { if (uv.x < 0) discard; colour = vec2(textureOffset(t, uv, "
                         "ivec2(1, 0)).g, textureOffset(t, uv, ivec2(0, 1)).g); }");
    assert_text(f, ".stage frag", "space=input offset=36", "space=input offset=40", "discard",
                "binding=3 offset=13", "space=output offset=16");
    assert_int_equal(count_of(f, OP_SAMPLE), 2);
    function_free(f);
    f = imported("geom", "layout(triangles) in; layout(points, max_vertices = 1) out;\n"
                         "void main() { gl_PointSize = gl_in[2].gl_Position.z; EmitVertex(); }");
    assert_text(f, "load 0, 2 space=input offset=8 name=Position", "space=output name=PointSize",
                "emit name=OpEmitVertex");
    function_free(f);
}

TEST(the_outline_lists_entry_points_and_constants_in_either_byte_order)
{
    struct arena arena = {};
    struct bytes module = compile(&arena, "comp", MANY_FEATURES);
    uint32_t *words = arena_copy(&arena, module.data, module.size);
    for (size_t at = 0; at < module.size / 4; at++)
        words[at] = __builtin_bswap32(words[at]);
    struct spirv_outline outline;
    struct error error;
    assert_ok(
        spirv_outline(&arena, (struct bytes){(const char *)words, module.size}, &outline, &error),
        error);
    assert_int_equal(outline.entry_points.count, 1);
    assert_string_equal(outline.entry_points.items[0].stage, "comp");
    uint32_t at = 0;
    while (at + 1 < outline.constants.count && outline.constants.items[at].id != 5)
        at++;
    assert_string_equal(outline.constants.items[at].name, "n");
    assert_int_equal(outline.constants.items[at].kind, SPIRV_SIGNED);
    assert_int_equal(outline.constants.items[at].bits, 32);
    arena_free(&arena);
}

static void assert_refused(struct bytes module, const char *entry, const char *cause)
{
    struct error error;
    assert_null(spirv_import(module, &(struct spirv_options){.entry = entry}, &error));
    assert_contains(error.message, cause);
}

TEST(what_cannot_be_imported_gets_a_reason)
{
    struct arena arena = {};
    struct bytes module =
        compile(&arena, "comp", RESULTS "void f() { r[0] = 1; } void main() { f(); }");
    assert_refused(module, nullptr, "a call could not be inlined");
    assert_refused(module, "other", "no entry point of that name");
    assert_refused(bytes_of("this is not a module"), nullptr, "magic number");
    assert_refused(compile(&arena, "comp",
                           RESULTS "void main() { float t[70000], u[70000]; u = t; r[0] = u[1]; }"),
                   nullptr, "more than 65536 scalars");
    module = compile(&arena, "comp", MANY_FEATURES);
    for (module.size -= 4; module.size > 0; module.size -= 4)
        assert_refused(module, nullptr, "");
    arena_free(&arena);
}

TEST(a_damaged_module_gives_a_function_or_an_error)
{
    struct arena arena = {};
    struct bytes module = compile(&arena, "comp", MANY_FEATURES);
    uint32_t *words = arena_alloc(&arena, module.size), count = (uint32_t)(module.size / 4),
             refused = 0;
    struct seeds seeds = test_seeds(1500);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct random random = {seed};
        memcpy(words, module.data, module.size);
        uint32_t at = count - 1 - random_below(&random, count / 2);
        words[at] =
            (words[at] & 0xffff0000) | random_below(&random, words[3] * (1 + (uint32_t)seed % 2));
        struct error error = {""};
        struct function *f = spirv_import((struct bytes){(const char *)words, module.size},
                                          &(struct spirv_options){}, &error);
        assert_true(f || error.message[0]);
        refused += !f;
        function_free(f);
    }
    assert_in_range(refused, 1, seeds.end - seeds.first - 1);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shuffles_vanish_and_a_dot_product_is_multiply_adds),
        cmocka_unit_test(matrices_follow_their_layout),
        cmocka_unit_test(functions_that_gpus_lack_are_expanded),
        cmocka_unit_test(an_indexed_array_becomes_values_up_to_sixteen_words),
        cmocka_unit_test(nested_loops_unroll_and_free_their_array),
        cmocka_unit_test(other_loops_stay_rolled),
        cmocka_unit_test(memories_and_sizes_are_named),
        cmocka_unit_test(stages_have_inputs_outputs_and_textures),
        cmocka_unit_test(the_outline_lists_entry_points_and_constants_in_either_byte_order),
        cmocka_unit_test(what_cannot_be_imported_gets_a_reason),
        cmocka_unit_test(a_damaged_module_gives_a_function_or_an_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
