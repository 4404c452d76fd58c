/* The corpus, by application. */
#include "results/tables/tables.h"
#include "util/interner.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

struct tally {
    id_array shaders;
    uint32_t failed, duplicates;
};

static void add_row(struct table *table, const struct selection *selection, const char *name,
                    const struct tally *tally)
{
    uint32_t count = tally->shaders.count, with_private = 0;
    double sums[FACT_COUNT] = {}, *pressures = arena_raw(table->arena, double, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *facts = selection->shaders.items[tally->shaders.items[i]].facts;
        for (uint32_t fact = 0; fact < FACT_COUNT; fact++)
            sums[fact] += facts[fact];
        pressures[i] = facts[FACT_PRESSURE];
        with_private += facts[FACT_PRIVATE_BYTES] > 0;
    }
    table_text(table, name);
    table_number(table, count);
    table_number(table, tally->duplicates);
    table_number(table, tally->failed);
    table_number(table, sums[FACT_INSTRUCTIONS]);
    table_number(table, sums[FACT_BLOCKS]);
    table_number(table, sums[FACT_LOOPS]);
    table_number(table, count ? gsl_stats_median(pressures, 1, count) : NAN);
    table_number(table, count ? gsl_stats_max(pressures, 1, count) : NAN);
    table_number(table, sums[FACT_OPAQUE]);
    table_number(table, with_private);
}

static bool add_corpus(struct document *document, const struct question *question, struct error *)
{
    const struct selection *selection = question->selection;
    struct arena *arena = document->arena;
    uint32_t imported = selection->shaders.count, failed = selection->failures.count;
    uint32_t inputs = imported + failed + selection->duplicates.count;
    struct interner applications = {.arena = arena};
    struct tally *tallies = arena_new(arena, struct tally, inputs), all = {};
    for (uint32_t i = 0; i < inputs; i++) {
        const struct stored_shader *shader =
            i < imported            ? &selection->shaders.items[i].stored
            : i < imported + failed ? &selection->failures.items[i - imported]
                                    : &selection->duplicates.items[i - imported - failed];
        uint32_t id = intern(&applications, shader->application, strlen(shader->application));
        struct tally *counted_in[] = {&tallies[id], &all};
        for (size_t j = 0; j < COUNT_OF(counted_in); j++)
            if (i < imported)
                array_push(arena, &counted_in[j]->shaders, i);
            else
                ++*(shader->function_id ? &counted_in[j]->duplicates : &counted_in[j]->failed);
    }
    document_heading(document, "The corpus");
    struct table *table =
        document_table(document, "application|>shaders|>duplicates|>failed|>instructions|>blocks|"
                                 ">loops|>median pressure|>most|>opaque|>with arrays");
    for (uint32_t id = 0; id < applications.keys.count; id++)
        add_row(table, selection, applications.keys.items[id].bytes, &tallies[id]);
    table_rule(table);
    add_row(table, selection, "all", &all);
    document_note(document,
                  "Figures are of the shaders as imported, before any schedule or target. "
                  "The last column counts shaders that keep arrays in private memory.");
    return true;
}

const struct table_kind corpus_table = {"corpus", 0, add_corpus};
