/* Jobs. */
#include "host_tools/formats/job/job.h"
#include "tests/fuzz/fuzz.h"

bool fuzz_one(struct file_contents *input, struct arena *arena, struct error *error)
{
    struct test test = { .name = "fuzz", .path = "fuzz.job" };
    return file_make_text(test.path, input, error) && job_parse(input->bytes, arena, &test, error) &&
           fuzz_check_test(&test, arena, error);
}
