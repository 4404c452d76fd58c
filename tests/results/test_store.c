#include "results/merge.h"
#include "results/selection.h"
#include "tests/support/testing.h"
#include "util/file.h"
#include "util/random.h"

#include <math.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

/* A store with one run, which asks for one shader under two strategies. */
struct study {
    struct arena arena;
    struct error error;
    const char *path;
    struct store *store;
    struct stored_run run;
    struct request_list asked;
    row_id function;
};

static const char *new_path(struct arena *arena)
{
    char *path = arena_string(arena, "/tmp/spillbench-test-XXXXXX");
    close(mkstemp(path));
    return path;
}

static row_id import(struct study *s, const char *text)
{
    struct stored_file file = {.key = text};
    struct stored_import shader = {.suffix = "", .stage = "compute"};
    shader.function = (struct stored_function){text, text_pack(&s->arena, bytes_of(text)), "[push]",
                                               .facts = {[FACT_INSTRUCTIONS] = 7}};
    array_push(&s->arena, &file.shaders, shader);
    array_push(&s->arena, &file.shaders,
               (struct stored_import){":b", .cause = "syntax", .message = "line 3"});
    assert_ok(store_put_import(s->store, &file, &s->error), s->error);
    return file.shaders.items[0].function_id;
}

static void begin_run(struct study *s, const char *code)
{
    for (uint32_t i = 0; i < s->asked.configurations.count; i++)
        s->asked.configurations.items[i].code = code;
    s->asked.shaders.items[0].function_id = s->function;
    assert_ok(store_put_configurations(s->store, s->asked.configurations.items,
                                       s->asked.configurations.count, &s->error) &&
                  store_begin_run(s->store, &s->run, &s->error) &&
                  store_ask(s->store, s->run.id, &s->asked, &s->error),
              s->error);
}

static void open_study(struct study *s)
{
    *s = (struct study){};
    s->path = new_path(&s->arena);
    s->store = store_open(s->path, STORE_WRITE, &s->error);
    assert_ok(s->store, s->error);
    s->function = import(s, "function f {}");
    array_push(&s->arena, &s->asked.shaders,
               (struct stored_shader){.name = "a'; DROP TABLE cells; --", .application = "app"});
    for (int i = 0; i < 2; i++)
        array_push(
            &s->arena, &s->asked.configurations,
            (struct stored_configuration){.axes = {i ? "b" : "a", "16", ALL_REGS, "generic",
                                                   "source", "none", "estimate", "on", "whole"}});
    begin_run(s, "code 1");
}

static void close_study(struct study *s)
{
    store_close(s->store);
    assert_int_equal(access(arena_printf(&s->arena, "%s-wal", s->path), F_OK), -1);
    unlink(s->path);
    arena_free(&s->arena);
}

static struct stored_cell cell_of(const struct study *s, uint32_t column, double cost)
{
    struct stored_cell cell = {s->function, s->asked.configurations.items[column].id, .regs = 16};
    metrics_clear(cell.metrics);
    cell.metrics[METRIC_COST] = cost;
    return cell;
}

static void put(struct study *s, struct stored_cell cell)
{
    assert_ok(store_put_cell(s->store, s->run.id, &cell, &s->error) &&
                  store_flush(s->store, &s->error),
              s->error);
}

/* Through a connection of its own, as the sqlite3 shell would. */
static double ask(const char *path, const char *query)
{
    sqlite3 *db;
    sqlite3_stmt *statement;
    sqlite3_open(path, &db);
    assert_int_equal(sqlite3_prepare_v2(db, query, -1, &statement, nullptr), SQLITE_OK);
    double answer =
        sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_double(statement, 0) : -1;
    sqlite3_finalize(statement);
    sqlite3_close(db);
    return answer;
}

TEST(an_import_comes_back_whole)
{
    struct study s;
    open_study(&s);
    struct stored_file file;
    assert_ok(store_find_import(s.store, &s.arena, "other", &file, &s.error), s.error);
    assert_null(file.key);
    assert_ok(store_find_import(s.store, &s.arena, "function f {}", &file, &s.error), s.error);
    assert_int_equal(file.shaders.count, 2);
    assert_int_equal(file.shaders.items[0].function.facts[FACT_INSTRUCTIONS], 7);
    assert_null(file.shaders.items[1].function.identity);
    assert_string_equal(file.shaders.items[1].cause, "syntax");
    assert_int_equal(import(&s, "function f {}"), s.function);

    struct stored_function function;
    struct bytes sir;
    assert_ok(store_get_function(s.store, &s.arena, s.function, &function, &s.error) &&
                  text_unpack(&s.arena, function.sir, &sir, &s.error),
              s.error);
    assert_string_equal(sir.data, "function f {}");
    assert_string_equal(function.sidecar, "[push]");
    function.sir.compressed.size--;
    assert_false(text_unpack(&s.arena, function.sir, &sir, &s.error));
    close_study(&s);
}

