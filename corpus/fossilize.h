/* Fossilize archives (`.foz`): a header, then records, some of which are shader modules. */
#ifndef CORPUS_FOSSILIZE_H
#define CORPUS_FOSSILIZE_H

#include "corpus/inputs.h"

struct fossil_record {
    char hash[17];
    bool is_module;
    uint32_t stored_size, flags, checksum, inflated_size;
    const char *payload;
};

/* Adds the archive to `pieces` as runs of records with a few modules each, reading only the
 * records' headers; or as one input with a problem. A cut-off last record is ignored. */
void fossilize_split(struct arena *arena, struct input archive, input_array *pieces);

bool fossilize_read(struct arena *arena, const struct input *piece, struct bytes *records,
                    struct error *error);

/* Takes the first record off `records`. False where no whole one is left. */
bool fossilize_next(struct bytes *records, struct fossil_record *record);

/* The SPIR-V of a module's record. The message does not name the file. */
bool fossilize_module(struct arena *arena, const struct fossil_record *record, struct bytes *module,
                      struct error *error);

#endif
