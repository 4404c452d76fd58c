/* A block's points are its entry, 0, and then two for each instruction: before and after it. */
#include "strategies/optimum/stretches.h"

#include "strategies/optimum/bridges.h"

struct open_stretch {
    uint32_t point;
    instruction_id gap;
    bool open, entering;
};

void scanner_start(struct scanner *s)
{
    s->open = arena_new(s->arena, struct open_stretch, s->model->function->value_count);
}

bool enters_held(const struct scanner *s, block_id block, value_id value)
{
    return s->stores_move_up && !s->stored_late[value] &&
           !is_phi_of(s->model->function, value, block);
}

static void begin(struct scanner *s, value_id value, uint32_t point, instruction_id gap,
                  bool entering)
{
    s->open[value] = (struct open_stretch){point, gap, true, entering};
    s->words += width_of(s->model->function, value);
    s->fresh_words += width_of(s->model->function, value);
}

/* Until number_rows, a stretch's rows are points. */
static void end(struct scanner *s, value_id value, uint32_t point, instruction_id gap,
                enum stretch_kind kind)
{
    struct open_stretch *open = &s->open[value];
    open->open = false;
    s->words -= width_of(s->model->function, value);
    if (!s->row_points.count || open->point > array_last(&s->row_points))
        s->fresh_words -= width_of(s->model->function, value);
    array_push(s->arena, &s->stretches,
               (struct stretch){value, kind, open->entering, open->point, point, open->gap, gap});
}

/* One row implies another if it forces enough out of the stretches that the two share. */
static void add_row(struct scanner *s, uint32_t point, uint32_t needed)
{
    struct model *m = s->model;
    int64_t capacity = (int64_t)m->regs - needed, excess = s->words - capacity;
    if (excess <= 0)
        return;
    if (s->row_points.count) {
        int64_t ended_words = s->last_words - (s->words - s->fresh_words);
        if (s->last_excess - ended_words >= excess)
            return;
        if (excess - s->fresh_words >= s->last_excess) {
            s->row_points.count--;
            m->rows.count--;
        }
    }
    array_push(s->arena, &s->row_points, point);
    array_push(s->arena, &m->rows, (struct row){(int32_t)capacity, s->block, s->chain});
    s->last_words = s->words;
    s->last_excess = excess;
    s->fresh_words = 0;
}

/* Only a join needs a row at its entry: any other block has that of its predecessor's end. */
static void scan_entry(struct scanner *s, block_id block)
{
    const struct function *f = s->model->function;
    instruction_id gap = f->blocks[block].first_non_phi;
    for_each_id (value, live_in(s->liveness, block))
        begin(s, value, 0, gap, true);
    if (predecessors_of(f, block).count < 2)
        return;
    for_each_phi (phi, f, block)
        if (!s->liveness->read[phi_result(f, phi)])
            begin(s, phi_result(f, phi), 0, gap, true);
    add_row(s, 0, 0);
    for_each_phi (phi, f, block)
        if (!s->liveness->read[phi_result(f, phi)])
            end(s, phi_result(f, phi), 1, gap, STRETCH_ARRIVAL);
    for_each_id (value, live_in(s->liveness, block)) {
        if (enters_held(s, block, value))
            continue;
        end(s, value, 1, gap, STRETCH_ARRIVAL);
        begin(s, value, 1, gap, true);
    }
}

static void scan_instruction(struct scanner *s, instruction_id i, uint32_t point)
{
    const struct function *f = s->model->function;
    const struct instruction *instruction = &f->instructions[i];
    const bool *dies = deaths_at(f, s->liveness, i);
    struct ids uses = uses_of(f, i);
    uint32_t read = words_read(f, i), written = words_written(f, i);
    if (instruction->early_clobber)
        add_row(s, point + 1, read + written);
    else
        add_row(s, point, read);
    for (uint32_t u = 0; u < uses.count; u++)
        if (!dies[u])
            begin(s, uses.items[u], point + 1 + instruction->early_clobber, i + 1, false);
    if (!instruction->early_clobber)
        add_row(s, point + 1, written);
    for_each_result (value, f, i)
        if (s->liveness->read[value])
            begin(s, value, point + 2, i + 1, false);
}

/* A jump to a join needs no row: what it passes on is counted at the join's entry. Elsewhere, a
 * reload before the terminator is only of use where it would cost more in the successors. */
static void scan_terminator(struct scanner *s, block_id block, uint32_t point)
{
    const struct function *f = s->model->function;
    instruction_id i = f->blocks[block].terminator;
    bool to_join = join_after(f, block) != NONE;
    bool reloads_move_down = runs_as_often(f, block, successors_of(f, block));
    for_each_id (value, live_out(s->liveness, block)) {
        if (!s->open[value].open || (!to_join && reloads_move_down && !s->stored_late[value]))
            continue;
        end(s, value, point, i, STRETCH_TO_END);
        if (!to_join)
            begin(s, value, point, i + 1, false);
    }
    if (to_join)
        return;
    add_row(s, point, words_read(f, i));
    for_each_id (value, live_out(s->liveness, block))
        if (s->open[value].open)
            end(s, value, point + 1, i,
                s->open[value].gap > i ? STRETCH_DEPARTURE : STRETCH_THROUGH);
}

static void number_rows(struct scanner *s, uint32_t last_point)
{
    uint32_t first = s->model->rows.count - s->row_points.count, passed = 0;
    array_reserve(s->arena, &s->first_row_at, last_point + 1);
    for (uint32_t point = 0; point <= last_point; point++) {
        s->first_row_at.items[point] = first + passed;
        passed += passed < s->row_points.count && s->row_points.items[passed] == point;
    }
    for (uint32_t i = 0; i < s->stretches.count; i++) {
        struct stretch *stretch = &s->stretches.items[i];
        stretch->first_row = s->first_row_at.items[stretch->first_row];
        stretch->end_row = s->first_row_at.items[stretch->end_row];
    }
}

void scan_block(struct scanner *s, block_id block)
{
    const struct function *f = s->model->function;
    s->block = block;
    s->stretches.count = s->row_points.count = 0;
    s->words = s->fresh_words = 0;
    s->roomy_gap = NONE;
    s->stores_move_up = runs_as_often(f, block, predecessors_of(f, block));
    scan_entry(s, block);
    uint32_t point = 1;
    for_each_non_phi (i, f, block) {
        if (s->words <= s->model->regs)
            s->roomy_gap = i;
        for_each_id (value, uses_of(f, i))
            end(s, value, point, i, STRETCH_TO_USE);
        if (i == f->blocks[block].terminator)
            scan_terminator(s, block, point);
        else
            scan_instruction(s, i, point);
        point += 2;
    }
    number_rows(s, point);
}
