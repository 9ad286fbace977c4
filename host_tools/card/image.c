/* A card's image. mtools works on a file with no name, so that an interrupted run leaves nothing behind. */
#include "host_tools/card/card.h"
#include "host_tools/support/tool.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SECTOR_BYTES = 512,
    MEBIBYTE = 1 << 20,
    LEAST_MEBIBYTES = 64, /* FAT32 needs 65,525 clusters */
    SPARE_MEBIBYTES = 16,
    PARTITION_OFFSET = MEBIBYTE,
    FIRST_ENTRY = 446,
    SIGNATURE_OFFSET = 510,
};

/* mtools sees our files under the names that /proc gives them. */
struct anonymous_file {
    int descriptor;
    char path[48];
};

struct making {
    const card_files *files;
    struct arena *arena;
    struct file_contents *image;
    struct anonymous_file card, source;
};

static struct anonymous_file open_anonymous_file(void)
{
    struct anonymous_file file = { .descriptor = memfd_create("card", MFD_CLOEXEC) };
    snprintf(file.path, sizeof file.path, "/proc/%d/fd/%d", (int)getpid(), file.descriptor);
    return file;
}

static bool fill(const struct anonymous_file *file, const void *bytes, size_t count, size_t size, struct error *error)
{
    return (ftruncate(file->descriptor, (off_t)size) == 0 &&
            pwrite(file->descriptor, bytes, count, 0) == (ssize_t)count) ||
           error_set(error, ERROR_IO, "cannot make the card's image: %s", strerror(errno));
}

static bool run_mtool(const char *const *arguments, struct arena *arena, struct error *error)
{
    struct tool_result result;
    if (!tool_run(arguments, "", arena, &result, error))
        return error_prefix(error, "making a card's image");
    return result.succeeded || error_set(error, ERROR_IO, "%s failed: %s", arguments[0], result.messages.bytes);
}

/* mpartition would need a configuration file for the 16 bytes that this writes. */
static bool write_partition_table(const struct making *making, uint32_t bytes, struct error *error)
{
    const struct {
        uint8_t bootable, first_cylinder[3], type, last_cylinder[3];
        uint32_t first_sector, sectors;
    } entry = {
        .bootable = 0x80,
        .first_cylinder = { 0xfe, 0xff, 0xff }, /* says: go by the sector numbers */
        .type = 0x0c,                           /* FAT32 */
        .last_cylinder = { 0xfe, 0xff, 0xff },
        .first_sector = PARTITION_OFFSET / SECTOR_BYTES,
        .sectors = (bytes - PARTITION_OFFSET) / SECTOR_BYTES,
    };
    _Static_assert(sizeof entry == 16, "a partition's entry");
    uint8_t sector[SECTOR_BYTES] = { [SIGNATURE_OFFSET] = 0x55, 0xaa };
    memcpy(sector + FIRST_ENTRY, &entry, sizeof entry);
    return fill(&making->card, sector, sizeof sector, bytes, error);
}

static uint32_t card_bytes(const card_files *files)
{
    uint64_t needed = 0;
    for (uint32_t i = 0; i < files->count; i++)
        needed += files->items[i].contents.size;
    return max_u32(LEAST_MEBIBYTES, (uint32_t)(needed / MEBIBYTE) + SPARE_MEBIBYTES) * MEBIBYTE;
}

static bool make(void *context, struct error *error)
{
    const struct making *making = context;
    struct arena *arena = making->arena;
    const uint32_t bytes = card_bytes(making->files);
    char partition[64], sectors[16], hidden[16];
    snprintf(partition, sizeof partition, "%s@@%u", making->card.path, PARTITION_OFFSET);
    snprintf(sectors, sizeof sectors, "%u", (bytes - PARTITION_OFFSET) / SECTOR_BYTES);
    snprintf(hidden, sizeof hidden, "%u", PARTITION_OFFSET / SECTOR_BYTES);
    const char *const format[] = { "mformat", "-i", partition, "-F", "-c",   "1",  "-h",       "64", "-s",
                                   "32",      "-T", sectors,   "-H", hidden, "-v", CARD_LABEL, "::", NULL };
    const char *const make_folder[] = { "mmd", "-i", partition, card_path("::", CARD_SUBFOLDER, arena), NULL };
    if (!write_partition_table(making, bytes, error) || !run_mtool(format, arena, error) ||
        !run_mtool(make_folder, arena, error))
        return false;
    for (uint32_t i = 0; i < making->files->count; i++) {
        const struct card_file *file = &making->files->items[i];
        const char *const copy[] = { "mcopy", "-i", partition, making->source.path, card_path("::", file->name, arena),
                                     NULL };
        if (!fill(&making->source, file->contents.bytes, file->contents.size, file->contents.size, error) ||
            !run_mtool(copy, arena, error))
            return false;
    }
    *making->image = (struct file_contents){ .bytes = arena_uninitialised(arena, bytes, 1), .size = bytes };
    return pread(making->card.descriptor, making->image->bytes, bytes, 0) == (ssize_t)bytes ||
           error_set(error, ERROR_IO, "cannot read the card's image back: %s", strerror(errno));
}

bool card_make_image(const card_files *files, struct arena *arena, struct file_contents *image, struct error *error)
{
    struct making making = { .files = files, .arena = arena, .image = image };
    making.card = open_anonymous_file();
    making.source = open_anonymous_file();
    const bool done = arena_guard(arena, make, &making, error);
    close(making.card.descriptor);
    close(making.source.descriptor);
    return done;
}
