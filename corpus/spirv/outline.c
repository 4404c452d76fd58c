#include "corpus/spirv/import.h"
#include "corpus/spirv/module.h"

/* What the instructions before a constant have said about an id. */
struct known_id {
    const char *name;
    enum spirv_number kind;
    uint32_t bits;
};

struct outliner {
    struct arena *arena;
    struct module module;
    struct interner ids;
    ARRAY(struct known_id) known;
};

static struct known_id *about(struct outliner *o, uint32_t id)
{
    uint32_t number = intern(&o->ids, &id, sizeof id);
    if (number == o->known.count)
        array_push(o->arena, &o->known, (struct known_id){nullptr, SPIRV_BOOLEAN, 1});
    return &o->known.items[number];
}

static void add_constant(struct outliner *o, struct spirv_instruction in,
                         struct spirv_outline *outline)
{
    uint32_t id = decoration(&o->module, in.words[2], NONE, SpvDecorationSpecId, NONE);
    if (id == NONE)
        return;
    struct known_id type = *about(o, in.words[1]);
    struct spirv_constant constant = {id, about(o, in.words[2])->name, type.kind, type.bits};
    array_push(o->arena, &outline->constants, constant);
}

static void note_type(struct outliner *o, struct spirv_instruction in)
{
    struct known_id *type = about(o, in.words[1]);
    type->bits = in.words[2];
    if (in.opcode == SpvOpTypeFloat)
        type->kind = SPIRV_FLOAT;
    else
        type->kind = literal_number(in, 3, 32) ? SPIRV_SIGNED : SPIRV_UNSIGNED;
}

bool spirv_outline(struct arena *arena, struct bytes module, struct spirv_outline *outline,
                   struct error *error)
{
    struct outliner o = {.arena = arena, .ids.arena = arena};
    *outline = (struct spirv_outline){};
    if (!module_read(arena, module, &o.module, error))
        return false;
    for (uint32_t at = 0; at < o.module.instructions.count; at++) {
        struct spirv_instruction in = o.module.instructions.items[at];
        switch (in.count < 3 ? SpvOpNop : in.opcode) {
        case SpvOpEntryPoint:
            array_push(
                arena, &outline->entry_points,
                (struct spirv_entry_point){literal_string(arena, in, 3), stage_name(in.words[1])});
            break;
        case SpvOpName:
            about(&o, in.words[1])->name = literal_string(arena, in, 2);
            break;
        case SpvOpTypeInt:
        case SpvOpTypeFloat:
            note_type(&o, in);
            break;
        case SpvOpSpecConstant:
        case SpvOpSpecConstantTrue:
        case SpvOpSpecConstantFalse:
            add_constant(&o, in, outline);
            break;
        default:
            break;
        }
    }
    return true;
}
