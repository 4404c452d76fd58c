/* The report as one HTML page that needs no other file and no network. */
#ifndef RESULTS_PAGE_PAGE_H
#define RESULTS_PAGE_PAGE_H

#include "results/tables/tables.h"

/* The figures that the page needs besides the report's. */
uint64_t page_figures(void);

/* Appends the report, the plots, and a list of the shaders that leads to their curves. */
bool write_page(struct buffer *out, const struct document *report, const struct question *question,
                struct error *error);

#endif
