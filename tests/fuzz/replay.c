/* Stands in for libFuzzer in an ordinary build: each file must be accepted, and a few seeded mutations of it must do no
 * harm. */
#include <stdio.h>

#include "base/random.h"
#include "tests/fuzz/fuzz.h"

enum {
    MUTATIONS = 40
};

int main(int count, char **paths)
{
    struct arena *arena = arena_create(SIZE_MAX);
    struct random random = { 1 };
    int status = count < 2;
    for (int i = 1; i < count; i++) {
        struct file_contents file;
        struct error error;
        fuzz_require(file_read(paths[i], arena, &file, &error), "the seed can be read", &error);
        if (!fuzz_run((const uint8_t *)file.bytes, file.size)) {
            printf("%s was refused\n", paths[i]);
            status = 1;
        }
        for (uint32_t round = 0; round < MUTATIONS && file.size; round++) {
            uint8_t *bytes = arena_copy(arena, file.bytes, file.size, 1);
            const uint32_t at = random_below(&random, (uint32_t)file.size);
            bytes[at] ^= (uint8_t)(1 << random_below(&random, 8));
            fuzz_run(bytes, round % 8 ? file.size : at);
        }
    }
    arena_destroy(arena);
    return status;
}
