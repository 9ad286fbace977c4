#include "harness/suite/codec.h"

#include "harness/suite/codec_images.h"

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
    code_image_shape(codec, &buffer->image);
}

static void code_module(struct codec *codec, void *item)
{
    code_blob(codec, &((struct test_module *)item)->spirv);
}

static void code_kernel(struct codec *codec, void *item)
{
    struct test_kernel *kernel = item;
    code_string(codec, &kernel->name);
    code_word(codec, &kernel->module);
    code_string(codec, &kernel->entry);
    CODE_LIST(codec, &kernel->specializations, code_specialization);
    kernel->linkage = code_optional(codec, (void *)kernel->linkage, sizeof *kernel->linkage, code_linkage);
}

static void code_binding(struct codec *codec, void *item)
{
    struct test_binding *binding = item;
    code_word(codec, &binding->set);
    code_word(codec, &binding->binding);
    code_word(codec, &binding->element);
    CODE_CHOICE(codec, binding->kind, DESCRIPTOR_KIND_COUNT);
    code_word(codec, &binding->buffer);
    code_word(codec, &binding->offset);
    code_word(codec, &binding->bytes);
    code_word(codec, &binding->sampler);
    code_word(codec, &binding->level);
}

static void code_pipeline(struct codec *codec, void *item)
{
    struct test_pipeline *pipeline = item;
    code_string(codec, &pipeline->name);
    code_word(codec, &pipeline->kernel);
    code_word(codec, &pipeline->push_buffer);
    CODE_LIST(codec, &pipeline->bindings, code_binding);
    pipeline->drawing = code_optional(codec, (void *)pipeline->drawing, sizeof *pipeline->drawing, code_drawing);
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
    case COMMAND_EXPECT_HISTOGRAM:
    case COMMAND_COPY:
        code_pair(codec, &command->pair);
        break;
    case COMMAND_ADDRESS:
        code_words_of(codec, &command->address, sizeof command->address);
        break;
    case COMMAND_PRINT:
        code_print(codec, &command->print);
        break;
    case COMMAND_REPEAT:
        code_word(codec, &command->repeat.count);
        code_word(codec, &command->repeat.length);
        break;
    case COMMAND_DRAW:
        code_draw(codec, &command->draw);
        break;
    case COMMAND_CLEAR:
        code_clear(codec, &command->clear);
        break;
    case COMMAND_EXPECT_PIXELS:
        code_pixels(codec, &command->pixels);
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
    CODE_LIST(codec, &test->samplers, code_sampler);
}

uint32_t codec_version_needed(const struct test *test)
{
    bool newer = false;
    for (uint32_t i = 0; i < test->buffers.count; i++)
        newer |= test->buffers.items[i].use > RUNTIME_USE_SHARED;
    for (uint32_t i = 0; i < test->kernels.count; i++)
        newer |= test->kernels.items[i].linkage != NULL;
    for (uint32_t i = 0; i < test->pipelines.count; i++)
        for (uint32_t binding = 0; binding < test->pipelines.items[i].bindings.count; binding++)
            newer |= !test_binds_buffer(&test->pipelines.items[i].bindings.items[binding]);
    for (uint32_t i = 0; i < test->commands.count; i++)
        newer |= test->commands.items[i].kind > COMMAND_REPEAT;
    return newer ? 2 : 1;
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
