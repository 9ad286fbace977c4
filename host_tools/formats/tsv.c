#include "host_tools/formats/tsv.h"

#include "host_tools/support/files.h"

#include <ctype.h>

static const char *trimmed(char *cell)
{
    cell += strspn(cell, " ");
    size_t length = strlen(cell);
    while (length && cell[length - 1] == ' ')
        length--;
    const bool quoted = length >= 2 && cell[0] == '"' && cell[length - 1] == '"';
    cell[length - quoted] = '\0';
    return cell + quoted;
}

bool tsv_read(const char *path, struct arena *arena, struct tsv *tsv, struct error *error)
{
    struct file_contents contents;
    if (!file_read_text(path, arena, &contents, error))
        return false;
    *tsv = (struct tsv){ .path = path };
    char *rest = contents.bytes;
    for (uint32_t number = 1; rest; number++) {
        char *line = strsep(&rest, "\n");
        if (line[strspn(line, " \t")] == '\0')
            continue;
        for (char *space = line; tsv->columns.count == 0 && (space = strchr(space, ' ')); space++)
            if (space > line && isalpha((unsigned char)space[-1]) && isalpha((unsigned char)space[1]))
                *space = '_';
        struct tsv_row row = { .line = number };
        while (line && row.cells.count <= TSV_MAX_COLUMNS)
            LIST_PUSH(arena, &row.cells, trimmed(strsep(&line, "\t")));
        if (row.cells.count > TSV_MAX_COLUMNS)
            return error_set(error, ERROR_TOO_LARGE, "%s:%u: the limit is %u columns", path, number, TSV_MAX_COLUMNS);
        while (row.cells.count && !row.cells.items[row.cells.count - 1][0])
            row.cells.count--;
        if (tsv->columns.count == 0)
            tsv->columns = row.cells;
        else if (row.cells.count > tsv->columns.count)
            return error_set(error, ERROR_INVALID, "%s:%u: the row has %u cells, and the header line only %u", path,
                             number, row.cells.count, tsv->columns.count);
        else
            LIST_PUSH(arena, &tsv->rows, row);
    }
    return tsv->columns.count > 0 || error_set(error, ERROR_INVALID, "%s: the file is empty", path);
}

uint32_t tsv_column(const struct tsv *tsv, const char *name)
{
    uint32_t column = 0;
    while (column < tsv->columns.count && strcasecmp(tsv->columns.items[column], name) != 0)
        column++;
    return column;
}

const char *tsv_cell(const struct tsv_row *row, uint32_t column)
{
    return column < row->cells.count ? row->cells.items[column] : "";
}
