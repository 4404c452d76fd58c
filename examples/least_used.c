/* A spilling strategy as a plugin. It sends whole values to memory, the least used first, until no
 * instruction needs more than k registers. Build and run it anywhere:
 *
 *     cc -O2 -shared -fPIC $(pkg-config --cflags spillbench) least_used.c -o least_used.so
 *     spillbench run --plugin least_used.so --strategy least-used --strategy braun-hack
 *
 * spillbench.h has the rules that a plan must keep, and all that is called here. */
#include <spillbench.h>

/* The harness parses the options. Each arrives as a number: a choice as its index. */
enum { OPTION_WEIGH };
enum { WEIGH_FREQUENCY, WEIGH_COUNT };

static const struct strategy_option options[] = {
    [OPTION_WEIGH] = {"weigh", OPTION_CHOICE, "frequency", "what a read counts for",
                      "frequency count", 0, 0},
};

struct state {
    const struct request *request;
    const struct function *f;
    double *reads;       /* of each value */
    uint64_t *in_memory; /* a bit set of values */
};

static void count_reads(struct state *s)
{
    bool by_frequency = (int)s->request->options[OPTION_WEIGH] == WEIGH_FREQUENCY;
    for_each_block (block, s->f)
        for_each_instruction (i, s->f, block)
            for_each_id (value, uses_of(s->f, i))
                s->reads[value] += by_frequency ? s->f->blocks[block].frequency : 1;
}

/* Sends values of `live` to memory until the rest fit beside `taken` registers. Ties go to the
 * lower number, so that the plan is the same on every run. */
static void relieve(struct state *s, const struct sparse_set *live, uint32_t taken)
{
    for (;;) {
        uint32_t words = taken;
        value_id victim = NONE;
        for_each_id (value, *live) {
            if (bitset_has(s->in_memory, value))
                continue;
            words += width_of(s->f, value);
            if (victim == NONE || s->reads[value] < s->reads[victim] ||
                (s->reads[value] == s->reads[victim] && value < victim))
                victim = value;
        }
        if (words <= s->request->regs)
            return;
        bitset_add(s->in_memory, victim);
    }
}

/* Walks up the block. An instruction's own results and operands need registers in any case. */
static void choose_in_block(struct state *s, block_id block, struct sparse_set *live)
{
    const struct function *f = s->f;
    sparse_set_clear(live);
    for_each_id (value, live_out(get_liveness(s->request->analyses), block))
        sparse_set_add(live, value);
    for (instruction_id i = f->blocks[block].terminator + 1;
         i-- > f->blocks[block].first_non_phi;) {
        bool holds_operands = f->instructions[i].early_clobber;
        for_each_result (value, f, i)
            sparse_set_remove(live, value);
        relieve(s, live, words_written(f, i) + (holds_operands ? words_read(f, i) : 0));
        for_each_id (value, uses_of(f, i))
            sparse_set_remove(live, value);
        relieve(s, live, words_read(f, i));
        for_each_id (value, uses_of(f, i))
            sparse_set_add(live, value);
    }
    for_each_phi (phi, f, block)
        sparse_set_add(live, phi_result(f, phi));
    relieve(s, live, 0);
}

/* A memory phi takes its operands from their slots, and a register phi from registers. To keep
 * this short, a phi and its operands go to memory together. */
static void close_over_phis(struct state *s)
{
    uint32_t *parent = arena_raw(s->request->arena, uint32_t, s->f->value_count);
    for (value_id value = 0; value < s->f->value_count; value++)
        parent[value] = value;
    for_each_block (block, s->f)
        for_each_phi (phi, s->f, block)
            for_each_id (operand, uses_of(s->f, phi))
                parent[union_find_root(parent, operand)] =
                    union_find_root(parent, phi_result(s->f, phi));
    for (value_id value = 0; value < s->f->value_count; value++)
        if (bitset_has(s->in_memory, value))
            bitset_add(s->in_memory, union_find_root(parent, value));
    for (value_id value = 0; value < s->f->value_count; value++)
        if (bitset_has(s->in_memory, union_find_root(parent, value)))
            bitset_add(s->in_memory, value);
}

/* Edits before one instruction run in the order in which they are added: here, stores first. */
static void add_edits(const struct state *s, struct plan *plan)
{
    const struct function *f = s->f;
    const bool *read = get_liveness(s->request->analyses)->read;
    for (value_id value = 0; value < f->value_count; value++) {
        if (bitset_has(s->in_memory, value) && is_phi(f, f->values[value].definition))
            bitset_add(plan->memory_phis, value);
        else if (bitset_has(s->in_memory, value) && read[value])
            plan_add(plan, EDIT_SPILL, value, after_definition(f, value));
    }
    for_each_block (block, f)
        for_each_non_phi (i, f, block)
            for_each_id (value, uses_of(f, i))
                if (bitset_has(s->in_memory, value))
                    plan_add(plan, reload_kind(s->request, value), value, i);
}

/* To give up, `return fail(error, "why")`. What comes from the arena is freed by the harness. */
static bool run(const struct request *request, struct answer *answer, struct error *)
{
    const struct function *f = request->function;
    struct state s = {request, f, arena_new(request->arena, double, f->value_count),
                      bitset_new(request->arena, f->value_count)};
    struct sparse_set live = sparse_set_new(request->arena, f->value_count);
    count_reads(&s);
    for_each_block (block, f)
        choose_in_block(&s, block, &live);
    close_over_phis(&s);
    add_edits(&s, &answer->plan);
    return true;
}

/* The one symbol that the harness looks for. */
const struct strategy spillbench_strategy = {
    .interface = SPILLBENCH_INTERFACE,
    .name = "least-used",
    .summary = "keeps the least used values in memory",
    .options = options,
    .option_count = COUNT_OF(options),
    .run = run,
};
