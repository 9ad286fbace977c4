#include "model/graphics/access.h"

bool model_read_bytes(struct model_run *run, uint32_t address, void *bytes, uint32_t count, const char *use)
{
    run->memory.bytes_read += count;
    for (uint8_t *to = bytes; count;) {
        const uint32_t offset = address % V3D_PAGE_BYTES, part = min_u32(count, V3D_PAGE_BYTES - offset);
        const struct model_page *page = model_memory_page(run, NULL, address, use);
        if (!page)
            return false;
        if (offset + part > page->limit &&
            !model_object(run->model, RULE_FORGIVEN, "address: %s reads up to byte %u of %s, which has %u", use,
                          address + part - page->region->address, page->region->name, page->region->bytes))
            return false;
        memcpy(to, page->bytes + offset, part);
        to += part;
        address += part;
        count -= part;
    }
    return true;
}

bool model_write_bytes(struct model_run *run, uint32_t address, const void *bytes, uint32_t count, const char *use)
{
    run->memory.bytes_written += count;
    for (const uint8_t *from = bytes; count;) {
        const uint32_t offset = address % V3D_PAGE_BYTES, part = min_u32(count, V3D_PAGE_BYTES - offset);
        struct model_page *page = model_memory_page(run, NULL, address, use);
        if (!page || !model_memory_may_store(run, NULL, page, address, part))
            return false;
        if (run->model->config.defect != MODEL_STORES_LOST)
            memcpy(page->bytes + offset, from, part);
        from += part;
        address += part;
        count -= part;
    }
    return true;
}
