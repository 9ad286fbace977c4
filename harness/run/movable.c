#include "harness/run/movable.h"

enum {
    CODE_WORD = 5,
    UNIFORMS_WORD = 6,
};

static uint32_t moved(const struct test *test, const struct runtime_memory *regions, uint32_t address)
{
    for (uint32_t i = 0; i < test->buffers.count; i++) {
        const struct test_buffer *buffer = &test->buffers.items[i];
        if (buffer->movable && address - buffer->address < buffer->bytes)
            return address - buffer->address + regions[i].address;
    }
    return address;
}

void movable_patch_memory(const struct test *test, const struct runtime_memory *regions)
{
    bool has_moved = false;
    for (uint32_t i = 0; i < test->buffers.count; i++)
        has_moved |= test->buffers.items[i].movable && test->buffers.items[i].address != regions[i].address;
    for (uint32_t i = 0; has_moved && i < test->buffers.count; i++) {
        const struct test_buffer *buffer = &test->buffers.items[i];
        const uint32_t bytes = buffer->use == RUNTIME_USE_READ_ONLY ? min_u32(buffer->initial.size, buffer->bytes) : 0;
        for (uint32_t offset = 0; offset + 4 <= bytes; offset += 4) {
            uint32_t word;
            memcpy(&word, buffer->initial.bytes + offset, sizeof word);
            word = moved(test, regions, word);
            memcpy(regions[i].data + offset, &word, sizeof word);
        }
    }
}

struct v3d_dispatch movable_dispatch(const struct test *test, const struct runtime_memory *regions,
                                     struct v3d_dispatch dispatch)
{
    dispatch.words[CODE_WORD] = moved(test, regions, dispatch.words[CODE_WORD]);
    dispatch.words[UNIFORMS_WORD] = moved(test, regions, dispatch.words[UNIFORMS_WORD]);
    return dispatch;
}

struct v3d_transfer movable_transfer(const struct test *test, const struct runtime_memory *regions,
                                     struct v3d_transfer transfer)
{
    transfer.iia = moved(test, regions, transfer.iia);
    transfer.ioa = moved(test, regions, transfer.ioa);
    return transfer;
}
