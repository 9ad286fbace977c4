/* The commands that work on the board around the GPU. */
#include "base/text.h"
#include "harness/console/commands.h"

enum {
    WORDS_PER_LINE = 4,
    MOST_PEEKED_WORDS = 0x10000,
    MAILBOX_WORDS = 256,
};

static const struct reading {
    const char *name, *unit;
    uint32_t tag, id, divisor;
} readings[] = {
    { .name = "ARM clock", .unit = "MHz", .tag = MAILBOX_GET_CLOCK_RATE, .id = MAILBOX_CLOCK_ARM, .divisor = 1000000 },
    { .name = "V3D clock", .unit = "MHz", .tag = MAILBOX_GET_CLOCK_RATE, .id = MAILBOX_CLOCK_V3D, .divisor = 1000000 },
    { .name = "temperature", .unit = "C", .tag = MAILBOX_TEMPERATURE, .divisor = 1000 },
};

static const struct code {
    const char *name;
    uint32_t tag;
} codes[] = {
    { .name = "board revision", .tag = MAILBOX_BOARD_REVISION },
    { .name = "boot firmware", .tag = MAILBOX_FIRMWARE_REVISION },
    { .name = "throttling", .tag = MAILBOX_THROTTLING },
};

static void print_mailbox_facts(struct console *console)
{
    struct mailbox *mailbox = console->bench->mailbox;
    struct error error;
    for (const struct code *code = codes; code < codes + COUNT_OF(codes); code++) {
        uint32_t value = 0;
        if (mailbox_call(mailbox, code->tag, &value, 1, sizeof value, NULL, &error))
            console_print(console, "%-15s 0x%x", code->name, value);
        else
            console_print(console, "%-15s unknown: %s", code->name, error.message);
    }
    for (const struct reading *reading = readings; reading < readings + COUNT_OF(readings); reading++) {
        uint32_t value;
        if (mailbox_get(mailbox, reading->tag, reading->id, &value, &error))
            console_print(console, "%-15s %u %s", reading->name, value / reading->divisor, reading->unit);
        else
            console_print(console, "%-15s unknown: %s", reading->name, error.message);
    }
}

bool command_info(const struct command_call *call, struct error *error)
{
    struct console *console = call->console;
    console_print(console, "%-15s " QPURIG_VERSION, "qpurig");
    console_print(console, "%-15s %s", "board", console->bench->name);
    console_print(console, "%-15s %s", "command line", console->bench->command_line);
    if (console->bench->mailbox)
        print_mailbox_facts(console);
    struct harness_device *device;
    if (!command_device(call, &device, error))
        return false;
    const struct v3d_identity *identity = &device->v3d.identity;
    console_print(console, "%-15s V3D %u.%u.%u with %u QPUs", "GPU", identity->version / 10u, identity->version % 10u,
                  identity->revision, identity->qpus);
    console_print(console, "%-15s %s", "device", harness_device_name(device));
    return true;
}

static bool names_register(const char *word)
{
    return word[0] > '9';
}

static bool read_address(const char *word, uintptr_t *address, struct error *error)
{
    uint64_t number;
    if (!command_number(word, UINTPTR_MAX, &number, error))
        return false;
    *address = (uintptr_t)number;
    return number % sizeof(uint32_t) == 0 || error_set(error, ERROR_INVALID, "%s is no multiple of 4", word);
}

static bool aborted(const char *access, uintptr_t address, struct error *error)
{
    return error_set(error, ERROR_DEVICE, "%s 0x%llx aborted: it is unmapped, or no device answers there", access,
                     (unsigned long long)address);
}

bool command_peek(const struct command_call *call, struct error *error)
{
    uintptr_t address;
    uint64_t count = 1;
    if (names_register(call->words[0]))
        return command_access_register(call, NULL, error);
    if (!read_address(call->words[0], &address, error) ||
        (call->count > 1 && !command_number(call->words[1], MOST_PEEKED_WORDS, &count, error)))
        return false;
    bool answered = true;
    while (count && answered && !console_is_interrupted(call->console)) {
        const uintptr_t first = address;
        struct text line = { .arena = call->arena };
        uint32_t value;
        for (uint32_t i = 0; i < WORDS_PER_LINE && count; i++, count--, address += sizeof value) {
            answered = call->console->bench->try_read32(address, &value);
            if (!answered)
                break;
            text_printf(&line, " 0x%08x", value);
        }
        if (line.bytes.count)
            console_print(call->console, "0x%08llx:%s", (unsigned long long)first, text_string(&line));
    }
    return answered || aborted("reading", address, error);
}

bool command_poke(const struct command_call *call, struct error *error)
{
    uintptr_t address;
    uint64_t value;
    if (!command_number(call->words[1], UINT32_MAX, &value, error))
        return false;
    if (names_register(call->words[0]))
        return command_access_register(call, &(uint32_t){ (uint32_t)value }, error);
    return read_address(call->words[0], &address, error) &&
           (call->console->bench->try_write32(address, (uint32_t)value) || aborted("writing", address, error));
}

bool command_mailbox(const struct command_call *call, struct error *error)
{
    struct mailbox *mailbox = call->console->bench->mailbox;
    if (!mailbox)
        return error_set(error, ERROR_UNSUPPORTED, "this machine has no mailbox");
    uint32_t words[1 + MAILBOX_WORDS] = { 0 }, answered_bytes; /* the tag, then its values */
    for (uint32_t i = 0; i < min_u32(call->count, COUNT_OF(words)); i++) {
        uint64_t number;
        if (!command_number(call->words[i], UINT32_MAX, &number, error))
            return false;
        words[i] = (uint32_t)number;
    }
    if (!mailbox_call(mailbox, words[0], words + 1, MAILBOX_WORDS, 0, &answered_bytes, error))
        return false;
    struct text line = { .arena = call->arena };
    for (uint32_t i = 0; i < min_u32(divide_up(answered_bytes, sizeof *words), MAILBOX_WORDS); i++)
        text_printf(&line, " 0x%08x", words[1 + i]);
    console_print(call->console, "%u bytes:%s", answered_bytes, text_string(&line));
    return true;
}

bool command_reboot(const struct command_call *call, struct error *error)
{
    call->console->bench->reboot();
    return error_set(error, ERROR_DEVICE, "the board is still running");
}
