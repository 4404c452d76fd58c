/* Reads a target's INI file over the values of its base. */
#include "ir/target.h"

#include "util/embedded.h"
#include "util/file.h"
#include "util/ini.h"

#include <string.h>
#include <strings.h>

#define FOLDER "ir/targets/"
#define ENDING ".ini"
#define ROOT_TARGET "generic"
#define SEPARATORS " \t,"

constexpr int MAX_TARGET_BYTES = 1 << 20;
constexpr int MAX_WAVES = 4096;
constexpr int MAX_FIGURE = 1000000;

struct reading {
    struct arena *arena;
    struct target target;
    /* Occupancy as a formula, unless `pool` is 0. */
    uint32_t pool, granule, max_waves;
    const char *unit_of[OPCODE_CLASS_COUNT];
};

struct key {
    const char *name, *section;
    bool (*read)(struct reading *reading, const struct key *key, const char *value,
                 struct error *error);
    size_t offset; /* of its field in the reading */
    uint32_t least, most;
};

static void *field_of(struct reading *reading, const struct key *key)
{
    return (char *)reading + key->offset;
}

static bool whole_number(const char *text, uint32_t least, uint32_t most, uint32_t *number,
                         struct error *error)
{
    uint64_t parsed;
    if (!parse_unsigned(text, least, most, &parsed))
        return fail(error, "'%s' is not a whole number from %u to %u", text, least, most);
    *number = (uint32_t)parsed;
    return true;
}

static bool figure(const char *text, uint32_t least, double *number, struct error *error)
{
    return (parse_real(text, number) && *number >= least && *number <= MAX_FIGURE) ||
           fail(error, "'%s' is not a number from %u to %u", text, least, MAX_FIGURE);
}

#define READER(name)                                                                  \
    static bool name(struct reading *reading, [[maybe_unused]] const struct key *key, \
                     const char *value, [[maybe_unused]] struct error *error)

READER(read_text)
{
    *(const char **)field_of(reading, key) = value;
    return true;
}

READER(read_count)
{
    return whole_number(value, key->least, key->most, field_of(reading, key), error);
}

READER(read_price)
{
    return figure(value, 0, field_of(reading, key), error);
}

READER(read_share)
{
    double *share = field_of(reading, key);
    return (parse_real(value, share) && *share >= 0.5 && *share <= 1) ||
           fail(error, "'%s' is not a number from 0.5 to 1", value);
}

READER(read_switch)
{
    static const char *const answers[] = {"no", "yes", "false", "true", "0", "1"};
    uint32_t answer = names_find(NAMES_OF(answers), "answer", value, error);
    *(bool *)field_of(reading, key) = answer % 2;
    return answer != NONE;
}

READER(read_steps)
{
    struct register_file *file = field_of(reading, key);
    string_array numbers = text_split(reading->arena, value, SEPARATORS ":");
    if (!numbers.count || numbers.count % 2)
        return fail(error, "expected pairs of registers:waves, such as 32:16, 64:8");
    file->steps.count = 0;
    struct occupancy_step last = {0, NONE}, step;
    for (uint32_t n = 0; n < numbers.count; n += 2, last = step) {
        if (!whole_number(numbers.items[n], 1, MAX_REGS, &step.regs, error) ||
            !whole_number(numbers.items[n + 1], 1, MAX_WAVES, &step.waves, error))
            return false;
        if (step.regs <= last.regs || step.waves >= last.waves)
            return fail(error, "registers must rise and waves fall from step to step");
        array_push(reading->arena, &file->steps, step);
    }
    if (file == &reading->target.scalars)
        file->budget = last.regs;
    else
        reading->pool = 0;
    return true;
}

READER(read_classes)
{
    string_array names = text_split(reading->arena, value, SEPARATORS);
    reading->target.early_classes = 0;
    for (uint32_t n = 0; n < names.count; n++) {
        uint32_t class = names_find(NAMES_OF(opcode_class_names), "class", names.items[n], error);
        if (class == NONE)
            return false;
        reading->target.early_classes |= 1u << class;
    }
    return true;
}

READER(read_weights)
{
    double *weights = reading->target.frequency_model.loop_weights;
    const uint32_t levels = COUNT_OF(reading->target.frequency_model.loop_weights);
    string_array given = text_split(reading->arena, value, SEPARATORS);
    if (!given.count || given.count > levels)
        return fail(error, "expected 1 to %u weights", levels);
    for (uint32_t level = 0; level < levels; level++)
        if (!figure(given.items[MIN(level, given.count - 1)], 1, &weights[level], error))
            return false;
    return true;
}

static bool read_timing(struct reading *reading, uint32_t class, const char *value,
                        struct error *error)
{
    struct timing *timing = &reading->target.timings[class];
    string_array words = text_split(reading->arena, value, SEPARATORS);
    double number;
    if (words.count != 4 || parse_real(words.items[0], &number))
        return fail(error, "expected a unit, issue cycles, cycles per word and a latency");
    reading->unit_of[class] = words.items[0];
    return figure(words.items[1], 0, &timing->issue, error) &&
           figure(words.items[2], 0, &timing->per_word, error) &&
           figure(words.items[3], 0, &timing->latency, error);
}

