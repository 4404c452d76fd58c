/* Each analysis against its definition, worked out slowly, on generated programs and on graphs with
 * random edges. */
#include "tests/support/testing.h"

#include "corpus/generator.h"
#include "ir/analysis/analyses.h"
#include "ir/analysis/frequency.h"
#include "ir/draft.h"
#include "util/random.h"

static struct function *random_graph(uint64_t seed)
{
    struct random random = {seed};
    struct draft *draft = draft_new("graph");
    uint32_t count = 2 + random_below(&random, 14);
    for (uint32_t block = 0; block < count; block++) {
        struct operand operands[] = {immediate_operand(0),
                                     block_operand(random_below(&random, count)),
                                     block_operand(MIN(block + 1, count - 1))};
        uint32_t kind = random_below(&random, 10);
        draft_block(draft);
        if (kind < 2)
            draft_add(draft, block, OP_JMP, nullptr, 0, operands + 1 + kind, 1);
        else if (block + 1 == count && kind < 9)
            draft_add(draft, block, OP_RET, nullptr, 0, nullptr, 0);
        else
            draft_add(draft, block, OP_BR, nullptr, 0, operands, 3);
    }
    struct function *f = draft_finish_pass(draft, nullptr);
    estimate_frequencies(f, &GENERIC_FREQUENCY_MODEL);
    return f;
}

static void for_many_functions(void (*property)(struct arena *, const struct function *,
                                                struct analyses *))
{
    struct seeds seeds = test_seeds(400);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct arena arena = {};
        struct shape shape = {1 + (uint32_t)seed % 23, 90, 6, 4, 2, 3, 4, seed % 3 == 0};
        struct function *f = seed % 2 ? random_graph(seed) : generate_function(seed, &shape);
        struct analyses *analyses = analyses_new(f);
        property(&arena, f, analyses);
        analyses_free(analyses);
        function_free(f);
        arena_free(&arena);
    }
}

/* Marks what `block` reaches in one step or more, through blocks from `least_index` on. */
static void reach(const struct function *f, block_id block, block_id avoided, uint32_t least_index,
                  bool *reached)
{
    for_each_id (next, successors_of(f, block)) {
        if (next != avoided && f->order_index[next] >= least_index && !reached[next]) {
            reached[next] = true;
            reach(f, next, avoided, least_index, reached);
        }
    }
}

static bool *reached_from(struct arena *arena, const struct function *f, block_id block,
                          block_id avoided, uint32_t least_index)
{
    bool *reached = arena_new(arena, bool, f->block_count);
    reach(f, block, avoided, least_index, reached);
    return reached;
}

static void check_dominators(struct arena *arena, const struct function *f,
                             struct analyses *analyses)
{
    for (block_id a = 1; a < f->block_count; a++) {
        const bool *without = reached_from(arena, f, 0, a, 0);
        for_each_block (b, f)
            assert_int_equal(dominates(get_dominators(analyses), a, b), b != 0 && !without[b]);
    }
}

static void check_loops(struct arena *arena, const struct function *f, struct analyses *analyses)
{
    const struct loops *loops = get_loops(analyses);
    for_each_block (header, f) {
        uint32_t index = f->order_index[header], size = 0;
        bool heads = false, side_entry = false;
        for_each_id (from, predecessors_of(f, header))
            heads |= f->order_index[from] >= index;
        loop_id loop = loop_headed_by(loops, header);
        assert_int_equal(loop != NONE, heads);
        if (loop == NONE)
            continue;
        const bool *onward = reached_from(arena, f, header, NONE, index);
        for_each_block (block, f) {
            bool inside = onward[block] && reached_from(arena, f, block, NONE, index)[header];
            assert_int_equal(loop_contains(loops, loop, block), inside);
            size += inside;
            for_each_id (from, predecessors_of(f, block))
                side_entry |= inside && block != header && !loop_contains(loops, loop, from);
        }
        assert_int_equal(loop_blocks(loops, loop).count, size);
        assert_int_equal(loops->items[loop].irreducible, side_entry);
    }
}