TEST(the_view_never_shows_a_stale_cell)
{
    struct study s;
    open_study(&s);
    put(&s, cell_of(&s, 0, 5));
    assert_near(ask(s.path, "SELECT cost FROM results"), 5);
    begin_run(&s, "code 2");
    assert_near(ask(s.path, "SELECT count(*) FROM results"), 0);
    put(&s, cell_of(&s, 0, 6));
    assert_near(ask(s.path, "SELECT sum(cost) FROM results"), 6);

    row_id original = s.function;
    s.function = import(&s, "function edited {}");
    begin_run(&s, "code 2");
    assert_near(ask(s.path, "SELECT count(*) FROM results"), 0);
    s.function = 0; /* It no longer imports. */
    begin_run(&s, "code 2");
    assert_near(ask(s.path, "SELECT count(*) FROM shaders WHERE status = 'failed'"), 1);
    s.function = original;
    begin_run(&s, "code 1");
    assert_near(ask(s.path, "SELECT sum(cost) FROM results"), 5);
    close_study(&s);
}

static bool add_cost(void *total, const struct stored_result *result, struct error *)
{
    *(double *)total += result->cell.metrics[METRIC_COST];
    return true;
}

TEST(only_ok_cells_have_metrics_and_a_retry_replaces_a_cell)
{
    struct study s;
    open_study(&s);
    struct stored_cell crash = cell_of(&s, 1, 9);
    crash.status = CELL_CRASH;
    put(&s, crash);
    assert_near(ask(s.path, "SELECT cost IS NULL FROM results WHERE status = 'crash'"), 1);
    uint32_t statuses[2];
    assert_ok(store_find_statuses(s.store, s.function, s.asked.configurations.items, 2, statuses,
                                  &s.error),
              s.error);
    assert_int_equal(statuses[0], NONE);
    assert_int_equal(statuses[1], CELL_CRASH);

    put(&s, cell_of(&s, 1, 2.5));
    put(&s, cell_of(&s, 0, 4));
    struct stored_result result;
    row_id id = (row_id)ask(s.path, "SELECT id FROM results WHERE strategy = 'b'");
    assert_ok(store_get_result(s.store, &s.arena, id, &result, &s.error), s.error);
    assert_string_equal(result.shader.name, s.asked.shaders.items[0].name);
    assert_near(result.cell.metrics[METRIC_COST], 2.5);
    assert_true(isnan(result.cell.metrics[METRIC_CYCLES]));
    double total = 0;
    assert_ok(store_each_result(s.store, add_cost, &total, &s.error), s.error);
    assert_near(total, 6.5);
    assert_false(store_get_result(s.store, &s.arena, 99, &result, &s.error));
    close_study(&s);
}

static struct stored_curve random_curve(struct arena *arena, struct random *random, uint32_t count)
{
    static const struct loop_extent loops[] = {{0, 9, 1}, {2, 3, 2}};
    uint32_t *before = arena_raw(arena, uint32_t, count),
             *after = arena_raw(arena, uint32_t, count);
    uint32_t bound = 1U << random_below(random, 22), k = random_below(random, 2 * bound);
    for (uint32_t i = 0; i < count; i++) {
        before[i] = random_below(random, bound);
        after[i] = MIN(before[i], k);
    }
    return (struct stored_curve){count, count, before, after, COUNT_OF(loops), loops};
}

static void check_curve(struct study *s, const struct stored_curve *curve)
{
    double moment = 0;
    for (uint32_t i = 0; i < curve->count; i++)
        moment += (i + 1.0) * (3.0 * curve->before[i] + curve->after[i]);
    assert_near(ask(s->path, "SELECT count(*) FROM pressure_curves"), curve->count);
    assert_true(
        moment ==
        ask(s->path, "SELECT sum((point + 1) * (3 * before + after)) FROM pressure_curves"));
    struct selection selection;
    struct stored_curve read;
    assert_ok(select_cells(&s->arena, s->store, &(struct filter){}, &selection, &s->error) &&
                  selection_curve(&selection, &s->arena, selection.columns.items, 0, false, &read,
                                  &s->error),
              s->error);
    assert_int_equal(read.count, curve->count);
    assert_memory_equal(read.before, curve->before, curve->count * sizeof *read.before);
    assert_memory_equal(read.after, curve->after, curve->count * sizeof *read.after);
    assert_memory_equal(read.loops, curve->loops, 2 * sizeof *read.loops);
}

TEST(curves_read_the_same_in_sql_and_after_a_merge)
{
    static const uint32_t counts[] = {1, 700, 255, 256, 257, 512, 3};
    struct random random = {1};
    struct study s, merged;
    open_study(&s);
    open_study(&merged);
    for (size_t i = 0; i < 4 * COUNT_OF(counts); i++) {
        struct stored_cell cell = cell_of(&s, 0, 1);
        cell.curve = random_curve(&s.arena, &random, counts[i % COUNT_OF(counts)]);
        begin_run(&s, "code 1");
        put(&s, cell);
        check_curve(&s, &cell.curve);
        assert_ok(store_merge(merged.store, (string_array){&s.path, 1, 1}, &s.error), s.error);
        check_curve(&merged, &cell.curve);
    }
    close_study(&s);
    close_study(&merged);
}

