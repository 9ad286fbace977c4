#include "hal/v3d/packet_forms.h"

enum {
    LATE_REVISION = 10
};

enum v3d_dialect v3d_dialect(enum qpu_version version, uint32_t revision)
{
    if (version == QPU_V42)
        return V3D_DIALECT_42;
    return revision < LATE_REVISION ? V3D_DIALECT_71_EARLY : V3D_DIALECT_71_LATE;
}

static unsigned version_index(enum v3d_dialect dialect)
{
    return qpu_version_index(dialect == V3D_DIALECT_42 ? QPU_V42 : QPU_V71);
}

const char *v3d_packet_name(enum v3d_packet_kind kind)
{
    return v3d_packet_forms[kind].name;
}

uint32_t v3d_packet_length(enum v3d_dialect dialect, enum v3d_packet_kind kind)
{
    return v3d_packet_forms[kind].lengths[version_index(dialect)];
}

static uint32_t opcode_bytes(enum v3d_packet_kind kind)
{
    return kind < V3D_RECORD_SHADER;
}

static uint8_t sub_id_mask(enum v3d_dialect dialect)
{
    return dialect == V3D_DIALECT_42 ? 0xf : 0x7;
}

static uint32_t field_mask(const struct v3d_field *field)
{
    return UINT32_MAX >> (32 - field->width);
}

/* A packet's body, with room to reach any field as part of one little-endian 64-bit word. */
struct body {
    uint8_t bytes[V3D_PACKET_MOST_BYTES + sizeof(uint64_t)];
};

/* Sets the field's bits where they are 0, and clears them where they are 1. */
static void toggle(struct body *body, const struct v3d_field *field, uint32_t bits)
{
    uint64_t word;
    memcpy(&word, &body->bytes[field->low / 8], sizeof word);
    word ^= (uint64_t)bits << field->low % 8;
    memcpy(&body->bytes[field->low / 8], &word, sizeof word);
}

static uint32_t extract(const struct body *body, const struct v3d_field *field)
{
    uint64_t word;
    memcpy(&word, &body->bytes[field->low / 8], sizeof word);
    return (uint32_t)(word >> field->low % 8) & field_mask(field);
}

static uint32_t decode(const struct v3d_field *field, uint32_t bits)
{
    const uint32_t sign = 1u << (field->width - 1);
    switch (field->coding) {
    case V3D_FIELD_SIGNED:
        return (bits ^ sign) - sign;
    case V3D_FIELD_MINUS_ONE:
        return bits + 1;
    case V3D_FIELD_WRAPS:
        return bits ? bits : field_mask(field) + 1;
    default:
        return bits << field->shift;
    }
}

static uint32_t encode(const struct v3d_field *field, uint32_t value)
{
    return ((value - (field->coding == V3D_FIELD_MINUS_ONE)) >> field->shift) & field_mask(field);
}

bool v3d_packet_pack(enum v3d_dialect dialect, const struct v3d_packet *packet, uint8_t *bytes, struct error *error)
{
    const struct v3d_packet_form *form = &v3d_packet_forms[packet->kind];
    const uint32_t length = v3d_packet_length(dialect, packet->kind), start = opcode_bytes(packet->kind);
    if (!length)
        return error_set(error, ERROR_INVALID, "this V3D has no packet %s", form->name);
    struct body body = { { form->sub_ids[version_index(dialect)] } };
    for (const struct v3d_field *field = form->fields; field && field->name; field++) {
        if (!(field->dialects & dialect))
            continue;
        uint32_t value;
        memcpy(&value, (const char *)packet + field->member, sizeof value);
        const uint32_t bits = encode(field, value);
        if (field->coding != V3D_FIELD_SLICE && decode(field, bits) != value)
            return error_set(error, ERROR_INVALID, "%s cannot hold 0x%x in %s", form->name, value, field->name);
        toggle(&body, field, bits);
    }
    bytes[0] = form->opcode;
    memcpy(bytes + start, body.bytes, length - start);
    return true;
}

bool v3d_packet_identify(enum v3d_dialect dialect, uint8_t opcode, uint8_t next, enum v3d_packet_kind *kind,
                         struct error *error)
{
    const unsigned version = version_index(dialect);
    const uint32_t sub_id = opcode == V3D_OPCODE_WITH_SUB_ID ? next & sub_id_mask(dialect) : 0;
    for (*kind = 0; *kind < V3D_RECORD_SHADER; (*kind)++) {
        const struct v3d_packet_form *form = &v3d_packet_forms[*kind];
        if (form->opcode == opcode && form->lengths[version] && form->sub_ids[version] == sub_id)
            return true;
    }
    const char *unused = v3d_unused_opcode_name(opcode);
    if (unused)
        return error_set(error, ERROR_UNSUPPORTED, "opcode %u (%s) is not supported", opcode, unused);
    if (opcode == V3D_OPCODE_WITH_SUB_ID)
        return error_set(error, ERROR_INVALID, "opcode %u has no sub-id %u on this V3D", opcode, sub_id);
    return error_set(error, ERROR_INVALID, "this V3D has no opcode %u", opcode);
}

bool v3d_packet_unpack(enum v3d_dialect dialect, enum v3d_packet_kind kind, const uint8_t *bytes,
                       struct v3d_packet *packet)
{
    static const struct body no_bits;
    const struct v3d_packet_form *form = &v3d_packet_forms[kind];
    struct body body = no_bits;
    memcpy(body.bytes, bytes + opcode_bytes(kind), v3d_packet_length(dialect, kind) - opcode_bytes(kind));
    body.bytes[0] ^= form->sub_ids[version_index(dialect)];
    memset(packet, 0, sizeof *packet);
    packet->kind = kind;
    for (const struct v3d_field *field = form->fields; field && field->name; field++) {
        if (!(field->dialects & dialect))
            continue;
        const uint32_t bits = extract(&body, field), value = decode(field, bits);
        memcpy((char *)packet + field->member, &value, sizeof value);
        toggle(&body, field, bits);
    }
    return memcmp(&body, &no_bits, sizeof body) == 0;
}
