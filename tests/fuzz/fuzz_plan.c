/* A plugin's plan: the input is a function, a zero byte, and that function with edits. */
#include "harness/measure/checker.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    size_t length = strnlen(text, size);
    struct error error;
    struct function *f =
        length < size ? sir_read("function", (struct bytes){text, length}, &error) : NULL;
    if (!f)
        return 0;
    struct arena arena = {0};
    struct plan plan;
    struct plan_lines lines;
    struct residency residency;
    struct check check = {f, analyses_new(f), &plan, 1 + size % 8, REMAT_CONST, "plan", &lines};
    if (sir_read_plan(&arena, f, "plan", (struct bytes){text + length + 1, size - length - 1},
                      &plan, &lines, &error) &&
        check_plan(&arena, &check, &residency, &error))
        plan_count(f, &plan, get_home_slots(check.analyses), &GENERIC_PRICES, NULL);
    analyses_free(check.analyses);
    function_free(f);
    arena_free(&arena);
    return 0;
}
