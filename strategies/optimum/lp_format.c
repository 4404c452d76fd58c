#include "strategies/optimum/lp_format.h"

#include "strategies/optimum/program.h"

#include <math.h>

/* Readers limit the length of a line. */
constexpr int TERMS_PER_LINE = 6;

static void write_term(struct buffer *out, uint32_t place, double factor, uint32_t column)
{
    buffer_puts(out, place && place % TERMS_PER_LINE == 0 ? "\n   " : "");
    buffer_puts(out, factor < 0 ? " - " : " + ");
    buffer_real(out, fabs(factor));
    buffer_printf(out, " x%u", column);
}

/* Not every reader takes a constant in the objective, so it is the cost of a column fixed at 1. */
static void write_objective(struct buffer *out, const struct program *p)
{
    buffer_puts(out, "Minimize\n cost: ");
    buffer_real(out, p->constant);
    buffer_puts(out, " one");
    for (uint32_t column = 0; column < p->columns.count; column++)
        write_term(out, column + 1, p->columns.items[column].cost, column);
}

static void write_constraints(struct arena *arena, struct buffer *out, const struct program *p)
{
    struct id_lists entries = program_entries(arena, p, false);
    buffer_puts(out, "\nSubject To\n constant: one = 1\n");
    for (uint32_t row = 0; row < p->constraints.count; row++) {
        uint32_t place = 0;
        buffer_printf(out, " c%u:", row);
        for_each_id (entry, id_lists_at(&entries, row))
            write_term(out, place++, p->entries.items[entry].factor,
                       p->entries.items[entry].column);
        buffer_puts(out, p->constraints.items[row].equality ? " = " : " <= ");
        buffer_real(out, p->constraints.items[row].right);
        buffer_puts(out, "\n");
    }
}

static void write_columns(struct buffer *out, const struct program *p)
{
    buffer_puts(out, "Bounds\n 0 <= one <= 1\n");
    for (uint32_t column = 0; column < p->columns.count; column++)
        buffer_printf(out, " 0 <= x%u <= %.0f\n", column, p->columns.items[column].most);
    buffer_puts(out, "Generals\n one\n");
    for (uint32_t column = 0; column < p->columns.count; column++)
        if (p->columns.items[column].integer)
            buffer_printf(out, " x%u\n", column);
}

void write_lp(struct buffer *out, const struct request *request)
{
    struct arena scratch = {};
    struct program program = program_build(&scratch, model_build(request, INFINITY), nullptr, true);
    buffer_printf(out, "\\ The least cost of spilling to %u registers, at remat level %s.\n",
                  request->regs, remat_level_names[request->remat]);
    write_objective(out, &program);
    write_constraints(&scratch, out, &program);
    write_columns(out, &program);
    buffer_puts(out, "End\n");
    arena_free(&scratch);
}
