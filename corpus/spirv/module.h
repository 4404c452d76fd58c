/* A SPIR-V module as a list of instructions, with its decorations. */
#ifndef CORPUS_SPIRV_MODULE_H
#define CORPUS_SPIRV_MODULE_H

#include "util/error.h"
#include "util/interner.h"
#include "util/text.h"

#include <spirv/unified1/spirv.h>

/* The specification's own limit. */
constexpr int MAX_SPIRV_IDS = 4194303;
constexpr int SPIRV_HEADER_WORDS = 5;

struct spirv_instruction {
    uint32_t opcode;
    uint32_t count; /* of its words, with the first, which holds the opcode */
    const uint32_t *words;
};

struct module {
    const uint32_t *header;
    uint32_t bound; /* all ids are below it */
    ARRAY(struct spirv_instruction) instructions;
    struct interner decoration_keys;
    id_array decoration_values;
};

/* Checks the header and the word counts, and no more. */
bool module_read(struct arena *arena, struct bytes bytes, struct module *module,
                 struct error *error);

/* The first literal of a decoration, 0 if it has none, or `absent`. `member` is NONE for the id
 * itself. */
uint32_t decoration(const struct module *module, uint32_t id, uint32_t member, SpvDecoration kind,
                    uint32_t absent);

static inline bool is_decorated(const struct module *module, uint32_t id, uint32_t member,
                                SpvDecoration kind)
{
    return decoration(module, id, member, kind, NONE) != NONE;
}

/* The string that starts at word `at`; empty if the instruction ends before it. */
NEVER_NULL const char *literal_string(struct arena *arena, struct spirv_instruction instruction,
                                      uint32_t at);
/* The number of `bits` bits that starts at word `at`, with zeros above it. */
uint64_t literal_number(struct spirv_instruction instruction, uint32_t at, unsigned bits);

/* glslang's name for an execution model. */
NEVER_NULL const char *stage_name(uint32_t model);

#endif
