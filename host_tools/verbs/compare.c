#include "host_tools/formats/scanner.h"
#include "host_tools/formats/tsv.h"
#include "host_tools/verbs/verb.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LISTED_ROWS = 5
};

static const struct measure {
    const char *column;
    bool gates; /* --fail-over looks at it: it is a cost, and the same on every machine */
    bool more_is_better;
} measures[] = {
    { "executed", .gates = true },    { "cycles", .gates = true },        { "scratch_words", .gates = true },
    { "tmu_lookups", .gates = true }, { "inst", .gates = true },          { "threads", .more_is_better = true },
    { "loops", .gates = false },      { "uniforms", .gates = false },     { "max_temps", .gates = false },
    { "spills", .gates = true },      { "fills", .gates = true },         { "sfu_stalls", .gates = false },
    { "nops", .gates = false },       { "scratch_bytes", .gates = true }, { "compile_us", .gates = false },
};

struct entry {
    const char *name;
    const struct tsv_row *row;
    const char *trouble; /* NULL if the row has passed or compiled */
};

struct side {
    struct tsv tsv;
    struct entry *entries; /* by name, then by line */
};

struct pair {
    const char *name;
    const struct tsv_row *rows[2];
};

struct comparison {
    struct side sides[2];
    LIST_OF(struct pair) pairs;
    uint32_t broken; /* rows that were good and are not */
    struct arena *arena;
};

struct change {
    const char *name;
    double before, after;
};

struct summary {
    uint32_t rows, helped, hurt, ratios;
    double before, after, logarithms;
    LIST_OF(struct change) hurts;
};

static int by_name(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    const int order = strcmp(a->name, b->name);
    return order ? order : (a->row->line > b->row->line) - (a->row->line < b->row->line);
}

static uint32_t either_column(const struct tsv *tsv, const char *first, const char *second)
{
    return min_u32(tsv_column(tsv, first), tsv_column(tsv, second));
}

static bool is_trouble(const char *state)
{
    static const char *const starts[] = { "fail", "skip", "refused", "invalid", "crashed" };
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (!strncasecmp(state, starts[i], strlen(starts[i])))
            return true;
    return false;
}

static bool read_side(const char *path, struct arena *arena, struct side *side, struct error *error)
{
    struct tsv *tsv = &side->tsv;
    if (!tsv_read(path, arena, tsv, error))
        return false;
    const uint32_t names = either_column(tsv, "kernel", "test"), states = either_column(tsv, "status", "result");
    if (names == tsv->columns.count)
        return error_set(error, ERROR_INVALID,
                         "%s: the first line has no column 'kernel' or 'test'; tabs separate columns", path);
    side->entries = ARENA_ARRAY(arena, struct entry, tsv->rows.count);
    for (uint32_t i = 0; i < tsv->rows.count; i++) {
        const struct tsv_row *row = &tsv->rows.items[i];
        const char *state = tsv_cell(row, states);
        const bool good = states == tsv->columns.count || !strcasecmp(state, "ok") || !strcasecmp(state, "pass");
        if (!good && !state[0])
            return error_set(error, ERROR_INVALID, "%s:%u: the row is cut short: it has no %s", path, row->line,
                             tsv->columns.items[states]);
        if (!good && !is_trouble(state))
            return error_set(error, ERROR_INVALID,
                             "%s:%u: wanted ok, pass, fail, skip, refused, invalid or crashed, found '%s'", path,
                             row->line, state);
        side->entries[i] = (struct entry){ tsv_cell(row, names), row, good ? NULL : state };
    }
    qsort(side->entries, tsv->rows.count, sizeof *side->entries, by_name);
    return true;
}

static void match(struct comparison *comparison, const struct entry *before, const struct entry *after)
{
    if (!before->trouble && !after->trouble) {
        LIST_PUSH(comparison->arena, &comparison->pairs, (struct pair){ before->name, { before->row, after->row } });
    } else if (!before->trouble) {
        printf("broken: %s (%s)\n", after->name, after->trouble);
        comparison->broken++;
    } else {
        printf("%s: %s (%s)\n", after->trouble ? "left out" : "mended", before->name, before->trouble);
    }
}

