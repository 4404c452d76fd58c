#include "tests/support/allocated.h"

#include <stdio.h>

struct target target_from(struct arena *arena, const char *name)
{
    struct target target;
    struct error error;
    assert_ok(name[0] == '[' ? target_parse(arena, "test.ini", bytes_of(name), &target, &error)
                             : target_load(arena, name, &target, &error),
              error);
    return target;
}

struct allocated *allocated_new(const struct function *f, const char *target)
{
    struct arena arena = {};
    struct allocated *code = arena_new(&arena, struct allocated, 1);
    struct error error;
    code->arena = arena;
    code->target = target_from(&code->arena, target);
    code->function = lower_for_target(f, &code->target, &error);
    assert_ok(code->function, error);
    code->analyses = analyses_new(code->function);
    return code;
}

static void assign_and_check(struct allocated *code, uint32_t regs, enum affinities affinities)
{
    struct error error;
    code->allocation = (struct allocation){code->function, &code->plan, &code->residency,
                                           get_home_slots(code->analyses), regs};
    code->machine =
        assign_registers(&code->arena, &code->allocation, &code->target.registers, affinities);
    if (check_machine(&code->machine, &code->plan, regs, code->target.registers.aligned, &error))
        return;
    struct buffer listing = {.arena = &code->arena};
    machine_print(&listing, &code->machine, &code->plan);
    fwrite(listing.data, 1, listing.size, stderr);
    fail_msg("%s at k = %u: %s", code->target.name, regs, error.message);
}

void allocate_by(struct allocated *code, const char *strategy, uint32_t regs,
                 enum remat_level remat, enum affinities affinities)
{
    struct checked_plan checked =
        run_checked(&code->arena, code->function, code->analyses, strategy, regs, remat);
    code->plan = checked.answer.plan;
    code->residency = checked.residency;
    assign_and_check(code, regs, affinities);
}

static const char *without_edits(struct arena *arena, const char *text)
{
    struct buffer original = {.arena = arena};
    string_array lines = text_split(arena, text, "\n");
    for (uint32_t n = 0; n < lines.count; n++) {
        const char *line = lines.items[n], *memphi = strstr(line, "memphi");
        const char *first_word = text_split(arena, line, " ").items[0];
        if (memphi)
            buffer_printf(&original, "%.*s%s\n", (int)(memphi - line), line,
                          memphi + strlen("mem"));
        else if (names_find(NAMES_OF(edit_names), "edit", first_word, nullptr) == NONE)
            buffer_printf(&original, "%s\n", line);
    }
    return buffer_bytes(&original).data;
}

struct allocated *allocate_as(const char *text, const char *target, uint32_t regs)
{
    struct arena arena = {};
    struct error error;
    struct function *f = function_from_text(without_edits(&arena, text));
    struct allocated *code = allocated_new(f, target);
    assert_ok(sir_read_plan(&code->arena, f, "plan", bytes_of(text), &code->plan, nullptr, &error),
              error);
    function_free(f);
    arena_free(&arena);
    struct check check = {code->function, code->analyses, &code->plan, regs,
                          REMAT_CHEAP,    nullptr,        nullptr};
    assert_ok(check_plan(&code->arena, &check, &code->residency, &error), error);
    assign_and_check(code, regs, WITH_AFFINITIES);
    return code;
}

void allocated_free(struct allocated *code)
{
    analyses_free(code->analyses);
    function_free(code->function);
    struct arena arena = code->arena;
    arena_free(&arena);
}
