/* The render job: reads its list, and holds the packets to their order (docs/hardware/control-lists.md, section 5).
 *
 * After the mode come tiles, each with the same packets in the same order:
 *
 *     coordinates, loads, End of Loads, the binned primitives, stores, clears, End of Tile
 *
 * The list may spell a tile out. More often it names a supertile, and the generic list then runs for each tile of that.
 */
#include "model/graphics/fragments.h"
#include "model/graphics/registers.h"
#include "model/graphics/stages.h"
#include "model/graphics/tile_drawing.h"

enum {
    DUMMY_TILES = 2
};

enum place {
    AT_START = 1 << 0,
    IN_MODE = 1 << 1,
    BETWEEN_TILES = 1 << 2,
    AMONG_LOADS = 1 << 3,
    AFTER_LOADS = 1 << 4,
    AFTER_STORE = 1 << 5,
    AT_END = 1 << 6,
    ANYWHERE = AT_END - 1,
};

/* Where each packet may stand, and where the list then is; 0 for where it was. */
static const struct {
    uint8_t allowed, next;
} order[V3D_RECORD_SHADER] = {
    [V3D_PACKET_NOP] = { ANYWHERE, 0 },
    [V3D_PACKET_FLUSH_VERTEX_CACHE] = { ANYWHERE, 0 },
    [V3D_PACKET_RENDER_MODE] = { AT_START, IN_MODE },
    [V3D_PACKET_COLOUR_TYPES] = { IN_MODE, 0 },
    [V3D_PACKET_TARGET_PART_1] = { IN_MODE, 0 },
    [V3D_PACKET_TARGET_PART_2] = { IN_MODE, 0 },
    [V3D_PACKET_TARGET_PART_3] = { IN_MODE, 0 },
    [V3D_PACKET_ZS_CLEAR] = { IN_MODE, BETWEEN_TILES },
    [V3D_PACKET_LIST_BLOCK_SIZE] = { BETWEEN_TILES, 0 },
    [V3D_PACKET_SUPERTILES] = { BETWEEN_TILES, 0 },
    [V3D_PACKET_LIST_BASE] = { BETWEEN_TILES, 0 },
    [V3D_PACKET_GENERIC_LIST] = { BETWEEN_TILES, 0 },
    [V3D_PACKET_SUPERTILE] = { BETWEEN_TILES, 0 },
    [V3D_PACKET_TILE] = { BETWEEN_TILES, AMONG_LOADS },
    [V3D_PACKET_IMPLICIT_TILE] = { BETWEEN_TILES, AMONG_LOADS },
    [V3D_PACKET_LOAD] = { AMONG_LOADS, 0 },
    [V3D_PACKET_END_OF_LOADS] = { AMONG_LOADS, AFTER_LOADS },
    [V3D_PACKET_LIST_FORMAT] = { BETWEEN_TILES | AMONG_LOADS | AFTER_LOADS, 0 },
    [V3D_PACKET_INSTANCE_ID] = { BETWEEN_TILES | AMONG_LOADS | AFTER_LOADS, 0 },
    [V3D_PACKET_DRAW_TILE] = { AFTER_LOADS, 0 },
    [V3D_PACKET_STORE] = { AFTER_LOADS | AFTER_STORE, AFTER_STORE },
    [V3D_PACKET_CLEAR] = { AFTER_STORE, 0 },
    [V3D_PACKET_END_OF_TILE] = { AFTER_STORE, BETWEEN_TILES },
    [V3D_PACKET_END_OF_RENDERING] = { BETWEEN_TILES, AT_END },
};

/* By the bit of enum place. */
static const char *const place_names[] = {
    "before Common",
    "before ZS Clear Values has ended the mode",
    "between tiles",
    "before End of Loads",
    "before the tile's first store",
    "after a store",
};

struct renderer {
    struct model_run *run;
    struct model_list main, generic;
    enum place place;
    struct model_tile_buffer tile;
    uint32_t tiles_ended;

    struct v3d_supertiles supertiles; /* zero until its packet comes, as are the next three */
    uint32_t first_block_bytes, list_base, generic_start;
    bool starts_with_triangles, starts_with_instance_zero; /* for the next tile list */

