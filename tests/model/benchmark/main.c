/* How many QPU instructions the model issues in a second of one host core's time. */
#include "tests/model/rig.h"

#include <stdio.h>
#include <time.h>

#define TIMES_4(text) text text text text
#define ROUNDS 4000

/* rf13 counts the rounds. rf4 to rf7 start as small floats. */
#define LOOP(body)                                                                                                     \
    ADDRESSES UNIFORM(rf13) "utof rf4, rf11; nop\nmov rf5, rf4; mov rf6, rf4\nmov rf7, rf4; nop\n"                     \
                            "round:\n" body "sub.pushz rf13, rf13, 1; nop\nb.na0 round\n" NOP NOP NOP END

#define ARITHMETIC                                                                                                     \
    TIMES_4("fadd rf5, rf4, rf6; fmul rf7, rf4, rf4\nfsub rf6, rf5, rf7; nop\nshl rf8, rf11, 3; add rf9, rf11, rf11\n" \
            "nop; multop -, rf8, rf9\nxor rf14, rf8, rf9; umul24 rf15, rf8, rf9\n")
#define DIVERGENCE                                                                                                     \
    TIMES_4("and.pushz -, rf11, 1; nop\nadd.ifa rf8, rf11, 5; nop\nadd rf9, rf8, rf11; nop\n"                          \
            "fcmp.pushn -, rf4, rf5; nop\nmov.ifna rf6, rf5; nop\n")
#define MEMORY "mov tmua, rf10; nop; thrsw\n" NOP NOP POP(rf8) "add rf8, rf8, 1; nop\n" STORE(rf8) ARITHMETIC

static const struct {
    const char *name, *text;
} kernels[] = {
    { "arithmetic on both ALUs", LOOP(ARITHMETIC) },
    { "flags, conditions and undefined lanes", LOOP(DIVERGENCE) },
    { "loads, stores and switches among arithmetic", LOOP(MEMORY) },
    { "special functions", LOOP("recip rf5, rf4; nop\nexp rf6, rf4; nop\nlog rf7, rf4; nop\n" ARITHMETIC) },
};

int main(void)
{
    printf("v3d\tmillion_instructions_a_second\tkernel\n");
    for (enum qpu_version version = QPU_V42; version <= QPU_V71; version += QPU_V71 - QPU_V42) {
        struct rig *rig = rig_up(version);
        for (size_t i = 0; i < COUNT_OF(kernels); i++) {
            rig_load(rig,
                     &(struct rig_program){ kernels[i].text, { RIG_BUFFER, ROUNDS }, .workgroups = 64, .threads = 4 });
            const clock_t start = clock();
            if (!v3d_run(&rig->v3d, &rig->dispatch, UINT32_MAX, &rig->measurement, &rig->error)) {
                fprintf(stderr, "%s: %s\n", kernels[i].name, rig->error.message);
                return 1;
            }
            const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
            printf("%d\t%.1f\t%s\n", version, (double)model_counts(rig->model).executed / seconds / 1e6,
                   kernels[i].name);
        }
        rig_close(rig);
    }
    return 0;
}
