/* The files that a card needs from Raspberry Pi, whose licence keeps them out of this project. */
#include "base/text.h"
#include "host_tools/card/card.h"
#include "host_tools/verbs/verb.h"

#include <unistd.h>

#define PI4_FIRMWARE "start4.elf", "fixup4.dat"

static const struct product {
    const char *name;
    const char *needs[4];
} products[] = {
    { .name = "Pi 4 B", .needs = { PI4_FIRMWARE, "bcm2711-rpi-4-b.dtb" } },
    { .name = "Pi 400", .needs = { PI4_FIRMWARE, "bcm2711-rpi-400.dtb" } },
    { .name = "CM4", .needs = { PI4_FIRMWARE, "bcm2711-rpi-cm4.dtb" } },
    { .name = "Pi 5", .needs = { "bcm2712-rpi-5-b.dtb", "bcm2712d0-rpi-5-b.dtb", "overlays/bcm2712d0.dtbo" } },
    { .name = "Pi 500", .needs = { "bcm2712-rpi-500.dtb" } },
    { .name = "CM5", .needs = { "bcm2712-rpi-cm5-cm5io.dtb", "bcm2712-rpi-cm5l-cm5io.dtb" } },
};

static bool has_file(const card_files *files, const char *name)
{
    for (uint32_t i = 0; i < files->count; i++)
        if (!strcmp(files->items[i].name, name))
            return true;
    return false;
}

static bool is_in(const char *folder, const char *name, struct arena *arena)
{
    return folder && access(card_path(folder, name, arena), F_OK) == 0;
}

static bool add_if_there(card_files *files, const char *source, const char *name, struct arena *arena,
                         struct error *error)
{
    if (has_file(files, name) || !is_in(source, name, arena))
        return true;
    struct card_file *file = LIST_ADD(arena, files);
    file->name = name;
    return file_read(card_path(source, name, arena), arena, &file->contents, error);
}

bool card_add_closed_files(card_files *files, const char *source, const char *target, struct arena *arena,
                           struct error *error)
{
    if (source && !is_in(source, ".", arena))
        return error_set(error, ERROR_IO, "--firmware: %s is no folder", source);
    if (is_in(source, "boot/start4.elf", arena)) /* a whole checkout of the repository */
        source = card_path(source, "boot", arena);
    bool complete = true;
    for (const struct product *product = products; product < products + COUNT_OF(products); product++) {
        struct text missing = { .arena = arena };
        for (const char *const *name = product->needs; *name; name++) {
            if (!add_if_there(files, source, *name, arena, error))
                return false;
            if (!has_file(files, *name) && !is_in(target, *name, arena))
                text_printf(&missing, " %s", *name);
        }
        if (missing.bytes.count)
            complain("to boot a %s, the card still needs:%s", product->name, text_string(&missing));
        complete = complete && !missing.bytes.count;
    }
    if (!complete)
        complain("those files are in the boot/ folder of https://github.com/raspberrypi/firmware and on any Raspberry "
                 "Pi OS card; name that folder with --firmware");
    return add_if_there(files, source, "LICENCE.broadcom", arena, error);
}
