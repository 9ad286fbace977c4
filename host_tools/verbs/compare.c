/* The verb `compare`. */
#include "host_tools/compare/pairs.h"
#include "host_tools/formats/scanner.h"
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

struct change {
    const char *name;
    double before, after;
};

typedef LIST_OF(struct change) change_list;

struct summary {
    uint32_t rows, ratios;
    uint32_t lost; /* rows that had the figure, and whose cell is now empty */
    double before, after, logarithms;
    change_list helped, hurt;
};

/* Percentages; NAN where the flag was not given. */
struct limits {
    double overall, each_row;
};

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
    change_list *list = (change.after > change.before) == measure->more_is_better ? &summary->helped : &summary->hurt;
    LIST_PUSH(arena, list, change);
}

static bool summarise(const struct pairs *pairs, const struct measure *measure, struct summary *summary,
                      struct arena *arena, struct error *error)
{
    const uint32_t columns[] = { tsv_column(&pairs->files[PAIRS_BEFORE], measure->column),
                                 tsv_column(&pairs->files[PAIRS_AFTER], measure->column) };
    for (uint32_t i = 0; i < pairs->good.count; i++) {
        const struct pairs_row *pair = &pairs->good.items[i];
        double amounts[PAIRS_SIDES] = { 0 };
        bool known[PAIRS_SIDES];
        for (size_t side = 0; side < PAIRS_SIDES; side++) {
            const char *cell = tsv_cell(pair->rows[side], columns[side]);
            known[side] = cell[0] && strcmp(cell, "-") != 0;
            if (known[side] && (!read_amount(cell, &amounts[side]) || may_have_thousands_point(cell)))
                return error_set(error, ERROR_INVALID, "%s:%u: wanted a number without separators for %s, found '%s'",
                                 pairs->files[side].path, pair->rows[side]->line, measure->column, cell);
        }
        if (known[PAIRS_BEFORE] && known[PAIRS_AFTER])
            add_change(summary, measure, (struct change){ pair->name, amounts[PAIRS_BEFORE], amounts[PAIRS_AFTER] },
                       arena);
        else if (known[PAIRS_BEFORE] && columns[PAIRS_AFTER] < pairs->files[PAIRS_AFTER].columns.count)
            summary->lost++;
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
           percent(summary->before, summary->after), mean, summary->helped.count, summary->hurt.count);
}

static int by_size_of_change(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    const double x = fabs(percent(a->before, a->after)), y = fabs(percent(b->before, b->after));
    return x != y ? (x < y) - (x > y) : strcmp(a->name, b->name);
}

static void print_changes(const char *how, const struct measure *measure, change_list *changes)
{
    if (!measure->gates || changes->count == 0)
        return;
    qsort(changes->items, changes->count, sizeof *changes->items, by_size_of_change);
    printf("\nmost %s in %s:\n", how, measure->column);
    for (uint32_t i = 0; i < min_u32(changes->count, LISTED_ROWS); i++) {
        const struct change *change = &changes->items[i];
        printf("  %s: %.15g to %.15g (%+.2f%%)\n", change->name, change->before, change->after,
               percent(change->before, change->after));
    }
}

static void print_comparison(const struct pairs *pairs, struct summary *summaries)
{
    printf("%u rows compared; the geometric mean is that of after / before, where neither is 0\n\n", pairs->good.count);
    printf("%-14s %13s %13s %10s %15s %7s %5s\n", "column", "total before", "total after", "change", "geometric mean",
           "helped", "hurt");
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        if (summaries[i].rows)
            print_summary(&measures[i], &summaries[i]);
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        print_changes("helped", &measures[i], &summaries[i].helped);
        print_changes("hurt", &measures[i], &summaries[i].hurt);
    }
}

static bool is_over(double rise, double limit)
{
    const double rounding = 1e-9;
    return rise > limit + rounding;
}

