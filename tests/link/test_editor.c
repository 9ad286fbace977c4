#include "base/random.h"
#include "harness/console/editor.h"
#include "tests/unit.h"

/* One row of a terminal, for ASCII. */
struct screen {
    char row[EDITOR_LINE_BYTES + 1];
    uint32_t column;
};

static void show(void *context, const char *bytes, size_t count)
{
    struct screen *screen = context;
    for (size_t i = 0; i < count; i++) {
        if (bytes[i] == '\b')
            screen->column--;
        else if ((bytes[i] & 0xc0) != 0x80)
            screen->row[screen->column++] = bytes[i];
        assert_in_range(screen->column, 0, EDITOR_LINE_BYTES);
    }
}

static void keys_give_lines(void **state)
{
    (void)state;
    static const struct {
        const char *keys, *line;
    } cases[] = {
        { "run\r", "run" },
        { "\nlist\n", "list" },
        { "ab\x7f\bc\r", "c" },
        { "ac\033[Db\033[Cd\r", "abcd" },
        { "b\033OHa\033[4~c\r", "abc" },
        { "abc\x01\033[3~\r", "bc" },
        { "one two  \x17\r", "one " },
        { "abc\x02\x15\r", "c" },
        { "abc\x02\x0b\r", "ab" },
        { "caf\xc3\xa9\x7f\xc3\xa8\x02x\r", "cafx\xc3\xa8" },
        { "reboot\x03", "" },
        { "\033[A\033[A\033[A\033[B!\r", "ab!" },
        { "\033[Ba\033[15~\tb\r", "a b" },
    };
    struct screen screen = { 0 };
    struct editor editor = { .echo = show, .context = &screen };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *key = cases[i].keys;
        for (; key[1]; key++)
            assert_null(editor_take(&editor, (uint8_t)*key));
        assert_string_equal(editor_take(&editor, (uint8_t)*key), cases[i].line);
        screen.column = 0;
    }
}

static void the_screen_always_shows_the_line(void **state)
{
    (void)state;
    static const char keys[] = "\x01\x02\x02\x04\x05\x06\x08\x0b\x0e\x10\x15\x17\x1b[~3AD \x7f\r";
    struct random random = { 1 };
    struct screen screen = { 0 };
    struct editor editor = { .echo = show, .context = &screen };
    for (uint32_t round = 0; round < 50000; round++) {
        const bool letter = round % 5000 < 400 || random_below(&random, 2);
        const char key = letter ? (char)('a' + round % 26) : keys[random_below(&random, sizeof keys - 1)];
        if (editor_take(&editor, (uint8_t)key))
            screen = (struct screen){ 0 };
        assert_int_equal(screen.column, editor.cursor);
        assert_memory_equal(screen.row, editor.line, editor.length);
        assert_int_equal(strspn(screen.row + editor.length, " "), strlen(screen.row + editor.length));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_give_lines),
        cmocka_unit_test(the_screen_always_shows_the_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
