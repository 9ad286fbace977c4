/* NumPy's .npy files, of integers and floats. The caller guards the arena. */
#ifndef HOST_TOOLS_DATA_NPY_H
#define HOST_TOOLS_DATA_NPY_H

#include "host_tools/data/array.h"

/* Takes either byte order, and either order of the axes. Fails with ERROR_INVALID. */
MUST_USE bool npy_read(struct test_blob file, struct arena *arena, struct data_array *array, struct error *error);

struct test_blob npy_write(const struct data_array *array, struct arena *arena);

#endif
