#include "harness/suite/options.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum value_kind {
    VALUE_SWITCH,
    VALUE_NUMBER,
    VALUE_OTHER,
};

struct assignment {
    struct options *options;
    const char *value;
    struct arena *arena;
};

struct option_row {
    struct option_description description;
    enum value_kind kind;
    size_t field;               /* of a switch or a number, in struct options */
    uint32_t least, most, step; /* of a number */
    bool (*assign)(const struct assignment *assignment);
    const char *takes; /* for the message when `assign` fails; NULL for the names of passes */
};

/* Decimal, or hexadecimal after 0x; it ends at the character `end`. */
static bool read_integer(const char *text, char end, long long least, long long most, long long *number)
{
    const char *digits = text + (text[0] == '-');
    if (*digits < '0' || *digits > '9')
        return false;
    char *rest;
    errno = 0;
    *number = strtoll(text, &rest, digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X') ? 16 : 10);
    return errno == 0 && *rest == end && *number >= least && *number <= most;
}

static bool read_real(const char *text, double *number)
{
    char *rest;
    *number = strtod(text, &rest);
    return rest != text && *rest == '\0' && isfinite(*number);
}

static bool assign_version(const struct assignment *assignment)
{
    const bool older = !strcmp(assignment->value, "42");
    if (!older && strcmp(assignment->value, "71") != 0)
        return false;
    assignment->options->compile.version = older ? QPU_V42 : QPU_V71;
    return true;
}

static bool assign_allocator(const struct assignment *assignment)
{
    for (uint32_t i = 0; i < RA_ALLOCATOR_COUNT; i++) {
        if (!strcmp(assignment->value, ra_allocator_name((enum ra_allocator)i))) {
            assignment->options->compile.allocator = (enum ra_allocator)i;
            return true;
        }
    }
    return false;
}

static bool assign_strategy(const struct assignment *assignment)
{
    long long row;
    if (!read_integer(assignment->value, '\0', 0, 12, &row))
        return false;
    assignment->options->compile.fixed_strategy = true;
    assignment->options->compile.strategy = (uint32_t)row;
    return true;
}

static bool assign_disabled(const struct assignment *assignment)
{
    uint32_t disabled = 0;
    for (const char *name = assignment->value;; name++) {
        const size_t length = strcspn(name, ",");
        const enum pass_id pass = pass_named(name, length);
        if (pass == PASS_NONE || pass_descriptions[pass].is_needed)
            return false;
        disabled |= PASS_BIT(pass);
        name += length;
        if (!*name)
            break;
    }
    assignment->options->compile.disabled_passes |= disabled;
    return true;
}

static bool assign_limits(const struct assignment *assignment)
{
    const bool of_v3dv = !strcmp(assignment->value, "v3dv");
    if (!of_v3dv && strcmp(assignment->value, "qpurig") != 0)
        return false;
    assignment->options->compile.v3dv_limits = of_v3dv;
    return true;
}

static bool read_constant(const char *text, uint32_t *bits)
{
    long long integer;
    double real;
    if (!strcmp(text, "true") || !strcmp(text, "false"))
        *bits = text[0] == 't';
    else if (read_integer(text, '\0', INT32_MIN, UINT32_MAX, &integer))
        *bits = (uint32_t)integer;
    else if (strpbrk(text, ".eE") && !strpbrk(text, "xX") && read_real(text, &real) && isfinite((float)real))
        *bits = float_to_bits((float)real);
    else
        return false;
    return true;
}

static bool assign_specialization(const struct assignment *assignment)
{
    long long id;
    uint32_t bits;
    if (!read_integer(assignment->value, '=', 0, UINT32_MAX, &id) ||
        !read_constant(strchr(assignment->value, '=') + 1, &bits))
        return false;
    struct compile_options *compile = &assignment->options->compile;
    uint32_t count = 0;
    struct specialization *all =
        ARENA_ARRAY(assignment->arena, struct specialization, compile->specialization_count + 1);
    for (uint32_t i = 0; i < compile->specialization_count; i++)
        if (compile->specializations[i].id != id)
            all[count++] = compile->specializations[i];
    all[count++] = (struct specialization){ .id = (uint32_t)id, .bits = bits };
    compile->specializations = all;
    compile->specialization_count = count;
    return true;
}

static bool assign_entry(const struct assignment *assignment)
{
    if (!assignment->value[0])
        return false;
    assignment->options->compile.entry = arena_string(assignment->arena, assignment->value, strlen(assignment->value));
    return true;
}

static bool assign_device(const struct assignment *assignment)
{
    const bool silicon = !strcmp(assignment->value, "silicon");
    if (!silicon && strcmp(assignment->value, "model") != 0)
        return false;
    assignment->options->device = silicon ? DEVICE_SILICON : DEVICE_MODEL;
    return true;
}

static bool assign_timeout(const struct assignment *assignment)
{
    double seconds;
    if (!read_real(assignment->value, &seconds) || seconds < 0.001 || seconds * 1000 > OPTIONS_MAX_TIMEOUT_MS)
        return false;
    assignment->options->timeout_ms = (uint32_t)lround(seconds * 1000);
    return true;
}

static bool assign_defect(const struct assignment *assignment)
{
    for (uint32_t i = 0; i < MODEL_DEFECT_COUNT; i++) {
        if (!strcmp(assignment->value, model_defect_name((enum model_defect)i))) {
            assignment->options->model.defect = (enum model_defect)i;
            return true;
        }
    }
    return false;
}

static bool assign_trace(const struct assignment *assignment)
{
    const char *text = assignment->value;
    struct trace_choice choice = { .chosen_by = strchr(text, ',') ? TRACE_INVOCATION : TRACE_BATCH };
    for (uint32_t axis = 0, count = choice.chosen_by == TRACE_BATCH ? 1 : 3; axis < count; axis++) {
        long long id;
        if (!read_integer(text, axis + 1 < count ? ',' : '\0', 0, UINT32_MAX, &id))
            return false;
        choice.ids[axis] = (uint32_t)id;
        text += strcspn(text, ",") + 1;
    }
    assignment->options->trace = choice;
    return true;
}

static bool add_names(const struct assignment *assignment, string_list *list, const char *separators)
{
    const uint32_t before = list->count;
    for (const char *name = assignment->value; *name; name += strspn(name, separators)) {
        const size_t length = strcspn(name, separators);
        if (length)
            LIST_PUSH(assignment->arena, list, arena_string(assignment->arena, name, length));
        name += length;
    }
    return list->count > before;
}

static bool assign_dumped(const struct assignment *assignment)
{
    return add_names(assignment, &assignment->options->dumped_buffers, "");
}

static bool assign_sent(const struct assignment *assignment)
{
    return add_names(assignment, &assignment->options->sent_buffers, "");
}

static bool assign_only(const struct assignment *assignment)
{
    return add_names(assignment, &assignment->options->only, ",");
}

static bool assign_skipped(const struct assignment *assignment)
{
    return add_names(assignment, &assignment->options->skipped, ",");
}

#define SWITCH(member) .kind = VALUE_SWITCH, .field = offsetof(struct options, member)
#define NUMBER(member, from, to, by)                                                                                   \
    .kind = VALUE_NUMBER, .field = offsetof(struct options, member), .least = (from), .most = (to), .step = (by)
#define OTHER(function, what) .kind = VALUE_OTHER, .assign = (function), .takes = (what)

static const struct option_row rows[] = {
    { { "v3d", "42|71", "the GPU: V3D 4.2 (Pi 4) or 7.1 (Pi 5)", OPTIONS_VERSION }, OTHER(assign_version, "42 or 71") },
    { { "ra", "ssa|graph|trivial", "the register allocator; ssa by default", OPTIONS_COMPILE },
      OTHER(assign_allocator, "ssa, graph or trivial") },
    { { "threads", "2|4", "fix the number of threads on a QPU", OPTIONS_COMPILE }, NUMBER(compile.threads, 2, 4, 2) },
    { { "strategy", "N", "use only row N of the strategy ladder", OPTIONS_COMPILE },
      OTHER(assign_strategy, "a whole number from 0 to 12") },
    { { "max-regs", "N", "cap the register file", OPTIONS_COMPILE }, NUMBER(compile.max_registers, 1, 64, 1) },
    { { "force-spills", "N", "spill N values, or as many as can be", OPTIONS_COMPILE },
      NUMBER(compile.force_spills, 0, UINT32_MAX, 1) },
    { { "no-spills", NULL, "fail, naming what is live at the peak, rather than spill", OPTIONS_COMPILE },
      SWITCH(compile.no_spills) },
    { { "fast", NULL, "keep the first allocation that succeeds", OPTIONS_COMPILE }, SWITCH(compile.fast) },
    { { "disable", "PASS[,PASS]", "leave these passes of the compiler out", OPTIONS_COMPILE },
      OTHER(assign_disabled, NULL) },
    { { "robust", NULL, "keep every buffer access inside its buffer", OPTIONS_COMPILE }, SWITCH(compile.robust) },
    { { "limits", "qpurig|v3dv", "with v3dv, refuse what Mesa's driver would refuse", OPTIONS_COMPILE },
      OTHER(assign_limits, "qpurig or v3dv") },
    { { "spec", "ID=VALUE", "set a specialization constant: 7, -7, 0x7, 7.0 or true", OPTIONS_COMPILE },
      OTHER(assign_specialization, "ID=VALUE, with a 32-bit value such as 7, -7, 0x7, 7.0 or true") },
    { { "entry", "NAME", "the entry point", OPTIONS_COMPILE }, OTHER(assign_entry, "a name") },
    { { "device", "silicon|model", "where kernels run; silicon on a board, else the model", OPTIONS_RUN },
      OTHER(assign_device, "silicon or model") },
    { { "timeout", "SECONDS", "fail a test whose kernels run for longer; 10 by default", OPTIONS_RUN },
      OTHER(assign_timeout, "seconds, from 0.001 to 86400") },
    { { "sweep", NULL, "run at every register cap, and print the curve of spill traffic", OPTIONS_RUN },
      SWITCH(sweep) },
    { { "against-model", NULL, "run each test on the model too, and list the differences", OPTIONS_RUN },
      SWITCH(against_model) },
    { { "check", NULL, "fail a test that has a race, or an index outside an array; on the model", OPTIONS_RUN },
      SWITCH(compile.probes) },
    { { "trace", "X,Y,Z|BATCH", "print each instruction of the thread with that invocation; on the model",
        OPTIONS_RUN },
      OTHER(assign_trace, "an invocation's global id as X,Y,Z, or the number of a batch") },
    { { "dump-buffer", "NAME", "print a buffer as the test leaves it", OPTIONS_RUN }, OTHER(assign_dumped, "a name") },
    { { "send-buffer", "NAME", "print a buffer's bytes, for a host to save", OPTIONS_OF_THE_HOST },
      OTHER(assign_sent, "a name") },
    { { "send-mismatch", NULL, "the same for the buffers of a failed expectation", OPTIONS_OF_THE_HOST },
      SWITCH(sends_mismatch) },
    { { "only", "NAME[,NAME]", "run just these tests", OPTIONS_RUN }, OTHER(assign_only, "names of tests") },
    { { "skip", "NAME[,NAME]", "leave these tests out", OPTIONS_RUN }, OTHER(assign_skipped, "names of tests") },
    { { "resume-after", "N", "start behind test number N of the report", OPTIONS_RUN },
      NUMBER(resume_after, 0, UINT32_MAX, 1) },
    { { "bring-up", NULL, "report each rung of the bring-up ladder as a test", OPTIONS_RUN }, SWITCH(bring_up) },
    { { "highest-supergroup", "N", "the highest supergroup id of every dispatch", OPTIONS_RUN },
      NUMBER(highest_supergroup, 0, 63, 1) },
    { { "model-qpus", "8|12|16", "the model's QPUs: 8 on V3D 4.2, 12 or 16 on 7.1", OPTIONS_RUN },
      NUMBER(model.qpus, 8, 16, 4) },
    { { "model-seed", "N", "vary the model's latencies, and so the order of threads", OPTIONS_RUN },
      NUMBER(model.seed, 0, UINT32_MAX, 1) },
    { { "model-other-guesses", NULL, "let the model answer open questions the other way", OPTIONS_RUN },
      SWITCH(model.other_guesses) },
    { { "model-defect", "NAME", "let the model play a broken board", OPTIONS_RUN },
      OTHER(assign_defect, "a defect that docs/model.md lists, such as deadbeef") },
};

const struct option_description *option_at(uint32_t index)
{
    return index < COUNT_OF(rows) ? &rows[index].description : NULL;
}

static const struct option_row *row_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (!strcmp(rows[i].description.name, name))
            return &rows[i];
    return NULL;
}

