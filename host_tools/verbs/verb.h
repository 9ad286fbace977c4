/* The verbs of the qpurig command. Each has a file of its own, a declaration here and a row in command.c. */
#ifndef HOST_TOOLS_VERBS_VERB_H
#define HOST_TOOLS_VERBS_VERB_H

#include "host_tools/formats/shader.h"

enum exit_status {
    STATUS_PASSED = 0,  /* all passed or was skipped */
    STATUS_FAILED = 1,  /* a test failed, or input was refused */
    STATUS_TROUBLE = 2, /* bad usage, an unreadable file or a lost board */
};

enum {
    COMMAND_HEAP_BYTES = 1 << 30 /* for the files, the suite and the report */
};

/* A flag that is no option of the harness. */
struct flag {
    const char *name;
    char letter;          /* of its short form, or 0 */
    const char *argument; /* what its value stands for; NULL if it takes none */
    const char *help;
};

struct verb;

struct invocation {
    const struct verb *verb;
    struct arena *arena; /* guarded, and freed after the verb */
    struct glsl_server *glsl_server;
    string_list operands;
    setting_list flags;     /* the verb's own, as given */
    setting_list settings;  /* the options of the harness, as given */
    struct options options; /* the same, applied; the version is V3D 4.2 unless given */
};

#define ANY_NUMBER UINT32_MAX

struct verb {
    const char *name;
    const char *usage;        /* what follows the name */
    const char *summary;      /* a few words, for the list of verbs */
    const char *description;  /* whole lines, for --help */
    const struct flag *flags; /* NULL, or ends with a zeroed one */
    uint32_t option_groups;   /* the enum option_group bits that it takes */
    uint32_t min_operands, max_operands;
    bool takes_command; /* its operands are a command line, so its own flags end at the first of them */
    const char *const *folder_extensions; /* a folder stands for its files with these, up to a NULL; or NULL */
    enum exit_status (*run)(const struct invocation *invocation);
};

/* The last value that the flag was given, "" if it takes none, or NULL if it was not given. */
const char *flag_value(const struct invocation *invocation, const char *name);

/* Leaves `number` as it is if the flag was not given. Complains and fails unless it is a number from 1 to `most`. */
MUST_USE bool flag_number(const struct invocation *invocation, const char *name, uint32_t most, uint32_t *number);

/* A builder in `arena` with the command's -D and -I. */
struct shader_builder invocation_builder(const struct invocation *invocation, struct arena *arena);

/* Prints "qpurig: " and the message on standard error. */
void complain(const char *format, ...) PRINTF_LIKE(1, 2);

/* Complains, points to the verb's help, and returns STATUS_TROUBLE. */
enum exit_status complain_of_usage(const struct verb *verb, const char *format, ...) PRINTF_LIKE(2, 3);

/* Complains, and returns STATUS_TROUBLE for ERROR_IO, ERROR_TIMEOUT and ERROR_DEVICE, else STATUS_FAILED. */
enum exit_status complain_of(const struct error *error);

/* Complains and returns false if the flag's file is one of the operands, or has the extension of a source. That is
 * what `--tsv *.amber` comes to, and writing would destroy the user's file. */
MUST_USE bool output_is_safe(const struct invocation *invocation, const char *flag);
MUST_USE bool output_path_is_safe(const struct invocation *invocation, const char *flag, const char *path);

/* Prints the test's warnings, for the verbs that have no report to put them in. */
void complain_of_warnings(const struct test *test);

/* What goes before the cause when a file is not compiled: "invalid" for malformed input, else "refused". */
static inline const char *refusal_word(enum error_kind kind)
{
    return kind == ERROR_INVALID ? "invalid" : "refused";
}

static inline enum exit_status worse_status(enum exit_status a, enum exit_status b)
{
    return a > b ? a : b;
}

extern const struct verb verb_run;
extern const struct verb verb_simulate;
extern const struct verb verb_stats;
extern const struct verb verb_compile;
extern const struct verb verb_spills;
extern const struct verb verb_profile;
extern const struct verb verb_compare;
extern const struct verb verb_pack;
extern const struct verb verb_asm;
extern const struct verb verb_disasm;
extern const struct verb verb_sdcard;
extern const struct verb verb_console;
extern const struct verb verb_chainload;

#endif
