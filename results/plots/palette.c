/* The colours are from Okabe and Ito's and Paul Tol's sets for colour-blind readers. Markers and
 * dashes tell the same apart in grey print. */
#include "results/plots/palette.h"

#include <string.h>

static const struct {
    const char *label;
    struct look look;
} built_in[] = {
    {"braun-hack", {"#0072b2", 7, 1}},   {"hack-thesis", {"#56b4e9", 6, 2}},
    {"linear-scan", {"#e69f00", 5, 1}},  {"everywhere", {"#cc79a7", 9, 4}},
    {"linear-split", {"#999933", 4, 2}}, {"colouring", {"#009e73", 13, 5}},
    {"priced", {"#d55e00", 11, 1}},      {"optimal", {"#000000", 2, 3}},
    {"llvm-greedy", {"#777777", 3, 2}},
};

static const struct look spare[] = {
    {"#332288", 8, 1},  {"#882255", 10, 2}, {"#117733", 12, 4}, {"#aa4499", 14, 5},
    {"#44aa99", 15, 1}, {"#cc6677", 1, 2},  {"#663300", 6, 4},  {"#ddcc77", 4, 5},
};

/* The label that is this strategy, or else the shortest that is a configuration of it, or NONE. */
static uint32_t owner_of(const struct interner *labels, const char *strategy)
{
    uint32_t owner = NONE;
    size_t length = strlen(strategy);
    for (uint32_t i = 0; i < labels->keys.count; i++) {
        struct interned label = labels->keys.items[i];
        if (strcspn(label.bytes, ":,*") == length && memcmp(label.bytes, strategy, length) == 0 &&
            (owner == NONE || label.size < labels->keys.items[owner].size))
            owner = i;
    }
    return owner;
}

const struct look *looks_of(struct arena *arena, const struct interner *labels)
{
    struct look *looks = arena_new(arena, struct look, labels->keys.count);
    uint32_t taken[COUNT_OF(spare)] = {}, others = 0;
    for (size_t i = 0; i < COUNT_OF(built_in); i++) {
        uint32_t owner = owner_of(labels, built_in[i].label);
        if (owner != NONE)
            looks[owner] = built_in[i].look;
    }
    for (uint32_t i = 0; i < labels->keys.count; i++) {
        if (looks[i].colour)
            continue;
        uint32_t round = others++ / COUNT_OF(spare);
        uint32_t slot = labels->keys.items[i].hash % COUNT_OF(spare);
        while (taken[slot] > round)
            slot = (slot + 1) % COUNT_OF(spare);
        taken[slot]++;
        looks[i] = spare[slot];
        looks[i].point += 3 * round;
        looks[i].dash += 2 * round;
    }
    return looks;
}
