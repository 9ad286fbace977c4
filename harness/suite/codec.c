/* Everything is made of little-endian words. A record starts with its length, and a field that lies beyond that length
 * reads as zero. So a later version may add fields at the end of any record, and still read today's files. */
#include "harness/suite/codec.h"

struct codec {
    struct arena *arena;
    byte_list *output;         /* NULL when reading */
    const uint8_t *next, *end; /* the rest of the record that is being read */
    bool damaged;
};

static void put(struct codec *codec, const void *bytes, uint32_t size)
{
    byte_list *output = codec->output;
    const uint32_t padded = round_up(size, 4);
    LIST_RESERVE(codec->arena, output, output->count + padded);
    if (size) {
        memset(output->items + output->count + padded - 4, 0, 4);
        memcpy(output->items + output->count, bytes, size);
    }
    output->count += padded;
}

/* NULL, and the codec damaged, if the record is too short. */
static const uint8_t *take(struct codec *codec, uint32_t size)
{
    const uint8_t *bytes = codec->next;
    if (size > (size_t)(codec->end - bytes)) {
        codec->damaged = true;
        codec->next = codec->end;
        return NULL;
    }
    codec->next += round_up(size, 4);
    return bytes;
}

static void code_word(struct codec *codec, uint32_t *word)
{
    if (codec->output)
        put(codec, word, 4);
    else if (codec->next == codec->end)
        *word = 0;
    else
        memcpy(word, take(codec, 4), 4);
}

static uint32_t code_choice(struct codec *codec, uint32_t choice, uint32_t choice_count)
{
    code_word(codec, &choice);
    codec->damaged |= choice >= choice_count;
    return choice < choice_count ? choice : 0;
}

static void code_switch(struct codec *codec, bool *on)
{
    *on = code_choice(codec, *on, 2);
}

static void code_real(struct codec *codec, double *real)
{
    uint32_t words[2];
    memcpy(words, real, sizeof words);
    code_word(codec, &words[0]);
    code_word(codec, &words[1]);
    memcpy(real, words, sizeof words);
}

static void code_blob(struct codec *codec, struct test_blob *blob)
{
    code_word(codec, &blob->size);
    if (codec->output)
        put(codec, blob->bytes, blob->size);
    else if (!(blob->bytes = take(codec, blob->size)))
        blob->size = 0;
}

static void code_string(struct codec *codec, void *item)
{
    const char **string = item;
    struct test_blob blob = { 0 };
    if (codec->output && *string && **string)
        blob = (struct test_blob){ .bytes = (const uint8_t *)*string, .size = (uint32_t)strlen(*string) + 1 };
    code_blob(codec, &blob);
    if (codec->output)
        return;
    const bool terminated = blob.size && blob.bytes[blob.size - 1] == 0;
    codec->damaged |= blob.size && !terminated;
    *string = terminated ? (const char *)blob.bytes : "";
}

typedef void item_coder(struct codec *codec, void *item);

static void code_record(struct codec *codec, item_coder *code_item, void *item)
{
    uint32_t length = 0;
    code_word(codec, &length);
    if (codec->output) {
        const uint32_t start = codec->output->count;
        code_item(codec, item);
        length = codec->output->count - start;
        memcpy(codec->output->items + start - 4, &length, 4);
        return;
    }
    const uint8_t *bytes = take(codec, length);
    if (!bytes || length == 0 || length % 4 != 0) {
        codec->damaged = true;
        return;
    }
    struct codec inner = { .arena = codec->arena, .next = bytes, .end = bytes + length };
    code_item(&inner, item);
    codec->damaged |= inner.damaged;
}

static void *code_records(struct codec *codec, void *items, uint32_t *count, size_t size, item_coder *code_item)
{
    code_word(codec, count);
    if (!codec->output) {
        if (*count > (size_t)(codec->end - codec->next) / 8) {
            codec->damaged = true;
            *count = 0;
        }
        items = arena_zeroed(codec->arena, *count, size);
    }
    for (uint32_t i = 0; i < *count && !codec->damaged; i++)
        code_record(codec, code_item, (char *)items + i * size);
    return items;
}

