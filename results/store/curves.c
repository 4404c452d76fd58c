/* A curve is stored in parts, each a text of decimal numbers of equal width. That takes two or
 * three bytes a point, and plain SQL can cut any point out of it in constant time. */
#include "results/store/curves.h"

#include "results/store/sql.h"

#include <string.h>

constexpr int PART_POINTS = 256;
constexpr int PART_BITS = 20;
constexpr int FILE_PARTS = 1 << (PART_BITS - 1);

static const uint32_t *peaks(struct arena *arena, const uint32_t *points, uint32_t count)
{
    uint32_t *kept = arena_new(arena, uint32_t, CURVE_POINTS);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *peak = &kept[(uint64_t)i * CURVE_POINTS / count];
        *peak = MAX(*peak, points[i]);
    }
    return kept;
}

void curve_shorten(struct arena *arena, struct stored_curve *curve)
{
    if (curve->count <= CURVE_POINTS)
        return;
    curve->before = peaks(arena, curve->before, curve->count);
    curve->after = peaks(arena, curve->after, curve->count);
    curve->count = CURVE_POINTS;
}

struct stored_curve curve_copy(struct arena *arena, const struct stored_curve *curve)
{
    if (!curve->count)
        return (struct stored_curve){};
    struct stored_curve copy = *curve;
    copy.before = arena_copy(arena, curve->before, curve->count * sizeof *curve->before);
    copy.after = arena_copy(arena, curve->after, curve->count * sizeof *curve->after);
    if (curve->loop_count)
        copy.loops = arena_copy(arena, curve->loops, curve->loop_count * sizeof *curve->loops);
    return copy;
}

static struct bytes encode(struct arena *arena, const uint32_t *points, uint32_t count)
{
    uint32_t peak = 0, width = 1;
    for (uint32_t i = 0; i < count; i++)
        peak = MAX(peak, points[i]);
    for (; peak >= 10; peak /= 10)
        width++;
    char *text = arena_zeroed(arena, count * width + 1);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t digit = width, rest = points[i]; digit-- > 0; rest /= 10)
            text[i * width + digit] = (char)('0' + rest % 10);
    return (struct bytes){text, count * width};
}

static void decode(struct arena *arena, const char *text, uint32_t count, id_array *points)
{
    size_t width = strlen(text) / count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t point = 0;
        for (size_t digit = 0; digit < width; digit++)
            point = point * 10 + (uint32_t)(*text++ - '0');
        array_push(arena, points, point);
    }
}

row_id sql_put_loops(struct store *store, struct arena *arena, const struct stored_curve *curve)
{
    struct buffer json = {.arena = arena};
    for (uint32_t i = 0; i < curve->loop_count; i++)
        buffer_printf(&json, "%c[%u,%u,%u]", i ? ',' : '[', curve->loops[i].first,
                      curve->loops[i].last, curve->loops[i].depth);
    buffer_puts(&json, "]");
    return curve->loop_count ? sql_shared_text(store, buffer_bytes(&json)) : 0;
}

static row_id first_part(row_id cell, bool scalar)
{
    return (cell << PART_BITS) + (scalar ? FILE_PARTS : 0);
}

static void put_parts(struct store *store, struct arena *arena, row_id part,
                      const struct stored_curve *curve)
{
    for (uint32_t first = 0; first < curve->count; first += PART_POINTS) {
        uint32_t count = MIN(PART_POINTS, curve->count - first);
        struct bytes before = encode(arena, curve->before + first, count);
        struct bytes after = encode(arena, curve->after + first, count);
        sql_run(store, "INSERT INTO curve_parts VALUES(?, ?, ?, ?)", "iuit", part++, count,
                sql_shared_text(store, before),
                strcmp(before.data, after.data) == 0 ? nullptr : after.data);
    }
}

void sql_put_curves(struct store *store, struct arena *arena, row_id id,
                    const struct stored_cell *cell)
{
    sql_run(store, "DELETE FROM curve_parts WHERE id >= ? AND id < ?", "ii", first_part(id, false),
            first_part(id + 1, false));
    put_parts(store, arena, first_part(id, false), &cell->curve);
    put_parts(store, arena, first_part(id, true), &cell->scalar_curve);
}

static void get_loops(struct store *store, struct arena *arena, row_id cell, bool scalar,
                      struct stored_curve *curve)
{
    ARRAY(struct loop_extent) loops = {};
    sqlite3_stmt *rows =
        sql_query(store,
                  "SELECT value ->> 0, value ->> 1, value ->> 2 FROM cells c "
                  "JOIN texts t ON t.id = iif(?, scalar_loops_id, loops_id), json_each(t.text) "
                  "WHERE c.id = ?",
                  "ii", (row_id)scalar, cell);
    while (sql_row(store, rows)) {
        struct row row = {rows, arena, 0};
        struct loop_extent loop = {.first = row_unsigned(&row)};
        loop.last = row_unsigned(&row);
        loop.depth = row_unsigned(&row);
        array_push(arena, &loops, loop);
    }
    curve->loops = loops.items;
    curve->loop_count = loops.count;
}

struct stored_curve sql_get_curve(struct store *store, struct arena *arena, row_id cell,
                                  bool scalar)
{
    id_array before = {}, after = {};
    sqlite3_stmt *rows =
        sql_query(store,
                  "SELECT points, text, coalesce(after, text) FROM curve_parts p "
                  "JOIN texts t ON t.id = before_id "
                  "WHERE p.id >= ? AND p.id < ? AND points > 0 ORDER BY p.id",
                  "ii", first_part(cell, scalar), first_part(cell, scalar) + FILE_PARTS);
    while (sql_row(store, rows)) {
        struct row row = {rows, arena, 0};
        uint32_t count = row_unsigned(&row);
        decode(arena, row_text(&row), count, &before);
        decode(arena, row_text(&row), count, &after);
    }
    struct stored_curve curve = {
        .length = (uint32_t)sql_run(
            store, "SELECT iif(?, scalar_curve_length, curve_length) FROM cells WHERE id = ?", "ii",
            (row_id)scalar, cell),
        .count = before.count,
        .before = before.items,
        .after = after.items,
    };
    get_loops(store, arena, cell, scalar, &curve);
    return curve;
}
