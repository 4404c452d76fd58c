/* A wave runs a block if any lane does. So each side of a divergent branch gets the branch's whole
 * frequency, and where sides meet, a block gets no more than its immediate dominator gives it. A
 * uniform branch divides as it does for a lane, and a loop keeps a lane's trips. */
#include "ir/wave/route.h"

struct converter {
    const struct function *f;
    const struct loops *loops;
    const double *of_lane;
    double side_share;
    double *of_wave, *arriving; /* of each block */
    double *entries;            /* of each loop: how often the wave enters it */
};

/* How often the wave passes `dominator`, counted at the loop level of `block`. */
static double passes(const struct converter *c, block_id dominator, block_id block)
{
    const struct loops *loops = c->loops;
    loop_id around = loops->innermost[block];
    if (loop_headed_by(loops, block) != NONE)
        around = loops->items[around].parent;
    if (around != NONE && !loop_contains(loops, around, dominator))
        return c->of_wave[loops->items[around].header];
    double count = c->of_wave[dominator];
    for (loop_id loop = loops->innermost[dominator]; loop != around;
         loop = loops->items[loop].parent)
        count = c->entries[loop];
    return count;
}

/* The flow into a loop from outside. Only an irreducible one has any that misses the header. */
static double flow_into(const struct converter *c, loop_id loop, const double *frequencies)
{
    struct ids blocks = loop_blocks(c->loops, loop);
    blocks.count = c->loops->items[loop].irreducible ? blocks.count : 1;
    double flow = 0;
    for_each_id (block, blocks)
        for_each_id (from, predecessors_of(c->f, block))
            flow += loop_contains(c->loops, loop, from) ? 0 : frequencies[from];
    return flow;
}

static void send_on(struct converter *c, block_id block, bool divergent)
{
    struct ids successors = successors_of(c->f, block);
    double all = 0, staying = 0;
    for_each_id (to, successors) {
        all += c->of_lane[to];
        staying += loops_left(c->loops, block, to) ? 0 : c->of_lane[to];
    }
    for_each_id (to, successors) {
        double share = all > 0 ? c->of_lane[to] / all : 1.0 / successors.count;
        if (divergent)
            share = all > 0 && !loops_left(c->loops, block, to) ? staying / all : 1;
        if (divergent && staying == all)
            share *= c->side_share;
        c->arriving[to] += share * c->of_wave[block];
    }
}

const double *wave_frequencies(struct arena *arena, const struct route *route,
                               const struct function *f, const double *of_lane, double side_share)
{
    bool diverges = false;
    for_each_block (block, f)
        diverges |= route->divergent_branch[block];
    if (!diverges)
        return of_lane;
    struct converter c = {f,
                          route->loops,
                          of_lane,
                          side_share,
                          arena_new(arena, double, f->block_count),
                          arena_new(arena, double, f->block_count),
                          arena_new(arena, double, route->loops->count)};
    for (stop_id at = 0; at < end_stop(route); at++) {
        if (route->stops.items[at].repeats)
            continue;
        block_id block = route->stops.items[at].block;
        loop_id loop = loop_headed_by(c.loops, block);
        double count = loop == NONE ? c.arriving[block] : flow_into(&c, loop, c.of_wave);
        count =
            block ? MIN(count, passes(&c, route->dominators->parent[block], block)) : of_lane[0];
        if (loop != NONE) {
            double entering = flow_into(&c, loop, of_lane);
            c.entries[loop] = count;
            count = MIN(count * (entering > 0 ? of_lane[block] / entering : 1), MAX_FREQUENCY);
        }
        c.of_wave[block] = count;
        send_on(&c, block, route->divergent_branch[block]);
    }
    return c.of_wave;
}

bool follow_wave(struct function *f, bool all, double side_share, struct error *error)
{
    struct arena arena = {};
    struct route route;
    bool found = find_route(&arena, f, &route, error);
    double *of_lane = arena_raw(&arena, double, f->block_count);
    for_each_block (block, f)
        of_lane[block] = f->blocks[block].frequency;
    const double *of_wave =
        found ? wave_frequencies(&arena, &route, f, of_lane, side_share) : of_lane;
    for_each_block (block, f)
        if (all || !f->blocks[block].frequency_given)
            f->blocks[block].frequency = of_wave[block];
    arena_free(&arena);
    return found;
}