    bool in_generic;
    uint32_t first_column, first_row, tile_in_supertile; /* of the supertile that it runs for */

    const struct model_frame *frame;
    struct model_tile_drawing *drawing;
    bool is_drawing;
};

static void set_supertiles(struct renderer *renderer, const struct model_list *list)
{
    const struct v3d_supertiles *given = &list->packet.supertiles;
    const struct model_frame_size *size = &renderer->tile.size;
    renderer->supertiles = *given;
    if (given->tiles_across != size->tiles_across || given->tiles_down != size->tiles_down)
        model_list_object(list, RULE_FIRM, "it has %u x %u tiles, and Common %u x %u", given->tiles_across,
                          given->tiles_down, size->tiles_across, size->tiles_down);
    else if (given->across != divide_up(size->tiles_across, given->width) ||
             given->down != divide_up(size->tiles_down, given->height))
        model_list_object(list, RULE_FIRM, "%u x %u supertiles of %u x %u do not make the frame", given->across,
                          given->down, given->width, given->height);
}

static uint32_t supertile_width(const struct renderer *renderer)
{
    return min_u32(renderer->supertiles.width, renderer->tile.size.tiles_across - renderer->first_column);
}

/* Starts the generic list, unless the supertile has no more tiles inside the frame. */
static void run_generic(struct renderer *renderer)
{
    const uint32_t rows = min_u32(renderer->supertiles.height, renderer->tile.size.tiles_down - renderer->first_row);
    renderer->in_generic = renderer->tile_in_supertile < supertile_width(renderer) * rows;
    renderer->generic.address = renderer->generic_start;
}

static void begin_supertile(struct renderer *renderer, const struct model_list *list)
{
    const struct v3d_supertiles *supertiles = &renderer->supertiles;
    const uint32_t column = list->packet.place.column, row = list->packet.place.row;
    if (!supertiles->width || !renderer->generic_start) {
        model_list_object(list, RULE_FIRM, "Supertile Cfg and the generic list's address must come before it");
    } else if (column >= supertiles->across || row >= supertiles->down) {
        model_list_object(list, RULE_FIRM, "(%u, %u) is not among the %u x %u supertiles", column, row,
                          supertiles->across, supertiles->down);
    } else {
        renderer->first_column = column * supertiles->width;
        renderer->first_row = row * supertiles->height;
        renderer->tile_in_supertile = 0;
        run_generic(renderer);
    }
}

static void begin_tile(struct renderer *renderer, const struct model_list *list)
{
    uint32_t column = list->packet.place.column, row = list->packet.place.row;
    if (list->packet.kind == V3D_PACKET_IMPLICIT_TILE) {
        if (!renderer->in_generic) {
            model_list_object(list, RULE_FIRM, "only the generic list has a tile to imply");
            return;
        }
        column = renderer->first_column + renderer->tile_in_supertile % supertile_width(renderer);
        row = renderer->first_row + renderer->tile_in_supertile / supertile_width(renderer);
    }
    if (column < renderer->tile.size.tiles_across && row < renderer->tile.size.tiles_down)
        model_tile_begin(renderer->run, &renderer->tile, column, row);
    else
        model_list_object(list, RULE_FIRM, "the tile (%u, %u) lies outside the frame", column, row);
}

static bool find_frame(struct renderer *renderer, const struct model_list *list)
{
    const struct model_frame_size *size = &renderer->tile.size;
    const struct model_frame *frame = model_frame_find(list, renderer->list_base);
    if (!frame)
        return false;
    if (memcmp(&frame->size, size, sizeof *size) != 0)
        return model_list_object(list, RULE_FIRM,
                                 "%u x %u pixels in tiles of %u x %u were binned as %u x %u in %u x %u", size->width,
                                 size->height, size->tile_width, size->tile_height, frame->size.width,
                                 frame->size.height, frame->size.tile_width, frame->size.tile_height);
    if (frame->first_block_bytes != renderer->first_block_bytes)
        return model_list_object(list, RULE_FIRM, "the lists' first blocks have %u bytes, and the render list says %u",
                                 frame->first_block_bytes, renderer->first_block_bytes);
    if (renderer->run->version == QPU_V42 && frame->multisample != (renderer->tile.samples > 1))
        return model_list_object(list, RULE_FIRM, "only one of the frame's two lists asks for multisampling");
    renderer->frame = frame;
    return true;
}

