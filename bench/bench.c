/* The timings that need no command line. bench.py runs this as one of:
 *   bench stages STUDY.db   each stage and strategy on the study's shaders, and LLVM
 *   bench generated SEED    the same on generated programs
 *   bench growth SEED       ten times the size, and sixteen times the registers */
#include "bench/stages.h"
#include "corpus/generator.h"
#include "harness/cell/pipeline.h"
#include "harness/peers/llvm.h"
#include "harness/peers/narrow.h"
#include "ir/passes/schedule.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REGS = 24, RUNS = 3, GENERATED_PROGRAMS = 60 };

struct survey {
    struct stage_costs own, narrow;
    double llvm_ns;
    uint32_t functions;
};

static double with_analyses(const struct stage_costs *costs, enum stage stage)
{
    return costs->ns[stage] + costs->analysis_ns[stage];
}

static bool survey_function(struct survey *survey, const struct function *source,
                            struct error *error)
{
    struct function *f = schedule_for_pressure(source), *narrow = narrow_values(f);
    struct llvm_result llvm = {0};
    bool feasible = least_regs(f, NULL) <= REGS;
    bool ok = !feasible || llvm_allocate(narrow, REGS, 0, &llvm, error) == LLVM_OK;
    if (feasible && ok) {
        uint32_t compared =
            1 << STAGE_BRAUN_HACK | 1 << STAGE_PRICED | 1 << STAGE_HOME_SLOTS | 1 << STAGE_ASSIGN;
        measure_stages(f, &(struct stage_settings){REGS, REMAT_CONST, RUNS, false, 0},
                       &survey->own);
        measure_stages(narrow, &(struct stage_settings){REGS, REMAT_NONE, RUNS, false, ~compared},
                       &survey->narrow);
        survey->llvm_ns += (double)(llvm.allocator_ns + llvm.liveness_ns);
        survey->functions++;
    }
    function_free(narrow);
    function_free(f);
    return ok;
}

static void print_survey(const struct survey *survey)
{
    const struct stage_costs *own = &survey->own, *narrow = &survey->narrow;
    printf("%u functions, %.0f instructions, k = %d\n\n%-14s %12s %15s %14s\n", survey->functions,
           own->instructions, REGS, "stage", "ns/instr", "with analyses", "x braun-hack");
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        printf("%-14s %12.0f", stage_names[stage], own->ns[stage] / own->instructions);
        if (is_strategy(stage))
            printf(" %15.0f %14.1f", with_analyses(own, stage) / own->instructions,
                   with_analyses(own, stage) / with_analyses(own, STAGE_BRAUN_HACK));
        puts("");
    }
    double assignment = narrow->ns[STAGE_ASSIGN];
    double fast =
        with_analyses(narrow, STAGE_BRAUN_HACK) + narrow->ns[STAGE_HOME_SLOTS] + assignment;
    double good = with_analyses(narrow, STAGE_PRICED) + assignment;
    printf("\nWith wide values apart and no remat, in ns per instruction:\n"
           "  LLVM's greedy allocator with its liveness  %7.0f\n"
           "  analyses + braun-hack + assignment         %7.0f  %5.1f times as fast\n"
           "  analyses + priced + assignment             %7.0f  %5.1f times as fast\n",
           survey->llvm_ns / narrow->instructions, fast / narrow->instructions,
           survey->llvm_ns / fast, good / narrow->instructions, survey->llvm_ns / good);
}

static bool survey_stored(struct survey *survey, struct store *store,
                          const struct stored_shader *shader, struct error *error)
{
    struct arena arena = {0};
    struct stored_function stored;
    struct target target;
    struct pipeline *pipeline =
        store_get_function(store, &arena, shader->function_id, &stored, error) &&
                target_load(&arena, "generic", &target, error)
            ? pipeline_from_stored(shader->name, &stored, error)
            : NULL;
    struct configuration configuration = {.target = &target, .schedule = SCHEDULE_SOURCE};
    const struct prepared *prepared =
        pipeline ? pipeline_prepare(pipeline, &configuration, error) : NULL;
    bool ok = prepared && survey_function(survey, prepared->function, error);
    pipeline_free(pipeline);
    arena_free(&arena);
    return ok;
}

static bool survey_study(const char *path, struct error *error)
{
    struct arena arena = {0};
    struct survey survey = {0};
    struct request_list asked = {0};
    struct store *store = store_open(path, STORE_READ, error);
    bool ok = store && store_get_asked(store, &arena, &(row_id){0}, &asked, error);
    for (uint32_t at = 0; ok && at < asked.shaders.count; at++)
        if (asked.shaders.items[at].function_id && !asked.shaders.items[at].duplicate_of)
            ok = survey_stored(&survey, store, &asked.shaders.items[at], error);
    if (ok)
        print_survey(&survey);
    store_close(store);
    arena_free(&arena);
    return ok;
}

