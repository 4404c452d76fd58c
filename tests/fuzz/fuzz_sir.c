/* Whatever reads as a function must survive every analysis and give a valid plan. */
#include "harness/measure/checker.h"
#include "ir/analysis/frequency.h"
#include "ir/passes/schedule.h"
#include "strategies/table.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct function *read = sir_read("fuzz", (struct bytes){(const char *)data, size}, &error);
    if (!read)
        return 0;
    estimate_frequencies(read, &GENERIC_FREQUENCY_MODEL);
    struct arena arena = {};
    struct function *f = schedule_for_pressure(read);
    struct request request = {.function = f,
                              .analyses = analyses_new(f),
                              .arena = &arena,
                              .regs = least_regs(f, nullptr) + size % 2,
                              .prices = GENERIC_PRICES,
                              .remat = REMAT_CHEAP};
    struct answer answer;
    struct buffer text = {.arena = &arena};
    struct plan plan;
    struct check check = {f,       request.analyses, &plan, request.regs, request.remat,
                          nullptr, nullptr};
    struct residency residency;
    if (!strategy_run_builtin("braun-hack", &request, &answer, &error))
        abort();
    sir_print(&text, f, &answer.plan, SIR_ALL_FREQUENCIES);
    if (!sir_read_plan(&arena, f, "printed", buffer_bytes(&text), &plan, nullptr, &error) ||
        !check_plan(&arena, &check, &residency, &error))
        abort();
    analyses_free(request.analyses);
    function_free(f);
    function_free(read);
    arena_free(&arena);
    return 0;
}
