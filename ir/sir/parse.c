#include "ir/sir/parse.h"

#include "ir/evaluate.h"
#include "ir/sir/fields.h"
#include "ir/sir/tokens.h"
#include "util/file.h"

#include <stdlib.h>
#include <strings.h>

struct parser {
    struct arena *arena;
    struct tokenizer in;
    const struct token *next, *end; /* the rest of the line */
    struct error *error;
    struct draft *draft;
    struct written_plan *plan;
    struct interner opcodes, values;
    /* Blocks are numbered by first mention while reading, and by their labels in the end. */
    struct interner labels;
    id_array labelled, first_mention;
    id_array results;
    ARRAY(struct operand) operands;
};

#define refuse(p, ...) fail_at((p)->error, (p)->in.path, (p)->in.line, __VA_ARGS__)
/* Puts the place before a cause that is already in the error. */
#define locate(p) refuse(p, "%s", (p)->error->message)

static bool starts_with(const struct parser *p, char letter)
{
    return p->next < p->end && !p->next->quoted && p->next->text[0] == letter;
}

static bool accept(struct parser *p, const char *word)
{
    bool found = p->next < p->end && !p->next->quoted && strcasecmp(p->next->text, word) == 0;
    p->next += found;
    return found;
}

static bool expected(struct parser *p, const char *what)
{
    if (p->next == p->end)
        return refuse(p, "expected %s at the end of the line", what);
    return refuse(p, "expected %s, not '%.80s'", what, p->next->text);
}

static bool end_line(struct parser *p)
{
    return p->next == p->end || expected(p, "the end of the line");
}

static bool next_line(struct parser *p)
{
    if (!next_tokens(&p->in, p->error))
        return false;
    p->next = p->end = p->in.tokens.items;
    if (p->next)
        p->end += p->in.tokens.count;
    return true;
}

/* Takes a `%name` or `@name`, up to a colon, and numbers it. */
static bool take_name(struct parser *p, struct interner *names, uint32_t *number, const char **rest)
{
    const char *name = p->next->text + 1, *c = name;
    while (is_name_letter(*c))
        c++;
    if (c == name || (*c && !(rest && *c == ':')))
        return expected(p, "a name of letters, digits, '_' and '.'");
    *number = intern(names, name, (size_t)(c - name));
    if (rest)
        *rest = c;
    p->next++;
    return true;
}

static bool take_value(struct parser *p, value_id *value, const char **rest)
{
    if (!starts_with(p, '%'))
        return expected(p, "a %value");
    if (!take_name(p, &p->values, value, rest))
        return false;
    if (*value == p->draft->values.count) {
        draft_value(p->draft, 1);
        array_last(&p->draft->values).name = p->values.keys.items[*value].bytes;
    }
    return true;
}

static bool take_label(struct parser *p, uint32_t *label)
{
    if (!take_name(p, &p->labels, label, nullptr))
        return false;
    if (*label == p->labelled.count) {
        array_push(p->arena, &p->labelled, NONE);
        array_push(p->arena, &p->first_mention, p->in.line);
    }
    return true;
}

static bool parse_field(struct parser *p, const struct field *field, const char *text,
                        uint32_t *number)
{
    if (is_text_field(field)) {
        *number = draft_text(p->draft, text);
    } else if (field->words) {
        struct arena scratch = {};
        *number = names_find(names_listed(text_split(&scratch, field->words, " ")), field->name,
                             text, p->error);
        arena_free(&scratch);
        return *number != NONE || locate(p);
    } else {
        uint64_t parsed;
        if (!parse_unsigned(text, 0, UINT32_MAX, &parsed))
            return refuse(p, "%s takes a whole number below 2^32, not '%.80s'", field->name, text);
        *number = (uint32_t)parsed;
    }
    return true;
}

