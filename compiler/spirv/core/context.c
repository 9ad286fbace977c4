#include "compiler/spirv/core/context.h"

#include "compiler/spirv/core/names.h"

#include <stdarg.h>
#include <stdio.h>

void spirv_fail(struct spirv_reader *reader, enum error_kind kind, const char *format, ...)
{
    struct error *error = reader->input->error;
    va_list arguments;
    va_start(arguments, format);
    /* What a capability that we lack allows is not known here, so such a module cannot be called invalid. */
    error->kind = kind == ERROR_INVALID && reader->declares_unsupported ? ERROR_UNSUPPORTED : kind;
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    if (reader->offset) {
        const char *name = spirv_name(NAME_OP, reader->input->words[reader->offset] & SpvOpCodeMask);
        if (name)
            error_prefix(error, "word %u, Op%s", reader->offset, name);
        else
            error_prefix(error, "word %u", reader->offset);
    }
    longjmp(reader->input->failure, 1);
}

void spirv_fail_if_refused(struct spirv_reader *reader, const struct spirv_definition *found)
{
    if (found->kind != DEFINED_REFUSED)
        return;
    *reader->input->error = *found->refusal;
    longjmp(reader->input->failure, 1);
}
