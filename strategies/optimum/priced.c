/* `priced`: a price on each point of too high pressure splits the problem into one minimum cut for
 * each web of values, and the same prices give a lower bound. docs/strategies/priced.md has the
 * method and the work that it builds on. */
#include "strategies/optimum/pricing.h"

enum { EFFORT, GAP, PRICES, REPAIR, PACKING, BARGAIN, MERGE };

static const struct strategy_option options[] = {
    [EFFORT] = {"effort", OPTION_REAL, "2",
                "the work allowed, counted and not timed; 1 is a single round", nullptr, 0, 1e4},
    [GAP] = {"gap", OPTION_REAL, "0.01", "stop when the cost is within this share of the bound",
             nullptr, 0, 1e6},
    [PRICES] = {"prices", OPTION_CHOICE, "on", "carry prices from sweep to sweep", "off on", 0, 0},
    [REPAIR] = {"repair", OPTION_CHOICE, "on", "stiffen overfull rows before forcing a fit",
                "off on", 0, 0},
    [PACKING] = {"packing", OPTION_CHOICE, "on", "fill the rows by a minimum-cost flow", "off on",
                 0, 0},
    [BARGAIN] = {"bargain", OPTION_CHOICE, "on", "bring cuts and packing to agree", "off on", 0, 0},
    [MERGE] = {"merge", OPTION_CHOICE, "on",
               "keep the best parts of all plans, not the best whole one", "off on", 0, 0},
};

static bool run(const struct request *request, struct answer *answer, struct error *error)
{
    const double *given = request->options;
    struct pricing_options chosen = {given[EFFORT],      given[GAP],          given[PRICES] != 0,
                                     given[REPAIR] != 0, given[PACKING] != 0, given[BARGAIN] != 0,
                                     given[MERGE] != 0};
    struct pricing pricing;
    if (!run_pricing(request, &chosen, &pricing, error))
        return false;
    pricing_answer(&pricing, answer);
    return true;
}

const struct strategy priced_strategy = {
    .interface = SPILLBENCH_INTERFACE,
    .name = "priced",
    .summary = "near-optimal and fast, with a lower bound: minimum cuts under prices on pressure",
    .options = options,
    .option_count = COUNT_OF(options),
    .run = run,
};