static bool take_field(struct parser *p, const char *key, const struct field *fields, size_t count,
                       void *attributes)
{
    uint32_t row = names_find(NAMES_IN(fields, count, name), "attribute", key, p->error), number;
    if (row == NONE)
        return locate(p);
    if (p->next == p->end)
        return expected(p, "the attribute's value");
    if (!parse_field(p, &fields[row], p->next++->text, &number))
        return false;
    field_set(attributes, row, number);
    return true;
}

static bool take_result_field(struct parser *p, uint32_t row)
{
    string_array parts = text_split(p->arena, p->next < p->end ? p->next->text : "", "/");
    if (!parts.count || parts.count != p->results.count)
        return expected(p, "one entry for each result, between slashes");
    p->next++;
    for (uint32_t at = 0, number; at < parts.count; at++) {
        struct draft_value *value = &p->draft->values.items[p->results.items[at]];
        if (!parse_field(p, &result_fields[row], parts.items[at], &number))
            return false;
        if (row == RESULT_CLASS)
            value->register_class = (uint8_t)number;
        else if (number < value->width)
            value->padding = (uint16_t)number;
        else
            return refuse(p, "the padding of %%%s must be less than its width", value->name);
    }
    return true;
}

static bool at_attribute(const struct parser *p)
{
    return p->end - p->next > 1 && !p->next[1].quoted && p->next[1].text[0] == '=';
}

static bool take_attributes(struct parser *p, struct attributes *attributes)
{
    while (at_attribute(p)) {
        const char *key = p->next->text;
        uint32_t row =
            names_find(NAMES_IN(result_fields, COUNT_OF(result_fields), name), "", key, nullptr);
        p->next += 2;
        if (row != NONE
                ? !take_result_field(p, row)
                : !take_field(p, key, instruction_fields, COUNT_OF(instruction_fields), attributes))
            return false;
    }
    uint32_t bits = attributes->bits;
    if (bits > 1 && bits != 8 && bits != 16 && bits != 32 && bits != 64)
        return refuse(p, "bits must be 1, 8, 16, 32 or 64");
    return end_line(p);
}

/* Hexadecimal is raw bits. A word that is no number stands for its own hash. */
static uint64_t immediate_bits(const char *text, bool floating, uint32_t size)
{
    char *end;
    bool negative = text[0] == '-', hexadecimal = strncasecmp(text + negative, "0x", 2) == 0;
    uint64_t bits = strtoull(text, &end, hexadecimal ? 16 : 10);
    if (end != text && !*end && (hexadecimal || !floating))
        return negative ? bits & low_bits(size) : bits;
    double number = size == 32 ? strtof(text, &end) : strtod(text, &end);
    if (end != text && !*end)
        return float_to_bits(number, MAX(size, 16U));
    uint32_t hash = 0;
    for (; *text; text++)
        hash = hash * 31 + (unsigned char)*text;
    return hash;
}

static void read_immediates(struct parser *p, struct draft_instruction *instruction)
{
    const struct draft *draft = p->draft;
    bool floating = opcode_table[instruction->opcode].flags & OPCODE_FLOAT_OPERANDS;
    bool wide = instruction->opcode == OP_CONST && instruction->result_count &&
                draft->values.items[instruction->results[0]].width > 1;
    uint32_t size = instruction->attributes.bits ? instruction->attributes.bits : wide ? 64 : 32;
    for (uint32_t at = 0; at < instruction->operand_count; at++) {
        struct operand *operand = &instruction->operands[at];
        if (operand->kind == OPERAND_IMMEDIATE)
            operand->bits =
                immediate_bits(draft->texts.keys.items[operand->id].bytes, floating, size);
    }
}

static bool take_results(struct parser *p)
{
    p->results.count = 0;
    while (starts_with(p, '%')) {
        value_id value = NONE;
        const char *rest = "";
        uint64_t width = 1;
        if (!take_value(p, &value, &rest))
            return false;
        if (*rest && !parse_unsigned(rest + 1, 1, MAX_WIDTH, &width))
            return refuse(p, "a width must be from 1 to %d words, not '%.80s'", MAX_WIDTH,
                          rest + 1);
        p->draft->values.items[value].width = (uint16_t)width;
        array_push(p->arena, &p->results, value);
    }
    return !p->results.count || accept(p, "=") || expected(p, "'=' after the results");
}

