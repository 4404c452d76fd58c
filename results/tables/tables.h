/* The tables, each of which adds itself and its notes to a document. */
#ifndef RESULTS_TABLES_TABLES_H
#define RESULTS_TABLES_TABLES_H

#include "results/document.h"
#include "results/ratios.h"

/* What a table or plot is asked about. */
struct question {
    const struct selection *selection;
    uint32_t figure;
    uint64_t across;      /* the axes to compare along; the strategy is always one */
    const char *database; /* for the commands that messages suggest */
};

struct table_kind {
    const char *name;
    uint64_t figures; /* that it needs besides the question's */
    bool (*add)(struct document *, const struct question *, struct error *);
};

extern const struct table_kind ranking_table, cycles_table, gap_table, strategies_table,
    braun_hack_table, loop_header_table, corpus_table;

/* Whether any cell has the figure. */
bool selection_has(const struct selection *selection, uint32_t figure);

/* Says which cells these are, what they share, and the selection's warnings. */
void add_origin(struct document *document, const struct selection *selection);

/* The cells that are not ok, and the inputs that failed or are duplicates. */
void add_failures(struct document *document, const struct selection *selection);

/* Fails with the command that makes the cells that `what` needs. */
bool fail_for_cells(const struct question *question, const char *what, const char *options,
                    struct error *error);

/* Notes that several tables share. They collect as lines under one table. */
struct notes {
    const struct selection *selection;
    struct buffer lines;
    bool peers;
};

struct notes notes_new(const struct selection *selection);
/* How many shaders were used and why the others were not, or that there were none. */
void note_sample(struct notes *notes, const struct group *group, const struct sample *sample,
                 uint32_t figure);
void note_disagreement(struct notes *notes, const struct group *group, const char *a, const char *b,
                       struct ratio ratio);
void add_notes(struct document *document, const struct notes *notes);

/* What note_sample needs. */
#define NOTE_FIGURES \
    (BIT(METRIC_PRESSURE_BEFORE) | BIT(METRIC_INPUTS_SUPPLIED) | BIT(METRIC_REACHED))

/* The group without the columns that have ok cells and never the figure, such as a peer's. */
struct group columns_with(const struct selection *selection, const struct group *group,
                          uint32_t figure);

#endif
