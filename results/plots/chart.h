/* A chart: panels of one kind that share a title and a legend, drawn by gnuplot. */
#ifndef RESULTS_PLOTS_CHART_H
#define RESULTS_PLOTS_CHART_H

#include "util/error.h"
#include "util/interner.h"
#include "util/text.h"

enum image_format { IMAGE_SVG, IMAGE_PNG, IMAGE_PDF, IMAGE_FORMAT_COUNT };
extern const char *const image_endings[IMAGE_FORMAT_COUNT];

struct chart_point {
    uint32_t series;
    double x, y;
};

struct panel {
    const char *title, *x_label, *y_label;
    struct buffer settings; /* gnuplot commands, to run before the template */
    ARRAY(struct chart_point) points;
    ARRAY(struct chart_point) guide; /* what the template draws in grey, as $guide */
};

/* Set `arena` and `series.arena`, and zero the rest. */
struct chart {
    struct arena *arena;
    const char *template; /* the embedded file that draws one panel */
    const char *title, *subtitle;
    bool bare;                /* to be drawn without those two, as a paper has captions */
    const char *legend_style; /* such as "linespoints", or nullptr for no legend */
    uint32_t across;          /* panels in a row, at most */
    uint32_t panel_height, label_height; /* in points: of a frame, and of extra room under it */
    struct interner series;              /* their labels */
    ARRAY(struct panel *) panels;
};

struct panel *chart_panel(struct chart *chart, const char *title, const char *x_label,
                          const char *y_label);
uint32_t chart_series(struct chart *chart, const char *label);
void panel_point(struct panel *panel, uint32_t series, double x, double y);
void panel_guide(struct panel *panel, double x, double y);
/* Adds a labelled tic to the x axis, which then has no others. */
void panel_tic(struct panel *panel, double x, const char *label);

/* A script that holds the data, and writes the image to standard output. */
bool chart_script(const struct chart *chart, enum image_format format, struct bytes *script,
                  struct error *error);
bool run_gnuplot(struct arena *arena, struct bytes script, struct bytes *image,
                 struct error *error);

#endif
