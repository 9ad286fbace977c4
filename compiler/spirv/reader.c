#include "compiler/spirv/reader.h"

#include "base/bitset.h"
#include "compiler/spirv/flow/flow.h"
#include "compiler/spirv/memory/declarations.h"
#include "compiler/spirv/module/capabilities.h"
#include "compiler/spirv/module/demands.h"
#include "compiler/spirv/module/module.h"
#include "compiler/spirv/stages/interface.h"
#include "compiler/spirv/values/scopes.h"

enum {
    LAST_MINOR_VERSION = 6,
    MAX_READINGS = 4, /* a valid module needs at most two */
};

static bool check_header(const uint32_t *words, size_t word_count, struct error *error)
{
    if (word_count < HEADER_WORDS)
        return error_set(error, ERROR_INVALID, "the module has %u words, too few for a header", (uint32_t)word_count);
    if (words[0] == __builtin_bswap32(SpvMagicNumber))
        return error_set(error, ERROR_UNSUPPORTED, "the module is big-endian, which is not supported");
    if (words[0] != SpvMagicNumber)
        return error_set(error, ERROR_INVALID, "word 0 is 0x%08x, not SPIR-V's magic number", words[0]);
    if (word_count > SPIRV_MAX_MODULE_WORDS)
        return error_set(error, ERROR_TOO_LARGE, "the module has %llu words; the limit is %u",
                         (unsigned long long)word_count, SPIRV_MAX_MODULE_WORDS);
    const uint32_t major = words[1] >> 16;
    const uint32_t minor = (words[1] >> 8) & 0xff;
    if (major != 1 || minor > LAST_MINOR_VERSION)
        return error_set(error, major == 1 ? ERROR_UNSUPPORTED : ERROR_INVALID,
                         "word 1 gives SPIR-V version %u.%u; 1.0 to 1.%u are supported", major, minor,
                         LAST_MINOR_VERSION);
    if (words[HEADER_BOUND] == 0)
        return error_set(error, ERROR_INVALID, "word 3 bounds the ids at 0");
    if (words[HEADER_BOUND] > SPIRV_MAX_IDS)
        return error_set(error, ERROR_TOO_LARGE, "word 3 bounds the ids at %u; the limit is %u", words[HEADER_BOUND],
                         SPIRV_MAX_IDS);
    return true;
}

static void read_once(struct spirv_reader *reader, struct spirv_reader_input *input, struct arena *arena,
                      struct arena *scratch, struct ir_program *program)
{
    reader->input = input;
    reader->arena = arena;
    reader->scratch = scratch;
    reader->bound = input->words[HEADER_BOUND];
    reader->ids = ARENA_ARRAY(scratch, struct spirv_definition, reader->bound);
    reader->module = ARENA_NEW(arena, struct ir_module);
    reader->module->stage = input->target.stage;
    spirv_add_object(reader, (struct ir_object){ 0 });
    ir_builder_start(&reader->builder, reader->module, input->word_count / 4, arena);
    reader->zero = integer(reader, 0);

    spirv_scan_module(reader);
    if (spirv_count_invocations(reader->module) > UINT16_MAX) /* too many even to look for the other needs */
        spirv_check_demands(reader);
    spirv_start_globals(reader);
    if (input->target.stage != STAGE_COMPUTE)
        spirv_open_interface(reader);
    spirv_inline_entry(reader);
    if (input->target.stage != STAGE_COMPUTE)
        spirv_close_interface(reader);
    spirv_check_demands(reader);
    reader->module->push_bytes = round_up((uint32_t)reader->push_bytes, WORD_BYTES);
    *program = reader->builder.program;
}

static bool read_or_fail(struct spirv_reader_input *input, struct arena *arena, struct arena *scratch,
                         struct ir_program *program)
{
    struct spirv_reader *const reader = ARENA_NEW(scratch, struct spirv_reader);
    if (setjmp(input->failure)) {
        spirv_explain_refusal(reader);
        return false;
    }
    read_once(reader, input, arena, scratch, program);
    return true;
}

bool spirv_read_stage(const uint32_t *words, size_t word_count, struct spirv_target target,
                      const struct compile_options *options, struct arena *arena, struct ir_program *program,
                      struct error *error)
{
    if (!check_header(words, word_count, error))
        return false;
    struct spirv_reader_input input = {
        .words = words,
        .word_count = (uint32_t)word_count,
        .options = options,
        .target = target,
        .error = error,
        .escaping = bitset_new(arena, words[HEADER_BOUND]),
        .cleared = bitset_new(arena, words[HEADER_BOUND]),
        .pointed_to = bitset_new(arena, words[HEADER_BOUND]),
    };
    for (uint32_t reading = 0; reading < MAX_READINGS; reading++) {
        struct arena *scratch = arena_child(arena);
        input.read_again = false;
        const bool read = read_or_fail(&input, arena, scratch, program);
        arena_destroy(scratch);
        if (!read || !input.read_again)
            return read;
    }
    return error_set(error, ERROR_INVALID, "values are used where their definitions do not reach");
}

bool spirv_read(const uint32_t *words, size_t word_count, const struct compile_options *options, struct arena *arena,
                struct ir_program *program, struct error *error)
{
    return spirv_read_stage(words, word_count, (struct spirv_target){ .stage = STAGE_COMPUTE }, options, arena, program,
                            error);
}