#define CODE_LIST(codec, list, code_item)                                                                              \
    ((list)->items = code_records((codec), (void *)(list)->items, &(list)->count, sizeof *(list)->items, (code_item)), \
     (list)->capacity = (list)->count)

static void code_setting(struct codec *codec, void *item)
{
    struct option_setting *setting = item;
    code_string(codec, &setting->name);
    code_string(codec, &setting->value);
}

static void code_scalar(struct codec *codec, void *item)
{
    struct scalar *scalar = item;
    scalar->kind = (enum scalar_kind)code_choice(codec, scalar->kind, SCALAR_KIND_COUNT);
    code_word(codec, &scalar->bytes);
    code_word(codec, &scalar->offset);
}

static void code_layout(struct codec *codec, void *item)
{
    struct scalar_layout *layout = item;
    code_word(codec, &layout->stride);
    CODE_LIST(codec, &layout->scalars, code_scalar);
}

static void code_buffer(struct codec *codec, void *item)
{
    struct test_buffer *buffer = item;
    code_string(codec, &buffer->name);
    buffer->use = (enum runtime_use)code_choice(codec, buffer->use, RUNTIME_USE_COUNT);
    code_word(codec, &buffer->address);
    code_word(codec, &buffer->bytes);
    code_blob(codec, &buffer->initial);
    code_switch(codec, &buffer->repeats);
    code_word(codec, &buffer->layout);
    code_switch(codec, &buffer->movable);
}

static void code_module(struct codec *codec, void *item)
{
    code_blob(codec, &((struct test_module *)item)->spirv);
}

static void code_specialization(struct codec *codec, void *item)
{
    struct specialization *specialization = item;
    code_word(codec, &specialization->id);
    code_word(codec, &specialization->bits);
}

static void code_kernel(struct codec *codec, void *item)
{
    struct test_kernel *kernel = item;
    code_string(codec, &kernel->name);
    code_word(codec, &kernel->module);
    code_string(codec, &kernel->entry);
    CODE_LIST(codec, &kernel->specializations, code_specialization);
}

static void code_binding(struct codec *codec, void *item)
{
    struct test_binding *binding = item;
    code_word(codec, &binding->set);
    code_word(codec, &binding->binding);
    code_word(codec, &binding->element);
    code_switch(codec, &binding->storage);
    code_word(codec, &binding->buffer);
    code_word(codec, &binding->offset);
    code_word(codec, &binding->bytes);
}

static void code_pipeline(struct codec *codec, void *item)
{
    struct test_pipeline *pipeline = item;
    code_string(codec, &pipeline->name);
    code_word(codec, &pipeline->kernel);
    code_word(codec, &pipeline->push_buffer);
    CODE_LIST(codec, &pipeline->bindings, code_binding);
}

static void code_run(struct codec *codec, struct test_run *run)
{
    code_word(codec, &run->pipeline);
    for (size_t axis = 0; axis < COUNT_OF(run->workgroups); axis++)
        code_word(codec, &run->workgroups[axis]);
    code_switch(codec, &run->timed);
}

/* Expectations, pairs and prints have one form in the file. Each leaves zeros in the fields of the others. */
static void code_memory_command(struct codec *codec, struct test_expectation *expect, uint32_t *other)
{
    code_word(codec, &expect->scalars.buffer);
    code_word(codec, other);
    code_word(codec, &expect->scalars.layout);
    code_word(codec, &expect->scalars.offset);
    code_word(codec, &expect->scalars.count);
    expect->comparator = (enum test_comparator)code_choice(codec, expect->comparator, COMPARATOR_COUNT);
    code_real(codec, &expect->absolute);
    code_real(codec, &expect->relative);
    code_blob(codec, &expect->values);
}

static void code_pair(struct codec *codec, struct test_pair *pair)
{
    struct test_expectation form = { .scalars.buffer = pair->buffer, .absolute = pair->tolerance };
    code_memory_command(codec, &form, &pair->other);
    pair->buffer = form.scalars.buffer;
    pair->tolerance = form.absolute;
}

