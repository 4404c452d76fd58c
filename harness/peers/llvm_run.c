/* llc stops after its allocator and prints the machine code, in which we count the accesses to
 * spill slots. Its own remark weighs them by its own frequencies, which differ from ours where flow
 * is not conserved or a loop is irreducible, so the remark serves only to check the counts. */
#include "harness/peers/llvm.h"

#include "harness/peers/llvm_command.h"
#include "util/process.h"

#include <stdlib.h>
#include <string.h>

static bool run_llc(struct arena *arena, struct process *llc, struct error *error)
{
    return process_run(arena, llc, error) ||
           fail(error, "%s (it is in Debian's package llvm-14)", error->message);
}

const char *llvm_version(struct arena *arena, struct error *error)
{
    struct process llc = {.argv = (const char *[]){LLC, "--version", nullptr}};
    if (!run_llc(arena, &llc, error))
        return nullptr;
    string_array lines = text_split(arena, llc.output.data, "\n");
    for (uint32_t at = 0; llc.status == 0 && at < lines.count; at++)
        if (strstr(lines.items[at], "LLVM version"))
            return lines.items[at];
    error_set(error, nullptr, 0, LLC " --version gives no version");
    return nullptr;
}

/* A machine block is labelled "bb.7.b3:" after the block that it came from. */
static block_id labelled_block(const struct function *f, const char *label)
{
    const char *name = label + 3 + strspn(label + 3, "0123456789");
    unsigned long block = strncmp(name, ".b", 2) == 0 ? strtoul(name + 2, nullptr, 10) : NONE;
    return block < f->block_count ? (block_id)block : NONE;
}

static bool count_spill_code(const struct function *f, string_array lines,
                             struct llvm_result *result, struct error *error)
{
    block_id block = NONE;
    for (uint32_t at = 0; at < lines.count; at++) {
        const char *line = lines.items[at];
        if (strncmp(line, "bb.", 3) == 0)
            block = labelled_block(f, line);
        bool spill = strstr(line, " into %stack."), fill = strstr(line, " from %stack.");
        if (!spill && !fill)
            continue;
        if (block == NONE)
            return fail(error, LLC " put spill code in a block that the function does not have");
        result->spills += spill;
        result->fills += fill;
        result->weighted_spills += spill * f->blocks[block].frequency;
        result->weighted_fills += fill * f->blocks[block].frequency;
    }
    return true;
}

/* The number that ends at `end`, or 0 where that is nullptr. */
static double number_before(const char *line, const char *end)
{
    if (!end)
        return 0;
    while (end > line && end[-1] != ' ')
        end--;
    return strtod(end, nullptr);
}

/* A timer's line has columns of "seconds (share%)". The last two are CPU time and wall time. */
static uint64_t timer_ns(const char *line, const char *pass)
{
    const char *name = strstr(line, pass), *cpu = nullptr, *wall = nullptr;
    for (const char *at = line; name && (at = strstr(at, " (")) && at < name; at++) {
        cpu = wall;
        wall = at;
    }
    return (uint64_t)(number_before(line, cpu) * 1e6 + 0.5) * 1000;
}

static bool read_report(string_array lines, struct llvm_result *result, struct error *error)
{
    uint32_t spills = 0, fills = 0;
    bool timed = false;
    for (uint32_t at = 0; at < lines.count; at++) {
        const char *line = lines.items[at];
        timed |= text_ends_with(line, "Greedy Register Allocator");
        result->allocator_ns += timer_ns(line, "Greedy Register Allocator");
        result->liveness_ns +=
            timer_ns(line, "Live Interval Analysis") + timer_ns(line, "Live Variable Analysis");
        if (!text_ends_with(line, "generated in function"))
            continue;
        spills = (uint32_t)number_before(line, strstr(line, " spills "));
        fills = (uint32_t)number_before(line, strstr(line, " reloads "));
    }
    if (!timed)
        return fail(error, LLC " did not report on its greedy allocator");
    if (spills != result->spills || fills != result->fills)
        return fail(error, LLC " reports %u spills and %u reloads, but its code has %u and %u",
                    spills, fills, result->spills, result->fills);
    return true;
}

static bool read_outcome(struct arena *arena, const struct function *f, const struct process *llc,
                         struct llvm_result *result, struct error *error)
{
    string_array report = text_split(arena, llc->errors.data, "\n");
    for (uint32_t at = 0; at < report.count; at++)
        if (strcasestr(report.items[at], "error"))
            return fail(error, LLC " failed: %s", report.items[at]);
    if (llc->status != 0)
        return fail(error, LLC " ended with status %d", llc->status);
    return count_spill_code(f, text_split(arena, llc->output.data, "\n"), result, error) &&
           read_report(report, result, error);
}

enum llvm_status llvm_allocate(const struct function *f, uint32_t regs, double seconds,
                               struct llvm_result *result, struct error *error)
{
    struct arena arena = {};
    struct buffer module = {.arena = &arena};
    llvm_write(&module, f, regs);
    string_array command = llc_command(&arena, regs);
    array_push(&arena, &command, "-stop-after=greedy");
    array_push(&arena, &command, nullptr);

    *result = (struct llvm_result){};
    struct process llc = {
        .argv = command.items, .input = buffer_bytes(&module), .seconds = seconds};
    bool ran = run_llc(&arena, &llc, error);
    enum llvm_status status = LLVM_FAILED;
    if (ran && llc.timed_out) {
        error_set(error, nullptr, 0, LLC " took more than %g seconds", seconds);
        status = LLVM_TIMEOUT;
    } else if (ran && read_outcome(&arena, f, &llc, result, error)) {
        status = LLVM_OK;
    }
    arena_free(&arena);
    return status;
}
