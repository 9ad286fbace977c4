#include "host_tools/data/buffer_files.h"

#include "host_tools/data/conversion.h"
#include "host_tools/formats/scanner.h"
#include "host_tools/support/files.h"

#include <math.h>

static const char *const flag_names[] = {
    [BUFFER_FILE_LOAD] = "load-buffer", [BUFFER_FILE_EXPECT] = "expect-buffer", [BUFFER_FILE_SAVE] = "save-buffer"
};

/* A comma that no number follows belongs to the file's name. */
static bool take_tolerance(struct buffer_file *file, char *path, struct error *error)
{
    char *comma = strrchr(path, ',');
    if (!comma)
        return true;
    struct word word = { comma + 1, (uint32_t)strlen(comma + 1) };
    const bool is_percentage = word.length && word.text[word.length - 1] == '%';
    double tolerance;
    word.length -= is_percentage;
    if (!word_real(word, &tolerance))
        return true;
    *comma = '\0';
    file->absolute = is_percentage ? 0 : tolerance;
    file->relative = is_percentage ? tolerance / 100 : 0;
    return (tolerance >= 0 && isfinite(tolerance)) ||
           error_set(error, ERROR_INVALID, "--%s takes a tolerance such as 0.001 or 2%%, not '%s'", file->flag,
                     comma + 1);
}

static void take_width(struct buffer_file *file, char *path)
{
    char *comma = strrchr(path, ',');
    uint64_t width;
    if (comma && word_digits((struct word){ comma + 1, (uint32_t)strlen(comma + 1) }, 10, &width) &&
        width <= UINT32_MAX) {
        *comma = '\0';
        file->width = (uint32_t)width;
    }
}

static bool read_flag(struct buffer_file *file, const char *value, struct arena *arena, struct error *error)
{
    const char *equals = strchr(value, '=');
    if (!equals || equals == value || !equals[1])
        return error_set(error, ERROR_INVALID, "--%s takes NAME=FILE, not '%s'", file->flag, value);
    char *path = arena_string(arena, equals + 1, strlen(equals + 1));
    file->name = arena_string(arena, value, (size_t)(equals - value));
    file->path = path;
    if (file->use == BUFFER_FILE_SAVE)
        take_width(file, path);
    return file->use != BUFFER_FILE_EXPECT || take_tolerance(file, path, error);
}

bool buffer_files_read_flags(const setting_list *flags, struct arena *arena, buffer_file_list *files,
                             struct error *error)
{
    *files = (buffer_file_list){ 0 };
    for (uint32_t i = 0; i < flags->count; i++) {
        for (uint32_t use = 0; use < COUNT_OF(flag_names); use++) {
            if (strcmp(flags->items[i].name, flag_names[use]) != 0)
                continue;
            struct buffer_file file = { .use = (enum buffer_file_use)use, .flag = flag_names[use] };
            if (!read_flag(&file, flags->items[i].value, arena, error))
                return false;
            LIST_PUSH(arena, files, file);
        }
    }
    return true;
}

static uint32_t buffer_named(const struct test *test, const char *name)
{
    for (uint32_t i = 0; i < test->buffers.count; i++)
        if (!strcmp(test->buffers.items[i].name, name))
            return i;
    return TEST_NO_BUFFER;
}

static bool apply_to_test(const struct buffer_file *file, struct test_blob bytes, struct test *test, uint32_t index,
                          struct arena *arena, struct error *error)
{
    struct test_buffer *buffer = &test->buffers.items[index];
    struct test_blob contents;
    if (file->use == BUFFER_FILE_SAVE) {
        LIST_PUSH(arena, &test->settings, (struct option_setting){ "send-buffer", file->name });
        return data_can_write(file->path, file->width, test, index, error);
    }
    if (!data_file_to_buffer(file->path, bytes, test, index, arena, &contents, error))
        return false;
    if (file->use == BUFFER_FILE_LOAD) {
        buffer->initial = contents;
        buffer->repeats = false;
        return true;
    }
    load_add_expectation(test, data_expectation(test, index, contents, file->absolute, file->relative), arena);
    return true;
}

static bool apply_to_tests(const struct buffer_file *file, test_list *tests, struct arena *arena, struct error *error)
{
    struct file_contents read = { 0 };
    if (file->use != BUFFER_FILE_SAVE && !file_read(file->path, arena, &read, error))
        return false;
    const struct test_blob bytes = { (const uint8_t *)read.bytes, (uint32_t)read.size };
    const struct test *owner = NULL;
    bool some_unknown = false;
    for (uint32_t i = 0; i < tests->count; i++) {
        struct test *test = &tests->items[i];
        const uint32_t index = buffer_named(test, file->name);
        some_unknown |= test->problem_kind != ERROR_NONE;
        if (index == TEST_NO_BUFFER)
            continue;
        if (owner && file->use == BUFFER_FILE_SAVE)
            return error_set(error, ERROR_IO, "--%s: both %s and %s have a buffer %s; choose one with --only",
                             file->flag, owner->name, test->name, file->name);
        owner = test;
        struct error problem;
        if (!apply_to_test(file, bytes, test, index, arena, &problem)) {
            error_prefix(&problem, "%s", file->path);
            load_make_problem(test, &problem, arena);
        }
    }
    return owner || some_unknown || tests->count == 0 ||
           error_set(error, ERROR_IO, "--%s: no test has a buffer '%s'", file->flag, file->name);
}

bool buffer_files_apply(const buffer_file_list *files, test_list *tests, struct arena *arena, struct error *error)
{
    for (uint32_t i = 0; i < files->count; i++)
        if (!apply_to_tests(&files->items[i], tests, arena, error))
            return false;
    return true;
}

bool buffer_files_save(buffer_file_list *files, const struct test *test, const struct data_receiver *receiver,
                       struct arena *arena, struct error *error)
{
    for (uint32_t i = 0; i < files->count; i++) {
        struct buffer_file *file = &files->items[i];
        const uint32_t index = file->use == BUFFER_FILE_SAVE ? buffer_named(test, file->name) : TEST_NO_BUFFER;
        const uint8_t *contents =
            index == TEST_NO_BUFFER ? NULL : data_receiver_contents(receiver, index, test->buffers.items[index].bytes);
        struct test_blob bytes;
        if (!contents)
            continue;
        if (!data_buffer_to_file(file->path, file->width, test, index, contents, arena, &bytes, error) ||
            !file_write(file->path, bytes.bytes, bytes.size, error))
            return false;
        file->saved = true;
    }
    return true;
}
