#include "tests/support/testing.h"

#include "corpus/formats.h"
#include "corpus/import.h"
#include "corpus/shader_test.h"
#include "corpus/sidecar.h"
#include "util/file.h"
#include "util/process.h"

struct folder {
    struct arena arena;
    const char *path;
};

static int make_folder(void **state)
{
    struct folder *folder = calloc(1, sizeof *folder);
    *state = folder;
    if (!folder)
        return 1;
    folder->path = mkdtemp(arena_string(&folder->arena, "/tmp/spillbench-test-XXXXXX"));
    return !folder->path;
}

static int remove_folder(void **state)
{
    struct folder *folder = *state;
    struct process remove = {.argv = (const char *[]){"rm", "-r", folder->path, nullptr}};
    struct error error;
    bool removed = process_run(&folder->arena, &remove, &error);
    arena_free(&folder->arena);
    free(folder);
    return !removed;
}

static const char *put(struct folder *folder, const char *name, const char *text)
{
    const char *path = arena_printf(&folder->arena, "%s/%s", folder->path, name);
    struct error error;
    assert_ok(file_write(path, bytes_of(text), &error), error);
    return path;
}

TEST(names_give_stages)
{
    static const char *const CASES[][2] = {
        {"a.frag", "frag"},     {"x/A.FRAG", "frag"},    {"a.frag.glsl", "frag"},
        {"a.vs", "vert"},       {"vertex.glsl", "vert"}, {"a_cs.glsl", "comp"},
        {"a.cs", "none"},       {"frag", "none"},        {"x.frag/a.glsl", "none"},
        {"a.frag.ini", "none"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *stage = stage_of_name(CASES[i][0]);
        assert_string_equal(stage ? stage : "none", CASES[i][1]);
    }
}

TEST(a_shader_test_has_sections_by_stage)
{
    struct arena arena = {};
    struct shader_test test = shader_test_read(
        &arena, bytes_of("[require]\nGLSL ES >= 3.00\nGLSL < 4.00\n[vertex shader passthrough]\n"
                         "[Fragment  Shader] \na\n  [index]\n[test]\nb\n[fragment shader]\nc"));
    assert_true(test.version.es);
    assert_int_equal(test.version.number, 300);
    assert_int_equal(test.stages.count, 1);
    assert_int_equal(test.sections.count, 2);
    assert_int_equal(test.sections.items[0].first_line, 6);
    assert_int_equal(test.sections.items[0].text.size, strlen("a\n  [index]\n"));
    assert_string_equal(test.sections.items[1].text.data, "c");
    arena_free(&arena);
}

static bool specialize_with(struct arena *arena, const char *text, struct specialization *result,
                            struct error *error)
{
    struct spirv_constant constants[] = {{0, "on", SPIRV_BOOLEAN, 1},
                                         {1, nullptr, SPIRV_SIGNED, 8},
                                         {2, nullptr, SPIRV_UNSIGNED, 32},
                                         {2, "rows", SPIRV_UNSIGNED, 32},
                                         {3, nullptr, SPIRV_FLOAT, 32}};
    struct spirv_outline outline = {.constants = {constants, COUNT_OF(constants), 0}};
    struct sidecar sidecar = {};
    return sidecar_read(arena, "a.ini", bytes_of(text), &sidecar, error) &&
           specialize(arena, "a", &outline, sidecar.constants, result, error);
}

TEST(constants_take_their_types)
{
    struct arena arena = {};
    struct specialization result = {"", ""};
    struct error error;
    assert_ok(specialize_with(&arena, "[Constants]\non = 1\n1 = -128\n2 = 010\nrows = 0x10\n9 = 1",
                              &result, &error),
              error);
    assert_string_equal(result.values, "0:true 1:-128 2:16 ");
    assert_string_equal(result.defaulted, "3");
    static const char *const REFUSED[] = {"0 = 2",   "1 = 128",  "1 = -129", "2 = -1", "2 = 1.5",
                                          "3 = 1,5", "3 = true", "a b = 1",  "row = 1"};
    for (size_t i = 0; i < COUNT_OF(REFUSED); i++) {
        const char *text = arena_printf(&arena, "[constants]\n%s", REFUSED[i]);
        assert_false(specialize_with(&arena, text, &result, &error));
        assert_contains(error.message, "a.ini:2: ");
    }
    arena_free(&arena);
}

static void an_application_is_the_first_folder_that_differs(void **state)
{
    struct folder *folder = *state;
    string_array paths = {};
    array_push(&folder->arena, &paths, put(folder, "all/game/deep/b.sir", ""));
    array_push(&folder->arena, &paths, arena_printf(&folder->arena, "%s/./all//", folder->path));
    array_push(&folder->arena, &paths, "/missing/c.sir");
    put(folder, "all/games/a.sir", "");
    put(folder, "all/top.sir", "");
    put(folder, "all/notes.txt", "");
    put(folder, "all/.hidden/d.sir", "");
    put(folder, "all/common.glsl", "float twice(float x);");
    input_array inputs = inputs_find(&folder->arena, paths);
    static const char *const EXPECTED[] = {"missing", "game", "games", "all"};
    assert_int_equal(inputs.count, COUNT_OF(EXPECTED));
    for (uint32_t i = 0; i < COUNT_OF(EXPECTED); i++) {
        assert_string_equal(inputs.items[i].application, EXPECTED[i]);
        assert_int_equal(inputs.items[i].problem != nullptr, i == 0);
    }
}

static void a_key_changes_with_all_that_decides_an_import(void **state)
{
    struct folder *folder = *state;
    struct arena *arena = &folder->arena;
    struct input input = input_at(arena, put(folder, "a.frag", "#include \"x/b.h\"\n"));
    struct import_options options = {};
    static const char *const EDITS[][2] = {
        {"x/b.h", "#include \"c.h\"\n"},
        {"c.h", "1"},
        {"x/c.h", "1"},
        {"x/c.h", "2"},
        {"a.frag.ini", "[trips]\n"},
        {"a.frag", "\n#include \"x/b.h\"\n"},
    };
    struct digest key = import_key(&input, &options, "1");
    for (size_t i = 0; i < COUNT_OF(EDITS); i++) {
        put(folder, EDITS[i][0], EDITS[i][1]);
        struct digest next = import_key(&input, &options, "1");
        assert_string_not_equal(key.text, next.text);
        key = next;
    }
    string_array list = text_split(arena, "A=1", " ");
    const struct import_options others[] = {
        {.defines = list}, {.constants = list}, {.no_value_numbering = true}, {.stage = "frag"}};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        struct digest other = import_key(&input, &others[i], "1");
        assert_string_not_equal(key.text, other.text);
    }
    struct digest newer_tools = import_key(&input, &options, "2");
    assert_string_not_equal(key.text, newer_tools.text);
    put(folder, "unrelated.h", "");
    struct digest again = import_key(&input, &options, "1");
    assert_string_equal(key.text, again.text);
}

static void one_stage_fails_alone(void **state)
{
    struct folder *folder = *state;
    const char *path = put(folder, "a.shader_test",
                           "[vertex shader]\nvoid main() { gl_Position = ftransform(); }\n"
                           "[fragment shader]\nvoid main() { gl_FragColor = tint; }\n");
    struct input input = input_at(&folder->arena, path);
    imported_shaders shaders = import_input(&folder->arena, &input, &(struct import_options){});
    assert_int_equal(shaders.count, 2);
    assert_non_null(shaders.items[0].function);
    assert_contains(shaders.items[0].name, "a.shader_test:vert");
    assert_contains(shaders.items[1].message, "a.shader_test:4: 'tint'");
    assert_string_equal(shaders.items[1].cause, "GLSL: undeclared identifier");
    function_free(shaders.items[0].function);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_give_stages),
        cmocka_unit_test(a_shader_test_has_sections_by_stage),
        cmocka_unit_test(constants_take_their_types),
        IN_FOLDER(an_application_is_the_first_folder_that_differs),
        IN_FOLDER(a_key_changes_with_all_that_decides_an_import),
        IN_FOLDER(one_stage_fails_alone),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
