/* Each thing that the model forbids a frame's lists, records and shaders, caught; and near things that it lets pass. */
#include "tests/model/rig.h"
#include "tests/model/scene.h"
#include "tests/unit.h"

struct example {
    const char *wanted; /* a part of the message, or NULL if the frame is right */
    struct scene scene;
    enum qpu_version only;
};

/* clang-format off */
#define EDIT(...) { .edits = { __VA_ARGS__ } }
#define IN(stage, old, new) .program = SCENE_##stage, .text = (old), .replacement = (new)
#define WRITES_Z SET(RECORD_SHADER, shader.writes_z, 1)
#define Z_WRITE "mov tlbu, rf4; nop\n"
#define Z_CONFIG .uniform = 0xffffff84
#define FIRST_COLOUR "vfpack tlb, rf4, rf5; nop\n"
#define LAST_ROW "ldvpmv_in rf4, 7; nop\nstvpmv 7, rf4; nop\n"

static const struct example lists[] = {
    { NULL },
    { "bin list: it ends at", EDIT(DROP(FLUSH)) },
    { "it comes before Start Tile Binning", EDIT(DROP(START_BINNING)) },
    { "no Tile Binning Mode Cfg comes before it", EDIT(DROP(BIN_MODE)) },
    { NULL, EDIT(DROP(LAYERS)) },
    { "the set-up is out of order", EDIT(BECOME(ZERO_FLAT_FLAGS, START_BINNING)) },
    { "it belongs in a render list", EDIT(BECOME(ZERO_FLAT_FLAGS, END_OF_TILE)) },
    { "it belongs in a bin list", EDIT(BECOME(INSTANCE_ID, FLUSH)) },
    { "no sub-list has been called", EDIT(BECOME(ZERO_FLAT_FLAGS, RETURN)) },
    { "the unmapped address 0xe1000", EDIT(BECOME(OCCLUSION_COUNTER, BRANCH), SET(PACKET_OCCLUSION_COUNTER, address, 0xe1000)) },
    { "opcode 0 (Halt) is not supported", EDIT(BECOME(OCCLUSION_COUNTER, CALL)) },
    { "tiles need 16384 bytes of tile allocation memory", EDIT(SET(PACKET_LAYERS, count, 65)) },
    { "needs Clip Window, which this job has not sent", EDIT(DROP(CLIP_WINDOW)) },
    { "needs Stencil Cfg", EDIT(SET(PACKET_SWITCHES, switches.stencil, 1)) },
    { "needs Blend Enables", EDIT(SET(PACKET_SWITCHES, switches.blend, 1)) },
    { NULL, EDIT(DROP(LINE_WIDTH)) },
    { "needs Line Width", EDIT(DROP(LINE_WIDTH), SET(PACKET_SWITCHES, switches.wireframe, 1)) },
    { "the clip window reaches (65, 64)", EDIT(SET(PACKET_CLIP_WINDOW, window.left, 1)) },
    { "GFXH-1744", EDIT(SET(PACKET_VERTEX_CACHE_SIZE, vertex_cache[1], 1)) },
    { "a Z scale below", EDIT(SET(PACKET_Z_TRANSFORM, z_transform.scale, 0)), QPU_V42 },
    { "no primitive mode 7", EDIT(SET(PACKET_DRAW_INSTANCED, draw.mode, 7)) },
    { "13 indices from byte 0 pass",
      EDIT(BECOME(DRAW_INSTANCED, DRAW_INDEXED), SET(PACKET_DRAW_INSTANCED, draw.count, 13)) },
    { "Clipper XY Scaling give", EDIT(SET(PACKET_XY_SCALE, xy_scale.x, 0x44000000)) },
    { "it may not come before Common", EDIT(DROP(RENDER_MODE)) },
    { "before ZS Clear Values has ended the mode", EDIT(DROP(ZS_CLEAR)) },
    { "target 0 has no type yet", EDIT(DROP(COLOUR_TYPES), DROP(TARGET_PART_1)) },
    { "it may not come before End of Loads", EDIT(DROP(END_OF_LOADS)) },
    { "before the tile's first store", EDIT(DROP(STORE)) },
    { "with no End of Tile Marker", EDIT(DROP(END_OF_TILE)) },
    { "with no End of Rendering", EDIT(DROP(END_OF_RENDERING)) },
    { "were binned as 64 x 64", EDIT(SET(PACKET_RENDER_MODE, mode.width, 60)) },
    { "first blocks have 128 bytes", EDIT(SET(PACKET_BIN_MODE, mode.first_block_code, 1)) },
    { "it has 2 x 1 tiles", EDIT(SET(PACKET_SUPERTILES, supertiles.tiles_across, 2)) },
    { "is not among the 1 x 1 supertiles", EDIT(SET(PACKET_SUPERTILE, place.row, 1)) },
    { "no bin job has left tile lists", EDIT(SET(PACKET_LIST_BASE, address, SCENE_TILE_MEMORY + 64)) },
    { "GFXH-1742", { .lacks_dummy_tiles = true } },
    { "no Prim List Format", EDIT(DROP(LIST_FORMAT)) },
    { "no Set InstanceID", EDIT(DROP(INSTANCE_ID)) },
    { "its tiles need 32", EDIT(SET(PACKET_TARGET_PART_1, target.stride, 16)), QPU_V71 },
    { "reaches byte 16448 of the tile buffer", EDIT(SET(PACKET_TARGET_PART_1, target.base, 1)), QPU_V71 },
    { "must not be cleared again", EDIT(SET(PACKET_RENDER_MODE, mode.early_zs_clear, 1)), QPU_V42 },
    { "early Z is on, but Common disables it", EDIT(SET(PACKET_SWITCHES, switches.early_z, 1)), QPU_V42 },
    { "does not run in Common's direction",
      EDIT(SET(PACKET_SWITCHES, switches.early_z, 1), SET(PACKET_RENDER_MODE, mode.no_early_z, 0)), QPU_V42 },
    { NULL, EDIT(SET(PACKET_SWITCHES, switches.early_z, 1), SET(PACKET_RENDER_MODE, mode.no_early_z, 0),
                 SET(PACKET_SWITCHES, switches.depth_function, V3D_LESS)) },
    { "oversampling is on", EDIT(SET(PACKET_SWITCHES, switches.oversample, 1)) },
    { "the sample mask is 1", EDIT(SET(PACKET_SAMPLE_STATE, samples.mask, 1)) },
};

