#include "corpus/shader_test.h"

#include "corpus/glsl/words.h"

#include <strings.h>

static const struct {
    const char *title, *stage;
} STAGE_SECTIONS[] = {
    {"vertexshader", "vert"},
    {"tessellationcontrolshader", "tesc"},
    {"tessellationevaluationshader", "tese"},
    {"geometryshader", "geom"},
    {"fragmentshader", "frag"},
    {"computeshader", "comp"},
};

constexpr int LONGEST_TITLE = 63;
constexpr int SHORTEST_TITLE = 4;

/* Whether the line is words in brackets; `title` gets their letters, in lower case. A line of GLSL
 * can look so too, as an index on a line of its own, and is then indented or short. */
static bool title_on(const char *line, char title[LONGEST_TITLE + 1])
{
    const char *at = after_blanks(line);
    bool indented = at != line;
    size_t length = 0;
    if (*at++ != '[')
        return false;
    for (; isalpha((unsigned char)*at) || *at == ' ' || *at == '\t'; at++)
        if (isalpha((unsigned char)*at) && length < LONGEST_TITLE)
            title[length++] = (char)tolower((unsigned char)*at);
    title[length] = '\0';
    if (*at != ']' || length < SHORTEST_TITLE || !strchr("\n#/", *after_blanks(at + 1)))
        return false;
    return !indented || strstr(title, "shader") || strcmp(title, "require") == 0 ||
           strcmp(title, "test") == 0 || strcmp(title, "vertexdata") == 0;
}

/* "GLSL >= 3.30" or "GLSL ES >= 3.00". An upper bound says nothing of the shaders. */
static void read_requirement(const char *line, struct glsl_version *version)
{
    line = after_blanks(line);
    if (strncasecmp(line, "GLSL", 4) != 0)
        return;
    line = after_blanks(line + 4);
    bool es = strncasecmp(line, "ES", 2) == 0;
    line = after_blanks(line + (es ? 2 : 0));
    line += strspn(line, ">= \t");
    if (!isdigit((unsigned char)line[0]) || line[1] != '.' || !isdigit((unsigned char)line[2]))
        return;
    int last = isdigit((unsigned char)line[3]) ? line[3] - '0' : 0;
    int number = (line[0] - '0') * 100 + (line[2] - '0') * 10 + last;
    *version = (struct glsl_version){.number = (unsigned)number, .es = es};
}

static bool begin_section(struct arena *arena, struct shader_test *test, const char *title,
                          struct test_section section)
{
    uint32_t row = names_find(NAMES_IN(STAGE_SECTIONS, COUNT_OF(STAGE_SECTIONS), title), "section",
                              title, nullptr);
    if (row == NONE)
        return false;
    section.stage = STAGE_SECTIONS[row].stage;
    array_push(arena, &test->sections, section);
    if (names_find(names_listed(test->stages), "stage", section.stage, nullptr) == NONE)
        array_push(arena, &test->stages, section.stage);
    return true;
}

struct shader_test shader_test_read(struct arena *arena, struct bytes text)
{
    struct shader_test test = {};
    bool in_stage = false, in_requirements = false;
    unsigned number = 1;
    for (const char *line = text.data; *line; line = line_after(line), number++) {
        char title[LONGEST_TITLE + 1];
        if (title_on(line, title)) {
            struct test_section section = {.first_line = number + 1, .text.data = line_after(line)};
            in_stage = begin_section(arena, &test, title, section);
            in_requirements = strcmp(title, "require") == 0;
        } else if (in_stage) {
            array_last(&test.sections).text.size += (size_t)(line_after(line) - line);
        } else if (in_requirements) {
            read_requirement(line, &test.version);
        }
    }
    return test;
}