#define AT(field) offsetof(struct reading, field)

static const char *const sections[] = {"timing", "target",    "registers", "core",
                                       "prices", "frequency", "scalar"};
enum { SECTION_TIMING };
enum { KEY_BASE, KEY_BUDGET, KEY_OCCUPANCY, KEY_POOL, KEY_GRANULE, KEY_MAX_WAVES };

static const struct key keys[] = {
    [KEY_BASE] = {"base", "target", nullptr, 0, 0, 0},
    [KEY_BUDGET] = {"budget", "registers", read_count, AT(target.registers.budget), 1, MAX_REGS},
    [KEY_OCCUPANCY] = {"occupancy", "registers", read_steps, AT(target.registers), 0, 0},
    [KEY_POOL] = {"pool", "registers", read_count, AT(pool), 1, MAX_REGS},
    [KEY_GRANULE] = {"granule", "registers", read_count, AT(granule), 1, MAX_REGS},
    [KEY_MAX_WAVES] = {"max_waves", "registers", read_count, AT(max_waves), 1, MAX_WAVES},
    {"summary", "target", read_text, AT(target.summary), 0, 0},
    {"aligned", "registers", read_switch, AT(target.registers.aligned), 0, 0},
    {"early_clobber", "registers", read_classes, 0, 0, 0},
    {"output_register", "registers", read_count, AT(target.output_register), 0, MAX_REGS - 1},
    {"scalar_occupancy", "scalar", read_steps, AT(target.scalars), 0, 0},
    {"scalar_floats", "scalar", read_switch, AT(target.scalar_floats), 0, 0},
    {"lanes", "core", read_count, AT(target.lanes), 1, 1024},
    {"simds", "core", read_count, AT(target.simds), 1, 1024},
    {"shared_bytes", "core", read_count, AT(target.shared_bytes), 0, 1 << 30},
    {"merged_bytes", "core", read_count, AT(target.merged_bytes), 0, 64},
    {"store", "prices", read_price, AT(target.prices.store), 0, 0},
    {"load", "prices", read_price, AT(target.prices.load), 0, 0},
    {"remat_const", "prices", read_price, AT(target.prices.remat_const), 0, 0},
    {"remat_other", "prices", read_price, AT(target.prices.remat_other), 0, 0},
    {"loop_weights", "frequency", read_weights, 0, 0, 0},
    {"side_share", "frequency", read_share, AT(target.side_share), 0, 0},
    {"counted_trips", "frequency", read_count, AT(target.frequency_model.counted_trips), 0,
     1 << 30},
    {"counted_instructions", "frequency", read_count,
     AT(target.frequency_model.counted_instructions), 0, 1 << 30},
};

/* The line on which one file gives each key, and after those each class's timing; or 0. */
typedef unsigned key_lines[COUNT_OF(keys) + OPCODE_CLASS_COUNT];

static bool read_entry(struct reading *reading, const struct ini_entry *entry, key_lines lines,
                       struct error *error)
{
    if (!*entry->section)
        return fail(error, "'%s' comes before any [section]", entry->key);
    uint32_t section = names_find(NAMES_OF(sections), "section", entry->section, error);
    if (section == NONE)
        return false;
    bool timing = section == SECTION_TIMING;
    uint32_t row = timing
                       ? names_find(NAMES_OF(opcode_class_names), "class", entry->key, error)
                       : names_find(NAMES_IN(keys, COUNT_OF(keys), name), "key", entry->key, error);
    if (row == NONE)
        return false;
    if (!timing && strcmp(keys[row].section, sections[section]) != 0)
        return fail(error, "'%s' belongs in [%s]", entry->key, keys[row].section);
    unsigned *line = &lines[timing ? COUNT_OF(keys) + row : row];
    if (*line)
        return fail(error, "'%s' was already given on line %u", entry->key, *line);
    *line = entry->line;
    bool read = timing
                    ? read_timing(reading, row, entry->value, error)
                    : !keys[row].read || keys[row].read(reading, &keys[row], entry->value, error);
    return read || fail(error, "%s: %s", entry->key, error->message);
}

static void derive_steps(struct reading *reading)
{
    struct register_file *file = &reading->target.registers;
    file->steps.count = 0;
    for (uint32_t waves = reading->max_waves; waves > 0; waves--) {
        uint32_t regs = reading->pool / waves / reading->granule * reading->granule;
        if (regs > (file->steps.count ? array_last(&file->steps).regs : 0))
            array_push(reading->arena, &file->steps, (struct occupancy_step){regs, waves});
    }
}