const struct option_description *option_named(const char *name)
{
    const struct option_row *row = row_named(name);
    return row ? &row->description : NULL;
}

static bool set_switch(const struct option_row *row, const char *value, bool *field, struct error *error)
{
    const bool on = !value[0] || !strcmp(value, "on");
    if (!on && strcmp(value, "off") != 0)
        return error_set(error, ERROR_INVALID, "%s takes on or off, not '%s'", row->description.name, value);
    *field = on;
    return true;
}

static bool set_number(const struct option_row *row, const char *value, uint32_t *field, struct error *error)
{
    long long number;
    if (read_integer(value, '\0', row->least, row->most, &number) && (number - row->least) % row->step == 0) {
        *field = (uint32_t)number;
        return true;
    }
    if (row->step > 1)
        return error_set(error, ERROR_INVALID, "%s takes %s, not '%s'", row->description.name,
                         row->description.argument, value);
    return error_set(error, ERROR_INVALID, "%s takes a whole number from %u to %u, not '%s'", row->description.name,
                     row->least, row->most, value);
}

static const char *optional_passes(struct arena *arena)
{
    struct text names = { .arena = arena };
    text_printf(&names, "any of ");
    pass_list_names(true, &names);
    return text_string(&names);
}

bool options_set(struct options *options, struct option_setting setting, struct arena *arena, struct error *error)
{
    const struct option_row *row = row_named(setting.name);
    if (!row)
        return error_set(error, ERROR_INVALID, "there is no option '%s'", setting.name);
    void *field = (char *)options + row->field;
    if (row->kind == VALUE_SWITCH)
        return set_switch(row, setting.value, field, error);
    if (row->kind == VALUE_NUMBER)
        return set_number(row, setting.value, field, error);
    const struct assignment assignment = { .options = options, .value = setting.value, .arena = arena };
    return row->assign(&assignment) || error_set(error, ERROR_INVALID, "%s takes %s, not '%s'", setting.name,
                                                 row->takes ? row->takes : optional_passes(arena), setting.value);
}

bool options_apply(struct options *options, const setting_list *settings, struct arena *arena, struct error *error)
{
    for (uint32_t i = 0; i < settings->count; i++)
        if (!options_set(options, settings->items[i], arena, error))
            return false;
    return true;
}

bool options_list_has(const string_list *list, const char *string)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (!strcmp(list->items[i], string))
            return true;
    return false;
}
