/* Shrinks a failing trial: tries one small cut after another, and keeps each after which it still fails. */
#include <ctype.h>

#include "tests/random/trial.h"

enum {
    MAX_TRIES = 2500,
    COMPARED_LETTERS = 40,
};

struct shrinker {
    struct trial *trial;
    struct arena *arena;
    struct trial_report *report;
    uint32_t tries;
    bool progressed;
};

/* Whether two messages start with the same words. What follows, and all numbers, change with the kernel. */
static bool same_cause(const char *a, const char *b)
{
    for (uint32_t i = 0; i < COMPARED_LETTERS; i++, a++, b++) {
        while (*a && !isalpha((unsigned char)*a))
            a++;
        while (*b && !isalpha((unsigned char)*b))
            b++;
        if (*a != *b || !*a)
            return *a == *b;
    }
    return true;
}

static bool still_fails(struct shrinker *shrinker)
{
    struct arena *scratch = arena_child(shrinker->arena);
    struct trial_report report = { .finding = FOUND_NOTHING };
    struct trial *trial = shrinker->trial;
    image_fit_storage(&trial->program.images[STORAGE_IMAGE], trial->program.groups,
                      program_invocations(&trial->program));
    if (shrinker->tries++ < MAX_TRIES && program_interpret(&trial->program, scratch, &trial->results))
        trial_run_isolated(trial, &report);
    arena_destroy(scratch);
    if (report.finding != shrinker->report->finding ||
        (report.finding != FOUND_WRONG_RESULT && !same_cause(report.message, shrinker->report->message)))
        return false;
    *shrinker->report = report;
    shrinker->progressed = true;
    return true;
}

static bool try_replacing(struct shrinker *shrinker, struct node *node, struct node replacement)
{
    const struct node old = *node;
    *node = replacement;
    if (still_fails(shrinker))
        return true;
    *node = old;
    return false;
}

static bool try_removing(struct shrinker *shrinker, struct node *node, uint32_t first, uint32_t count)
{
    struct node shorter = *node;
    shorter.children.items = ARENA_ARRAY(shrinker->arena, struct node *, node->children.count);
    shorter.children.count = 0;
    for (uint32_t i = 0; i < node->children.count; i++) {
        if (i < first || i >= first + count)
            shorter.children.items[shorter.children.count++] = node->children.items[i];
    }
    return try_replacing(shrinker, node, shorter);
}

static void shrink_statement(struct shrinker *shrinker, struct node *node)
{
    /* Last first, since later statements keep earlier ones alive. */
    for (uint32_t run = node->kind == NODE_BLOCK ? node->children.count : 0; run > 0; run /= 2) {
        for (uint32_t end = node->children.count; end >= run; end -= run)
            try_removing(shrinker, node, end - run, run);
    }
    for (uint32_t i = 1; i < node->children.count && node->kind != NODE_BLOCK; i++) {
        if (node->children.items[i]->kind == NODE_BLOCK && try_replacing(shrinker, node, *node->children.items[i]))
            break;
    }
    for (uint32_t i = node->children.count; node->kind == NODE_SWITCH && i-- > 1 && node->children.count > 2;)
        try_removing(shrinker, node, i, 1);
    for (uint32_t i = node->children.count; i-- > 0;) {
        if (!node_is_expression(node->children.items[i]))
            shrink_statement(shrinker, node->children.items[i]);
    }
}

static void try_lowering(struct shrinker *shrinker, uint32_t *number, uint32_t lower)
{
    const uint32_t old = *number;
    *number = min_u32(lower, old);
    if (lower < old && !still_fails(shrinker))
        *number = old;
}

static void shrink_expressions(struct shrinker *shrinker, struct node *node)
{
    if (node->kind == NODE_LOAD || node->kind == NODE_STORE || node->kind == NODE_ATOMIC)
        try_lowering(shrinker, &node->c, DETOUR_NONE);
    if (node_is_expression(node) && (node->kind != NODE_CONSTANT || node->a > 1)) {
        if (try_replacing(shrinker, node, (struct node){ .kind = NODE_CONSTANT, .type = node->type, .a = 1 }))
            return;
        for (uint32_t i = 0; i < node->children.count; i++) {
            if (node->children.items[i]->type == node->type &&
                try_replacing(shrinker, node, *node->children.items[i])) {
                shrink_expressions(shrinker, node);
                return;
            }
        }
    }
    for (uint32_t i = node->children.count; i-- > 0;)
        shrink_expressions(shrinker, node->children.items[i]);
}

static void shrink_surroundings(struct shrinker *shrinker)
{
    struct trial *trial = shrinker->trial;
    if (trial->front_end.optimises) {
        trial->front_end.optimises = false;
        trial->front_end.optimises = !still_fails(shrinker);
    }
    for (uint32_t i = trial->settings.count; i-- > 0;) {
        const struct option_setting dropped = trial->settings.items[i];
        trial->settings.items[i] = trial->settings.items[--trial->settings.count];
        if (!still_fails(shrinker)) {
            trial->settings.items[trial->settings.count++] = trial->settings.items[i];
            trial->settings.items[i] = dropped;
        }
    }
    try_lowering(shrinker, &trial->program.groups, 1);
    try_lowering(shrinker, &trial->program.height, 1);
    try_lowering(shrinker, &trial->program.width, 4);
    for (uint32_t i = 0; i < ARRAYS; i++)
        try_lowering(shrinker, &trial->program.array_lengths[i], 2);
}

void trial_shrink(struct trial *trial, struct arena *arena, struct trial_report *report)
{
    struct shrinker shrinker = { .trial = trial, .arena = arena, .report = report };
    do {
        shrinker.progressed = false;
        shrink_surroundings(&shrinker);
        shrink_statement(&shrinker, trial->program.body);
        shrink_expressions(&shrinker, trial->program.body);
    } while (shrinker.progressed);
    image_fit_storage(&trial->program.images[STORAGE_IMAGE], trial->program.groups,
                      program_invocations(&trial->program));
    if (!program_interpret(&trial->program, arena, &trial->results))
        report->finding = FOUND_BAD_GLSL;
}