static void code_print(struct codec *codec, struct test_scalars *print)
{
    struct test_expectation form = { .scalars = *print };
    code_memory_command(codec, &form, &(uint32_t){ 0 });
    *print = form.scalars;
}

/* A struct that is nothing but words, such as the registers of a job. */
static void code_words_of(struct codec *codec, void *words, size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof(uint32_t); i++)
        code_word(codec, (uint32_t *)words + i);
}

static void code_command(struct codec *codec, void *item)
{
    struct test_command *command = item;
    command->kind = (enum test_command_kind)code_choice(codec, command->kind, COMMAND_KIND_COUNT);
    code_word(codec, &command->line);
    switch (command->kind) {
    case COMMAND_RUN:
        code_run(codec, &command->run);
        break;
    case COMMAND_DISPATCH:
        code_words_of(codec, &command->dispatch, sizeof command->dispatch);
        break;
    case COMMAND_FRAME:
        code_words_of(codec, &command->frame, sizeof command->frame);
        break;
    case COMMAND_TRANSFER:
        code_words_of(codec, &command->transfer, sizeof command->transfer);
        break;
    case COMMAND_EXPECT:
        code_memory_command(codec, &command->expect, &(uint32_t){ 0 });
        break;
    case COMMAND_EXPECT_EQUAL:
    case COMMAND_EXPECT_RMSE:
    case COMMAND_COPY:
        code_pair(codec, &command->pair);
        break;
    case COMMAND_PRINT:
        code_print(codec, &command->print);
        break;
    case COMMAND_REPEAT:
        code_word(codec, &command->repeat.count);
        code_word(codec, &command->repeat.length);
        break;
    case COMMAND_KIND_COUNT:
        break;
    }
}

static void code_test(struct codec *codec, struct test *test)
{
    /* All that the firmware needs to know of a problem is whether it skips the test. */
    static const enum error_kind problems[] = { ERROR_NONE, ERROR_UNSUPPORTED, ERROR_INVALID };
    const uint32_t problem = test->problem_kind == ERROR_NONE ? 0 : error_skips_test(test->problem_kind) ? 1 : 2;
    code_string(codec, &test->path);
    test->problem_kind = problems[code_choice(codec, problem, COUNT_OF(problems))];
    code_string(codec, &test->problem);
    CODE_LIST(codec, &test->warnings, code_string);
    CODE_LIST(codec, &test->settings, code_setting);
    code_word(codec, &test->job_version);
    CODE_LIST(codec, &test->layouts, code_layout);
    CODE_LIST(codec, &test->buffers, code_buffer);
    CODE_LIST(codec, &test->modules, code_module);
    CODE_LIST(codec, &test->kernels, code_kernel);
    CODE_LIST(codec, &test->pipelines, code_pipeline);
    CODE_LIST(codec, &test->commands, code_command);
}

void codec_encode_settings(const setting_list *settings, struct arena *arena, byte_list *output)
{
    struct codec codec = { .arena = arena, .output = output };
    setting_list copy = *settings;
    CODE_LIST(&codec, &copy, code_setting);
}

void codec_encode_test(const struct test *test, struct arena *arena, byte_list *output)
{
    struct codec codec = { .arena = arena, .output = output };
    struct test copy = *test;
    code_test(&codec, &copy);
}

static struct codec reader(struct test_blob input, struct arena *arena)
{
    return (struct codec){
        .arena = arena, .next = input.bytes, .end = input.bytes + (input.size & ~3u), .damaged = input.size % 4 != 0
    };
}

bool codec_decode_settings(struct test_blob input, struct arena *arena, setting_list *settings)
{
    struct codec codec = reader(input, arena);
    *settings = (setting_list){ 0 };
    CODE_LIST(&codec, settings, code_setting);
    return !codec.damaged;
}

bool codec_decode_test(struct test_blob input, struct arena *arena, struct test *test)
{
    struct codec codec = reader(input, arena);
    *test = (struct test){ 0 };
    code_test(&codec, test);
    return !codec.damaged;
}
