#include "host_tools/run/roll.h"

#include "harness/run/harness.h"
#include "host_tools/support/host.h"

#include <stdio.h>
#include <stdlib.h>

static void keep_line(void *context, const char *line)
{
    snprintf(context, TAP_LINE_BYTES, "%s", line);
}

/* Writes the result's line as the harness would, so that names need no unescaping. */
static bool names_test(const char *line, const char *name)
{
    char wanted[TAP_LINE_BYTES];
    const struct platform platform = host_platform(keep_line, wanted);
    tap_result(&(struct tap){ .platform = &platform }, VERDICT_PASS, name, NULL);
    const char *escaped = strstr(wanted, " - "), *found = strstr(line, " - ");
    if (!found || !starts_with(found, escaped))
        return false;
    const char *rest = found + strlen(escaped);
    return !*rest || starts_with(rest, " # SKIP");
}

/* The rungs of the bring-up ladder come before the tests. */
static uint32_t rung_count(const struct roll *roll)
{
    return roll->plan - min_u32(roll->plan, roll->suite->test_count);
}

static bool check_result(struct roll *roll, const char *line)
{
    const uint32_t number = report_result_number(line), rungs = rung_count(roll);
    if (roll->refused)
        return true;
    if (!roll->planned || number <= roll->latest || number > roll->plan || roll->plan < roll->suite->test_count)
        return error_set(&roll->wrong, ERROR_DEVICE, "%u tests were sent, and \"%s\" does not fit their report",
                         roll->suite->test_count, line);
    roll->latest = number;
    if (number <= rungs)
        return true;
    const char *name = suite_test_name(roll->suite, number - rungs - 1);
    roll->answered++;
    return names_test(line, name) ||
           error_set(&roll->wrong, ERROR_DEVICE, "the test %s was sent, and \"%s\" came back in its place", name, line);
}

static bool check_suite_line(struct roll *roll, const char *line)
{
    char wanted[64];
    roll->names_suite = true;
    snprintf(wanted, sizeof wanted, "# " HARNESS_SUITE_LINE, suite_checksum(roll->suite), roll->suite->test_count);
    return !strcmp(line, wanted) ||
           error_set(&roll->wrong, ERROR_DEVICE, "another suite is running: %s was sent, not %s", wanted + strlen("# "),
                     line + strlen("# "));
}

/* The images of the first release print no suite line, so the names are checked too. */
static bool belongs(struct roll *roll, const char *line)
{
    if (starts_with(line, "# suite 0x") && !roll->planned)
        return check_suite_line(roll, line);
    if (starts_with(line, "1..")) {
        roll->planned = true;
        roll->plan = (uint32_t)strtoul(line + strlen("1.."), NULL, 10);
    }
    roll->announced |= starts_with(line, "# running ");
    roll->refused |= !roll->announced && !strcmp(line, "not ok 1 - suite");
    roll->has_totals |= starts_with(line, "# done: ");
    return !report_is_result(line) || check_result(roll, line);
}

void roll_take_line(void *context, const char *line)
{
    struct roll *roll = context;
    if (roll->wrong.kind != ERROR_NONE || !belongs(roll, line))
        return;
    roll->started = true;
    roll->bailed_out |= starts_with(line, "Bail out!");
    roll->in_block = line[0] == ' ' && strcmp(line, "  ...") != 0;
    roll->reader->line(roll->reader->context, line);
}

static bool all_answered(const struct roll *roll, struct error *error)
{
    const uint32_t tests = roll->suite->test_count;
    const uint32_t passed_over = min_u32(tests, roll->resume_after - min_u32(roll->resume_after, rung_count(roll)));
    if (roll->refused)
        return error_set(error, ERROR_DEVICE,
                         "the firmware cannot open the suite; if its image is older than this command, send it a new "
                         "one with `qpurig chainload`");
    return (roll->has_totals && roll->answered == tests - passed_over) ||
           error_set(error, ERROR_DEVICE, "the report ends early, after %u of the %u tests that were sent",
                     roll->answered, tests - passed_over);
}

bool roll_close(struct roll *roll, bool ended, struct error *error)
{
    if (roll->wrong.kind != ERROR_NONE)
        *error = roll->wrong;
    else if (ended && all_answered(roll, error))
        return true;
    const struct platform platform = host_platform(roll->reader->line, roll->reader->context);
    struct tap tap = { .platform = &platform };
    if (roll->in_block)
        yaml_end(&tap);
    if (roll->started && !roll->bailed_out)
        tap_bail_out(&tap, error->message);
    return false;
}
