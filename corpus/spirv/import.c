/* Walks the module's declarations and then one entry point, and hands each instruction to the part
 * that lowers it. Block 0 takes what the declarations compute and initialise. */
#include "corpus/spirv/import.h"

#include "corpus/spirv/lowering.h"
#include "ir/passes/clean_up.h"

#include <ctype.h>
#include <string.h>

static uint32_t choose_entry_point(struct lowering *l, const struct spirv_options *options)
{
    for (uint32_t at = 0; at < l->module.instructions.count; at++) {
        struct spirv_instruction in = l->module.instructions.items[at];
        if (in.opcode != SpvOpEntryPoint || in.count < 4)
            continue;
        const char *name = literal_string(&l->arena, in, 3), *stage = stage_name(in.words[1]);
        if ((options->entry && strcmp(options->entry, name) != 0) ||
            (options->stage && strcmp(options->stage, stage) != 0))
            continue;
        if (in.words[1] == SpvExecutionModelKernel)
            refuse(l, "OpenCL kernels are not supported");
        name = options->name ? options->name : name;
        char *plain = arena_string(&l->arena, *name ? name : "main");
        for (char *c = plain; *c; c++)
            if (!isalnum((unsigned char)*c) && *c != '.')
                *c = '_';
        l->b = builder_on(draft_new(plain));
        l->b.draft->about.stage = draft_text(l->b.draft, stage);
        l->model = in.words[1];
        return in.words[2];
    }
    refuse(l, "it has no entry point%s",
           options->entry || options->stage ? " of that name and stage" : "");
}

static bool lower_annotation(struct lowering *l)
{
    switch (l->in.opcode) {
    case SpvOpString:
    case SpvOpExtInstImport:
        entity_of(l, word(l, 1))->text = literal_string(&l->arena, l->in, 2);
        return true;
    case SpvOpLine: {
        const char *file = entity_of(l, word(l, 1))->text;
        spend(l, file ? strlen(file) / 64 : 0);
        l->b.file = file ? draft_text(l->b.draft, file) : 0;
        l->b.line = word(l, 2);
        return true;
    }
    case SpvOpNoLine:
        l->b.file = l->b.line = 0;
        return true;
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        refuse(l, "decoration groups are not supported");
    case SpvOpNop:
    case SpvOpSourceContinued:
    case SpvOpSource:
    case SpvOpSourceExtension:
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpModuleProcessed:
    case SpvOpExtension:
    case SpvOpCapability:
    case SpvOpMemoryModel:
    case SpvOpEntryPoint:
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpDecorationGroup:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
        return true;
    case SpvOpExtInst: {
        const char *set = entity_of(l, word(l, 3))->text;
        return set && (strncmp(set, "NonSemantic.", strlen("NonSemantic.")) == 0 ||
                       strcmp(set, "OpenCL.DebugInfo.100") == 0 || strcmp(set, "DebugInfo") == 0);
    }
    default:
        return false;
    }
}

/* OpSpecConstantOp holds another instruction, with its opcode after the result. */
static struct spirv_instruction inner_instruction(struct lowering *l)
{
    uint32_t opcode = word(l, 3), count = l->in.count - 1;
    uint32_t *words = arena_copy(&l->arena, l->in.words + 1, count * sizeof *words);
    memcpy(words, l->in.words, 3 * sizeof *words);
    return (struct spirv_instruction){opcode, count, words};
}

static void lower_instruction(struct lowering *l, struct spirv_instruction in)
{
    static bool (*const parts[])(struct lowering *) = {
        lower_composite, lower_arithmetic, lower_pointer, lower_memory, lower_control,
        lower_bits,      lower_glsl,       lower_matrix,  lower_image,  lower_subgroup,
    };
    l->in = in;
    l->result = nullptr;
    if (lower_annotation(l) || lower_type(l))
        return;
    if (in.opcode == SpvOpSpecConstantOp)
        l->in = inner_instruction(l);
    const struct grammar_row *row = grammar_instruction(l->in.opcode);
    if (!row)
        refuse(l, "opcode %u is newer than the SPIR-V grammar of this build", l->in.opcode);
    if (strncmp(row->name, "OpType", strlen("OpType")) == 0)
        refuse(l, "the type is not supported");
    if (l->b.block == NONE && l->in.opcode != SpvOpLabel)
        refuse(l, "it stands outside any block");
    if (row->operands[0] == 't')
        l->result = new_value(l, type_of(l, word(l, 1)));
    size_t part = 0;
    while (part < COUNT_OF(parts) && !parts[part](l))
        part++;
    if (part == COUNT_OF(parts))
        lower_foreign(l, row);
    if (l->result)
        *entity_of(l, word(l, 2)) = *l->result;
    spend(l, l->in.count);
}

