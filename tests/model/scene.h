/* A whole frame, with hand-written shaders and lists, that a test can change in a few places. As it stands it draws
 * coloured vertices over blue, in a raster RGBA8 image of 64 x 64, with the packets that Mesa would send. */
#ifndef TESTS_MODEL_SCENE_H
#define TESTS_MODEL_SCENE_H

#include "hal/v3d/frame.h"
#include "hal/v3d/tiles.h"
#include "model/model.h"

enum {
    SCENE_SIDE = 64,
    SCENE_BLUE = (int)0xffff0000,
    SCENE_LISTS = 0x80000, /* and records, vertices and indices */
    SCENE_CODE = 0x90000,
    SCENE_TILE_MEMORY = 0xa0000,
    SCENE_TILE_STATE = 0xc0000,
    SCENE_COUNTER = 0xe0000,
    SCENE_IMAGE = 0x100000,
    SCENE_MOST_VERTICES = 12,
};

/* Sets one field of every packet or record of a kind. Member 0 is the kind itself. */
struct scene_edit {
    enum v3d_packet_kind kind;
    uint32_t member, value;
};

/* clang-format off */
#define SET(kind, member, value) { V3D_##kind, offsetof(struct v3d_packet, member), value }
#define BECOME(kind, other) { V3D_PACKET_##kind, 0, V3D_PACKET_##other }
#define DROP(kind) BECOME(kind, NOP)
/* clang-format on */

enum scene_program {
    SCENE_COORDINATE,
    SCENE_VERTEX,
    SCENE_BIN_GEOMETRY,
    SCENE_GEOMETRY,
    SCENE_FRAGMENT,
    SCENE_PROGRAMS
};

/* In pixels. A `w` of 0 is 1. */
struct scene_vertex {
    float x, y, z, w, colour[4];
};

/* Zeroes give one red triangle over the upper left half. */
struct scene {
    struct scene_edit edits[6];

    /* Replaces the first such text in one program. $W and $C stand for the registers of W and C. */
    enum scene_program program;
    const char *text, *replacement;

    uint32_t uniform;  /* the first of each program */
    bool has_geometry; /* a shader that passes triangles on */
    bool lacks_dummy_tiles;
    uint32_t vertex_count;
    struct scene_vertex vertices[SCENE_MOST_VERTICES];
    uint16_t indices[SCENE_MOST_VERTICES];
};

struct scene_memory {
    struct v3d_frame frame;
    uint8_t *lists, *code;
    uint32_t list_bytes, code_bytes; /* in use */
    const uint32_t *pixels, *counter;
};

/* Drops all regions, and maps the scene's. */
MUST_USE bool scene_load(const struct scene *scene, struct v3d *v3d, struct model *model, struct arena *arena,
                         struct scene_memory *memory, struct error *error);

#endif
