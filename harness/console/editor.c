#include "harness/console/editor.h"

enum {
    KEY_ESCAPE = 0x1b,
    KEY_DELETE = 0x7f,
};

/* The last byte of an escape sequence, or its digit if it ends in a tilde, and the control key that does the same. */
static const struct {
    uint8_t code, key;
} sequences[] = {
    { 'A', CONTROL('P') }, { 'B', CONTROL('N') }, { 'C', CONTROL('F') }, { 'D', CONTROL('B') },
    { 'H', CONTROL('A') }, { 'F', CONTROL('E') }, { '1', CONTROL('A') }, { '7', CONTROL('A') },
    { '4', CONTROL('E') }, { '8', CONTROL('E') }, { '3', CONTROL('D') },
};

static bool continues_character(char byte)
{
    return ((uint8_t)byte & 0xc0) == 0x80;
}

static uint32_t columns(const struct editor *editor, uint32_t from, uint32_t to)
{
    uint32_t count = 0;
    for (; from < to; from++)
        count += !continues_character(editor->line[from]);
    return count;
}

static void repeat(const struct editor *editor, char byte, uint32_t count)
{
    while (count--)
        editor->echo(editor->context, &byte, 1);
}

static void move_to(struct editor *editor, uint32_t place)
{
    if (place < editor->cursor)
        repeat(editor, '\b', columns(editor, place, editor->cursor));
    else
        editor->echo(editor->context, editor->line + editor->cursor, place - editor->cursor);
    editor->cursor = place;
}

/* Leaves the cursor behind the new text. Does nothing if that does not fit. */
static void replace(struct editor *editor, uint32_t from, uint32_t to, const char *text, uint32_t count)
{
    if (editor->length - (to - from) + count >= EDITOR_LINE_BYTES)
        return;
    move_to(editor, from);
    const uint32_t old_columns = columns(editor, from, editor->length);
    memmove(editor->line + from + count, editor->line + to, editor->length - to);
    memcpy(editor->line + from, text, count);
    editor->length = editor->length - (to - from) + count;
    move_to(editor, editor->length);
    const uint32_t stale = old_columns - min_u32(old_columns, columns(editor, from, editor->length));
    repeat(editor, ' ', stale);
    repeat(editor, '\b', stale);
    move_to(editor, from + count);
}

static uint32_t character_before(const struct editor *editor)
{
    uint32_t place = editor->cursor;
    while (place > 0 && continues_character(editor->line[--place]))
        ;
    return place;
}

static uint32_t character_after(const struct editor *editor)
{
    uint32_t place = editor->cursor;
    while (place < editor->length && ++place < editor->length && continues_character(editor->line[place]))
        ;
    return place;
}

static uint32_t word_before(const struct editor *editor)
{
    uint32_t place = editor->cursor;
    while (place > 0 && editor->line[place - 1] == ' ')
        place--;
    while (place > 0 && editor->line[place - 1] != ' ')
        place--;
    return place;
}

static void recall(struct editor *editor, uint32_t back)
{
    if (back > min_u32(editor->remembered, EDITOR_HISTORY))
        return;
    editor->recalled = back;
    const char *text = back ? editor->history[(editor->remembered - back) % EDITOR_HISTORY] : "";
    replace(editor, 0, editor->length, text, (uint32_t)strlen(text));
}

static const char *finish(struct editor *editor)
{
    editor->line[editor->length] = '\0';
    if (editor->length)
        memcpy(editor->history[editor->remembered++ % EDITOR_HISTORY], editor->line, editor->length + 1);
    editor->length = editor->cursor = editor->recalled = 0;
    return editor->line;
}

static void edit(struct editor *editor, uint8_t key)
{
    const uint32_t cursor = editor->cursor;
    switch (key) {
    case CONTROL('A'):
        move_to(editor, 0);
        break;
    case CONTROL('E'):
        move_to(editor, editor->length);
        break;
    case CONTROL('B'):
        move_to(editor, character_before(editor));
        break;
    case CONTROL('F'):
        move_to(editor, character_after(editor));
        break;
    case CONTROL('P'):
        recall(editor, editor->recalled + 1);
        break;
    case CONTROL('N'):
        recall(editor, editor->recalled - 1);
        break;
    case CONTROL('H'):
    case KEY_DELETE:
        replace(editor, character_before(editor), cursor, "", 0);
        break;
    case CONTROL('D'):
        replace(editor, cursor, character_after(editor), "", 0);
        break;
    case CONTROL('W'):
        replace(editor, word_before(editor), cursor, "", 0);
        break;
    case CONTROL('U'):
        replace(editor, 0, cursor, "", 0);
        break;
    case CONTROL('K'):
        replace(editor, cursor, editor->length, "", 0);
        break;
    default:
        if (key >= ' ' || key == '\t')
            replace(editor, cursor, cursor, key == '\t' ? " " : (const char *)&key, 1);
    }
}

static void continue_escape(struct editor *editor, uint8_t byte)
{
    if (editor->escape == ESCAPE_BEGUN) {
        editor->escape = byte == '[' || byte == 'O' ? ESCAPE_SEQUENCE : ESCAPE_NONE;
        editor->escape_digit = 0;
    } else if (byte < '@') {
        editor->escape_digit = editor->escape_digit ? '?' : byte;
    } else {
        editor->escape = ESCAPE_NONE;
        for (size_t i = 0; i < COUNT_OF(sequences); i++)
            if (sequences[i].code == (byte == '~' ? editor->escape_digit : byte))
                edit(editor, sequences[i].key);
    }
}

const char *editor_take(struct editor *editor, uint8_t byte)
{
    const bool follows_return = editor->previous == '\r';
    editor->previous = byte;
    if (byte < ' ')
        editor->escape = byte == KEY_ESCAPE ? ESCAPE_BEGUN : ESCAPE_NONE;
    if (byte == KEY_INTERRUPT)
        editor->length = 0;
    if (byte == KEY_INTERRUPT || byte == '\r' || (byte == '\n' && !follows_return))
        return finish(editor);
    if (editor->escape == ESCAPE_NONE)
        edit(editor, byte);
    else if (byte != KEY_ESCAPE)
        continue_escape(editor, byte);
    return NULL;
}
