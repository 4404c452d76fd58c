/* A wave in lockstep through allocated code must get what its lanes get one by one. */
#include "tests/support/testing.h"

#include "corpus/generator.h"
#include "harness/cell/cell.h"
#include "harness/measure/interpreter/lockstep.h"
#include "tests/support/divergent.h"

constexpr int LANES = 8;

static const char *const strategies[] = {
    "braun-hack",         "hack-thesis", "linear-scan", "linear-split",
    "colouring",          "everywhere",  "priced",      "braun-hack:store=cheaper",
    "everywhere:pick=all"};

struct bench {
    struct arena arena;
    struct catalogue catalogue;
    struct pipeline *pipeline;
    struct configuration configuration;
    struct measures measures;
    struct cell cell;
    uint64_t partial_blocks;
};

static void set_axis(struct bench *b, enum axis axis, const char *text)
{
    struct error error;
    assert_ok(configuration_set(&b->catalogue, &b->configuration, axis, text, &error), error);
}

static void bench_open(struct bench *b, struct bytes text, const char *target)
{
    struct error error;
    *b = (struct bench){.measures.assign = true};
    b->catalogue = catalogue_new(&b->arena);
    b->configuration = configuration_default(&b->catalogue);
    set_axis(b, AXIS_TARGET, target);
    b->pipeline = pipeline_new("test", text, (struct bytes){}, &error);
    assert_ok(b->pipeline, error);
}

static void bench_close(struct bench *b)
{
    pipeline_free(b->pipeline);
    arena_free(&b->arena);
}

/* With this many registers of each file more than the least. Both checkers must accept. */
static void allocate(struct bench *b, const char *strategy, uint64_t vectors, uint64_t scalars)
{
    struct error error;
    set_axis(b, AXIS_STRATEGY, strategy);
    struct configuration usual = b->configuration;
    usual.schedule = MIN(usual.schedule, SCHEDULE_PRESSURE);
    const struct prepared *prepared = pipeline_prepare(b->pipeline, &usual, &error);
    assert_ok(prepared, error);
    b->configuration.scalar_regs =
        MAX(least_regs(prepared->wave->files[REGISTER_SCALAR], nullptr), 1) + (uint32_t)scalars;
    /* Spilled scalars take an unknown part of the vector budget. */
    b->configuration.regs = MAX(prepared->least_regs, 1) + (uint32_t)vectors;
    while (!cell_measure(&b->arena, b->pipeline, &b->configuration, &b->measures, &b->cell) &&
           strstr(b->cell.why.message, "spilled scalars take"))
        b->configuration.regs++;
    assert_ok(b->cell.status == CELL_OK, b->cell.why);
}

static bool same_writes(const struct lane *a, const struct lane *b)
{
    uint64_t difference = 0;
    for (uint32_t e = 0; e < a->events.count; e++)
        difference += a->events.items[e].fingerprint;
    for (uint32_t e = 0; e < b->events.count; e++)
        difference -= b->events.items[e].fingerprint;
    return a->events.count == b->events.count && !difference;
}

/* The lanes from `first` on: whether each writes in the wave what it writes alone in the input. */
static bool wave_agrees(struct bench *b, uint64_t seed, uint32_t first, uint32_t count)
{
    struct arena arena = {};
    struct bytecode input = bytecode_from_function(&arena, pipeline_imported(b->pipeline));
    struct bytecode whole = bytecode_from_function(&arena, b->cell.code.wave->whole);
    struct seeding seeding = seeding_new(&arena, &input, pipeline_inputs(b->pipeline));
    struct lane lanes[LANES];
    for (uint32_t n = 0; n < count; n++)
        lanes[n] = lane_of_wave(&arena, &whole, &seeding, seed, first + n);
    struct wave_run run = {.lanes = lanes, .lane_count = count, .step_limit = DEFAULT_STEP_LIMIT};
    bool agrees = wave_run(&b->cell.code, &run) == WAVE_ENDED;
    for (uint32_t n = 0; n < count; n++) {
        struct lane alone = lane_of_wave(&arena, &input, &seeding, seed, first + n);
        assert_true(lane_run(&alone, DEFAULT_STEP_LIMIT, nullptr));
        assert_true(alone.events.count > 0);
        agrees = agrees && same_writes(&alone, &lanes[n]);
    }
    b->partial_blocks += run.partial_blocks;
    arena_free(&arena);
    return agrees;
}

