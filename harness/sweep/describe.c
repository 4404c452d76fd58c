#include "harness/sweep/describe.h"

#include "corpus/spirv/import.h"
#include "ir/analysis/analyses.h"
#include "ir/sir.h"
#include "util/digest.h"

static void find_facts(const struct function *f, uint32_t *facts)
{
    struct analyses *analyses = analyses_new(f);
    facts[FACT_INSTRUCTIONS] = f->instruction_count;
    facts[FACT_BLOCKS] = f->block_count;
    facts[FACT_LOOPS] = get_loops(analyses)->count;
    facts[FACT_PRESSURE] = get_pressure(analyses)->peak;
    facts[FACT_OPAQUE] = opaque_count(f);
    facts[FACT_PRIVATE_BYTES] = f->about.private_bytes;
    analyses_free(analyses);
}

struct stored_function describe_function(struct arena *arena, struct function *f,
                                         struct bytes sidecar)
{
    struct arena scratch = {};
    struct buffer text = {.arena = &scratch};
    sir_print(&text, f, nullptr, SIR_GIVEN_FREQUENCIES);
    struct stored_function stored = {.sir = text_pack(arena, buffer_bytes(&text)),
                                     .sidecar = sidecar.size ? sidecar.data : nullptr};
    find_facts(f, stored.facts);

    f->name = "anonymous";
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        f->attributes[i].file = 0;
        /* A sidecar can give trip counts by line, and then lines decide results. */
        if (!sidecar.size)
            f->attributes[i].line = 0;
    }
    text.size = 0;
    sir_print(&text, f, nullptr, SIR_GIVEN_FREQUENCIES);
    buffer_puts(&text, stored.sidecar ? stored.sidecar : "");
    stored.identity = digest(arena, buffer_bytes(&text));
    arena_free(&scratch);
    return stored;
}
