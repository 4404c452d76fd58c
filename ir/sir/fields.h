/* The attributes as tables, for the reader and the printer. */
#ifndef IR_SIR_FIELDS_H
#define IR_SIR_FIELDS_H

#include "ir/function.h"

#include <string.h>

struct field {
    const char *name, *words;
};

#define FIELD_ROW(name, words, ...) {#name, words},
static const struct field instruction_fields[] = {INSTRUCTION_ATTRIBUTES(FIELD_ROW)};
static const struct field function_fields[] = {FUNCTION_ATTRIBUTES(FIELD_ROW)};
/* These have one entry for each result, between slashes. */
static const struct field result_fields[] = {{"padding", nullptr},
                                             {"class", "unsaid vector scalar mask"}};
enum { RESULT_PADDING, RESULT_CLASS };

static inline bool is_text_field(const struct field *field)
{
    return field->words && strcmp(field->words, TEXT_ATTRIBUTE) == 0;
}

/* A struct of attributes is a run of 32-bit numbers in the order of its table. */
static inline uint32_t field_get(const void *attributes, size_t row)
{
    uint32_t number;
    memcpy(&number, (const char *)attributes + row * sizeof number, sizeof number);
    return number;
}

static inline void field_set(void *attributes, size_t row, uint32_t number)
{
    memcpy((char *)attributes + row * sizeof number, &number, sizeof number);
}

static inline bool is_name_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '.';
}

#endif