static void check_flow(struct arena *arena, const struct function *f, struct analyses *)
{
    assert_near(f->blocks[0].frequency, 1);
    for_each_block (block, f) {
        bool can_end = !successors_of(f, block).count;
        const bool *onward = reached_from(arena, f, block, NONE, 0);
        for_each_block (other, f)
            can_end |= onward[other] && !successors_of(f, other).count;
        double in = 0, out = 0;
        for_each_id (from, predecessors_of(f, block))
            in += f->blocks[from].frequency;
        for_each_id (next, successors_of(f, block))
            out += f->blocks[next].frequency;
        assert_true(f->blocks[block].frequency >= 0 && f->blocks[block].frequency < 1e30);
        if (can_end && predecessors_of(f, block).count > 1)
            assert_near(f->blocks[block].frequency, in);
        if (can_end && successors_of(f, block).count && join_after(f, block) == NONE)
            assert_near(f->blocks[block].frequency, out);
    }
}

constexpr int EXIT_WEIGHT = 1000;

/* The distance from just before each instruction to the value's next use, or NO_USE. */
static uint32_t *distances_of(struct arena *arena, const struct function *f,
                              const struct loops *loops, value_id value)
{
    uint32_t *distance = arena_ids(arena, f->instruction_count);
    for (bool changed = true; changed;) {
        changed = false;
        for (instruction_id i = f->instruction_count; i-- > 0;) {
            block_id block = f->instructions[i].block;
            uint64_t best = NO_USE;
            if (i != f->blocks[block].terminator && f->values[value].definition != i)
                best = 1 + (uint64_t)distance[i + 1];
            for (uint32_t at = 0;
                 i == f->blocks[block].terminator && at < successors_of(f, block).count; at++) {
                block_id next = successors_of(f, block).items[at];
                if (!is_phi_of(f, value, next))
                    best = MIN(best, 1 + (uint64_t)distance[f->blocks[next].first_non_phi] +
                                         EXIT_WEIGHT * loops_left(loops, block, next));
                for_each_phi (phi, f, next)
                    best = phi_operand(f, phi, block) == value ? 1 : best;
            }
            for_each_id (used, uses_of(f, i))
                best = used == value ? 0 : best;
            if (!is_phi(f, i) && best < distance[i]) {
                distance[i] = (uint32_t)best;
                changed = true;
            }
        }
    }
    return distance;
}

static void check_distances(struct arena *arena, const struct function *f,
                            struct analyses *analyses)
{
    const struct liveness *liveness = get_liveness(analyses);
    const struct next_use *next_use = get_next_use(analyses, EXIT_WEIGHT);
    uint32_t *words = arena_new(arena, uint32_t, f->instruction_count);
    for (value_id value = 0; value < f->value_count; value++) {
        const uint32_t *distance = distances_of(arena, f, get_loops(analyses), value);
        for_each_block (block, f) {
            instruction_id first = f->blocks[block].first_non_phi;
            uint32_t at = live_index(&liveness->live_in, block, value);
            assert_int_equal(at == NONE ? NO_USE : next_use->at_entry[at], distance[first]);
            for_each_non_phi (i, f, block) {
                words[i] += distance[i] == NO_USE ? 0 : width_of(f, value);
                if (i == f->blocks[block].terminator)
                    continue;
                uint32_t after =
                    distance[i + 1] == NO_USE ? NO_USE : distance[i + 1] + i + 1 - first;
                if (f->values[value].definition == i)
                    assert_int_equal(next_use->after_definition[value], after);
                for (uint32_t use = f->instructions[i].first_use;
                     use < f->instructions[i + 1].first_use; use++)
                    if (f->uses[use] == value)
                        assert_int_equal(next_use->after_use[use], after);
            }
        }
    }
    for_each_block (block, f)
        for_each_non_phi (i, f, block)
            assert_int_equal(get_pressure(analyses)->before[i], words[i]);
}

static bool classes_interfere(const struct function *f, uint32_t *const *distances,
                              const uint32_t *class, uint32_t one, uint32_t other)
{
    for (value_id a = 0; a < f->value_count; a++) {
        for (value_id b = 0; class[a] == one && b < f->value_count; b++) {
            instruction_id after_a =
                MAX(f->values[a].definition + 1, f->blocks[defining_block(f, a)].first_non_phi);
            instruction_id after_b =
                MAX(f->values[b].definition + 1, f->blocks[defining_block(f, b)].first_non_phi);
            if (class[b] == other && (after_a == after_b || distances[a][after_b] != NO_USE ||
                                      distances[b][after_a] != NO_USE))
                return true;
        }
    }
    return false;
}