static void match_rows(struct comparison *comparison)
{
    const struct side *before = &comparison->sides[0], *after = &comparison->sides[1];
    for (uint32_t i = 0, j = 0; i < before->tsv.rows.count || j < after->tsv.rows.count;) {
        const int order = i == before->tsv.rows.count  ? 1
                          : j == after->tsv.rows.count ? -1
                                                       : strcmp(before->entries[i].name, after->entries[j].name);
        if (order < 0)
            printf("only before: %s\n", before->entries[i++].name);
        else if (order > 0)
            printf("only after: %s\n", after->entries[j++].name);
        else
            match(comparison, &before->entries[i++], &after->entries[j++]);
    }
}

static bool read_amount(const char *text, double *amount)
{
    return word_real((struct word){ text, (uint32_t)strlen(text) }, amount) && isfinite(*amount) && *amount >= 0;
}

/* As a spreadsheet of some countries writes 4924. */
static bool may_have_thousands_point(const char *cell)
{
    const char *point = strchr(cell, '.');
    return point && point - cell <= 3 && strlen(point + 1) == 3;
}

static void add_change(struct summary *summary, const struct measure *measure, struct change change,
                       struct arena *arena)
{
    summary->rows++;
    summary->before += change.before;
    summary->after += change.after;
    if (change.before > 0 && change.after > 0) {
        summary->logarithms += log(change.after / change.before);
        summary->ratios++;
    }
    if (change.after == change.before)
        return;
    if ((change.after > change.before) == measure->more_is_better) {
        summary->helped++;
    } else {
        summary->hurt++;
        LIST_PUSH(arena, &summary->hurts, change);
    }
}

static bool summarise(const struct comparison *comparison, const struct measure *measure, struct summary *summary,
                      struct error *error)
{
    const uint32_t columns[] = { tsv_column(&comparison->sides[0].tsv, measure->column),
                                 tsv_column(&comparison->sides[1].tsv, measure->column) };
    for (uint32_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        double amounts[2] = { 0 };
        uint32_t known = 0;
        for (size_t side = 0; side < 2; side++) {
            const char *cell = tsv_cell(pair->rows[side], columns[side]);
            if (!cell[0] || !strcmp(cell, "-"))
                continue;
            if (!read_amount(cell, &amounts[side]) || may_have_thousands_point(cell))
                return error_set(error, ERROR_INVALID, "%s:%u: wanted a number without separators for %s, found '%s'",
                                 comparison->sides[side].tsv.path, pair->rows[side]->line, measure->column, cell);
            known++;
        }
        if (known == 2)
            add_change(summary, measure, (struct change){ pair->name, amounts[0], amounts[1] }, comparison->arena);
    }
    return true;
}

static double percent(double before, double after)
{
    return before == after ? 0 : before == 0 ? INFINITY : 100 * (after - before) / before;
}

static double geometric_mean(const struct summary *summary)
{
    return summary->ratios ? exp(summary->logarithms / summary->ratios) : 1;
}

static void print_summary(const struct measure *measure, const struct summary *summary)
{
    char mean[32] = "-";
    if (summary->ratios)
        snprintf(mean, sizeof mean, "%.3f", geometric_mean(summary));
    printf("%-14s %13.15g %13.15g %+9.2f%% %15s %7u %5u\n", measure->column, summary->before, summary->after,
           percent(summary->before, summary->after), mean, summary->helped, summary->hurt);
}

static int by_harm(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    const double x = percent(a->before, a->after), y = percent(b->before, b->after);
    return x != y ? (x < y) - (x > y) : strcmp(a->name, b->name);
}

