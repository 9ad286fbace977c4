/* The flags that join a test's buffers to files: --load-buffer, --expect-buffer and --save-buffer. */
#ifndef HOST_TOOLS_DATA_BUFFER_FILES_H
#define HOST_TOOLS_DATA_BUFFER_FILES_H

#include "host_tools/data/receiver.h"
#include "host_tools/formats/load.h"

enum buffer_file_use {
    BUFFER_FILE_LOAD,
    BUFFER_FILE_EXPECT,
    BUFFER_FILE_SAVE,
};

struct buffer_file {
    enum buffer_file_use use;
    const char *flag, *name, *path;
    double absolute, relative; /* the tolerance */
    uint32_t width;            /* of a saved picture, or 0 */
    bool saved;
};

typedef LIST_OF(struct buffer_file) buffer_file_list;

/* Picks these flags out of a verb's. Fails with ERROR_INVALID on bad usage. The caller guards the arena, here and
 * below. */
MUST_USE bool buffer_files_read_flags(const setting_list *flags, struct arena *arena, buffer_file_list *files,
                                      struct error *error);

/* Changes each test that has such a buffer: gives it its contents, adds an expectation at its end, or has it send the
 * buffer. A file that does not suit the buffer becomes that test's problem. Fails with ERROR_IO if a file cannot be
 * read, or if the flag fits no test, or several that would all be saved to one file. */
MUST_USE bool buffer_files_apply(const buffer_file_list *files, test_list *tests, struct arena *arena,
                                 struct error *error);

/* Writes the files of the buffers that `test` has sent. */
MUST_USE bool buffer_files_save(buffer_file_list *files, const struct test *test, const struct data_receiver *receiver,
                                struct arena *arena, struct error *error);

#endif