static void check_home_slots(struct arena *arena, const struct function *f,
                             struct analyses *analyses)
{
    uint32_t **distances = arena_new(arena, uint32_t *, f->value_count),
             *class = arena_ids(arena, f->value_count);
    for (value_id value = 0; value < f->value_count; value++) {
        distances[value] = distances_of(arena, f, get_loops(analyses), value);
        class[value] = value;
    }
    double next = MAX_GIVEN_FREQUENCY;
    while (next >= 0) {
        double heat = next;
        next = -1;
        for (instruction_id i = 0; i < f->instruction_count; i++) {
            struct operands pairs = operands_of(f, i);
            for (uint32_t at = 0; is_phi(f, i) && at < pairs.count; at += 2) {
                double frequency = f->blocks[pairs.items[at].id].frequency;
                uint32_t one = class[phi_result(f, i)], other = class[pairs.items[at + 1].id];
                next = frequency < heat ? MAX(next, frequency) : next;
                if (frequency == heat && one != other &&
                    !classes_interfere(f, distances, class, one, other))
                    for (value_id value = 0; value < f->value_count; value++)
                        class[value] =
                            class[value] == MAX(one, other) ? MIN(one, other) : class[value];
            }
        }
    }
    for (value_id value = 0; value < f->value_count; value++)
        assert_int_equal(get_home_slots(analyses)[value], class[value]);
}

TEST(a_dominator_is_on_every_path_from_the_entry)
{
    for_many_functions(check_dominators);
}

TEST(a_loop_is_the_cycles_through_its_header_that_avoid_earlier_blocks)
{
    for_many_functions(check_loops);
}

TEST(estimated_flow_is_finite_and_conserved)
{
    for_many_functions(check_flow);
}

TEST(liveness_distances_and_pressure_follow_the_shortest_paths)
{
    for_many_functions(check_distances);
}

TEST(liveness_holds_with_more_values_than_a_batch_and_more_blocks_than_a_word)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        struct arena arena = {};
        struct function *f =
            generate_function(seed, &(struct shape){90, 500, 140, 6, 1, 3, 4, seed % 2});
        struct analyses *analyses = analyses_new(f);
        assert_true(f->block_count > 64 && live_out(get_liveness(analyses), 0).count > 64);
        check_distances(&arena, f, analyses);
        analyses_free(analyses);
        function_free(f);
        arena_free(&arena);
    }
}

TEST(home_slots_merge_hottest_first_unless_they_interfere)
{
    for_many_functions(check_home_slots);
}

TEST(each_user_of_an_analysis_is_billed_for_it_and_for_what_it_builds_on)
{
    struct function *f = generate_function(1, &(struct shape){40, 2000, 30, 4, 1, 2, 3, false});
    struct analyses *analyses = analyses_new(f);
    get_liveness(analyses);
    struct analysis_bill liveness = analyses_bill(analyses);
    assert_true(liveness.needed_ns > 0 && liveness.computed_ns == liveness.needed_ns);

    get_pressure(analyses);
    struct analysis_bill first = analyses_bill(analyses);
    assert_int_equal(first.needed_ns, liveness.needed_ns + first.computed_ns);

    get_pressure(analyses);
    get_pressure(analyses);
    struct analysis_bill second = analyses_bill(analyses);
    assert_int_equal(second.needed_ns, first.needed_ns);
    assert_int_equal(second.computed_ns, 0);
    assert_int_equal(analyses_bill(analyses).needed_ns, 0);
    analyses_free(analyses);
    function_free(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dominator_is_on_every_path_from_the_entry),
        cmocka_unit_test(a_loop_is_the_cycles_through_its_header_that_avoid_earlier_blocks),
        cmocka_unit_test(estimated_flow_is_finite_and_conserved),
        cmocka_unit_test(liveness_distances_and_pressure_follow_the_shortest_paths),
        cmocka_unit_test(liveness_holds_with_more_values_than_a_batch_and_more_blocks_than_a_word),
        cmocka_unit_test(home_slots_merge_hottest_first_unless_they_interfere),
        cmocka_unit_test(each_user_of_an_analysis_is_billed_for_it_and_for_what_it_builds_on),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
