#include "tests/support/plans.h"

#include "util/file.h"

#include <stdio.h>

struct checked_plan run_checked(struct arena *arena, const struct function *f,
                                struct analyses *analyses, const char *strategy, uint32_t regs,
                                enum remat_level remat)
{
    struct request request = {.function = f,
                              .analyses = analyses,
                              .arena = arena,
                              .regs = regs,
                              .prices = GENERIC_PRICES,
                              .remat = remat};
    struct checked_plan result;
    struct error error;
    assert_ok(strategy_run_builtin(strategy, &request, &result.answer, &error), error);
    const struct plan *plan = &result.answer.plan;
    struct check check = {
        .function = f, .analyses = analyses, .plan = plan, .regs = regs, .remat = remat};
    if (!check_plan(arena, &check, &result.residency, &error)) {
        struct buffer text = {.arena = arena};
        sir_print(&text, f, plan, SIR_ALL_FREQUENCIES);
        fputs(text.data, stderr);
        fail_msg("%s at k = %u, remat %s: %s", strategy, regs, remat_level_names[remat],
                 error.message);
    }
    result.counts = plan_count(f, plan, get_home_slots(analyses), &request.prices, nullptr);
    return result;
}

known_answers read_known_answers(struct arena *arena)
{
    struct bytes text;
    struct error error;
    assert_ok(file_read_text(arena, "tests/cases/answers.csv", MAX_FILE_BYTES, &text, &error),
              error);
    known_answers answers = {};
    string_array rows = text_split(arena, text.data, "\n");
    for (uint32_t row = 1; row < rows.count; row++) {
        string_array cells = text_split(arena, rows.items[row], ",");
        double numbers[4];
        assert_int_equal(cells.count, 1 + COUNT_OF(numbers));
        for (size_t at = 0; at < COUNT_OF(numbers); at++)
            assert_true(parse_real(cells.items[1 + at], &numbers[at]));
        array_push(arena, &answers,
                   (struct known_answer){arena_printf(arena, "tests/cases/%s", cells.items[0]),
                                         (uint32_t)numbers[0], (uint32_t)numbers[1],
                                         (uint32_t)numbers[2], numbers[3]});
    }
    assert_true(answers.count > 0);
    return answers;
}
