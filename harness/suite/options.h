/* The options of a run. The command, the suite, the kernel command line and the console all set them by the same
 * names, from text. */
#ifndef HARNESS_SUITE_OPTIONS_H
#define HARNESS_SUITE_OPTIONS_H

#include "compiler/compile.h"
#include "model/model.h"

/* One NAME=VALUE. A switch takes "on" or "off"; its empty value means "on". */
struct option_setting {
    const char *name, *value;
};

typedef LIST_OF(struct option_setting) setting_list;
typedef LIST_OF(const char *) string_list;

enum {
    OPTIONS_DEFAULT_TIMEOUT_MS = 10000,
    OPTIONS_MAX_TIMEOUT_MS = 86400000,
};

enum option_device {
    DEVICE_DEFAULT, /* silicon on a board, else the model */
    DEVICE_SILICON,
    DEVICE_MODEL,
};

/* The thread that --trace follows. */
struct trace_choice {
    enum {
        TRACE_NOTHING,
        TRACE_BATCH,      /* the number that the model's messages give, in `ids[0]` */
        TRACE_INVOCATION, /* the global id of one of its invocations */
    } chosen_by;
    uint32_t ids[3];
};

/* Zero is the default of every field. */
struct options {
    struct compile_options compile; /* a `version` of 0 is that of the platform */
    enum option_device device;
    uint32_t timeout_ms;
    uint32_t highest_supergroup;
    bool sweep, against_model, bring_up;
    bool profile; /* no option sets this: each outcome_kernel gets a profile */
    struct trace_choice trace;
    string_list dumped_buffers;
    string_list sent_buffers;  /* whose bytes go to the host */
    bool sends_mismatch;       /* so do those of an expectation that fails */
    string_list only, skipped; /* names of tests */
    uint32_t resume_after;     /* leave out the report's lines up to this number */
    struct model_config model; /* but for `version` and `ram` */
};

enum option_group {
    OPTIONS_VERSION = 1,
    OPTIONS_COMPILE = 2,
    OPTIONS_RUN = 4,
    OPTIONS_OF_THE_HOST = 0x100, /* no flags: the command sets them for its own ends */
};

struct option_description {
    const char *name;
    const char *argument; /* what the value stands for; NULL for a switch */
    const char *help;
    enum option_group group;
};

/* The options in the order of the help; NULL past the last. */
const struct option_description *option_at(uint32_t index);

/* NULL if there is no such option. */
const struct option_description *option_named(const char *name);

/* Fails with ERROR_INVALID, saying what the option takes, and then changes nothing. `spec`, `only`, `skip` and
 * `dump-buffer` add to their lists, and `only` and `skip` take several names with commas between them. What
 * `options` keeps is copied into `arena`, which the caller guards. */
MUST_USE bool options_set(struct options *options, struct option_setting setting, struct arena *arena,
                          struct error *error);

/* Sets each in turn. */
MUST_USE bool options_apply(struct options *options, const setting_list *settings, struct arena *arena,
                            struct error *error);

bool options_list_has(const string_list *list, const char *string);

#endif