static const struct example stores[] = {
    { "rgba8ui does not fit target 0", EDIT(SET(PACKET_STORE, transfer.image_format, V3D_IMAGE_RGBA8UI)) },
    { "the frame has no target 1", EDIT(SET(PACKET_STORE, transfer.buffer, 1)) },
    { "the stride is 252", EDIT(SET(PACKET_STORE, transfer.stride, 252)) },
    { "do not fit the memory format 2", EDIT(SET(PACKET_STORE, transfer.memory_format, V3D_MEMORY_UB_LINEAR_1)) },
    { NULL, EDIT(SET(PACKET_STORE, transfer.memory_format, V3D_MEMORY_UIF), SET(PACKET_STORE, transfer.stride, 8)) },
    { "with the stride 7", EDIT(SET(PACKET_STORE, transfer.memory_format, V3D_MEMORY_UIF), SET(PACKET_STORE, transfer.stride, 7)) },
    { "a tile's store uses the unmapped", EDIT(SET(PACKET_STORE, transfer.address, SCENE_IMAGE + 4)) },
    { "the decimation 3", EDIT(SET(PACKET_STORE, transfer.decimation, V3D_ALL_SAMPLES)) },
    { "no raster format", EDIT(SET(PACKET_STORE, transfer.buffer, V3D_BUFFER_Z), SET(PACKET_STORE, transfer.image_format, V3D_IMAGE_D32F)) },
    { "GFXH-1689", EDIT(SET(PACKET_STORE, transfer.buffer, V3D_BUFFER_Z), SET(PACKET_STORE, transfer.image_format, V3D_IMAGE_D32F),
                        SET(PACKET_STORE, transfer.memory_format, V3D_MEMORY_UIF)) },
};

static const struct example records[] = {
    { "GFXH-930", EDIT(SET(RECORD_ATTRIBUTE, attribute.values_read[1], 0)) },
    { "G8: the vertex shader must give 9 rows", EDIT(SET(RECORD_SHADER, shader.varyings, 5)) },
    { "G8: the vertex shader is given 9 rows", EDIT(SET(RECORD_SHADER, shader.vertex[1].reads_vertex_id, 1)) },
    { "has the input size 2", EDIT(SET(RECORD_SHADER, shader.vertex[0].input_size, 2)) },
    { "take 285 sectors", EDIT(SET(RECORD_SHADER, shader.vertex[0].output_size, 15), SET(RECORD_SHADER, shader.vertex[0].extra_segments, 15)) },
    { "Gv is 1", { { SET(RECORD_GEOMETRY_SEGMENTS, geometry_segments.vertex_segments, 1) }, .has_geometry = true } },
    { "an attribute uses the unmapped", EDIT(SET(RECORD_ATTRIBUTE, attribute.stride, 0x1000)) },
    { "in the bin job and", { IN(VERTEX, "stvpmv 0, rf4", "add rf4, rf4, 1; nop\nstvpmv 0, rf4") } },
};