static bool take_operands(struct parser *p)
{
    p->operands.count = 0;
    while (p->next < p->end && !at_attribute(p)) {
        struct operand operand = {.kind = starts_with(p, '%')   ? OPERAND_VALUE
                                          : starts_with(p, '@') ? OPERAND_BLOCK
                                                                : OPERAND_IMMEDIATE};
        if (operand.kind != OPERAND_IMMEDIATE) {
            if (!(operand.kind == OPERAND_VALUE ? take_value(p, &operand.id, nullptr)
                                                : take_label(p, &operand.id)))
                return false;
        } else if (p->next->quoted || strpbrk(p->next->text, "={}%@")) {
            /* As an immediate, `[%p]` would silently take no register. */
            return expected(p, "a %value, a @block or an immediate");
        } else {
            operand.id = draft_text(p->draft, p->next++->text);
        }
        array_push(p->arena, &p->operands, operand);
    }
    return true;
}

static bool refuse_plan(struct parser *p)
{
    return refuse(p, "'%s' belongs to a plan; expected a function without edits", p->next[-1].text);
}

static bool take_opcode(struct parser *p, uint32_t *opcode)
{
    if (accept(p, "memphi")) {
        if (!p->plan)
            return refuse_plan(p);
        array_push(p->arena, &p->plan->memory_phis, p->draft->instructions.count);
        *opcode = OP_PHI;
        return true;
    }
    if (p->next == p->end)
        return expected(p, "an opcode");
    const struct token *word = p->next++;
    *opcode = interner_find(&p->opcodes, word->text, word->length);
    if (*opcode == NONE)
        *opcode =
            names_find(NAMES_IN(opcode_table, OPCODE_COUNT, name), "opcode", word->text, p->error);
    return *opcode != NONE || locate(p);
}

static bool parse_instruction(struct parser *p)
{
    struct draft *draft = p->draft;
    uint32_t opcode = NONE;
    if (draft->instructions.count == MAX_INSTRUCTIONS)
        return refuse(p, "more than the limit of %d instructions", MAX_INSTRUCTIONS);
    if (!take_results(p) || !take_opcode(p, &opcode) || !take_operands(p))
        return false;
    draft_add(draft, draft->blocks.count - 1, (enum opcode)opcode, p->results.items,
              p->results.count, p->operands.items, p->operands.count);
    struct draft_instruction *instruction = &array_last(&draft->instructions);
    instruction->text_line = p->in.line;
    if (p->plan)
        array_push(p->arena, &p->plan->instruction_lines, p->in.line);
    if (!take_attributes(p, &instruction->attributes))
        return false;
    read_immediates(p, instruction);
    return true;
}

static bool parse_edit(struct parser *p, uint32_t kind)
{
    struct edit edit = {p->draft->instructions.count, NONE, kind};
    if (!p->plan)
        return refuse_plan(p);
    if (!take_value(p, &edit.value, nullptr) || !end_line(p))
        return false;
    const id_array *listed = &array_last(&p->draft->blocks).instructions;
    if (listed->count &&
        opcode_table[array_last(&p->draft->instructions).opcode].flags & OPCODE_TERMINATOR)
        return refuse(p, "an edit must come before the terminator of @%s",
                      array_last(&p->draft->blocks).name);
    array_push(p->arena, &p->plan->edits, edit);
    array_push(p->arena, &p->plan->edit_lines, p->in.line);
    return true;
}

