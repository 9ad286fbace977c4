#include "host_tools/compare/pairs.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum {
    HAS_42 = 1,
    HAS_71 = 2,
};

static const char *const gpu_words[] = {
    [HAS_42] = "V3D 4.2", [HAS_71] = "V3D 7.1", [HAS_42 | HAS_71] = "V3D 4.2 and 7.1"
};

struct entry {
    const char *name;
    const struct tsv_row *row;
    const char *trouble; /* NULL if the row has passed or compiled */
};

struct side {
    const struct tsv *tsv;
    uint32_t gpus;
    struct entry *entries; /* by name, then by line */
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

/* 0 if the row does not say. */
static uint32_t gpu_of(const struct tsv *tsv, const struct tsv_row *row)
{
    const char *cell = tsv_cell(row, tsv_column(tsv, "v3d"));
    return !strcmp(cell, "42") || !strcmp(cell, "4.2")   ? HAS_42
           : !strcmp(cell, "71") || !strcmp(cell, "7.1") ? HAS_71
                                                         : 0;
}

/* A file without the column `stage` has only compute kernels. */
static const char *name_of(const struct tsv *tsv, const struct tsv_row *row, bool with_gpu, struct arena *arena)
{
    const char *stage = tsv_cell(row, tsv_column(tsv, "stage"));
    struct text name = { .arena = arena };
    text_printf(&name, "%s", tsv_cell(row, either_column(tsv, "kernel", "test")));
    if (*stage && strcmp(stage, "-") != 0 && strcmp(stage, "compute") != 0)
        text_printf(&name, ", %s", stage);
    if (with_gpu && gpu_of(tsv, row))
        text_printf(&name, ", %s", gpu_words[gpu_of(tsv, row)]);
    return text_string(&name);
}

static bool read_entries(struct side *side, bool with_gpu, struct arena *arena, struct error *error)
{
    const struct tsv *tsv = side->tsv;
    const char *path = tsv->path;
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
        side->entries[i] = (struct entry){ name_of(tsv, row, with_gpu, arena), row, good ? NULL : state };
    }
    qsort(side->entries, tsv->rows.count, sizeof *side->entries, by_name);
    return true;
}

static void match(struct pairs *pairs, const struct entry *before, const struct entry *after, struct arena *arena)
{
    if (!before->trouble && !after->trouble) {
        LIST_PUSH(arena, &pairs->good, (struct pairs_row){ before->name, { before->row, after->row } });
    } else if (!before->trouble) {
        printf("broken: %s (%s)\n", after->name, after->trouble);
        pairs->broken++;
    } else {
        printf("%s: %s (%s)\n", after->trouble ? "left out" : "mended", before->name, before->trouble);
    }
}

static void match_rows(struct pairs *pairs, const struct side *before, const struct side *after, struct arena *arena)
{
    for (uint32_t i = 0, j = 0; i < before->tsv->rows.count || j < after->tsv->rows.count;) {
        const int order = i == before->tsv->rows.count  ? 1
                          : j == after->tsv->rows.count ? -1
                                                        : strcmp(before->entries[i].name, after->entries[j].name);
        if (order < 0) {
            pairs->vanished += !before->entries[i].trouble;
            printf("only before: %s\n", before->entries[i++].name);
        } else if (order > 0) {
            printf("only after: %s\n", after->entries[j++].name);
        } else {
            match(pairs, &before->entries[i++], &after->entries[j++], arena);
        }
    }
}

bool pairs_read(const char *before, const char *after, struct arena *arena, struct pairs *pairs, struct error *error)
{
    const char *const paths[PAIRS_SIDES] = { before, after };
    struct side sides[PAIRS_SIDES] = { 0 };
    *pairs = (struct pairs){ 0 };
    for (size_t side = 0; side < PAIRS_SIDES; side++) {
        struct tsv *tsv = &pairs->files[side];
        if (!tsv_read(paths[side], arena, tsv, error))
            return false;
        sides[side].tsv = tsv;
        for (uint32_t i = 0; i < tsv->rows.count; i++)
            sides[side].gpus |= gpu_of(tsv, &tsv->rows.items[i]);
        pairs->gpus[side] = gpu_words[sides[side].gpus];
    }
    const uint32_t common = sides[PAIRS_BEFORE].gpus & sides[PAIRS_AFTER].gpus;
    const bool with_gpu = common && (sides[PAIRS_BEFORE].gpus | sides[PAIRS_AFTER].gpus) == (HAS_42 | HAS_71);
    pairs->other_gpu = !common && sides[PAIRS_BEFORE].gpus && sides[PAIRS_AFTER].gpus;
    for (size_t side = 0; side < PAIRS_SIDES; side++)
        if (!read_entries(&sides[side], with_gpu, arena, error))
            return false;
    match_rows(pairs, &sides[PAIRS_BEFORE], &sides[PAIRS_AFTER], arena);
    return true;
}
