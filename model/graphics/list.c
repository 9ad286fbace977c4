#include "model/graphics/list.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    STEPS_PER_PACKET = 4
};

enum v3d_dialect model_dialect(const struct model_run *run)
{
    return v3d_dialect(run->version, (run->model->stepping->hub_identity[2] >> 8) & 0xff);
}

bool model_list_object(const struct model_list *list, enum model_certainty certainty, const char *format, ...)
{
    char *message = model_complain(list->run->model, certainty, list->name, format);
    if (message) {
        const size_t used = (size_t)snprintf(message, ERROR_MESSAGE_BYTES, "%s: %s at 0x%x: ", list->name,
                                             v3d_packet_name(list->packet.kind), list->packet_address);
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(message + used, ERROR_MESSAGE_BYTES - used, format, arguments);
        va_end(arguments);
    }
    return model_tolerates(list->run->model, certainty);
}

static bool read_ahead(struct model_list *list)
{
    const uint32_t ahead =
        list->address - 1 + (list->run->version == QPU_V42 ? V3D_LIST_READ_AHEAD_42 : V3D_LIST_READ_AHEAD);
    if (list->is_generic || ahead >> MMU_PAGE_SHIFT == list->page_read_ahead)
        return true;
    list->page_read_ahead = ahead >> MMU_PAGE_SHIFT;
    return model_memory_is_mapped(list->run, NULL, ahead, "the read-ahead of a control list");
}

static bool read_packet(struct model_list *list)
{
    struct model_run *run = list->run;
    const enum v3d_dialect dialect = model_dialect(run);
    const uint32_t address = list->address;
    uint8_t bytes[V3D_PACKET_MOST_BYTES] = { 0 };
    enum v3d_packet_kind kind;
    struct error unknown;
    if (!model_read_bytes(run, address, bytes, 1, "a control list") ||
        (bytes[0] == V3D_OPCODE_WITH_SUB_ID && !model_read_bytes(run, address, bytes, 2, "a control list")))
        return false;
    if (!v3d_packet_identify(dialect, bytes[0], bytes[1], &kind, &unknown))
        return model_object(run->model, RULE_FIRM, "%s: at 0x%x: %s", list->name, address, unknown.message);
    const uint32_t length = v3d_packet_length(dialect, kind);
    if (!model_read_bytes(run, address, bytes, length, "a control list"))
        return false;
    list->packet_address = address;
    list->address += length;
    if (!v3d_packet_unpack(dialect, kind, bytes, &list->packet) &&
        !model_list_object(list, RULE_OPEN, "a bit is set whose effect is unknown"))
        return false;
    if (!list->in_sub_list && list->end - address < length)
        return model_list_object(list, RULE_FIRM, "the list's end, 0x%x, lies inside the packet", list->end);
    return read_ahead(list);
}

static bool steer(struct model_list *list)
{
    switch (list->packet.kind) {
    case V3D_PACKET_CALL:
        if (list->in_sub_list)
            return model_list_object(list, RULE_FIRM, "sub-lists are known to nest only one deep");
        list->in_sub_list = true;
        list->return_address = list->address;
        list->address = list->packet.address;
        break;
    case V3D_PACKET_BRANCH:
        list->address = list->packet.address;
        break;
    case V3D_PACKET_RETURN:
        if (!list->in_sub_list && !list->is_generic)
            return model_list_object(list, RULE_FIRM, "no sub-list has been called");
        list->address = list->in_sub_list ? list->return_address : list->end;
        list->in_sub_list = false;
        break;
    default:
        return true;
    }
    list->packet.kind = V3D_PACKET_NOP;
    return true;
}

bool model_list_advance(struct model_list *list)
{
    model_spend_steps(list->run, STEPS_PER_PACKET);
    return list->address != list->end && read_packet(list) && steer(list);
}

bool model_read_record(struct model_run *run, enum v3d_packet_kind kind, uint32_t *address, struct v3d_packet *record)
{
    const enum v3d_dialect dialect = model_dialect(run);
    const uint32_t start = *address, length = v3d_packet_length(dialect, kind);
    uint8_t bytes[V3D_PACKET_MOST_BYTES];
    *address += length;
    return model_read_bytes(run, start, bytes, length, "a shader record") &&
           (v3d_packet_unpack(dialect, kind, bytes, record) ||
            model_object(run->model, RULE_OPEN, "record: the %s at 0x%x has a bit whose effect is unknown",
                         v3d_packet_name(kind), start));
}
