/* What a file's name says of its format and stage, and reading a file from disk or the program. */
#ifndef CORPUS_FORMATS_H
#define CORPUS_FORMATS_H

#include "corpus/inputs.h"

#define BUILT_IN_FOLDER "corpus/shaders/"

enum input_format format_of_name(const char *path);

/* The stage in a name such as a.frag, a.fs or a.frag.glsl, or nullptr. */
const char *stage_of_name(const char *path);
/* glslang's name for the stage that `word` names ("frag", "fs", "fragment"), or nullptr. */
const char *stage_named(const char *word, struct error *error);

bool source_exists(bool built_in, const char *path);
bool source_read(struct arena *arena, bool built_in, const char *path, size_t limit,
                 struct bytes *content, struct error *error);

/* The input's bytes as they are stored; of a `.foz`, its piece's. */
bool input_read(struct arena *arena, const struct input *input, struct bytes *content,
                struct error *error);
/* The name of its sidecar, or nullptr where it has none. */
const char *input_sidecar(struct arena *arena, const struct input *input);

/* Without "." and doubled slashes. `fold_parents` also removes "folder/..", which keeps the meaning
 * only where there are no symbolic links. */
const char *path_normal(struct arena *arena, const char *path, bool fold_parents);

#endif
