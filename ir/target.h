/* A target: the registers, occupancy, prices and timing of one GPU, read from an INI file.
 * docs/targets.md lists the keys. */
#ifndef IR_TARGET_H
#define IR_TARGET_H

#include "ir/analysis/frequency.h"
#include "ir/plan.h"
#include "util/error.h"
#include "util/text.h"

constexpr int MAX_UNITS = OPCODE_CLASS_COUNT;

/* A thread that uses at most `regs` registers runs among `waves` waves. */
struct occupancy_step {
    uint32_t regs, waves;
};

struct register_file {
    uint32_t budget; /* the greatest k; MAX_REGS where the target sets none */
    bool aligned; /* a value's width is a power of two, and its first register a multiple of it */
    ARRAY(struct occupancy_step) steps; /* by rising registers and falling waves; never empty */
};

/* An instruction keeps its unit and its wave busy for issue + per_word x words cycles, and its
 * results can be read `latency` cycles after that. */
struct timing {
    uint32_t unit;
    double issue, per_word, latency;
};

struct target {
    const char *name; /* a built-in one's, or the path as given */
    const char *summary;
    struct bytes text; /* all that it was read from, for cache keys */

    struct register_file registers;
    struct register_file scalars; /* its budget is 0 where the target has one register file */
    bool scalar_floats;           /* the scalar unit computes with floats */
    uint32_t early_classes; /* a bit for each opcode class whose results may not overlap operands */
    uint32_t output_register; /* where the operands of `ret` leave from, or NONE for anywhere */

    uint32_t lanes;        /* threads in a wave */
    uint32_t simds;        /* groups of waves in a core, over which a workgroup is spread */
    uint32_t shared_bytes; /* of a core; 0 where it sets no limit */
    uint32_t merged_bytes; /* for merge_accesses; 0 where accesses stay as they are */

    struct prices prices;
    struct frequency_model frequency_model; /* without hints */
    /* How often a wave runs each side of a divergent branch that leaves no loop. */
    double side_share;

    uint32_t unit_count;
    const char *units[MAX_UNITS];
    struct timing timings[OPCODE_CLASS_COUNT];
};

/* A built-in target by name, or a user's file: a name that has a '/' or ends in ".ini". All that
 * the target points to is in the arena. */
bool target_load(struct arena *arena, const char *name, struct target *target, struct error *error);

/* From a file's content, or from the `text` of a target that was loaded before. */
bool target_parse(struct arena *arena, const char *name, struct bytes text, struct target *target,
                  struct error *error);

string_array builtin_target_names(struct arena *arena);

static inline bool has_two_files(const struct target *target)
{
    return target->scalars.budget > 0;
}

/* Refuses a k above the target's budget. */
bool target_allows(const struct target *target, uint32_t regs, struct error *error);

/* The values of k to try where a target sets no budget. */
#define DEFAULT_BUDGETS 16, 24, 32, 48, 64

/* The k at the top of each occupancy step, rising. Empty for a target that sets no budget. */
id_array target_budgets(struct arena *arena, const struct target *target);

enum occupancy_limit {
    LIMIT_HARDWARE,
    LIMIT_REGISTERS,
    LIMIT_SCALAR_REGISTERS,
    LIMIT_WORKGROUP,
    LIMIT_SHARED_MEMORY
};
extern const char *const occupancy_limit_names[LIMIT_SHARED_MEMORY + 1];

struct occupancy {
    uint32_t waves; /* at least 1 */
    enum occupancy_limit limit;
};

/* The step that `regs` registers fall in; past the last step, the last. */
struct occupancy_step occupancy_step_of(const struct register_file *file, uint32_t regs);

/* The waves that the registers allow, capped by the function's workgroup and shared memory. */
struct occupancy target_occupancy(const struct target *target, const struct function *f,
                                  uint32_t regs_used);
/* The same for two register files. */
struct occupancy two_file_occupancy(const struct target *target, const struct function *f,
                                    uint32_t regs_used, uint32_t scalar_regs_used);

#endif
