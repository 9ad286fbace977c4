#include "host_tools/formats/tables.h"

/* Adds the first character of `plain`, or the escape of its first byte, and returns the rest. */
static const char *add_character(struct text *text, const char *plain, bool escaped)
{
    const uint32_t length = escaped ? 0 : tap_printable_length(plain);
    if (length == 0) {
        text_printf(text, "\\x%02x", (uint8_t)*plain);
        return plain + 1;
    }
    text_append(text, plain, length);
    return plain + length;
}

void tables_add_printable(struct text *text, const char *plain)
{
    while (*plain)
        plain = add_character(text, plain, false);
}

void tsv_add_cell(struct text *text, const char *cell)
{
    for (const char *rest = cell; *rest;)
        rest = add_character(text, rest, rest == cell && *rest == '"');
}

void results_as_tsv(const struct results *results, struct text *text)
{
    static const char *const columns[] = { "device", "threads", "executed", "scratch_words", "tmu_lookups", "spills",
                                           "fills",  "cycles",  "v3d" };
    text_printf(text, "test\tresult");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        text_printf(text, "\t%s", columns[i]);
    for (uint32_t row = 0; row < results->list.count; row++) {
        const struct result *result = &results->list.items[row];
        if (!result_is_test(result))
            continue;
        text_printf(text, "\n");
        tsv_add_cell(text, result->label);
        text_printf(text, "\t%s", tap_verdict_name(result->verdict));
        for (size_t i = 0; i < COUNT_OF(columns); i++) {
            text_printf(text, "\t");
            tsv_add_cell(text, result_figure(result, columns[i]));
        }
    }
    text_printf(text, "\n");
}

/* In an attribute, a newline would be read as a space. */
static void add_xml(struct text *text, const char *plain, bool in_attribute)
{
    while (*plain) {
        if (strchr(in_attribute ? "<>&\"\t\n" : "<>&\t", *plain))
            text_printf(text, "&#%d;", *plain++);
        else if (*plain == '\n')
            text_append(text, plain++, 1);
        else
            plain = add_character(text, plain, false);
    }
}

static void add_attribute(struct text *text, const char *name, const char *value)
{
    text_printf(text, " %s=\"", name);
    add_xml(text, value, true);
    text_printf(text, "\"");
}

static void add_test_case(struct text *text, const struct result *result)
{
    const char *device = result_figure(result, "device");
    text_printf(text, "    <testcase");
    add_attribute(text, "name", result->label);
    text_printf(text, " classname=\"qpurig%s", device[0] ? "." : "");
    add_xml(text, device, true);
    text_printf(text, "\" time=\"%.3f\">\n", (double)result->elapsed_us / 1e6);
    if (result->verdict != VERDICT_PASS) {
        text_printf(text, "      <%s", result->verdict == VERDICT_FAIL ? "failure" : "skipped");
        add_attribute(text, "message", result_figure(result, "message"));
        text_printf(text, "/>\n");
    }
    text_printf(text, "      <system-out>");
    add_xml(text, result->log, false);
    text_printf(text, "</system-out>\n    </testcase>\n");
}

/* One property for each GPU that a test ran for. */
static void add_gpus(struct text *text, const struct results *results)
{
    static const char *const versions[] = { "42", "71" };
    text_printf(text, "    <properties>\n");
    for (size_t version = 0; version < COUNT_OF(versions); version++) {
        bool used = false;
        for (uint32_t i = 0; i < results->list.count && !used; i++)
            used = !strcmp(result_figure(&results->list.items[i], "v3d"), versions[version]);
        if (used)
            text_printf(text, "      <property name=\"v3d\" value=\"%s\"/>\n", versions[version]);
    }
    text_printf(text, "    </properties>\n");
}

void results_as_junit(const struct results *results, struct text *text)
{
    text_printf(text,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                "  <testsuite name=\"qpurig\" tests=\"%u\" failures=\"%u\" errors=\"0\" skipped=\"%u\">\n",
                results->list.count, results->totals[VERDICT_FAIL], results->totals[VERDICT_SKIP]);
    add_gpus(text, results);
    for (uint32_t i = 0; i < results->list.count; i++)
        add_test_case(text, &results->list.items[i]);
    text_printf(text, "  </testsuite>\n</testsuites>\n");
}
