/* Pictures of an image check that has failed. */
#ifndef HOST_TOOLS_DATA_MISMATCH_H
#define HOST_TOOLS_DATA_MISMATCH_H

#include "harness/suite/test.h"
#include "host_tools/data/receiver.h"

/* If the test has sent the images of a failed expectation, writes `stem`.wanted.png, .found.png and .difference.png.
 * The caller guards the arena. */
MUST_USE bool mismatch_save_pictures(const char *stem, const struct test *test, const struct data_receiver *receiver,
                                     struct arena *arena, struct error *error);

#endif
