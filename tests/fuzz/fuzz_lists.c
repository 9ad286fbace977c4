/* Control lists, records and shaders on the model. The input is a byte that chooses the GPU and a sound frame, and then
 * changes to that frame: each is two bytes of position, in its lists or else its code, and a byte to toggle there. */
#include "tests/fuzz/fuzz.h"
#include "tests/model/scene.h"

enum {
    RAM_BYTES = 6 << 20,
    LIMIT_US = 20000,
    ON_71 = 1 << 0,
    WITH_GEOMETRY = 1 << 1,
    AS_EXPERIMENT = 1 << 2, /* so that the model goes on where it could have stopped */
    IN_CODE = 0x8000,
};

bool fuzz_one(struct file_contents *input, struct arena *arena, struct error *error)
{
    static _Alignas(8) uint8_t ram[RAM_BYTES]; /* fresh pages for each input would be most of its time */
    const uint8_t *bytes = (const uint8_t *)input->bytes;
    const struct model_config config = { .version = bytes[0] & ON_71 ? QPU_V71 : QPU_V42,
                                         .ram = { ram, 0x10000000, RAM_BYTES } };
    const struct scene scene = { .has_geometry = bytes[0] & WITH_GEOMETRY,
                                 .vertex_count = 4,
                                 .vertices = { { 3, 3 }, { 9, 4, 0.5f, 2 }, { 4, 8 }, { 12, 12, -1 } } };
    struct v3d *v3d = ARENA_NEW(arena, struct v3d);
    struct model *model;
    struct scene_memory memory;
    struct v3d_measurement measurement;
    if (!model_create(arena, &config, &model, error) || !v3d_open(v3d, model_bus(model), config.version, error) ||
        !v3d_bring_up(v3d, error) || !scene_load(&scene, v3d, model, arena, &memory, error))
        return false;
    model_set_strictness(model, bytes[0] & AS_EXPERIMENT ? MODEL_EXPERIMENT : MODEL_OWN_CODE);
    for (size_t at = 1; at + 3 <= input->size; at += 3) {
        const uint32_t position = bytes[at] | (uint32_t)bytes[at + 1] << 8;
        if (position & IN_CODE)
            memory.code[position % memory.code_bytes] ^= bytes[at + 2];
        else
            memory.lists[position % memory.list_bytes] ^= bytes[at + 2];
    }
    return v3d_run_frame(v3d, &memory.frame, LIMIT_US, &measurement, error);
}