/* %kept is dead in @then for a lane, but not for the wave, which goes on to @else. */
static const char two_sides[] = "function two_sides {\n"
                                "@entry\n"
                                "  %id = load 0 space=input\n"
                                "  %kept = load 0 space=push\n"
                                "  %low = ult %id, 5\n"
                                "  br %low, @then, @else\n"
                                "@then\n"
                                "  %other = const 1000\n"
                                "  %a = iadd %id, %other\n"
                                "  jmp @join\n"
                                "@else\n"
                                "  %b = imul %id, %kept\n"
                                "  jmp @join\n"
                                "@join\n"
                                "  %c = phi @then %a, @else %b\n"
                                "  ret %c\n"
                                "}\n";

TEST(only_lockstep_sees_a_scalar_lost_on_the_other_side)
{
    struct bench b;
    bench_open(&b, bytes_of(two_sides), "amd-gcn");
    allocate(&b, "braun-hack", 8, 8);
    assert_true(wave_agrees(&b, 1, 0, LANES));
    assert_int_equal(b.partial_blocks, 2);

    /* Give %other the register of %kept, as an allocator on the logical graph might. */
    const struct machine *machine = b.cell.code.machines[REGISTER_SCALAR];
    const struct function *f = machine->function;
    value_id other = value_named(f, "other");
    uint16_t taken = machine->result_register[value_named(f, "kept")];
    assert_int_not_equal(machine->result_register[other], taken);
    machine->result_register[other] = taken;
    machine->use_register[f->instructions[f->values[other].definition + 1].first_use] = taken;

    for (uint32_t lane = 0; lane < LANES; lane++)
        assert_true(wave_agrees(&b, 1, lane, 1));
    assert_false(wave_agrees(&b, 1, 0, LANES));
    struct error error;
    assert_false(check_machine(machine, &b.cell.scalar.answer.plan, 102, false, &error));
    assert_false(verify_wave(pipeline_profile(b.pipeline, SEEDS_MEASURING),
                             pipeline_imported(b.pipeline), &b.cell.code, &error));
    assert_contains(error.message, "in lane");
    bench_close(&b);
}

/* Lanes leave at different trips, with a uniform counter, a uniform and a divergent boolean. */
static const char leaving[] = "function leaving {\n"
                              "@entry\n"
                              "  %trips = load 0 space=input\n"
                              "  %zero = const 0\n"
                              "  jmp @head\n"
                              "@head\n"
                              "  %i = phi @entry %zero, @body %next\n"
                              "  %bit = and %i, 1\n"
                              "  %odd = ine %bit, 0\n"
                              "  %sum = iadd %i, %trips\n"
                              "  %big = ult 9, %sum\n"
                              "  %more = ult %i, %trips\n"
                              "  br %more, @body, @exit\n"
                              "@body\n"
                              "  %next = iadd %i, 1\n"
                              "  jmp @head\n"
                              "@exit\n"
                              "  ret %i, %odd, %big\n"
                              "}\n";

TEST(each_lane_keeps_the_values_of_its_last_trip)
{
    for (size_t s = 0; s < COUNT_OF(strategies); s++) {
        struct bench b;
        bench_open(&b, bytes_of(leaving), "amd-gcn");
        allocate(&b, strategies[s], 0, 0);
        assert_true(b.cell.scalar.counts.fills > 0);
        assert_true(wave_agrees(&b, 1, 0, LANES));
        assert_true(b.partial_blocks > 2);
        bench_close(&b);
    }
}

struct coverage {
    uint32_t programs, diverged, irreducible, divergent_loops, uniform_branches, scalar_phis;
    uint32_t scalar_fills, vector_fills;
};

static void note_coverage(struct coverage *c, const struct bench *b)
{
    const struct wave *wave = b->cell.code.wave;
    const struct function *f = wave->whole;
    bool loop = false, uniform = false, phi = false;
    for_each_block (block, f) {
        loop |= wave->route.divergent_loop[block] != NONE;
        uniform |= successors_of(f, block).count > 1 && !wave->route.divergent_branch[block];
        for_each_phi (i, f, block)
            phi |= f->values[phi_result(f, i)].register_class == VALUE_SCALAR;
    }
    c->programs++;
    c->diverged += b->partial_blocks > 0;
    c->irreducible += wave->route.loops->irreducible && b->partial_blocks;
    c->divergent_loops += loop;
    c->uniform_branches += uniform && b->partial_blocks;
    c->scalar_phis += phi && b->partial_blocks;
    c->scalar_fills += b->cell.scalar.counts.fills > 0;
    c->vector_fills += b->cell.vector.counts.fills > 0;
}

static void vary(struct bench *b, uint64_t seed)
{
    set_axis(b, AXIS_SCHEDULE, seed % 7 == 0 ? "search" : seed % 2 ? "source" : "pressure");
    set_axis(b, AXIS_REMAT, remat_level_names[seed / 2 % 3]);
}

