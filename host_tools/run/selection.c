#include "host_tools/run/selection.h"

#include "harness/suite/pattern.h"
#include "host_tools/support/files.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

/* A test that may be chosen. A file of one test is named by its stem, so it need not be loaded for that. */
struct candidate {
    const char *name, *path, *label;
    const struct test *loaded; /* or NULL */
};

typedef LIST_OF(struct candidate) candidate_list;

static void add_loaded(candidate_list *candidates, const string_list *paths, struct shader_builder *builder)
{
    const test_list tests = load_runnable_tests(paths, builder);
    for (const struct test *test = tests.items; test && test < tests.items + tests.count; test++)
        LIST_PUSH(builder->arena, candidates, (struct candidate){ test->name, test->path, test->name, test });
}

static candidate_list find_candidates(const string_list *paths, struct shader_builder *builder)
{
    candidate_list candidates = { 0 };
    if (paths->count == 0)
        add_loaded(&candidates, paths, builder);
    for (uint32_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i], *stem = path_stem(path, builder->arena);
        if (!strcasecmp(path_extension(path), ".suite") || access(path, R_OK) != 0)
            add_loaded(&candidates, &(string_list){ .items = &path, .count = 1 }, builder);
        else
            LIST_PUSH(builder->arena, &candidates, (struct candidate){ stem, path, stem, NULL });
    }
    return candidates;
}

static int by_name_then_path(const void *left, const void *right)
{
    const struct candidate *a = *(struct candidate *const *)left, *b = *(struct candidate *const *)right;
    const int order = strcmp(a->name, b->name) ? strcmp(a->name, b->name) : strcmp(a->path, b->path);
    return order ? order : (a > b) - (a < b);
}

/* Before any are left out, so that a test has the same label in every shard. */
static void label_namesakes(candidate_list *candidates, struct arena *arena)
{
    struct candidate **sorted = ARENA_ARRAY(arena, struct candidate *, candidates->count);
    for (uint32_t i = 0; i < candidates->count; i++)
        sorted[i] = &candidates->items[i];
    qsort(sorted, candidates->count, sizeof *sorted, by_name_then_path);
    for (uint32_t i = 0, copy = 1; i < candidates->count; i++) {
        struct candidate *own = sorted[i];
        const bool follows = i > 0 && !strcmp(sorted[i - 1]->name, own->name);
        const bool leads = i + 1 < candidates->count && !strcmp(sorted[i + 1]->name, own->name);
        copy = follows && !strcmp(sorted[i - 1]->path, own->path) ? copy + 1 : 1;
        struct text label = { .arena = arena };
        if (copy > 1)
            text_printf(&label, "%s (%s, %u)", own->name, own->path, copy);
        else if (follows || leads)
            text_printf(&label, "%s (%s)", own->name, own->path);
        own->label = label.bytes.count ? text_string(&label) : own->name;
    }
}

static const char *first_unmatched(const string_list *only, const candidate_list *candidates)
{
    for (uint32_t i = 0; i < only->count; i++) {
        bool matched = false;
        for (uint32_t index = 0; index < candidates->count && !matched; index++)
            matched = pattern_matches(only->items[i], candidates->items[index].name);
        if (!matched)
            return only->items[i];
    }
    return NULL;
}

struct selection_result selection_load(const struct selection_request *request, struct shader_builder *builder)
{
    struct arena *arena = builder->arena;
    candidate_list candidates = find_candidates(request->paths, builder);
    struct selection_result selection = { .unmatched = first_unmatched(request->only, &candidates) };
    label_namesakes(&candidates, arena);
    for (uint32_t i = 0, dealt = 0; i < candidates.count && !selection.unmatched; i++) {
        const struct candidate *candidate = &candidates.items[i];
        const bool unreadable = candidate->loaded && candidate->loaded->problem_kind == ERROR_IO;
        if (request->only->count && !pattern_any_matches(request->only, candidate->name) && !unreadable)
            continue;
        if (dealt++ % request->shard_count != request->shard)
            continue;
        if (candidate->loaded)
            LIST_PUSH(arena, &selection.tests, *candidate->loaded);
        else
            load_runnable_test(candidate->path, builder, &selection.tests);
        LIST_PUSH(arena, &selection.labels, candidate->label);
    }
    return selection;
}