static const struct example vertex_stages[] = {
    { "G1: xcd is not for a vertex shader", { IN(VERTEX, "# work", "xcd rf5; nop") } },
    { "G1: iid is not for a coordinate shader", { IN(COORDINATE, "# work", "iid rf5; nop") } },
    { "G1: varyings and the tile buffer", { IN(VERTEX, "# work", "nop; nop; ldvary.rf5") } },
    { "G3: ", { IN(VERTEX, "# work", "stvpmv 7, rf4; mov recip, rf4") }, QPU_V42 },
    { "G4: ", { IN(VERTEX, "# work", "stvpmv 7, rf4; mov tmud, rf4") }, QPU_V71 },
    { "G6: ", { IN(VERTEX, "vpmwt -", "nop") }, QPU_V42 },
    { NULL, { IN(VERTEX, "vpmwt -", "nop") }, QPU_V71 },
    { "G7: ", { IN(VERTEX, "nop; nop; thrsw", "vpmwt -; nop; thrsw") }, QPU_V42 },
    { "G8: row 8 is written", { IN(VERTEX, "# work", "stvpmv 8, rf4; nop") } },
    { "G8: the row is 0 in lane 0 and 1 in lane 1", { IN(VERTEX, "# work", "eidx rf5; nop\nstvpmv rf5, rf4; nop") } },
    { "G9: row 6 is read, and the records supply 6", { IN(COORDINATE, "# work", "ldvpmv_in rf4, 6; nop") } },
    { "G9: row 0 is read after", { IN(VERTEX, "# work", "ldvpmv_in rf4, 0; nop") } },
    { "G10: the vertex shader ends with row 7 not stored", { IN(VERTEX, LAST_ROW, "") } },
    { "reaches the VPM in lane 0", { IN(VERTEX, "stvpmv 7, rf4", "stvpmv 7, rf9") } },
    { NULL, { .has_geometry = true } },
    { "G9: row 0 is read, and the records supply 0", { IN(GEOMETRY, "mov rf5, 3", "ldvpmv_in rf5, 0"), .has_geometry = true } },
    { "G8: row 0 of vertex 3", { IN(GEOMETRY, "mov rf7, 0", "mov rf7, 3"), .has_geometry = true } },
    { "G9: an undefined value", { IN(VERTEX, LAST_ROW, ""), .has_geometry = true } },
    { "G10: lane 0 emits 4 vertices", { IN(GEOMETRY, "mov rf5, 3", "mov rf5, 4"), .has_geometry = true } },
    { "G10: vertex 0 of lane 0 has 7 rows", { IN(GEOMETRY, "mov rf5, 8", "mov rf5, 7"), .has_geometry = true } },
    { "emit different strips", { IN(GEOMETRY, "mov rf5, 3", "mov rf5, 2"), .has_geometry = true } },
    { "chooses layer 1", { IN(BIN_GEOMETRY, "# header", "nop; nop; ldunifrf.rf9\nor rf5, rf5, rf9; nop"), 0x10000, true } },
};

