#include "harness/measure/interpreter/listing.h"

#include "harness/measure/interpreter/profile.h"
#include "harness/measure/machine.h"
#include "ir/evaluate.h"
#include "util/file.h"

#include <inttypes.h>

static void list_place(struct buffer *out, const struct function *f, const struct event *event)
{
    static const char *const spaces[] = {
        [SPACE_STORAGE] = "binding",  [SPACE_UNIFORM] = "binding", [SPACE_PUSH] = "push",
        [SPACE_SHARED] = "shared",    [SPACE_PRIVATE] = "private", [SPACE_GLOBAL] = "global",
        [SPACE_INPUT] = "input",      [SPACE_OUTPUT] = "output",   [SPACE_IMAGE] = "image",
        [SPACE_CONSTANT] = "constant"};
    const struct attributes *a = &f->attributes[event->instruction];
    buffer_puts(out, spaces[a->space]);
    if (a->space == SPACE_STORAGE || a->space == SPACE_IMAGE)
        buffer_printf(out, " %u.%u", a->set, a->binding);
    else if (a->space == SPACE_SHARED)
        buffer_printf(out, " %u", a->binding);
    else if (a->name)
        buffer_printf(out, " %s", f->texts[a->name]);
    if (event->descriptor)
        buffer_printf(out, "[%u]", event->descriptor);
    if (a->space == SPACE_IMAGE)
        buffer_printf(out, " texel #%08" PRIx32 " channel %u",
                      (uint32_t)(event->address / TEXEL_BYTES),
                      (unsigned)(event->address % TEXEL_BYTES / element_bytes(a)));
    else
        buffer_printf(out, " +%" PRIu64, event->address);
}

/* Words have no type, so each reading is given. */
static void list_number(struct buffer *out, uint64_t pattern, uint32_t bytes)
{
    buffer_printf(out, " = 0x%0*" PRIx64 "  u%u %" PRIu64, (int)(2 * bytes), pattern, 8 * bytes,
                  pattern);
    if (bytes > 1)
        buffer_printf(out, "  f%u %.*g", 8 * bytes, (int)(2 * bytes + 1),
                      float_from_bits(pattern, 8 * bytes));
}

void list_events(struct buffer *out, const struct lane *lane)
{
    const struct function *f = lane->bytecode->function;
    for (uint32_t e = 0; e < lane->events.count; e++) {
        const struct event *event = &lane->events.items[e];
        enum opcode opcode = f->instructions[event->instruction].opcode;
        if (accesses_memory(opcode)) {
            list_place(out, f, event);
            list_number(out, event->value, element_bytes(&f->attributes[event->instruction]));
        } else if (opcode == OP_RET) {
            buffer_printf(out, "ret +%" PRIu64, event->address);
            list_number(out, event->value, 4);
        } else {
            buffer_printf(out, "%s #%016" PRIx64, opcode_table[opcode].name, event->value);
        }
        buffer_puts(out, "\n");
    }
}

void list_summary(struct buffer *out, const struct lane *lane, const double *block_counts)
{
    const struct function *f = lane->bytecode->function;
    buffer_printf(
        out,
        "# seed %" PRIu64 ", inputs %s: %" PRIu64 " instructions run, %.0f%% reached, %u writes\n",
        lane->start.seed, lane->start.seeding->inputs.supplies.count ? "supplied" : "seeded",
        lane->steps, 100 * share_reached(f, block_counts), lane->events.count);
}

void list_traffic(struct buffer *out, const struct machine *machine, const double *block_counts,
                  const char *registers)
{
    const struct function *f = machine->function;
    double words[STEP_KIND_COUNT] = {};
    for (const struct step *step = machine->steps; step < machine->steps + machine->step_count;
         step++)
        words[step->kind] += step->words * block_counts[f->instructions[step->before].block];
    buffer_printf(out, "# in %u %s: %.0f words spilled, %.0f filled, %.0f rematerialised\n",
                  machine->regs_used, registers, words[STEP_SPILL], words[STEP_FILL],
                  words[STEP_REMAT]);
}

bool buffer_content(const struct lane *lane, uint64_t memory, struct bytes *content,
                    struct error *error)
{
    const struct function *f = lane->bytecode->function;
    const uint64_t *memories = lane->bytecode->memories;
    uint64_t size = memory_size(lane->start.seeding, memory, 0);
    bool known = size > 0;
    for (instruction_id i = 0; i < f->instruction_count; i++)
        known |= memories[i] == memory &&
                 opcode_table[f->instructions[i].opcode].flags & OPCODE_ADDRESSES;
    if (!known)
        return fail(error, "the shader uses no buffer with this set and binding");
    for (uint32_t e = 0; e < lane->events.count; e++) {
        const struct event *event = &lane->events.items[e];
        instruction_id i = event->instruction;
        if (memories[i] == memory && accesses_memory(f->instructions[i].opcode) &&
            !event->descriptor)
            size = MAX(size, event->address + element_bytes(&f->attributes[i]));
    }
    if (size > MAX_FILE_BYTES)
        return fail(error, "the buffer has %" PRIu64 " bytes, over the limit of %zu", size,
                    MAX_FILE_BYTES);
    uint8_t *bytes = arena_raw(lane->arena, uint8_t, size + 4);
    for (uint64_t at = 0; at < size; at += 4) {
        uint32_t word = lane_word(lane, (struct word_address){memory, 0, at / 4});
        for (uint32_t byte = 0; byte < 4; byte++)
            bytes[at + byte] = (uint8_t)(word >> 8 * byte);
    }
    *content = (struct bytes){(const char *)bytes, size};
    return true;
}
