#include "harness/cli/subject.h"

static const struct flag spill_flags[] = {
    {"assigned", 0, nullptr, "print the code with its registers, slots and moves"},
    {"output", 'o', "FILE", "write to a file"},
    {},
};

/* A refused plan is printed too, as the message's line numbers are its own. */
static bool is_printable(const struct spilling *spilling, const struct function *f)
{
    const struct plan *plan = &spilling->answer.plan;
    for (uint32_t at = 0; spilling->planned && at < plan->edits.count; at++)
        if (plan->edits.items[at].kind >= EDIT_KIND_COUNT ||
            plan->edits.items[at].value >= f->value_count)
            return false;
    return spilling->planned;
}

/* `machine` is nullptr for the plan alone. */
static void print_file(struct buffer *out, const struct spilling *spilling,
                       const struct function *f, const struct machine *machine)
{
    if (!is_printable(spilling, f))
        return;
    if (machine)
        machine_print(out, machine, &spilling->answer.plan);
    else
        sir_print(out, f, &spilling->answer.plan, SIR_ALL_FREQUENCIES);
}

static enum exit_status print_plan(const struct arguments *arguments, struct subject *subject,
                                   struct error *error)
{
    bool assigned = flag_value(arguments, "assigned");
    subject->measures.assign = subject->measures.assign || assigned;
    struct cell cell;
    enum exit_status status = subject_measure(arguments, subject, &cell, error);
    if (!cell.prepared)
        return status;
    struct buffer out = {.arena = arguments->arena};
    print_file(&out, &cell.vector, cell.prepared->function, assigned ? cell.machine : nullptr);
    /* The scalars follow, unless the vectors' failure is all that there is to show. */
    if (cell.prepared->wave && (out.size || !cell.code.machines[REGISTER_SCALAR]))
        print_file(&out, &cell.scalar, cell.prepared->wave->files[REGISTER_SCALAR],
                   assigned ? cell.code.machines[REGISTER_SCALAR] : nullptr);
    if (!out.size)
        return status;
    enum exit_status written = write_output(arguments, buffer_bytes(&out), error);
    return MAX(status, written);
}

static enum exit_status spill(const struct arguments *arguments, struct error *error)
{
    struct subject subject;
    enum exit_status status = subject_load(arguments, &subject, error);
    if (status == EXIT_OK)
        status = print_plan(arguments, &subject, error);
    subject_free(&subject);
    return status;
}

const struct command spill_command = {
    .name = "spill",
    .operands = "FILE",
    .most_operands = 1,
    .summary = "Print a shader with one strategy's spills, fills and remats",
    .details =
        "The plan is checked. One that is refused is still printed, and the exit status is 1.\n"
        "A target with two register files has two functions: the vector one, then the scalar one.",
    .example = "spill blur.frag --strategy braun-hack --regs 24",
    .flags = {configuration_flags, subject_flags, spill_flags},
    .run = spill,
};
