/* Reading a control list packet by packet, through its branches and sub-lists. */
#ifndef MODEL_GRAPHICS_LIST_H
#define MODEL_GRAPHICS_LIST_H

#include "hal/v3d/tiles.h"
#include "model/graphics/access.h"

struct model_list {
    struct model_run *run;
    const char *name; /* "bin list" */
    uint32_t address, end;
    bool is_generic; /* a tile list, which may end with a return and has no room behind it for reading ahead */

    bool in_sub_list;
    uint32_t return_address;
    uint32_t page_read_ahead;

    struct v3d_packet packet; /* the latest */
    uint32_t packet_address;
};

enum v3d_dialect model_dialect(const struct model_run *run);

/* Reads the next packet. It comes as a Nop if it only steers the list. False at the end, or after an objection. */
bool model_list_advance(struct model_list *list);

/* Objects to the latest packet, with its name and address, and returns as `model_object` does. */
bool model_list_object(const struct model_list *list, enum model_certainty certainty, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Reads the record at `*address`, and moves that past it. False after an objection. */
bool model_read_record(struct model_run *run, enum v3d_packet_kind kind, uint32_t *address, struct v3d_packet *record);

#endif
