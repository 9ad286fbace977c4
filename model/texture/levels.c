#include "model/texture/levels.h"

enum {
    PAGE_BYTES = 4096,
    BANK_ROWS = 32, /* rows of UIF blocks that span all memory banks once */
    CLEARANCE = 6,  /* rows by which a column's height must miss a multiple of that, unless it meets it */
};

static uint32_t power_of_two_from(uint32_t value)
{
    uint32_t power = 1;
    while (power < value)
        power *= 2;
    return power;
}

/* How many texels or blocks a level stores along x or y, before its layout pads them. */
static uint32_t stored_side(uint32_t top, uint32_t block, uint32_t level)
{
    if (level < 2)
        return divide_up(max_u32(top >> level, 1), block);
    const uint32_t second = divide_up(max_u32(top >> 1, 1), block);
    return divide_up(max_u32((block * power_of_two_from(second)) >> (level - 1), 1), block);
}

static uint32_t padding_of(uint32_t rows)
{
    const uint32_t past = rows % BANK_ROWS;
    if (past > BANK_ROWS - CLEARANCE)
        return BANK_ROWS - past;
    return past != 0 && past < CLEARANCE && rows > BANK_ROWS ? CLEARANCE - past : 0;
}

/* Chooses the level's tiling, and pads `stored` to it. */
static struct model_tiling choose_tiling(const struct model_chain *chain, uint32_t level, uint32_t stored[2])
{
    const uint32_t across = 1u << utile_width_shift(chain->bytes), down = 1u << utile_height_shift(chain->bytes);
    const bool forced = level == 0 && chain->top_is_uif;
    struct model_tiling tiling = { .texel_bytes = chain->bytes };
    if (chain->is_1d) {
        stored[0] = round_up(stored[0], 64 / chain->bytes);
    } else if (!forced && (stored[0] <= across || stored[1] <= down)) {
        tiling.format = V3D_MEMORY_LINEAR_TILE;
        stored[0] = round_up(stored[0], across);
        stored[1] = round_up(stored[1], down);
    } else if (!forced && stored[0] <= 4 * across) {
        tiling.format = stored[0] <= 2 * across ? V3D_MEMORY_UB_LINEAR_1 : V3D_MEMORY_UB_LINEAR_2;
        stored[0] = round_up(stored[0], 2 * across);
        stored[1] = round_up(stored[1], 2 * down);
    } else {
        const uint32_t rows = model_uif_rows(stored[1], chain->bytes);
        tiling.stride = rows + (forced ? chain->top_padding : padding_of(rows));
        const bool has_xor = forced ? chain->top_has_xor : tiling.stride % BANK_ROWS == 0;
        tiling.format = has_xor ? V3D_MEMORY_UIF_XOR : V3D_MEMORY_UIF;
        stored[0] = round_up(stored[0], 8 * across);
        stored[1] = 2 * down * tiling.stride;
    }
    return tiling;
}

/* So that a level 1 which is large enough to use XOR starts on a page, if level 0 does. */
static bool fills_whole_pages(uint32_t level, const uint32_t padded[2], uint32_t bytes)
{
    return level == 1 && padded[0] > 8u << utile_width_shift(bytes) &&
           padded[1] > (2u * (BANK_ROWS - CLEARANCE)) << utile_height_shift(bytes);
}

void model_chain_lay_out(const struct model_chain *chain, uint32_t last, struct model_level *levels)
{
    uint32_t address = chain->address;
    for (uint32_t number = 0; number <= last; number++) {
        struct model_level *level = &levels[number];
        uint32_t stored[2];
        for (uint32_t axis = 0; axis < 3; axis++)
            level->size[axis] = max_u32(chain->size[axis] >> number, 1);
        for (uint32_t axis = 0; axis < 2; axis++)
            stored[axis] = stored_side(chain->size[axis], max_u32(chain->block_size[axis], 1), number);
        level->tiling = choose_tiling(chain, number, stored);
        level->slice_bytes = stored[0] * stored[1] * chain->bytes;
        if (number > 0) {
            const uint32_t slices = max_u32(power_of_two_from(chain->size[2] >> 1) >> (number - 1), 1);
            const uint32_t total = level->slice_bytes * slices;
            address -= fills_whole_pages(number, stored, chain->bytes) ? round_up(total, PAGE_BYTES) : total;
        }
        level->address = address;
    }
}
