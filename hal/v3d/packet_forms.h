/* Where each field of a packet lies in its bytes. Only packets.c and its test need this. */
#ifndef HAL_V3D_PACKET_FORMS_H
#define HAL_V3D_PACKET_FORMS_H

#include "hal/v3d/packets.h"

enum v3d_field_coding {
    V3D_FIELD_PLAIN,
    V3D_FIELD_SIGNED,
    V3D_FIELD_MINUS_ONE,
    V3D_FIELD_WRAPS,   /* from 1; the value that does not fit is stored as 0 */
    V3D_FIELD_ALIGNED, /* an address without its `shift` low bits, which must be 0 */
    V3D_FIELD_SLICE,   /* the value's bits from `shift` up; any others are not this field's concern */
};

struct v3d_field {
    const char *name;
    uint8_t member;   /* its offset in struct v3d_packet */
    uint8_t dialects; /* enum v3d_dialect */
    uint8_t coding;   /* enum v3d_field_coding */
    uint8_t width, shift;
    uint16_t low; /* counted from the byte after the opcode */
};

struct v3d_packet_form {
    const char *name;
    uint8_t opcode;
    uint8_t lengths[QPU_VERSIONS];
    uint8_t sub_ids[QPU_VERSIONS];  /* for V3D_OPCODE_WITH_SUB_ID */
    const struct v3d_field *fields; /* up to one without a name; may be NULL */
};

extern const struct v3d_packet_form v3d_packet_forms[V3D_PACKET_KINDS];

/* The name of an opcode that the hardware has and the forms lack, or NULL. */
const char *v3d_unused_opcode_name(uint8_t opcode);

#endif
