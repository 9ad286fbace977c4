/* Turns the records of debugPrintfEXT (compiler/debug.h) into comments of the report. The GPU only stores words, so
 * this is the same on a board and on the model. */
#include "harness/debug/debug.h"

#include "harness/suite/scalar.h"

#include <stdio.h>

enum {
    MOST_WIDTH = 99 /* and precision */
};

/* One conversion of a format, such as %-8.3v4f. */
struct conversion {
    char flags[6];
    int width, precision; /* -1 if the precision is not given */
    char letter;
};

static int take_number(const char **text)
{
    int number = 0;
    for (; **text >= '0' && **text <= '9'; ++*text)
        number = (int)min_u32((uint32_t)(10 * number + **text - '0'), MOST_WIDTH);
    return number;
}

/* `text` is just behind the percent sign. Gives the end of the conversion, or NULL if it is none. The argument knows
 * its own size and components, so what the format says of those is passed over. */
static const char *read_conversion(const char *text, struct conversion *conversion)
{
    const size_t flags = strspn(text, "-+ #0");
    *conversion = (struct conversion){ .precision = -1 };
    memcpy(conversion->flags, text, flags < sizeof conversion->flags ? flags : sizeof conversion->flags - 1);
    text += flags;
    conversion->width = take_number(&text);
    if (*text == '.') {
        text++;
        conversion->precision = take_number(&text);
    }
    if (text[0] == 'v' && text[1] >= '2' && text[1] <= '4')
        text += 2;
    text += strspn(text, "lh");
    conversion->letter = *text;
    return *text && strchr("diouxXaAeEfFgG", *text) ? text + 1 : NULL;
}

static double as_real(const struct kernel_print_argument *argument, uint64_t bits)
{
    const struct scalar scalar = { .kind = SCALAR_FLOAT,
                                   .bytes = argument->is_float ? argument->bytes : sizeof(float) };
    return scalar_value(scalar, bits);
}

/* The firmware's C library has no %a, so that shows the bits. */
static void add_scalar(struct text *text, const struct conversion *conversion,
                       const struct kernel_print_argument *argument, uint64_t bits)
{
    const bool is_real = strchr("eEfFgG", conversion->letter), shows_bits = strchr("aA", conversion->letter);
    const uint32_t unused = 64 - 8 * (uint32_t)argument->bytes;
    char format[16];
    snprintf(format, sizeof format, "%%%s*.*%s%c", conversion->flags, is_real ? "" : "ll",
             conversion->letter == 'F' ? 'f' : conversion->letter);
    if (shows_bits)
        text_printf(text, "0x%llx", (unsigned long long)bits);
    else if (is_real)
        text_printf(text, format, conversion->width, conversion->precision, as_real(argument, bits));
    else if (strchr("di", conversion->letter))
        text_printf(text, format, conversion->width, conversion->precision, (long long)(bits << unused) >> unused);
    else
        text_printf(text, format, conversion->width, conversion->precision, (unsigned long long)bits);
}

/* A conversion that is malformed, or has no argument left, stays as it is written. */
static void format_record(const struct kernel_print *print, const uint32_t *words, struct text *text)
{
    uint32_t used = 0;
    for (const char *next = print->format; *next;) {
        struct conversion conversion;
        const char *end = *next == '%' && used < print->arguments.count ? read_conversion(next + 1, &conversion) : NULL;
        if (!end) {
            text_append(text, next, 1);
            next += next[0] == '%' && next[1] == '%' ? 2 : 1;
            continue;
        }
        const struct kernel_print_argument *argument = &print->arguments.items[used++];
        for (uint32_t i = 0; i < argument->components; i++) {
            uint64_t bits = *words++;
            if (argument->bytes == 8)
                bits |= (uint64_t)*words++ << 32;
            text_printf(text, "%s", i ? ", " : "");
            add_scalar(text, &conversion, argument, bits);
        }
        next = end + (argument->bytes == 8 && conversion.letter == 'u' && *end == 'l'); /* Vulkan also has %ul */
    }
}

static void report_record(const struct debug_program *program, const struct kernel_print *print, const uint32_t *record,
                          struct text *text)
{
    const struct kernel *kernel = &program->compiled->kernel;
    const struct model_invocation invocation = {
        .workgroup = { record[PRINT_GROUP_WORD] & 0xffff, record[PRINT_GROUP_WORD] >> 16,
                       record[PRINT_INDEX_WORD] & 0xffff },
        .local_index = record[PRINT_INDEX_WORD] >> 16,
    };
    char who[MODEL_NAME_BYTES];
    if (kernel->stage == STAGE_COMPUTE)
        debug_name_invocation(kernel, &invocation, who);
    else
        snprintf(who, sizeof who, "%.*s", (int)strcspn(kernel_stage_names[kernel->stage], "_"),
                 kernel_stage_names[kernel->stage]);
    text->bytes.count = 0;
    text_append(text, "", 0);
    format_record(print, record + PRINT_FIRST_ARGUMENT_WORD, text);
    struct tap *tap = program->execution->device->tap;
    const char *rest = text_string(text);
    do {
        const int length = (int)strcspn(rest, "\n");
        if (print->line)
            tap_comment(tap, "%s:%u: %s: %.*s", program->compiled->source_path, print->line, who, length, rest);
        else
            tap_comment(tap, "%s: %s: %.*s", program->compiled->source_path, who, length, rest);
        rest += length + (rest[length] == '\n');
    } while (*rest);
    tap_keep_alive(tap);
}

/* A stray store may have changed the buffer, so nothing in it is trusted. */
void debug_report_prints(const struct debug_program *program)
{
    /* The bin job runs these shaders too, and has all their vertices, where the render job repeats some for each tile.
     */
    if (program->compiled->kernel.stage == STAGE_VERTEX || program->compiled->kernel.stage == STAGE_GEOMETRY)
        return;
    const struct kernel_debug *debug = &program->compiled->kernel.debug;
    const uint32_t *words = (const uint32_t *)(const void *)debug_buffer(program, DEBUG_BINDING_PRINTS)->data;
    const uint32_t asked = words[0], end = 1 + min_u32(asked, PRINT_BUFFER_WORDS - 1);
    struct text text = { .arena = program->arena };
    uint32_t at = 1;
    while (at < end) {
        const uint32_t number = words[at + PRINT_NUMBER_WORD] - 1;
        if (number >= debug->prints.count) { /* the job stopped before it wrote this record */
            at++;
            continue;
        }
        const struct kernel_print *print = &debug->prints.items[number];
        if (print->record_words > end - at)
            break;
        if (words[at + print->record_words - 1])
            report_record(program, print, words + at, &text);
        at += print->record_words;
    }
    if (asked >= PRINT_BUFFER_WORDS)
        tap_comment(program->execution->device->tap,
                    "warning: %s printed more than the %u KiB that one run can keep; the rest is left out",
                    program->compiled->name, 4 * PRINT_BUFFER_WORDS >> 10);
}
