/* The model without its rows falls apart into webs: groups of nodes joined by implications. The
 * best choice for a web is a minimum cut.
 *
 * Nodes are numbered again here, as members, so that a web is a run of them. Costs are whole units,
 * rounded down, so that cuts and bounds are exact. Webs that meet no row stay 1 and are left out.
 */
#ifndef STRATEGIES_OPTIMUM_WEBS_H
#define STRATEGIES_OPTIMUM_WEBS_H

#include "strategies/optimum/model.h"

/* A cost that keeps a member at 0. The sizes of all true costs add up to less than half of it. */
constexpr int64_t FORBIDDEN = INT64_C(1) << 58;

struct member {
    uint32_t first_row, end_row, width;
};

/* Its core comes first. Each folded member comes after the two that it is folded into. */
struct web {
    uint32_t first, first_folded, end;
    uint32_t strands; /* how many home slots its values have */
};

/* Of a folded member; see folding.h. Where it has none below, that is `webs_never`, and where it
 * has none above, `webs_always`. Of a core member, its run of `links`. */
union neighbours {
    struct {
        uint32_t below, above;
    };
    struct {
        uint32_t first_link, end_link;
    };
};

/* One end of an implication between core members. */
struct link {
    uint32_t other;
    uint32_t arc; /* twice the implication's number, plus 1 at its `to` end */
};

struct webs {
    const struct model *model;
    uint32_t count, member_count, arc_count;
    struct web *items;
    struct member *members;
    union neighbours *neighbours; /* of each member */
    struct link *links;
    int64_t *arc_cost; /* of each implication between core members */
    uint32_t *strand;  /* of each member: which of its web's home slots, from 0 */
    node_id *node;     /* of each member */
    double unit;       /* the cost of one unit */
    int64_t constant;  /* the cost with all members at 0 */
    int64_t *cost;     /* of each member */
    int64_t *dearest;  /* the same with each late store at the most that it can cost */
    uint32_t largest;  /* the most members of one web */
};

/* Two numbers after the members', for one that is always 0 and one that is always 1. */
constexpr int WEBS_EXTRA = 2;

static inline uint32_t webs_never(const struct webs *webs)
{
    return webs->member_count;
}

static inline uint32_t webs_always(const struct webs *webs)
{
    return webs->member_count + 1;
}

struct webs *webs_build(struct arena *arena, const struct model *model);

/* A choice of members as one of the model's nodes. */
bool *webs_to_nodes(struct arena *arena, const struct webs *webs, const bool *chosen);

/* What a choice adds to each row, less the row's capacity. `over` has room for one more row. */
void webs_overload(const struct webs *webs, const bool *chosen, int32_t *over);

#endif
