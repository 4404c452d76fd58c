#include "results/driver.h"

#include "results/store/sql.h"
#include "util/embedded.h"

bool store_put_report(struct store *store, row_id run, const struct driver_report *report,
                      struct error *error)
{
    sql_begin(store, STORE_WRITE);
    sql_run(store, embedded("results/store/put_report.sql").data, "itittttuuu", report->function_id,
            report->target, run, report->key, report->driver, report->statistics, report->message,
            report->threads, report->lanes, report->least_lanes);
    return sql_end(store, error);
}

bool store_get_reports(struct store *store, struct arena *arena, driver_reports *reports,
                       struct error *error)
{
    sql_begin(store, STORE_READ);
    sqlite3_stmt *rows = sql_query(store,
                                   "SELECT function_id, target, key, driver, statistics, message, "
                                   "vector_demand, scalar_demand, vector_spills, scalar_spills, "
                                   "waves, cycles FROM driver_reports",
                                   "");
    while (sql_row(store, rows)) {
        struct row row = {rows, arena, 0};
        struct driver_report report = {.function_id = row_integer(&row)};
        report.target = row_text(&row);
        report.key = row_text(&row);
        report.driver = row_text(&row);
        report.statistics = row_text(&row);
        report.message = row_text(&row);
        for (int figure = 0; figure < DRIVER_FIGURE_COUNT; figure++)
            report.figures[figure] = row_real(&row);
        array_push(arena, reports, report);
    }
    return sql_end(store, error);
}

bool store_find_calibration(struct store *store, string_array targets, row_id *run,
                            struct error *error)
{
    sql_begin(store, STORE_READ);
    *run = 0;
    for (uint32_t i = 0; i < MAX(targets.count, 1); i++) {
        row_id found = sql_run(
            store, "SELECT max(run_id) FROM driver_reports WHERE target = coalesce(?, target)", "t",
            targets.count ? targets.items[i] : nullptr);
        *run = MAX(*run, found);
    }
    if (!*run)
        sql_refuse(store, "no figures from RADV%s; `spillbench calibrate` collects them",
                   targets.count ? " for this target" : "");
    return sql_end(store, error);
}
