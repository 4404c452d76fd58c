/* LLVM takes neither wide values nor our remats, so both sides of that comparison get the function
 * with its wide values apart, and no remat. */
#include "bench/bench.h"

#include "bench/stages.h"
#include "harness/peers/llvm.h"
#include "harness/peers/narrow.h"
#include "ir/passes/schedule.h"

constexpr int REGS = 24;
constexpr int PATIENCE_NS = 10000000;

struct survey {
    struct stage_costs whole, narrow;
    double llvm_ns;
};

/* It gets as many runs as a stage of ours can. */
static uint64_t time_llvm(const struct function *f)
{
    uint64_t least = UINT64_MAX;
    for (uint32_t run = 0; run < MOST_RUNS; run++) {
        struct llvm_result llvm;
        struct error error;
        require(llvm_allocate(f, REGS, 0, &llvm, &error) == LLVM_OK, &error);
        least = MIN(least, llvm.allocator_ns + llvm.liveness_ns);
    }
    return least;
}

static void survey_function(void *context, const struct function *source)
{
    struct survey *survey = context;
    struct function *f = schedule_for_pressure(source), *narrow = narrow_values(f);
    if (least_regs(f, nullptr) <= REGS) {
        uint32_t compared = 1 << STAGE_BRAUN_HACK | 1 << STAGE_PRICED | 1 << STAGE_HOME_SLOTS |
                            1 << STAGE_ASSIGN | 1 << STAGE_ASSIGN_PRICED;
        measure_stages(f, &(struct stage_settings){REGS, REMAT_CONST, PATIENCE_NS, false, 0},
                       &survey->whole);
        measure_stages(narrow,
                       &(struct stage_settings){REGS, REMAT_NONE, PATIENCE_NS, false, ~compared},
                       &survey->narrow);
        survey->llvm_ns += (double)time_llvm(narrow);
    }
    function_free(narrow);
    function_free(f);
}

void bench_stages(const struct subjects *subjects)
{
    struct survey survey = {};
    visit_subjects(subjects, survey_function, &survey);
    put_stage_costs("whole", &survey.whole);
    put_stage_costs("narrow", &survey.narrow);
    put_figure(survey.llvm_ns, "narrow\tns\tLLVM");
    put_figure(REGS, "regs");
}
