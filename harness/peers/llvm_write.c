/* Value n is %vn and block n is %bn. Nothing of the user's text goes into the module. */
#include "harness/peers/llvm.h"

#include "harness/peers/llvm_command.h"

#include <assert.h>
#include <math.h>

/* A branch's weights sum to about this, which is the resolution of LLVM's probabilities. */
constexpr double WEIGHT_SUM = 2147483648.0;

string_array llc_command(struct arena *arena, uint32_t regs)
{
    string_array command = text_split(arena,
                                      LLC " -O2 -mtriple=riscv64 -disable-cgp -disable-lsr "
                                          "-disable-early-taildup -pass-remarks-missed=regalloc "
                                          "-time-passes",
                                      " ");
    if (regs == LLVM_MAX_REGS)
        return command;
    /* RISC-V can allocate x5 to x31, and x1. */
    struct buffer reserved = {.arena = arena};
    buffer_puts(&reserved, "-mattr=+reserve-x1");
    for (uint32_t reg = 5 + regs; reg < 32; reg++)
        buffer_printf(&reserved, ",+reserve-x%u", reg);
    array_push(arena, &command, buffer_bytes(&reserved).data);
    return command;
}

static void write_result_type(struct buffer *out, uint32_t results)
{
    if (results < 2) {
        buffer_puts(out, results ? "i64" : "void");
        return;
    }
    for (uint32_t at = 0; at < results; at++)
        buffer_puts(out, at ? ", i64" : "{i64");
    buffer_puts(out, "}");
}

static void write_assembly(struct buffer *out, const struct function *f, instruction_id i)
{
    uint32_t results = result_count(f, i);
    struct ids uses = uses_of(f, i);
    buffer_puts(out, "  ");
    if (results > 0)
        buffer_printf(out, "%%%c%u = ", results == 1 ? 'v' : 'r', f->instructions[i].first_result);
    buffer_puts(out, "call ");
    write_result_type(out, results);
    buffer_puts(out, " asm sideeffect \"\", \"");
    const char *written = f->instructions[i].early_clobber ? "=&r" : "=r";
    for (uint32_t at = 0; at < results + uses.count; at++)
        buffer_printf(out, "%s%s", at ? "," : "", at < results ? written : "r");
    buffer_puts(out, "\"(");
    for (uint32_t at = 0; at < uses.count; at++)
        buffer_printf(out, "%si64 %%v%u", at ? ", " : "", uses.items[at]);
    buffer_puts(out, ")\n");
    for (uint32_t at = 0; results > 1 && at < results; at++) {
        value_id first = f->instructions[i].first_result;
        buffer_printf(out, "  %%v%u = extractvalue ", first + at);
        write_result_type(out, results);
        buffer_printf(out, " %%r%u, %u\n", first, at);
    }
}

static void write_phi(struct buffer *out, const struct function *f, instruction_id phi)
{
    struct ids from = predecessors_of(f, f->instructions[phi].block);
    buffer_printf(out, "  %%v%u = phi i64", phi_result(f, phi));
    for (uint32_t at = 0; at < from.count; at++)
        buffer_printf(out, "%s [%%v%u, %%b%u]", at ? "," : "", uses_of(f, phi).items[at],
                      from.items[at]);
    buffer_puts(out, "\n");
}

/* No edge is critical, so an edge out of a branch is as frequent as the block that it leads to. */
static void write_weights(struct buffer *out, const struct function *f, struct ids successors)
{
    double sum = 0;
    for_each_id (block, successors)
        sum += f->blocks[block].frequency;
    buffer_puts(out, ", !prof !{!\"branch_weights\"");
    for_each_id (block, successors) {
        double share = sum > 0 ? f->blocks[block].frequency / sum : 0;
        buffer_printf(out, ", i32 %.0f", fmax(1, share * WEIGHT_SUM));
    }
    buffer_puts(out, "}\n");
}

/* A `switch` would become a tree of comparisons with constants in registers. An indirect branch is
 * one instruction that reads one register, or none where its address is undefined. */
static void write_branch(struct buffer *out, const struct function *f, block_id block)
{
    struct ids uses = uses_of(f, f->blocks[block].terminator), next = successors_of(f, block);
    if (uses.count == 1 && next.count == 2) {
        buffer_printf(out, "  %%c%u = icmp ne i64 %%v%u, 0\n", block, uses.items[0]);
        buffer_printf(out, "  br i1 %%c%u, label %%b%u, label %%b%u", block, next.items[0],
                      next.items[1]);
    } else {
        if (uses.count == 0)
            buffer_puts(out, "  indirectbr i8* undef, [");
        else
            buffer_printf(out, "  %%c%u = inttoptr i64 %%v%u to i8*\n  indirectbr i8* %%c%u, [",
                          block, uses.items[0], block);
        for (uint32_t at = 0; at < next.count; at++)
            buffer_printf(out, "%slabel %%b%u", at ? ", " : "", next.items[at]);
        buffer_puts(out, "]");
    }
    write_weights(out, f, next);
}

static void write_block(struct buffer *out, const struct function *f, block_id block)
{
    struct ids next = successors_of(f, block);
    buffer_printf(out, "b%u:\n", block);
    for_each_phi (phi, f, block)
        write_phi(out, f, phi);
    for_each_non_phi (i, f, block)
        if (i != f->blocks[block].terminator || (next.count < 2 && uses_of(f, i).count > 0))
            write_assembly(out, f, i);
    if (next.count == 0)
        buffer_puts(out, "  ret void\n");
    else if (next.count == 1)
        buffer_printf(out, "  br label %%b%u\n", next.items[0]);
    else
        write_branch(out, f, block);
}

void llvm_write(struct buffer *out, const struct function *f, uint32_t regs)
{
    assert(regs >= 1 && regs <= LLVM_MAX_REGS);
    for (value_id value = 0; value < f->value_count; value++)
        assert(width_of(f, value) == 1 && "the caller takes wide values apart");
    struct arena scratch = {};
    string_array command = llc_command(&scratch, regs);
    buffer_printf(out, "; To allocate %u registers, give this file to:\n;", regs);
    for (uint32_t at = 0; at < command.count; at++)
        buffer_printf(out, " %s", command.items[at]);
    buffer_puts(out, " -filetype=null\n\ndefine void @shader() nounwind {\n");
    for_each_block (block, f)
        write_block(out, f, block);
    buffer_puts(out, "}\n");
    arena_free(&scratch);
}
