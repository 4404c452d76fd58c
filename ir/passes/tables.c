#include "ir/passes/tables.h"

#include "ir/passes/builder.h"
#include "ir/passes/clean_up.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

constexpr int DIGITS = 8;
constexpr int MAX_TABLE_WORDS = 1 << 18; /* in all */

struct table {
    bool varies;
    uint32_t *words, address;
    bool *stored; /* nullptr before the first store */
};

struct extractor {
    struct builder b;
    struct arena *arena;
    struct ids sizes;
    struct table *tables;
    uint32_t room;
};

/* Whether the access is to a variable that may still be a table. */
static bool may_be_table(const struct extractor *e, const struct attributes *memory)
{
    return memory->space == SPACE_PRIVATE && memory->binding < e->sizes.count &&
           !e->tables[memory->binding].varies;
}

/* Whether the store agrees with the variable being a table. */
static bool record_store(struct extractor *e, struct table *table,
                         const struct draft_instruction *store)
{
    uint32_t size = e->sizes.items[store->attributes.binding];
    if (!is_immediate(store->operands[0]) || (!table->stored && size > e->room))
        return false;
    if (!table->stored) {
        e->room -= size;
        table->words = arena_new(e->arena, uint32_t, size);
        table->stored = arena_new(e->arena, bool, size);
    }
    const struct draft_instruction *collect = defined_by(&e->b, store->operands[1], OP_COLLECT);
    const struct operand *parts = collect ? collect->operands : &store->operands[1];
    uint64_t at = (store->operands[0].bits + store->attributes.offset) / 4;
    for (uint32_t p = 0; p < (collect ? collect->operand_count : 1); p++) {
        struct operand part = known(&e->b, parts[p]);
        if (!is_immediate(part))
            return false;
        for (uint32_t w = 0; w < e->b.draft->values.items[parts[p].id].width;
             w++, at++, part.bits >>= 32) {
            if (at >= size || (table->stored[at] && table->words[at] != (uint32_t)part.bits))
                return false;
            table->stored[at] = true;
            table->words[at] = (uint32_t)part.bits;
        }
    }
    return true;
}

/* Gives each table its address, and equal tables the same. Returns their text. */
static struct bytes lay_out(struct extractor *e)
{
    struct buffer text = {.arena = e->arena};
    struct interner contents = {.arena = e->arena};
    uint32_t *addresses = arena_ids(e->arena, e->sizes.count); /* of each content */
    for (uint32_t t = 0; t < e->sizes.count; t++) {
        struct table *table = &e->tables[t];
        table->varies |= !table->stored;
        if (table->varies)
            continue;
        uint32_t number = intern(&contents, table->words, sizeof *table->words * e->sizes.items[t]);
        if (addresses[number] == NONE) {
            addresses[number] = (uint32_t)(text.size / DIGITS * 4);
            for (uint32_t w = 0; w < e->sizes.items[t]; w++)
                buffer_printf(&text, "%08x", table->words[w]);
        }
        table->address = addresses[number];
    }
    return buffer_bytes(&text);
}

static void redirect_accesses(struct extractor *e, const struct function *f)
{
    for_each_block (block, f) {
        builder_reopen(&e->b, block);
        for_each_instruction (i, f, block) {
            struct attributes *memory = &e->b.draft->instructions.items[i].attributes;
            if (may_be_table(e, memory)) {
                if (f->instructions[i].opcode == OP_STORE)
                    continue;
                memory->space = SPACE_CONSTANT;
                memory->offset += e->tables[memory->binding].address;
                memory->binding = 0;
            }
            builder_keep(&e->b, i);
        }
    }
}

struct function *extract_tables(struct function *f, struct ids words)
{
    instruction_id first = 0;
    while (first < f->instruction_count && f->attributes[first].space != SPACE_PRIVATE)
        first++;
    if (first == f->instruction_count)
        return f;
    struct draft *draft = draft_from(f);
    struct extractor e = {builder_on(draft), &draft->arena, words,
                          arena_new(&draft->arena, struct table, words.count), MAX_TABLE_WORDS};
    for (instruction_id i = first; i < f->instruction_count; i++) {
        const struct draft_instruction *access = &draft->instructions.items[i];
        if (access->opcode == OP_LOAD || !may_be_table(&e, &access->attributes))
            continue;
        struct table *table = &e.tables[access->attributes.binding];
        table->varies = access->opcode != OP_STORE || !record_store(&e, table, access);
    }
    struct bytes text = lay_out(&e);
    if (text.size > 0)
        draft->about.constants = draft_text(draft, text.data);
    redirect_accesses(&e, f);
    return remove_dead_code(replace_function(f, draft));
}

uint32_t constant_word(const struct function *f, uint64_t index)
{
    const char *text = f->texts[f->about.constants];
    if (index >= MAX_TABLE_WORDS || strnlen(text, (index + 1) * DIGITS) < (index + 1) * DIGITS)
        return 0;
    char digits[DIGITS + 1] = {};
    memcpy(digits, text + index * DIGITS, DIGITS);
    return (uint32_t)strtoul(digits, nullptr, 16);
}