/* Complains of each regression, and counts them. */
static uint32_t judge_cost(const char *column, const struct summary *summary, struct limits limits)
{
    uint32_t regressions = summary->lost;
    if (summary->lost)
        complain("regression: %u that had a figure for %s no longer do", summary->lost, column);
    const double total = percent(summary->before, summary->after), mean = percent(1, geometric_mean(summary));
    if (is_over(fmax(total, mean), limits.overall)) {
        complain("regression: the %s of %s rose by %.2f%%, more than %g%%", total >= mean ? "total" : "geometric mean",
                 column, fmax(total, mean), limits.overall);
        regressions++;
    }
    for (uint32_t i = 0; i < summary->hurt.count; i++) {
        const struct change *change = &summary->hurt.items[i];
        if (is_over(percent(change->before, change->after), limits.each_row)) {
            complain("regression: %s of %s rose from %.15g to %.15g, more than %g%%", column, change->name,
                     change->before, change->after, limits.each_row);
            regressions++;
        }
    }
    return regressions;
}

static enum exit_status judge(const struct pairs *pairs, const struct summary *summaries, struct limits limits)
{
    uint32_t regressions = pairs->broken + pairs->vanished;
    if (pairs->broken)
        complain("regression: %u that passed or compiled before no longer do", pairs->broken);
    if (pairs->vanished)
        complain("regression: %u that passed or compiled before are missing", pairs->vanished);
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        if (measures[i].gates)
            regressions += judge_cost(measures[i].column, &summaries[i], limits);
    return regressions ? STATUS_FAILED : STATUS_PASSED;
}

static bool summarise_all(const struct pairs *pairs, struct summary *summaries, struct arena *arena,
                          struct error *error)
{
    uint32_t figures = 0;
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        if (!summarise(pairs, &measures[i], &summaries[i], arena, error))
            return false;
        figures += summaries[i].rows;
    }
    return figures > 0 || pairs->broken > 0 ||
           error_set(error, ERROR_INVALID, "%s and %s have no %s in common", pairs->files[PAIRS_BEFORE].path,
                     pairs->files[PAIRS_AFTER].path, pairs->good.count ? "column of figures" : "kernel or test");
}

/* Figures of different GPUs may be looked at side by side, but they show no regression. */
static bool check_gpus(const struct pairs *pairs, bool judges, struct error *error)
{
    const char *before = pairs->gpus[PAIRS_BEFORE], *after = pairs->gpus[PAIRS_AFTER];
    if (!before != !after)
        complain("warning: %s is for %s, and %s does not say for which GPU it is", pairs->files[!before].path,
                 before ? before : after, pairs->files[!after].path);
    if (!pairs->other_gpu)
        return true;
    error_set(error, ERROR_INVALID, "%s is for %s, and %s for %s", pairs->files[PAIRS_BEFORE].path, before,
              pairs->files[PAIRS_AFTER].path, after);
    if (!judges)
        complain("warning: %s", error->message);
    return !judges;
}

/* Complains if it fails. */
static bool read_limit(const struct invocation *invocation, const char *flag, double *limit)
{
    const char *given = flag_value(invocation, flag);
    const size_t length = given ? strlen(given) : 0;
    *limit = NAN;
    if (!given ||
        read_amount(arena_string(invocation->arena, given, length - (length && given[length - 1] == '%')), limit))
        return true;
    complain_of_usage(&verb_compare, "--%s takes a percentage such as 2.5, not '%s'", flag, given);
    return false;
}

static enum exit_status compare(const struct invocation *invocation)
{
    struct limits limits;
    if (!read_limit(invocation, "fail-over", &limits.overall) ||
        !read_limit(invocation, "fail-over-row", &limits.each_row))
        return STATUS_TROUBLE;
    const bool judges = !isnan(limits.overall) || !isnan(limits.each_row);
    const char *const *paths = invocation->operands.items;
    struct pairs pairs;
    struct summary summaries[COUNT_OF(measures)] = { 0 };
    struct error error;
    if (!pairs_read(paths[0], paths[1], invocation->arena, &pairs, &error) || !check_gpus(&pairs, judges, &error) ||
        !summarise_all(&pairs, summaries, invocation->arena, &error)) {
        complain("%s", error.message);
        return STATUS_TROUBLE;
    }
    print_comparison(&pairs, summaries);
    return judges ? judge(&pairs, summaries, limits) : STATUS_PASSED;
}

static const struct flag flags[] = {
    { "fail-over", 0, "PERCENT", "exit with 1 if a cost rose by more, or a row no longer passes or is missing" },
    { "fail-over-row", 0, "PERCENT", "the same, for the cost of any single row" },
    { 0 },
};

const struct verb verb_compare = {
    .name = "compare",
    .usage = "[--fail-over PERCENT] [--fail-over-row PERCENT] BEFORE.tsv AFTER.tsv",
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