TEST(generated_divergent_programs_run_in_lockstep)
{
    struct coverage c = {};
    struct seeds seeds = test_seeds(270);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct arena arena = {};
        struct bytes text = divergent_program(&arena, seed);
        struct bench b;
        bench_open(&b, text, seed % 5 < 3 ? "amd-gcn" : "amd-rdna2");
        vary(&b, seed);
        allocate(&b, strategies[seed % COUNT_OF(strategies)], seed / 9 % 4, seed / 4 % 5);
        for (uint64_t run = 1; run <= 3; run++)
            if (!wave_agrees(&b, run, 0, LANES))
                fail_msg("program %d differs in run %d:\n%s", (int)seed, (int)run, text.data);
        note_coverage(&c, &b);
        bench_close(&b);
        arena_free(&arena);
    }
    /* The programs are worth the run. */
    uint32_t often[] = {c.diverged,     c.divergent_loops, c.uniform_branches, c.scalar_phis,
                        c.scalar_fills, c.vector_fills,    4 * c.irreducible};
    for (size_t n = 0; n < COUNT_OF(often) && c.programs >= 100; n++)
        assert_in_range(often[n], c.programs / 8, 4 * c.programs);
}

/* The program, with a class or a linear edge on some lines. An input would be believed. */
static struct bytes with_statements(struct arena *arena, struct bytes program, uint64_t seed)
{
    static const char *const classes[] = {"vector", "vector", "scalar", "mask"};
    struct random random = {seed};
    struct buffer text = {.arena = arena};
    string_array lines = text_split(arena, program.data, "\n");
    for (uint32_t n = 0; n < lines.count; n++) {
        const char *line = lines.items[n];
        buffer_puts(&text, line);
        if (strstr(line, "br %") && random_percent(&random, 30))
            buffer_printf(&text, " linear=%s", strrchr(line, '@'));
        else if (strstr(line, " = ") && !strstr(line, "space=input") &&
                 random_percent(&random, strstr(line, "phi") ? 6 : 2))
            buffer_printf(&text, " class=%s", classes[random_below(&random, COUNT_OF(classes))]);
        buffer_puts(&text, "\n");
    }
    return buffer_bytes(&text);
}

TEST(what_a_function_states_is_refused_or_runs_right)
{
    uint32_t accepted = 0;
    struct seeds seeds = test_seeds(200);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct arena arena = {};
        struct bytes text = with_statements(&arena, divergent_program(&arena, seed), seed);
        struct bench b;
        struct error error;
        bench_open(&b, text, "amd-gcn");
        vary(&b, seed);
        struct configuration unscheduled = b.configuration;
        unscheduled.schedule = SCHEDULE_SOURCE;
        if (pipeline_prepare(b.pipeline, &unscheduled, &error)) {
            allocate(&b, strategies[seed % COUNT_OF(strategies)], 1, 1);
            if (!wave_agrees(&b, 1, 0, LANES))
                fail_msg("program %d differs:\n%s", (int)seed, text.data);
            accepted++;
        } else if (!strstr(error.message, "has class=")) {
            assert_contains(error.message, "states a linear edge");
        }
        bench_close(&b);
        arena_free(&arena);
    }
    assert_true(accepted >= (seeds.end - seeds.first) / 5);
}

/* These are of `op`, wide and full of phis. Nearly all their branches diverge. */
TEST(opaque_programs_pass_both_checkers_and_verification)
{
    struct seeds seeds = test_seeds(90);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct arena arena = {};
        struct shape shape = random_shape(seed, 30);
        struct function *f = generate_function(seed, &shape);
        struct buffer text = {.arena = &arena};
        sir_print(&text, f, nullptr, SIR_GIVEN_FREQUENCIES);
        function_free(f);
        struct bench b;
        bench_open(&b, buffer_bytes(&text), "amd-rdna2-wave64");
        b.measures.verify = true;
        vary(&b, seed);
        allocate(&b, strategies[seed % COUNT_OF(strategies)], seed / 9 % 6, seed / 4 % 5);
        bench_close(&b);
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_lockstep_sees_a_scalar_lost_on_the_other_side),
        cmocka_unit_test(each_lane_keeps_the_values_of_its_last_trip),
        cmocka_unit_test(generated_divergent_programs_run_in_lockstep),
        cmocka_unit_test(what_a_function_states_is_refused_or_runs_right),
        cmocka_unit_test(opaque_programs_pass_both_checkers_and_verification),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