TEST(a_short_curve_keeps_the_peak_of_each_stretch)
{
    struct arena arena = {};
    struct stored_curve full = random_curve(&arena, &(struct random){7}, 3 * CURVE_POINTS);
    struct stored_curve curve = full;
    curve_shorten(&arena, &curve);
    assert_int_equal(curve.count, CURVE_POINTS);
    assert_int_equal(curve.length, 3 * CURVE_POINTS);
    for (uint32_t i = 0; i < CURVE_POINTS; i++)
        assert_int_equal(curve.before[i], MAX(full.before[3 * i],
                                              MAX(full.before[3 * i + 1], full.before[3 * i + 2])));
    arena_free(&arena);
}

TEST(a_cost_below_another_cells_bound_is_a_fault)
{
    struct study s;
    open_study(&s);
    struct stored_cell bounded = cell_of(&s, 0, 12);
    bounded.metrics[METRIC_LOWER_BOUND] = 10;
    put(&s, bounded);
    const struct {
        double cost;
        uint32_t regs, faults;
    } cases[] = {{10, 16, 0}, {9.99, 16, 1}, {9.99, 17, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct stored_cell cell = cell_of(&s, 1, cases[i].cost);
        cell.regs = cases[i].regs;
        put(&s, cell);
        string_array faults = {};
        assert_ok(store_check_bounds(s.store, &s.arena, s.run.id, &faults, &s.error), s.error);
        assert_int_equal(faults.count, cases[i].faults);
        if (faults.count)
            assert_contains(faults.items[0], "b at k = 16 costs 9.99, below the lower bound of 10");
    }
    close_study(&s);
}

TEST(two_writers_and_a_reader_share_a_file)
{
    struct study s;
    open_study(&s);
    struct study other = s;
    other.store = store_open(s.path, STORE_WRITE, &s.error);
    struct store *reader = store_open(s.path, STORE_READ, &s.error);
    assert_ok(other.store && reader, s.error);
    put(&other, cell_of(&s, 0, 1));
    put(&s, cell_of(&s, 1, 2));
    store_close(other.store);
    double total = 0;
    assert_ok(store_each_result(reader, add_cost, &total, &s.error), s.error);
    assert_near(total, 3);
    store_close(reader);
    close_study(&s);
}

TEST(a_write_that_does_not_fit_loses_nothing_stored)
{
    struct study s;
    open_study(&s);
    put(&s, cell_of(&s, 0, 5));
    struct stored_cell large = cell_of(&s, 1, 6);
    large.curve = random_curve(&s.arena, &(struct random){3}, 1000000);
    struct rlimit before, small;
    getrlimit(RLIMIT_FSIZE, &before);
    small = (struct rlimit){1 << 20, before.rlim_max};
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    bool written =
        store_put_cell(s.store, s.run.id, &large, &s.error) && store_flush(s.store, &s.error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_false(written);
    assert_contains(s.error.message, s.path);
    assert_near(ask(s.path, "SELECT sum(cost) FROM results"), 5);
    assert_near(ask(s.path, "SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
    put(&s, cell_of(&s, 1, 7));
    assert_near(ask(s.path, "SELECT sum(cost) FROM results"), 12);
    close_study(&s);
}

static void assert_refused_untouched(struct arena *arena, const char *path, const char *cause)
{
    struct bytes before, after;
    struct error error;
    assert_ok(file_read(arena, path, MAX_FILE_BYTES, &before, &error), error);
    for (enum store_mode mode = STORE_READ; mode <= STORE_WRITE; mode++) {
        assert_null(store_open(path, mode, &error));
        assert_contains(error.message, cause);
    }
    assert_ok(file_read(arena, path, MAX_FILE_BYTES, &after, &error), error);
    assert_int_equal(before.size, after.size);
    assert_memory_equal(before.data, after.data, before.size);
    unlink(path);
}

TEST(other_files_are_refused_untouched)
{
    struct arena arena = {};
    struct error error;
    const char *path = new_path(&arena);
    assert_ok(file_write(path, bytes_of("shader,traffic\nblur,3\n"), &error), error);
    assert_refused_untouched(&arena, path, "not a spillbench database");
    ask(path, "CREATE TABLE results(id)");
    assert_refused_untouched(&arena, path, "not a spillbench database");
    store_close(store_open(path, STORE_WRITE, &error));
    ask(path, "PRAGMA user_version = 99");
    assert_refused_untouched(&arena, path, "newer spillbench");
    assert_null(store_open(path, STORE_READ, &error));
    assert_int_equal(access(path, F_OK), -1);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_import_comes_back_whole),
        cmocka_unit_test(the_view_never_shows_a_stale_cell),
        cmocka_unit_test(only_ok_cells_have_metrics_and_a_retry_replaces_a_cell),
        cmocka_unit_test(curves_read_the_same_in_sql_and_after_a_merge),
        cmocka_unit_test(a_short_curve_keeps_the_peak_of_each_stretch),
        cmocka_unit_test(a_cost_below_another_cells_bound_is_a_fault),
        cmocka_unit_test(two_writers_and_a_reader_share_a_file),
        cmocka_unit_test(a_write_that_does_not_fit_loses_nothing_stored),
        cmocka_unit_test(other_files_are_refused_untouched),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
