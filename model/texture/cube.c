/* The six faces of a cube: +X, -X, +Y, -Y, +Z and -Z. */
#include "model/texture/lookup.h"

/* For each face, which axis of a direction runs across it, down it and towards it. */
static const struct {
    int8_t axis, sign;
} faces[CUBE_FACES][3] = {
    { { 2, -1 }, { 1, -1 }, { 0, 1 } }, { { 2, 1 }, { 1, -1 }, { 0, -1 } }, { { 0, 1 }, { 2, 1 }, { 1, 1 } },
    { { 0, 1 }, { 2, -1 }, { 1, -1 } }, { { 0, 1 }, { 1, -1 }, { 2, 1 } },  { { 0, -1 }, { 1, -1 }, { 2, -1 } },
};

static uint32_t magnitude(float value)
{
    return float_to_bits(value) & ~FLOAT_SIGN;
}

/* A tie goes to the later axis, as Vulkan advises. */
uint32_t model_cube_face(const float direction[3])
{
    uint32_t major = 0;
    for (uint32_t axis = 1; axis < 3; axis++)
        if (magnitude(direction[axis]) >= magnitude(direction[major]))
            major = axis;
    return 2 * major + (direction[major] < 0);
}

void model_cube_project(uint32_t face, const float direction[3], float projected[3])
{
    for (uint32_t i = 0; i < 3; i++)
        projected[i] = (float)faces[face][i].sign * direction[faces[face][i].axis];
}

/* In half texels from the cube's centre, a face lies at `size`, and the centres of its texels within `size` - 1. The
 * texel beyond an edge is at `size` + 1 along it: fold that over the edge, and see which face it has come to. */
void model_cube_cross_edge(int32_t size, uint32_t *face, int32_t at[2])
{
    const int32_t on_face[3] = { 2 * at[0] + 1 - size, 2 * at[1] + 1 - size, size - 1 };
    float direction[3], projected[3];
    for (uint32_t i = 0; i < 3; i++)
        direction[faces[*face][i].axis] = (float)(faces[*face][i].sign * on_face[i]);
    *face = model_cube_face(direction);
    model_cube_project(*face, direction, projected);
    for (uint32_t i = 0; i < 2; i++)
        at[i] = ((int32_t)projected[i] + size - 1) / 2;
}
