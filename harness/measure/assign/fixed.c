#include "harness/measure/assign/fixed.h"

void claim_fixed_registers(struct affinity *affinity, instruction_id i)
{
    const struct function *f = affinity->registers->f;
    uint32_t reg = f->attributes[i].fixed - 1, use = f->instructions[i].first_use;
    for_each_result (value, f, i) {
        claim_register(affinity, value, value, reg);
        reg += data_words(f, value);
    }
    for (; !result_count(f, i) && use < f->instructions[i + 1].first_use; use++) {
        claim_register(affinity, affinity->webs.read[use], f->uses[use], reg);
        reg += data_words(f, f->uses[use]);
    }
}

/* Where each register's word is while the instruction runs, and the inverse. */
struct permutation {
    uint32_t *to, *from;
    uint32_t next; /* the next fixed register */
};

static void send_to_fixed(struct permutation *permutation, const struct registers *registers,
                          value_id value)
{
    for (uint32_t word = 0; word < data_words(registers->f, value); word++) {
        uint32_t reg = registers->place[value] + word, fixed = permutation->next++;
        uint32_t displaced = permutation->from[fixed], vacated = permutation->to[reg];
        permutation->from[permutation->to[displaced] = vacated] = displaced;
        permutation->from[permutation->to[reg] = fixed] = reg;
    }
}

static struct permutation find_permutation(struct arena *arena, const struct registers *registers,
                                           instruction_id i)
{
    const struct function *f = registers->f;
    struct permutation permutation = {arena_raw(arena, uint32_t, registers->count),
                                      arena_raw(arena, uint32_t, registers->count),
                                      f->attributes[i].fixed - 1};
    for (uint32_t reg = 0; reg < registers->count; reg++)
        permutation.to[reg] = permutation.from[reg] = reg;
    for_each_result (value, f, i)
        send_to_fixed(&permutation, registers, value);
    if (!result_count(f, i))
        for_each_id (value, uses_of(f, i))
            send_to_fixed(&permutation, registers, value);
    return permutation;
}

void meet_fixed_registers(struct machine *machine, const struct registers *registers,
                          struct parallel_copy *copy, step_array *steps, instruction_id i)
{
    const struct function *f = registers->f;
    struct arena arena = {};
    const uint32_t *to = find_permutation(&arena, registers, i).to;
    uint64_t *idle = arena_copy(&arena, registers->free, mask_words(registers) * sizeof *idle);
    for_each_result (value, f, i) {
        add_run(idle, registers->place[value], width_of(f, value));
        machine->result_register[value] = (uint16_t)to[registers->place[value]];
    }
    for_each_use (use, f, i) {
        remove_run(idle, machine->use_register[use], data_words(f, f->uses[use]));
        machine->use_register[use] = (uint16_t)to[machine->use_register[use]];
    }

    for (uint32_t reg = 0; reg < registers->count; reg++)
        if (!bitset_has(idle, reg))
            parallel_copy_add(copy, to[reg], reg, 1);
    parallel_copy_lower(copy, steps, i, CAUSE_ROOM, NONE);
    for (uint32_t reg = 0; f->instructions[i].opcode != OP_RET && reg < registers->count; reg++)
        if (!bitset_has(registers->free, reg))
            parallel_copy_add(copy, reg, to[reg], 1);
    parallel_copy_lower(copy, steps, i + 1, CAUSE_ROOM, NONE);
    arena_free(&arena);
}