static void print_hurts(const struct measure *measure, struct summary *summary)
{
    if (!measure->gates || summary->hurts.count == 0)
        return;
    qsort(summary->hurts.items, summary->hurts.count, sizeof *summary->hurts.items, by_harm);
    printf("\nmost hurt in %s:\n", measure->column);
    for (uint32_t i = 0; i < min_u32(summary->hurts.count, LISTED_ROWS); i++) {
        const struct change *change = &summary->hurts.items[i];
        printf("  %s: %.15g to %.15g (%+.2f%%)\n", change->name, change->before, change->after,
               percent(change->before, change->after));
    }
}

static enum exit_status judge(const struct comparison *comparison, const struct summary *summaries, double limit)
{
    const double rounding = 1e-9;
    bool regressed = comparison->broken > 0;
    if (regressed)
        complain("regression: %u that passed or compiled before no longer do", comparison->broken);
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        const double total = percent(summaries[i].before, summaries[i].after);
        const double mean = percent(1, geometric_mean(&summaries[i]));
        if (measures[i].gates && fmax(total, mean) > limit + rounding) {
            complain("regression: the %s of %s rose by %.2f%%, more than %g%%",
                     total >= mean ? "total" : "geometric mean", measures[i].column, fmax(total, mean), limit);
            regressed = true;
        }
    }
    return regressed ? STATUS_FAILED : STATUS_PASSED;
}

static bool compare_files(const string_list *paths, struct comparison *comparison, struct summary *summaries,
                          struct error *error)
{
    for (size_t side = 0; side < 2; side++)
        if (!read_side(paths->items[side], comparison->arena, &comparison->sides[side], error))
            return false;
    match_rows(comparison);
    uint32_t figures = 0;
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        if (!summarise(comparison, &measures[i], &summaries[i], error))
            return false;
        figures += summaries[i].rows;
    }
    return figures > 0 || comparison->broken > 0 ||
           error_set(error, ERROR_INVALID, "%s and %s have no %s in common", paths->items[0], paths->items[1],
                     comparison->pairs.count ? "column of figures" : "kernel or test");
}

static enum exit_status compare(const struct invocation *invocation)
{
    const char *given = flag_value(invocation, "fail-over");
    double limit = 0;
    if (given) {
        const size_t length = strlen(given);
        if (!read_amount(arena_string(invocation->arena, given, length - (length && given[length - 1] == '%')), &limit))
            return complain_of_usage(&verb_compare, "--fail-over takes a percentage such as 2.5, not '%s'", given);
    }
    struct comparison comparison = { .arena = invocation->arena };
    struct summary summaries[COUNT_OF(measures)] = { 0 };
    struct error error;
    if (!compare_files(&invocation->operands, &comparison, summaries, &error)) {
        complain("%s", error.message);
        return STATUS_TROUBLE;
    }
    printf("%u rows compared; the geometric mean is that of after / before, where neither is 0\n\n",
           comparison.pairs.count);
    printf("%-14s %13s %13s %10s %15s %7s %5s\n", "column", "total before", "total after", "change", "geometric mean",
           "helped", "hurt");
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        if (summaries[i].rows)
            print_summary(&measures[i], &summaries[i]);
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        print_hurts(&measures[i], &summaries[i]);
    return given ? judge(&comparison, summaries, limit) : STATUS_PASSED;
}

static const struct flag flags[] = {
    { "fail-over", 0, "PERCENT", "exit with 1 if a cost rose by more, or a row no longer passes" },
    { 0 },
};

const struct verb verb_compare = {
    .name = "compare",
    .usage = "[--fail-over PERCENT] BEFORE.tsv AFTER.tsv",
    .summary = "compare two TSV files of figures",
    .description =
        "Gives totals, geometric means and the rows helped and hurt, for the kernels or tests that are good in both\n"
        "files. The files come from `stats` or `run --tsv`, or are Mesa's. The costs that --fail-over watches, in\n"
        "total and in geometric mean: executed, cycles, scratch_words, tmu_lookups, inst, spills, fills and\n"
        "scratch_bytes.\n",
    .flags = flags,
    .min_operands = 2,
    .max_operands = 2,
    .run = compare,
};
