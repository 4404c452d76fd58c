/* The tables, each of which adds itself and its notes to a document. */
#ifndef RESULTS_TABLES_TABLES_H
#define RESULTS_TABLES_TABLES_H

#include "results/document.h"
#include "results/ratios.h"

/* What a table or plot is asked about. */
struct question {
    const struct selection *selection;
    uint32_t figure;
    uint64_t across; /* the axes to compare along; the strategy is always one */
    /* The axes of the column that ratios refer to, nullptr where any will do. If all are, the best.
     */
    const char *baseline[AXIS_COUNT];
    const char *database; /* for the commands that messages suggest */
};

struct table_kind {
    const char *name;
    uint64_t figures; /* that it needs besides the question's */
    bool (*add)(struct document *, const struct question *, struct error *);
};

extern const struct table_kind headline_table, ranking_table, cycles_table, gap_table,
    strategies_table, braun_hack_table, loop_header_table, corpus_table, calibration_table;

/* Says which cells these are, what they share, and the selection's warnings. */
void add_origin(struct document *document, const struct selection *selection);

/* The cells that are not ok, and the inputs that failed. */
void add_failures(struct document *document, const struct selection *selection);
void add_duplicates(struct document *document, const struct selection *selection);
/* Says how many cells stopped at a time limit, if any did. */
void add_time_limits(struct document *document, const struct selection *selection);

bool has_baseline(const struct question *question);
/* The group's column that the question names as its baseline, or else its first. */
const struct column *baseline_or_first(const struct question *question, const struct group *group);
/* Fails where the question names a baseline, and some group has none or several. */
bool check_baseline(const struct question *question, struct error *error);

/* Fails with the command that makes the cells that `what` needs. */
bool fail_for_cells(const struct question *question, const char *what, const char *options,
                    struct error *error);

/* Fails where the selection has ok cells, and none of them has the question's figure. */
bool require_figure(const struct question *question, struct error *error);

#define RATIO_MEANING \
    "the geometric mean of (1 + a) / (1 + b) within each application, then across them"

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
                       struct ratio ratio, uint32_t figure);
void add_notes(struct document *document, const struct notes *notes);

/* What note_sample and add_time_limits need. */
#define NOTE_FIGURES                                                                       \
    (BIT(FIGURE_TIME_LIMITED) | BIT(METRIC_SCALAR_TRAFFIC) | BIT(METRIC_PRESSURE_BEFORE) | \
     BIT(METRIC_INPUTS_SUPPLIED) | BIT(METRIC_REACHED))

#endif