static const struct example fragment_stage[] = {
    { "G1: vpmwt is not for a fragment shader", { IN(FRAGMENT, "# work", "vpmwt -; nop") } },
    { "G11: ldvary's destination", { IN(FRAGMENT, "ldvary.rf4", "ldvary.$C") }, QPU_V71 },
    { "G11: ", { IN(FRAGMENT, "rf4, $W", "rf4, $W; ldunif") } },
    { "R10: an undefined value reaches the tile buffer",
      { IN(FRAGMENT, "nop; fmul rf4, rf4, $W\nfadd rf4, rf4, $C; nop", "fadd rf4, rf4, $C; nop") } },
    { "G12: ", { IN(FRAGMENT, "nop; nop\n# locked", "nop; nop; ldvary.rf8") } },
    { "G14: ldvary finds the queue empty", { IN(FRAGMENT, "# work", "nop; nop; ldvary.rf8\nnop; nop") } },
    { "G14: the thread ends having read 4 of its 5", EDIT(SET(RECORD_SHADER, shader.inserts_primitive_id, 1)) },
    { "G15: ", { IN(FRAGMENT, "nop; nop\n# locked", FIRST_COLOUR) } },
    { "G15: ", { IN(FRAGMENT, "# work", "nop; nop; ldtlb.rf8") } },
    { NULL, { IN(FRAGMENT, "# locked", "nop; nop; ldtlb.rf8\nnop; nop; ldtlb.rf9") } },
    { NULL, { { SET(RECORD_SHADER, shader.lock_at_first_switch, 1) },
              IN(FRAGMENT, "# work", SWITCH "nop; nop; ldtlb.rf8\nnop; nop; ldtlb.rf9") } },
    { "G16: ", EDIT(SET(RECORD_SHADER, shader.fragment.code, SCENE_CODE | 2)) },
    { "G17: the thread ends after 1 words", { IN(FRAGMENT, FIRST_COLOUR, "") } },
    { "G17: another access starts", { IN(FRAGMENT, "# locked", "nop; nop; ldtlb.rf8") } },
    { "G17: the frame has no target 1", { IN(FRAGMENT, "tlb, rf4", "tlbu, rf4"), 0xfffffff7 } },
    { "G17: the access 0xfb is for four samples", { IN(FRAGMENT, "tlb, rf4", "tlbu, rf4"), 0xfffffffb } },
    { "G17: the thread ends with 0xfffffff7", { IN(FRAGMENT, "tlb, rf4", "tlbu, rf4"), 0xfffff7ff } },
    { "G17: a write to the tile buffer is conditional", { IN(FRAGMENT, "vfpack tlb", "vfpack.ifa tlb") } },
    { "does not suit target 0", EDIT(SET(PACKET_COLOUR_TYPES, colours[0].type, V3D_INTERNAL_8UI),
                                     SET(PACKET_TARGET_PART_1, target.type_and_clamp, 4)) },
    { "G18: target 0 is written twice", { IN(FRAGMENT, "# written", FIRST_COLOUR) } },
    { NULL, { { WRITES_Z }, IN(FRAGMENT, "# locked", Z_WRITE), Z_CONFIG } },
    { "G19: a colour is written before Z", EDIT(WRITES_Z) },
    { "G19: a Z write is more than", { IN(FRAGMENT, "# locked", Z_WRITE), Z_CONFIG } },
    { "G20: ", { { WRITES_Z }, IN(FRAGMENT, "# locked", Z_WRITE "msf rf8; nop"), Z_CONFIG } },
    { "G21: setmsf follows", { IN(FRAGMENT, "# written", "setmsf -, 0; nop") } },
    { "G22: ", EDIT(SET(RECORD_SHADER, shader.centre_w, 0)) },
};
/* clang-format on */

static void check_example(struct rig *rig, const struct example *example, size_t row)
{
    struct scene_memory memory;
    if (!scene_load(&example->scene, &rig->v3d, rig->model, rig->arena, &memory, &rig->error))
        fail_msg("row %zu: %s", row, rig->error.message);
    const bool passed = v3d_run_frame(&rig->v3d, &memory.frame, 100000, &rig->measurement, &rig->error);
    if (example->wanted ? passed || !strstr(rig->error.message, example->wanted) : !passed)
        fail_msg("row %zu on %u: wanted \"%s\", found \"%s\"", row, rig->v3d.identity.version,
                 example->wanted ? example->wanted : "", passed ? "" : rig->error.message);
}

/* All on one GPU, so each also shows that the driver has recovered from the one before. */
static void check_all(const struct example *examples, size_t count)
{
    for (enum qpu_version version = QPU_V42; version <= QPU_V71; version += QPU_V71 - QPU_V42) {
        struct rig *rig = rig_up(version);
        for (size_t row = 0; row < count; row++)
            if (!examples[row].only || examples[row].only == version)
                check_example(rig, &examples[row], row);
        rig_close(rig);
    }
}

#define TABLE_TEST(table)                                                                                              \
    static void rules_of_##table(void **state)                                                                         \
    {                                                                                                                  \
        (void)state;                                                                                                   \
        check_all(table, COUNT_OF(table));                                                                             \
    }

TABLE_TEST(lists)
TABLE_TEST(stores)
TABLE_TEST(records)
TABLE_TEST(vertex_stages)
TABLE_TEST(fragment_stage)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_of_lists),          cmocka_unit_test(rules_of_stores),
        cmocka_unit_test(rules_of_records),        cmocka_unit_test(rules_of_vertex_stages),
        cmocka_unit_test(rules_of_fragment_stage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