/* Lowers the instructions from `at` to the function's end. */
static void lower_body(struct lowering *l, uint32_t at)
{
    const struct spirv_instruction *all = l->module.instructions.items;
    uint32_t end = at;
    for (; end < l->module.instructions.count && all[end].opcode != SpvOpFunctionEnd; end++)
        if (all[end].opcode == SpvOpLabel && all[end].count > 1)
            entity_of(l, all[end].words[1])->block = draft_block(l->b.draft);
    if (end == l->module.instructions.count || l->b.draft->blocks.count == 1 || l->b.block != 0)
        refuse(l, "its entry point is cut off");
    struct operand first = block_operand(1);
    build(&l->b, OP_JMP, (struct attributes){}, 0, &first, 1);
    l->b.block = NONE;
    for (; at < end; at++)
        lower_instruction(l, all[at]);
    complete_phis(l);
}

/* A constant decorated as the built-in overrides the execution mode, and comes after it. */
static void find_workgroup_size(struct lowering *l, uint32_t function, uint32_t declarations)
{
    struct function_attributes *about = &l->b.draft->about;
    uint32_t *size[] = {&about->workgroup_x, &about->workgroup_y, &about->workgroup_z};
    for (uint32_t at = 0; at < declarations; at++) {
        l->in = l->module.instructions.items[at];
        uint32_t opcode = l->in.opcode;
        bool mode = (opcode == SpvOpExecutionMode || opcode == SpvOpExecutionModeId) &&
                    word(l, 1) == function;
        bool built_in =
            (opcode == SpvOpConstantComposite || opcode == SpvOpSpecConstantComposite) &&
            decoration(&l->module, word(l, 2), NONE, SpvDecorationBuiltIn, NONE) ==
                SpvBuiltInWorkgroupSize;
        for (uint32_t axis = 0; axis < 3; axis++)
            if (mode && word(l, 2) == SpvExecutionModeLocalSize)
                *size[axis] = word(l, 3 + axis);
            else if (built_in || (mode && word(l, 2) == SpvExecutionModeLocalSizeId))
                *size[axis] = constant_argument(l, 3 + axis);
    }
}

static void lower_module(struct lowering *l, const struct spirv_options *options)
{
    uint32_t function = choose_entry_point(l, options);
    l->entities = arena_new(&l->arena, struct entity *, l->module.bound);
    l->b.block = draft_block(l->b.draft);
    if (options->defaulted)
        l->b.draft->about.defaulted = draft_text(l->b.draft, options->defaulted);
    const struct spirv_instruction *all = l->module.instructions.items;
    uint32_t at = 0, count = l->module.instructions.count;
    for (; at < count && all[at].opcode != SpvOpFunction; at++)
        lower_instruction(l, all[at]);
    find_workgroup_size(l, function, at);
    l->in = (struct spirv_instruction){};
    while (at < count &&
           (all[at].opcode != SpvOpFunction || literal_number(all[at], 2, 32) != function))
        at++;
    if (at == count)
        refuse(l, "its entry point is cut off");
    lower_body(l, at + 1);
    builder_finish(&l->b);
}

static bool try_lowering(struct lowering *l, const struct spirv_options *options)
{
    if (setjmp(l->refused))
        return false;
    lower_module(l, options);
    return true;
}

/* The size of the variables in this space that the function still accesses. */
static uint32_t bytes_in_use(struct arena *arena, const struct function *f, enum space space,
                             id_array bytes)
{
    bool *counted = arena_new(arena, bool, bytes.count);
    uint64_t total = 0;
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        uint32_t variable = f->attributes[i].binding;
        if (f->attributes[i].space != space || variable >= bytes.count || counted[variable])
            continue;
        counted[variable] = true;
        total += bytes.items[variable];
    }
    return (uint32_t)MIN(total, UINT32_MAX);
}

struct function *spirv_import(struct bytes module, const struct spirv_options *options,
                              struct error *error)
{
    struct lowering l = {.error = error};
    struct function *f = nullptr;
    if (module_read(&l.arena, module, &l.module, error) && try_lowering(&l, options))
        f = draft_finish(l.b.draft, nullptr, error);
    else if (l.b.draft)
        draft_free(l.b.draft);
    if (f) {
        struct ids words = {l.private_words.items, l.private_words.count};
        f = clean_up(f, words, !options->no_value_numbering);
        f->about.private_bytes = bytes_in_use(&l.arena, f, SPACE_PRIVATE, l.private_bytes);
        f->about.shared_bytes = bytes_in_use(&l.arena, f, SPACE_SHARED, l.shared_bytes);
    }
    arena_free(&l.arena);
    return f;
}