static bool survey_generated(uint64_t seed, struct error *error)
{
    struct survey survey = {0};
    bool ok = true;
    for (uint32_t at = 0; ok && at < GENERATED_PROGRAMS; at++) {
        struct shape shape = {20 + 3 * at, 500 + 50 * at, 24 + at, 8, 1 + at % 4, 3, 5, false};
        struct function *f = generate_function(seed + at, &shape);
        ok = survey_function(&survey, f, error);
        function_free(f);
    }
    if (ok)
        print_survey(&survey);
    return ok;
}

/* Two sizes of one kind of program. */
static const struct growth {
    const char *name;
    struct shape small, large;
    uint32_t small_regs, large_regs;
} growths[] = {
    {"100k>1M",
     {5000, 100000, 40, 6, 2, 3, 5, false},
     {50000, 1000000, 40, 6, 2, 3, 5, false},
     REGS,
     REGS},
    {"one block",
     {1, 20000, 60, 0, 2, 0, 0, false},
     {1, 200000, 60, 0, 2, 0, 0, false},
     REGS,
     REGS},
    {"phis",
     {500, 2000, 40, 30, 1, 3, 5, false},
     {5000, 20000, 40, 30, 1, 3, 5, false},
     REGS,
     REGS},
    {"5k preds",
     {510, 4000, 40, 4, 1, 0, 500, false},
     {5010, 40000, 40, 4, 1, 0, 5000, false},
     REGS,
     REGS},
    {"50 deep",
     {2000, 20000, 40, 4, 1, 5, 2, false},
     {20000, 200000, 40, 4, 1, 50, 2, false},
     REGS,
     REGS},
    {"k 16>256",
     {200, 100000, 400, 8, 1, 2, 4, false},
     {200, 100000, 400, 8, 1, 2, 4, false},
     16,
     256},
};

static struct stage_costs measure_shape(uint64_t seed, const struct shape *shape, uint32_t regs,
                                        uint32_t programs)
{
    struct stage_costs costs = {0};
    /* These two grow with pressure by their nature, and are slow at this one. */
    uint32_t skipped = shape->pressure > 100 ? 1 << STAGE_COLOURING | 1 << STAGE_PRICED : 0;
    for (uint32_t at = 0; at < programs; at++) {
        struct function *f = generate_function(seed + at, shape);
        measure_stages(f, &(struct stage_settings){regs, REMAT_CONST, 2, true, skipped}, &costs);
        function_free(f);
    }
    return costs;
}

static void print_growth(uint64_t seed)
{
    struct stage_costs small[COUNT_OF(growths)], large[COUNT_OF(growths)];
    printf("Time/memory per instruction, the larger case over the smaller. Ten times the size in "
           "twelve\ntimes the time is 1.2.\n\n%-14s",
           "stage");
    for (size_t at = 0; at < COUNT_OF(growths); at++) {
        small[at] = measure_shape(seed, &growths[at].small, growths[at].small_regs, 2);
        large[at] = measure_shape(seed, &growths[at].large, growths[at].large_regs, 1);
        printf(" %10s", growths[at].name);
    }
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        printf("\n%-14s", stage_names[stage]);
        for (size_t at = 0; at < COUNT_OF(growths); at++) {
            double size = large[at].instructions / small[at].instructions;
            if (small[at].ns[stage] > 0)
                printf(" %6.1f/%-3.1f", large[at].ns[stage] / small[at].ns[stage] / size,
                       large[at].kilobytes[stage] / MAX(small[at].kilobytes[stage], 256) / size);
            else
                printf(" %10s", "-");
        }
    }
    puts("");
}

int main(int argc, char **argv)
{
    keep_freed_memory();
    struct error error = {"usage: bench stages STUDY.db | generated SEED | growth SEED"};
    uint64_t seed = argc == 3 ? strtoull(argv[2], NULL, 10) : 0;
    bool ok = argc == 3;
    if (ok && strcmp(argv[1], "growth") == 0)
        print_growth(seed);
    else if (ok)
        ok = strcmp(argv[1], "stages") == 0 ? survey_study(argv[2], &error)
                                            : survey_generated(seed, &error);
    if (!ok)
        fprintf(stderr, "bench: %s\n", error.message);
    return !ok;
}