/* docs/hardware/control-lists.md, section 6. */
static bool may_draw(const struct renderer *renderer, const struct model_list *list)
{
    if (renderer->tiles_ended < DUMMY_TILES &&
        !model_list_object(list, renderer->run->version == QPU_V42 ? RULE_FIRM : RULE_FORGIVEN,
                           "shaders start before two dummy tiles have been stored (erratum GFXH-1742)"))
        return false;
    if (!renderer->starts_with_triangles)
        return model_list_object(list, RULE_FIRM, "no Prim List Format of triangles comes before it");
    return renderer->starts_with_instance_zero ||
           model_list_object(list, RULE_FORGIVEN, "no Set InstanceID of 0 comes before it");
}

static void draw_tile(struct renderer *renderer, const struct model_list *list)
{
    const struct model_tile_buffer *tile = &renderer->tile;
    if (!renderer->frame && !find_frame(renderer, list))
        return;
    const uint32_t number =
        tile->top / tile->size.tile_height * tile->size.tiles_across + tile->left / tile->size.tile_width;
    const struct model_tile_list *binned =
        model_frame_list(list, renderer->frame, renderer->list_base + number * renderer->frame->first_block_bytes);
    if (!binned || !binned->primitives.count || !may_draw(renderer, list))
        return;
    if (!renderer->drawing)
        renderer->drawing = model_tile_drawing_create(renderer->run, &renderer->tile);
    model_tile_drawing_begin(renderer->drawing, binned);
    renderer->is_drawing = true;
    renderer->starts_with_triangles = renderer->starts_with_instance_zero = false;
}

static void clear(struct renderer *renderer, const struct model_list *list)
{
    struct model_tile_buffer *tile = &renderer->tile;
    for (uint32_t i = 0; i < tile->mode.targets && (renderer->run->version == QPU_V71 || list->packet.clear.targets);
         i++)
        model_tile_clear_target(renderer->run, tile, i);
    if (list->packet.clear.z_and_stencil && tile->mode.early_zs_clear)
        model_list_object(list, RULE_FIRM, "with the early clear, depth and stencil must not be cleared again");
    else if (list->packet.clear.z_and_stencil)
        model_tile_clear_depth_and_stencil(renderer->run, tile);
}

static void obey_in_tile(struct renderer *renderer, const struct model_list *list)
{
    const struct v3d_packet *packet = &list->packet;
    switch (packet->kind) {
    case V3D_PACKET_TILE:
    case V3D_PACKET_IMPLICIT_TILE:
        begin_tile(renderer, list);
        break;
    case V3D_PACKET_LOAD:
    case V3D_PACKET_STORE:
        model_tile_transfer(&renderer->tile, list);
        break;
    case V3D_PACKET_END_OF_LOADS:
        model_tile_end_loads(renderer->run, &renderer->tile);
        break;
    case V3D_PACKET_LIST_FORMAT:
        renderer->starts_with_triangles = packet->list_format.type == V3D_TYPE_TRIANGLES && !packet->list_format.strip;
        break;
    case V3D_PACKET_INSTANCE_ID:
        renderer->starts_with_instance_zero = packet->count == 0;
        break;
    case V3D_PACKET_DRAW_TILE:
        draw_tile(renderer, list);
        break;
    case V3D_PACKET_CLEAR:
        clear(renderer, list);
        break;
    case V3D_PACKET_END_OF_TILE:
        model_tile_end(&renderer->tile);
        renderer->tiles_ended++;
        break;
    default:
        break;
    }
}

static void obey_in_frame(struct renderer *renderer, const struct model_list *list)
{
    const struct v3d_packet *packet = &list->packet;
    switch (packet->kind) {
    case V3D_PACKET_LIST_BLOCK_SIZE:
        renderer->first_block_bytes = (uint32_t)V3D_FIRST_BLOCK_BYTES << packet->list_blocks.first_block_code;
        if (!packet->list_blocks.chained)
            model_list_object(list, RULE_OPEN, "tile lists that are not auto-chained are untried");
        break;
    case V3D_PACKET_SUPERTILES:
        set_supertiles(renderer, list);
        break;
    case V3D_PACKET_LIST_BASE:
        renderer->list_base = packet->address;
        renderer->frame = NULL;
        break;
    case V3D_PACKET_GENERIC_LIST:
        renderer->generic_start = packet->generic_list.start;
        renderer->generic.end = packet->generic_list.end;
        break;
    case V3D_PACKET_SUPERTILE:
        begin_supertile(renderer, list);
        break;
    case V3D_PACKET_END_OF_RENDERING:
        break;
    default:
        model_tile_set_mode(&renderer->tile, list);
    }
}

