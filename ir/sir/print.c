#include "ir/sir.h"

#include "ir/sir/fields.h"
#include "util/bitset.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Most of a function's text is numbers, for which printf is several times slower. */
static void print_number(struct buffer *out, uint64_t number)
{
    char digits[20];
    size_t at = sizeof digits;
    do
        digits[--at] = (char)('0' + number % 10);
    while (number /= 10);
    buffer_append(out, digits + at, sizeof digits - at);
}

static void print_text(struct buffer *out, const char *text)
{
    const char *c = text + (*text == '@');
    while (is_name_letter(*c))
        c++;
    if (*text && !*c) {
        buffer_puts(out, text);
        return;
    }
    buffer_puts(out, "\"");
    for (c = text; *c; c++) {
        if ((unsigned char)*c < ' ' || *c == '"' || *c == '\\')
            buffer_printf(out, "\\%02x", (unsigned char)*c);
        else
            buffer_append(out, c, 1);
    }
    buffer_puts(out, "\"");
}

static void print_field(struct buffer *out, const struct function *f, const struct field *field,
                        uint32_t number)
{
    if (is_text_field(field)) {
        print_text(out, f->texts[number]);
    } else if (field->words) {
        const char *word = field->words;
        for (; number; number--)
            word += strcspn(word, " ") + 1;
        buffer_append(out, word, strcspn(word, " "));
    } else {
        print_number(out, number);
    }
}

static void print_value(struct buffer *out, const struct function *f, value_id value)
{
    buffer_puts(out, "%");
    if (f->value_names[value])
        buffer_puts(out, f->value_names[value]);
    else
        print_number(out, value);
}

static void print_float(struct buffer *out, uint64_t bits)
{
    float number;
    memcpy(&number, &(uint32_t){(uint32_t)bits}, sizeof number);
    if (bits > UINT32_MAX || !isfinite(number)) {
        buffer_printf(out, "0x%" PRIx64, bits);
        return;
    }
    char text[32];
    for (int digits = 6; digits <= 9; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtof(text, nullptr) == number)
            break;
    }
    buffer_printf(out, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

void sir_print_operand(struct buffer *out, const struct function *f, instruction_id i,
                       struct operand operand)
{
    bool floating = opcode_table[f->instructions[i].opcode].flags & OPCODE_FLOAT_OPERANDS;
    uint32_t size = f->attributes[i].bits;
    if (operand.kind == OPERAND_VALUE)
        print_value(out, f, operand.id);
    else if (operand.kind == OPERAND_BLOCK)
        buffer_printf(out, "@%s", block_name(f, operand.id));
    else if (operand.id)
        buffer_puts(out, f->texts[operand.id]);
    else if (floating && (size == 0 || size == 32))
        print_float(out, operand.bits);
    else if (floating || operand.bits >= 1 << 24)
        buffer_printf(out, "0x%" PRIx64, operand.bits);
    else
        print_number(out, operand.bits);
}

static uint32_t result_field(const struct function *f, value_id value, size_t row)
{
    return row == RESULT_PADDING ? f->values[value].padding : f->values[value].register_class;
}

static void print_key(struct buffer *out, const struct field *field)
{
    buffer_puts(out, " ");
    buffer_puts(out, field->name);
    buffer_puts(out, "=");
}

void sir_print_attributes(struct buffer *out, const struct function *f, instruction_id i)
{
    for (size_t row = 0; row < COUNT_OF(instruction_fields); row++) {
        if (field_get(&f->attributes[i], row)) {
            print_key(out, &instruction_fields[row]);
            print_field(out, f, &instruction_fields[row], field_get(&f->attributes[i], row));
        }
    }
    for (size_t row = 0; row < COUNT_OF(result_fields); row++) {
        bool any = false;
        for_each_result (value, f, i)
            any = any || result_field(f, value, row);
        if (!any)
            continue;
        print_key(out, &result_fields[row]);
        for_each_result (value, f, i) {
            buffer_puts(out, value == f->instructions[i].first_result ? "" : "/");
            print_field(out, f, &result_fields[row], result_field(f, value, row));
        }
    }
}

void sir_print_instruction(struct buffer *out, const struct function *f, const struct plan *plan,
                           instruction_id i)
{
    for_each_result (value, f, i) {
        print_value(out, f, value);
        if (width_of(f, value) != 1) {
            buffer_puts(out, ":");
            print_number(out, width_of(f, value));
        }
        buffer_puts(out, value + 1 < f->instructions[i + 1].first_result ? ", " : " = ");
    }
    bool in_memory = plan && is_phi(f, i) && bitset_has(plan->memory_phis, phi_result(f, i));
    buffer_puts(out, in_memory ? "memphi" : opcode_table[f->instructions[i].opcode].name);
    struct operands operands = operands_of(f, i);
    for (uint32_t at = 0; at < operands.count; at++) {
        buffer_puts(out, at == 0 || (is_phi(f, i) && at % 2) ? " " : ", ");
        sir_print_operand(out, f, i, operands.items[at]);
    }
    sir_print_attributes(out, f, i);
}

void sir_print(struct buffer *out, const struct function *f, const struct plan *plan,
               enum sir_frequencies frequencies)
{
    buffer_puts(out, "function ");
    print_text(out, f->name);
    buffer_puts(out, " {\n");
    for (size_t row = 0; row < COUNT_OF(function_fields); row++) {
        if (field_get(&f->about, row)) {
            buffer_printf(out, ".%s ", function_fields[row].name);
            print_field(out, f, &function_fields[row], field_get(&f->about, row));
            buffer_puts(out, "\n");
        }
    }
    uint32_t edit = 0;
    for_each_block (block, f) {
        buffer_printf(out, "@%s", block_name(f, block));
        if (frequencies == SIR_ALL_FREQUENCIES || f->blocks[block].frequency_given) {
            buffer_puts(out, " freq=");
            buffer_real(out, f->blocks[block].frequency);
        }
        for_each_instruction (i, f, block) {
            for (; plan && edit < plan->edits.count && plan->edits.items[edit].before == i;
                 edit++) {
                buffer_printf(out, "\n    %s ", edit_names[plan->edits.items[edit].kind]);
                print_value(out, f, plan->edits.items[edit].value);
            }
            buffer_puts(out, "\n    ");
            sir_print_instruction(out, f, plan, i);
        }
        buffer_puts(out, "\n");
    }
    buffer_puts(out, "}\n");
}

uint32_t sir_line_of(const struct function *f, const struct plan *plan, instruction_id i,
                     uint32_t edit)
{
    uint32_t heading = 1, labels = f->instructions[i].block + 1;
    for (size_t row = 0; row < COUNT_OF(function_fields); row++)
        heading += field_get(&f->about, row) != 0;
    if (edit == NONE)
        edit = plan ? plan_first_edit(plan, i + 1) : 0;
    return heading + labels + i + edit + 1;
}