/* Checks that the keys which describe occupancy agree with each other. */
static bool settle_occupancy(struct reading *reading, const char *path, const key_lines lines,
                             struct error *error)
{
    struct register_file *file = &reading->target.registers;
    unsigned formula = MAX(lines[KEY_POOL], MAX(lines[KEY_GRANULE], lines[KEY_MAX_WAVES]));
    if (formula && (lines[KEY_OCCUPANCY] || !reading->pool))
        return fail_at(error, path, formula,
                       "give either 'occupancy', or 'pool' with 'granule' and 'max_waves'");
    if (reading->pool && reading->granule > reading->pool)
        return fail_at(error, path, formula, "the granule is larger than the pool");
    if (reading->pool)
        derive_steps(reading);
    uint32_t covered = array_last(&file->steps).regs;
    if (lines[KEY_OCCUPANCY] && !lines[KEY_BUDGET])
        file->budget = covered;
    if (file->budget != MAX_REGS && file->budget > covered)
        return fail_at(error, path, MAX(lines[KEY_BUDGET], formula),
                       "the budget is %u, but no wave can have more than %u registers",
                       file->budget, covered);
    return true;
}

string_array builtin_target_names(struct arena *arena)
{
    string_array names = {};
    for (size_t n = 0; n < embedded_file_count; n++) {
        const char *path = embedded_files[n].path;
        if (strncmp(path, FOLDER, strlen(FOLDER)) == 0)
            array_push(arena, &names,
                       arena_substring(arena, path + strlen(FOLDER),
                                       strlen(path) - strlen(FOLDER ENDING)));
    }
    return names;
}

/* Also gives `*name` the table's spelling. */
static bool find_builtin(struct arena *arena, const char **name, struct bytes *text,
                         struct error *error)
{
    string_array names = builtin_target_names(arena);
    uint32_t row = names_find((struct names){names.items, names.count, sizeof *names.items},
                              "target", *name, error);
    if (row >= names.count)
        return false;
    *name = names.items[row];
    *text = embedded(arena_printf(arena, FOLDER "%s" ENDING, *name));
    return true;
}

static bool read_file(struct reading *reading, const char *path, struct bytes text,
                      struct error *error);

/* Only built-in targets are bases, so the chain is short and ends at the root. */
static bool read_base(struct reading *reading, const char *path, const ini_entries *entries,
                      struct error *error)
{
    const char *base = ROOT_TARGET;
    unsigned line = 0;
    for (const struct ini_entry *e = entries->items; e < entries->items + entries->count; e++)
        if (!line && strcasecmp(e->key, keys[KEY_BASE].name) == 0) {
            base = e->value;
            line = e->line;
        }
    struct bytes text;
    if (!find_builtin(reading->arena, &base, &text, error))
        return fail_at(error, path, line, "%s", error->message);
    return read_file(reading, base, text, error);
}

static bool read_file(struct reading *reading, const char *path, struct bytes text,
                      struct error *error)
{
    ini_entries entries;
    if (!ini_read(reading->arena, path, text, &entries, error))
        return false;
    if (!entries.count)
        return fail_at(error, path, 0, "the target file sets nothing");
    bool is_root = text.data == embedded(FOLDER ROOT_TARGET ENDING).data;
    if (!is_root && !read_base(reading, path, &entries, error))
        return false;
    reading->target.summary = "";
    key_lines lines = {};
    for (uint32_t n = 0; n < entries.count; n++)
        if (!read_entry(reading, &entries.items[n], lines, error))
            return fail_at(error, path, entries.items[n].line, "%s", error->message);
    return settle_occupancy(reading, path, lines, error);
}

static void number_units(struct reading *reading)
{
    struct target *target = &reading->target;
    for (uint32_t class = 0; class < OPCODE_CLASS_COUNT; class++) {
        struct names known = {target->units, target->unit_count, sizeof *target->units};
        uint32_t unit = names_find(known, "unit", reading->unit_of[class], nullptr);
        if (unit == NONE)
            target->units[unit = target->unit_count++] = reading->unit_of[class];
        target->timings[class].unit = unit;
    }
}

bool target_parse(struct arena *arena, const char *name, struct bytes text, struct target *target,
                  struct error *error)
{
    struct reading reading = {
        .arena = arena,
        .target = {.name = arena_string(arena, name),
                   .text = {arena_substring(arena, text.data, text.size), text.size},
                   .registers.budget = MAX_REGS,
                   .output_register = NONE}};
    if (!read_file(&reading, name, text, error))
        return false;
    number_units(&reading);
    *target = reading.target;
    return true;
}

bool target_load(struct arena *arena, const char *name, struct target *target, struct error *error)
{
    struct bytes text;
    bool found = strchr(name, '/') || text_ends_with(name, ENDING)
                     ? file_read(arena, name, MAX_TARGET_BYTES, &text, error)
                     : find_builtin(arena, &name, &text, error);
    return found && target_parse(arena, name, text, target, error);
}