static void obey(struct renderer *renderer, const struct model_list *list)
{
    const enum v3d_packet_kind kind = list->packet.kind;
    const bool is_for_frame =
        (kind >= V3D_PACKET_RENDER_MODE && kind <= V3D_PACKET_SUPERTILE) || kind == V3D_PACKET_END_OF_RENDERING;
    if (!order[kind].allowed)
        model_list_object(list, RULE_FIRM, "it belongs in a bin list");
    else if (!(order[kind].allowed & renderer->place))
        model_list_object(list, RULE_FIRM, "it may not come %s", place_names[lowest_bit(renderer->place)]);
    else if (is_for_frame && renderer->in_generic)
        model_list_object(list, RULE_FIRM, "it is not for one tile");
    else
        (is_for_frame ? obey_in_frame : obey_in_tile)(renderer, list);
    if (order[kind].next)
        renderer->place = order[kind].next;
}

static void read_packet(struct renderer *renderer)
{
    struct model *model = renderer->run->model;
    struct model_list *list = renderer->in_generic ? &renderer->generic : &renderer->main;
    if (model_list_advance(list)) {
        obey(renderer, list);
    } else if (!model_run_goes_on(renderer->run)) {
        return;
    } else if (!renderer->in_generic) {
        model_object(model, RULE_FIRM, "render list: it ends at 0x%x with no End of Rendering", list->end);
    } else if (renderer->place != BETWEEN_TILES) {
        model_object(model, RULE_FIRM, "generic tile list: it ends at 0x%x with no End of Tile Marker", list->end);
    } else {
        renderer->tile_in_supertile++;
        run_generic(renderer);
    }
}

static bool feed(struct model_run *run, uint64_t now)
{
    struct renderer *renderer = run->job;
    const uint64_t enough = run->work + GRAPHICS_STEPS_AT_ONCE;
    while (run->work < enough && model_run_goes_on(run) && renderer->place != AT_END) {
        if (!renderer->is_drawing)
            read_packet(renderer);
        else if (model_tile_drawing_step(renderer->drawing, now))
            renderer->is_drawing = !model_tile_drawing_is_done(renderer->drawing);
        else
            break;
    }
    model_lists_note_position(&renderer->main, V3D_RENDER_PASS);
    return renderer->place != AT_END;
}

static void start(struct model_run *run)
{
    const struct model_list_registers *registers = &run->model->gpu.lists;
    struct renderer *renderer = run->job = ARENA_NEW(run->arena, struct renderer);
    renderer->run = run;
    renderer->place = AT_START;
    renderer->main = (struct model_list){ .run = run,
                                          .name = "render list",
                                          .address = registers->starts[V3D_RENDER_PASS],
                                          .end = registers->ends[V3D_RENDER_PASS] };
    renderer->generic = (struct model_list){ .run = run, .name = "generic tile list", .is_generic = true };
}

static bool shades_fragments(const struct model_thread *thread)
{
    return thread->program->key.stage == &model_fragment_stage;
}

static void thread_switched(struct model_run *run, struct model_thread *thread)
{
    if (shades_fragments(thread))
        model_fragment_thread_switched(run, thread);
}

static void thread_ended(struct model_run *run, struct model_thread *thread)
{
    (shades_fragments(thread) ? model_fragment_thread_ended : model_vertex_thread_ended)(run, thread);
}

static void finish(struct model_run *run)
{
    model_lists_finish(run->model, V3D_RENDER_PASS);
}

const struct model_launcher model_render_launcher = {
    .name = "render",
    .start = start,
    .feed = feed,
    .thread_switched = thread_switched,
    .thread_ended = thread_ended,
    .locate = model_stage_locate,
    .finish = finish,
};
