#include "compiler/spirv/entry_points.h"

#include "compiler/spirv/module/entry.h"
#include "compiler/spirv/module/module.h"

void spirv_list_entry_points(const uint32_t *words, size_t word_count, enum kernel_stage stage, struct arena *arena,
                             spirv_name_list *names)
{
    enum {
        MODEL = 1,
        NAME = 3
    };
    for (size_t at = HEADER_WORDS, length; at < word_count; at += length) {
        length = words[at] >> SpvWordCountShift;
        if (length == 0 || length > word_count - at)
            return;
        if ((words[at] & SpvOpCodeMask) == SpvOpEntryPoint && length > NAME &&
            spirv_stage_of_model(words[at + MODEL]) == stage &&
            memchr(words + at + NAME, 0, (length - NAME) * sizeof *words))
            LIST_PUSH(arena, names, (const char *)(words + at + NAME));
    }
}