static bool parse_label(struct parser *p)
{
    uint32_t label;
    if (!take_label(p, &label))
        return false;
    const char *name = p->labels.keys.items[label].bytes;
    if (p->labelled.items[label] != NONE)
        return refuse(p, "@%s is defined a second time", name);
    p->labelled.items[label] = draft_block(p->draft);
    struct draft_block *block = &array_last(&p->draft->blocks);
    *block = (struct draft_block){.name = name, .text_line = p->in.line};
    if (p->next == p->end)
        return true;
    if (!accept(p, "freq") || !accept(p, "="))
        return expected(p, "'freq=' or the end of the line");
    if (p->end - p->next > 1)
        return refuse(p, "freq takes one number, with a decimal point and no comma");
    if (p->next == p->end || !parse_real(p->next->text, &block->frequency) ||
        block->frequency < 0 || block->frequency > MAX_GIVEN_FREQUENCY)
        return expected(p, "a frequency from 0 to 1e150");
    block->frequency += 0.0; /* no negative zero */
    return block->frequency_given = true;
}

static bool parse_body_line(struct parser *p)
{
    if (starts_with(p, '@'))
        return parse_label(p);
    if (starts_with(p, '.')) {
        const char *key = p->next++->text + 1;
        return take_field(p, key, function_fields, COUNT_OF(function_fields), &p->draft->about) &&
               end_line(p);
    }
    if (!p->draft->blocks.count)
        return expected(p, "the first block's @label");
    for (uint32_t kind = 0; !starts_with(p, '%') && kind < EDIT_KIND_COUNT; kind++)
        if (accept(p, edit_names[kind]))
            return parse_edit(p, kind);
    return parse_instruction(p);
}

static bool resolve_labels(struct parser *p)
{
    for (uint32_t label = 0; label < p->labelled.count; label++)
        if (p->labelled.items[label] == NONE)
            return fail_at(p->error, p->in.path, p->first_mention.items[label],
                           "there is no block @%s", p->labels.keys.items[label].bytes);
    for (uint32_t i = 0; i < p->draft->instructions.count; i++) {
        struct draft_instruction *instruction = &p->draft->instructions.items[i];
        for (uint32_t at = 0; at < instruction->operand_count; at++)
            if (instruction->operands[at].kind == OPERAND_BLOCK)
                instruction->operands[at].id = p->labelled.items[instruction->operands[at].id];
    }
    return true;
}

static bool parse_function(struct parser *p)
{
    if (!next_line(p))
        return false;
    if (p->next == p->end)
        return refuse(p, "there is no function in this file");
    if (!accept(p, "function") || p->next == p->end || starts_with(p, '{'))
        return expected(p, "'function NAME {'");
    p->draft->name = arena_string(&p->draft->arena, p->next++->text);
    if (p->next == p->end && !next_line(p))
        return false;
    if (!(accept(p, "{") || expected(p, "'{'")) || !end_line(p) || !next_line(p))
        return false;
    while (!accept(p, "}")) {
        if (p->next == p->end)
            return refuse(p, "the file ends before the function's '}'");
        if (!parse_body_line(p) || !next_line(p))
            return false;
    }
    if (!end_line(p) || !next_line(p))
        return false;
    if (p->next != p->end)
        return refuse(p, "a file holds one function, and this is after its '}'");
    return resolve_labels(p);
}

struct draft *sir_parse(struct arena *arena, const char *path, struct bytes text,
                        struct written_plan *plan, struct error *error)
{
    if (!text_clean(arena, path, text, &text, error))
        return nullptr;
    struct draft *draft = draft_new("");
    draft->path = path;
    struct parser p = {.arena = arena,
                       .in = {.arena = arena, .path = path, .next = text.data},
                       .error = error,
                       .draft = draft,
                       .plan = plan,
                       .opcodes.arena = arena,
                       .values.arena = &draft->arena,
                       .labels.arena = &draft->arena};
    for (size_t opcode = 0; opcode < OPCODE_COUNT; opcode++)
        intern(&p.opcodes, opcode_table[opcode].name, strlen(opcode_table[opcode].name));
    if (parse_function(&p))
        return draft;
    draft_free(draft);
    return nullptr;
}
