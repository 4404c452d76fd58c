#include "harness/cli/subject.h"

static const struct flag import_flags[] = {
    {"output", 'o', "FILE", "write to a file"},
    {},
};

static enum exit_status import(const struct arguments *arguments, struct error *error)
{
    struct subject subject;
    enum exit_status status = subject_load(arguments, &subject, error);
    if (status == EXIT_OK) {
        struct buffer out = {.arena = arguments->arena};
        sir_print(&out, whole_function(subject.prepared), nullptr, SIR_ALL_FREQUENCIES);
        status = write_output(arguments, buffer_bytes(&out), error);
    }
    subject_free(&subject);
    return status;
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE",
    .most_operands = 1,
    .summary = "Print a shader as .sir, as the strategies get it",
    .details = "The function is lowered for the target and scheduled, and has its frequencies.",
    .example = "import blur.frag --schedule source",
    .flags = {configuration_flags, subject_flags, import_flags},
    .run = import,
};
