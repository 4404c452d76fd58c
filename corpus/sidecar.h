/* The sidecar: the INI file NAME.EXT.ini beside a shader. */
#ifndef CORPUS_SIDECAR_H
#define CORPUS_SIDECAR_H

#include "util/ini.h"

struct sidecar {
    string_array constants; /* ID=VALUE, from [constants] */
    string_array defines;   /* NAME=VALUE, from [defines] */
    ini_entries run;        /* the entries of the other sections, which say how to run the shader */
};

/* Refuses an unknown section and a malformed constant or define, with its line. */
bool sidecar_read(struct arena *arena, const char *path, struct bytes text, struct sidecar *sidecar,
                  struct error *error);

/* Whether the text is ID=VALUE, with a number, `true` or `false`; and NAME or NAME=VALUE. */
bool constant_check(const char *constant, struct error *error);
bool define_check(const char *define, struct error *error);

#endif
