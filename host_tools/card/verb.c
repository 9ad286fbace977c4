/* The verb `sdcard`. */
#include "host_tools/verbs/verb.h"
#include "base/text.h"
#include "harness/suite/suite.h"
#include "host_tools/card/card.h"
#include "host_tools/formats/load.h"
#include "host_tools/link/images.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    COMMAND_LINE_BYTES = 1024,     /* the boot firmware adds its own words to ours */
    LABEL_OFFSET = (1 << 20) + 71, /* of the FAT32 partition in an image of ours */
};

static bool add_product_file(card_files *files, const char *name, struct arena *arena, struct error *error)
{
    struct card_file file = { .name = name };
    const char *path;
    if (!file_of_product(name, arena, &path, error) || !file_read(path, arena, &file.contents, error))
        return false;
    LIST_PUSH(arena, files, file);
    return true;
}

/* The header's lines also move the boot firmware's log there, so no other card gets them. */
static bool add_config(card_files *files, const struct invocation *invocation, struct error *error)
{
    const char *uart = flag_value(invocation, "uart");
    if (!add_product_file(files, "config.txt", invocation->arena, error))
        return false;
    if (!uart || strcmp(uart, "header") != 0)
        return true;
    struct file_contents *contents = &files->items[files->count - 1].contents;
    struct text config = { .arena = invocation->arena };
    text_printf(&config,
                "%s\n[pi5]\n# These two make the UART of the 40-pin header usable.\n"
                "enable_rp1_uart=1\npciex4_reset=0\n\n[all]\n",
                contents->bytes);
    *contents = (struct file_contents){ config.bytes.items, config.bytes.count };
    return true;
}

static void add_word(struct text *line, const char *name, const char *value)
{
    const char *quote = strchr(value, ' ') ? "\"" : "";
    text_printf(line, "%s%s%s%s%s%s", line->bytes.count ? " " : "", name, *value ? "=" : "", quote, value, quote);
}

/* The options go in cmdline.txt, where the user can change them with any editor. */
static bool add_command_line(card_files *files, const struct invocation *invocation, struct error *error)
{
    struct text line = { .arena = invocation->arena };
    const char *uart = flag_value(invocation, "uart");
    if (uart && strcmp(uart, "header") != 0 && strcmp(uart, "debug") != 0)
        return error_set(error, ERROR_IO, "--uart takes header or debug, not '%s'", uart);
    add_word(&line, "autorun", flag_value(invocation, "no-autorun") ? "off" : "on");
    if (uart)
        add_word(&line, "uart", uart);
    if (invocation->operands.count)
        add_word(&line, "suite", "required");
    for (uint32_t i = 0; i < invocation->settings.count; i++) {
        const struct option_setting setting = invocation->settings.items[i];
        if (strpbrk(setting.value, "\"\t\r\n"))
            return error_set(error, ERROR_IO, "--%s: cmdline.txt cannot hold a quote, tab or line break", setting.name);
        add_word(&line, setting.name, setting.value);
    }
    text_printf(&line, "\n");
    LIST_PUSH(invocation->arena, files, (struct card_file){ "cmdline.txt", { line.bytes.items, line.bytes.count } });
    return line.bytes.count <= COMMAND_LINE_BYTES ||
           error_set(error, ERROR_IO, "the options take more than the %u bytes of cmdline.txt", COMMAND_LINE_BYTES);
}

static enum exit_status add_suite(card_files *files, const struct invocation *invocation)
{
    struct shader_builder builder = invocation_builder(invocation, invocation->arena);
    const test_list tests = load_runnable_tests(&invocation->operands, &builder);
    struct test_blob suite;
    struct error error;
    for (const struct test *test = tests.items; test < tests.items + tests.count; test++) {
        if (test->problem_kind != ERROR_NONE && !error_skips_test(test->problem_kind)) {
            error_set(&error, test->problem_kind, "%s", test->problem);
            return complain_of(&error);
        }
    }
    if (!suite_pack(tests.items, tests.count, &(setting_list){ 0 }, invocation->arena, &suite, &error))
        return complain_of(&error);
    LIST_PUSH(invocation->arena, files, (struct card_file){ "tests.bin", { (char *)suite.bytes, suite.size } });
    return STATUS_PASSED;
}

static bool is_our_image(const char *path)
{
    char label[sizeof CARD_LABEL] = "";
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const bool ours = pread(descriptor, label, strlen(CARD_LABEL), LABEL_OFFSET) > 0 && !strcmp(label, CARD_LABEL);
    close(descriptor);
    return ours;
}

static bool may_write_image(const char *path, bool force, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    if (S_ISBLK(status.st_mode))
        return error_set(error, ERROR_IO, "%s is a disk; write an image file, and flash that", path);
    return force || !S_ISREG(status.st_mode) || status.st_size == 0 || is_our_image(path) ||
           error_set(error, ERROR_IO, "%s exists and is no card image of qpurig's; --force replaces it", path);
}

static enum exit_status sdcard(const struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const char *output = flag_value(invocation, "output");
    if (!output)
        return complain_of_usage(&verb_sdcard, "sdcard needs -o CARD.img or -o FOLDER");
    if (!output_is_safe(invocation, "output"))
        return STATUS_TROUBLE;
    struct stat status;
    const char *folder = stat(output, &status) == 0 && S_ISDIR(status.st_mode) ? output : NULL;
    const bool force = flag_value(invocation, "force");
    card_files files = { 0 };
    struct error error;
    if (!(folder || may_write_image(output, force, &error)) || !add_command_line(&files, invocation, &error) ||
        !add_config(&files, invocation, &error) || !add_product_file(&files, IMAGE_PI4, arena, &error))
        return complain_of(&error);
    if (!add_product_file(&files, IMAGE_PI5, arena, &error))
        complain("the card will not boot a Pi 5: %s", error.message);
    const enum exit_status packed = add_suite(&files, invocation);
    if (packed != STATUS_PASSED)
        return packed;
    if (!card_add_closed_files(&files, flag_value(invocation, "firmware"), folder, arena, &error))
        return complain_of(&error);
    card_add_list(&files, arena);
    struct file_contents image;
    const bool written =
        folder ? card_fill_folder(&files, folder, force, arena, &error)
               : card_make_image(&files, arena, &image, &error) && file_write(output, image.bytes, image.size, &error);
    return written ? STATUS_PASSED : complain_of(&error);
}

static const struct flag flags[] = {
    { "output", 'o', "CARD.img|FOLDER", "the image to write, or the mounted card to fill" },
    { "firmware", 0, "FOLDER", "where Raspberry Pi's closed boot files are" },
    { "force", 0, NULL, "replace files that qpurig did not write" },
    { "uart", 0, "header|debug", "the UART of a Pi 5; debug by default" },
    { "no-autorun", 0, NULL, "boot to the console, or to a host's requests, without running the tests" },
    { 0 },
};

const struct verb verb_sdcard = {
    .name = "sdcard",
    .usage = "-o CARD.img|FOLDER [--firmware FOLDER] [OPTIONS] [FILE...]",
    .summary = "make an SD card that boots the tests",
    .description =
        "Writes both images, config.txt, the tests (or else the built-in suite) and the options, as an image to\n"
        "flash or into the folder of a mounted card. It names the closed boot files that are still missing.\n",
    .flags = flags,
    .option_groups = OPTIONS_VERSION | OPTIONS_COMPILE | OPTIONS_RUN,
    .max_operands = ANY_NUMBER,
    .folder_extensions = load_runnable_extensions,
    .run = sdcard,
};
