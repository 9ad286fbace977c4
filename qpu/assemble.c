/* Whole programs of assembly text: lines, labels and the branches that name them. */
#include <stdlib.h>

#include "base/list.h"
#include "qpu/assembly.h"
#include "qpu/encoding.h"
#include "qpu/parse.h"

struct label {
    struct qpu_token name;
    uint32_t index;
};

struct pending_branch {
    struct qpu_token target;
    struct qpu_branch branch;
    uint32_t index;
};

struct assembler {
    enum qpu_version version;
    const struct qpu_source *source;
    struct arena *arena;
    LIST_OF(uint64_t) words;
    index_list lines;
    LIST_OF(struct label) labels;
    LIST_OF(struct pending_branch) branches;
};

static bool assemble_line(struct assembler *assembler, const char *start, const char *end, uint32_t number,
                          struct error *error)
{
    struct qpu_line line;
    const uint32_t index = assembler->words.count;
    if (!qpu_parse_line(assembler->version, start, end, number, &line, error))
        return false;
    if (line.label.length)
        LIST_PUSH(assembler->arena, &assembler->labels, { line.label, index });
    if (!line.first.length)
        return true;
    if (index == QPU_MAX_ASSEMBLED_WORDS)
        return error_set(error, ERROR_TOO_LARGE, "%u:1: more than %u instructions", number, QPU_MAX_ASSEMBLED_WORDS);
    if (!line.is_word && !qpu_encode(assembler->version, &line.instruction, &line.word, error))
        return error_prefix(error, "%u:%u", number, line.first.column);
    if (line.target.length)
        LIST_PUSH(assembler->arena, &assembler->branches, { line.target, line.instruction.branch, index });
    LIST_PUSH(assembler->arena, &assembler->words, line.word);
    LIST_PUSH(assembler->arena, &assembler->lines, number);
    return true;
}

static int compare_names(const void *left, const void *right)
{
    const struct qpu_token *a = &((const struct label *)left)->name, *b = &((const struct label *)right)->name;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->start, b->start, a->length);
}

static int compare_labels(const void *left, const void *right)
{
    const uint32_t a = ((const struct label *)left)->name.line, b = ((const struct label *)right)->name.line;
    const int order = compare_names(left, right);
    return order ? order : (a > b) - (a < b);
}

static bool resolve_labels(struct assembler *assembler, struct error *error)
{
    LIST_RESERVE(assembler->arena, &assembler->labels, 1);
    struct label *labels = assembler->labels.items;
    qsort(labels, assembler->labels.count, sizeof *labels, compare_labels);
    for (uint32_t i = 1; i < assembler->labels.count; i++) {
        if (compare_names(&labels[i - 1], &labels[i]) == 0)
            return qpu_refuse_token(labels[i].name, "is already a label", error);
    }
    for (uint32_t i = 0; i < assembler->branches.count; i++) {
        const struct pending_branch *pending = &assembler->branches.items[i];
        const struct label key = { .name = pending->target };
        const struct label *label = bsearch(&key, labels, assembler->labels.count, sizeof *labels, compare_names);
        if (!label)
            return qpu_refuse_token(pending->target, "is no label of this program", error);
        struct qpu_instruction instruction = { .is_branch = true, .branch = pending->branch };
        instruction.branch.offset = qpu_branch_offset(pending->index, label->index);
        if (!qpu_encode(assembler->version, &instruction, &assembler->words.items[pending->index], error))
            return false;
    }
    return true;
}

static bool assemble(void *context, struct error *error)
{
    struct assembler *assembler = context;
    const struct qpu_source *source = assembler->source;
    const char *text = source->text;
    uint32_t number = source->first_line;
    if (source->length >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
        return error_set(error, ERROR_INVALID, "%u:1: the text is UTF-16; save it as UTF-8", number);

    size_t start = source->length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    for (; start < source->length; number++) {
        size_t end = start;
        while (end < source->length && text[end] != '\n' && text[end] != '\r')
            end++;
        if (!assemble_line(assembler, text + start, text + end, number, error))
            return false;
        start = end + 1 + (end + 1 < source->length && text[end] == '\r' && text[end + 1] == '\n');
    }
    return resolve_labels(assembler, error);
}

bool qpu_assemble(enum qpu_version version, const struct qpu_source *source, struct arena *arena, struct qpu_code *code,
                  struct error *error)
{
    struct assembler assembler = { .version = version, .source = source, .arena = arena };
    if (!arena_guard(arena, assemble, &assembler, error))
        return false;
    *code = (struct qpu_code){ .words = assembler.words.items,
                               .lines = assembler.lines.items,
                               .count = assembler.words.count };
    return true;
}
