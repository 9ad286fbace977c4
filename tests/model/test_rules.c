/* Each thing that the model forbids a program, caught; and the nearest things that it must let pass. */
#include "tests/model/rig.h"
#include "tests/unit.h"

enum tolerance {
    NEVER,
    IN_EXPERIMENTS,
    IN_FOREIGN_CODE,
};

struct example {
    const char *wanted; /* the start of the message, or NULL if the program is right */
    struct rig_program program;
    enum qpu_version only;
    enum tolerance tolerated;
    const char *also; /* a further part of the message */
};

#define UNIFA "mov unifa, rf10; nop\n"
#define LAUNCH "mov tmua, rf10; nop\n"
#define CONFIGURED_LAUNCH "mov tmuau, rf10; nop\n"
#define DATA "mov tmud, rf11; nop\n"
#define ODD_LANES "and.pushz -, rf11, 1; nop\n"
#define VECTORS "shl rf12, rf11, 4; nop\n" UNIFORM(rf10) "add rf10, rf10, rf12; nop\n"
#define THRSW "nop; nop; thrsw\n"
#define MULTOP "nop; multop -, rf11, rf11\n"
#define CONFIG(byte) (0xffffff00u | (byte))

/* clang-format off */
static const struct example within_an_instruction[] = {
    { "R1: ", { ".word 0x0100000000000000\n" END }, .also = "[0] .word 0x0100000000000000" },
    { "R1: the op is not one for compute", { "xcd rf4; nop\n" END } },
    { "R1: the signal is not", { "nop; nop; ldvary.rf4\n" END } },
    { "R1: the address is not", { ADDRESSES "mov tlb, rf11; nop\n" END } },
    { "R1: setmsf", { ADDRESSES "setmsf -, rf11; nop\n" END }, .tolerated = IN_EXPERIMENTS },
    { "R2: ", { ".word 0x39c03186bb03f000\n" END }, .only = QPU_V71 },
    { "R3: ", { ADDRESSES ODD_LANES "mov.ifa rf4, rf11; mov.ifna rf4, rf11\n" END } },
    { "R3: ", { ADDRESSES "mov rf0, rf11; nop; ldunif\n" END }, .only = QPU_V71 },
    { "R3: ", { ADDRESSES "mov r5rep, rf11; nop; ldunif\n" END }, .only = QPU_V42 },
    { "R4: ", { ADDRESSES "mov tmuau, rf10; nop; ldunif\n" END } },
    { "R5: ", { ADDRESSES "mov tmud, rf11; mov tmua, rf10\n" END }, .only = QPU_V42 },
    { "R5: ", { ADDRESSES "tmuwt -; mov tmua, rf10\n" END }, .only = QPU_V42 },
    { "R5: ", { ADDRESSES LAUNCH "mov tmua, rf10; nop; ldtmu.rf4\n" POP(rf5) END }, QPU_V42, IN_FOREIGN_CODE },
    { NULL, { ADDRESSES LAUNCH "mov tmua, rf10; nop; ldtmu.rf4\n" POP(rf5) END }, .only = QPU_V71 },
    { "R6: ", { ADDRESSES "recip rf4, rf11; mov tmua, rf10\n" END }, .only = QPU_V71 },
    { "R7: ", { ADDRESSES "recip -, rf11; nop\n" END } },
    { "R7: ", { ADDRESSES "recip.pushz rf4, rf11; nop\n" END }, .tolerated = IN_EXPERIMENTS },
    { "R8: ", { ADDRESSES UNIFORM(tmud) LAUNCH WAIT END }, .tolerated = IN_FOREIGN_CODE },
    { "R8: ", { UNIFORM(tmua) POP(rf4) END }, .tolerated = IN_EXPERIMENTS },
    { "R9: ", { "eidx rf32; nop\n" END, .threads = 4 } },
    { NULL, { "eidx rf63; nop\n" END } },
};

static const struct example undefined_values[] = {
    { "R10: an undefined value reaches stored data in lane 0: [5] ", { ADDRESSES STORE(rf4) END },
      .tolerated = IN_EXPERIMENTS, .also = "(batch 0); rf4 was never written" },
    { "R10: an undefined value reaches stored data in lane 1", { ADDRESSES ODD_LANES "mov.ifa rf4, 1; nop\n" STORE(rf4) END },
      .tolerated = IN_EXPERIMENTS },
    { NULL, { ADDRESSES ODD_LANES "mov.ifa rf4, 1; nop\nmov.ifna rf4, 2; nop\n" STORE(rf4) END } },
    { NULL, { ADDRESSES ODD_LANES "mov.ifa rf4, 1; nop\nmov tmud, rf4; nop\nmov.ifa tmua, rf10; nop\n" WAIT END } },
    { "R10: an undefined value reaches an address", { ADDRESSES "and rf4, rf4, 4; nop\nadd rf10, rf10, rf4; nop\n" LOAD(rf5) END },
      .tolerated = IN_EXPERIMENTS },
    { "R10: an undefined value reaches unifa", { "mov unifa, rf4; nop\n" END }, .tolerated = IN_EXPERIMENTS },
    { "R10: an undefined value reaches the condition of a launch", { ADDRESSES DATA "mov.ifa tmua, rf10; nop\n" WAIT END },
      .tolerated = IN_EXPERIMENTS },
    { "R10: an undefined value reaches the flag of a branch", { "mov.pushz -, rf4; nop\nb.anya on\n" NOP NOP NOP "on:\n" END },
      .tolerated = IN_EXPERIMENTS },
    { NULL, { "mov.pushz -, rf2; nop\nb.anya on\n" NOP NOP NOP "on:\n" END, .invocations = 5 } },
    { NULL, { ADDRESSES "mov.pushn -, rf11; nop\nmov.andz -, rf4; nop\nb.anya on\n" NOP NOP NOP "on:\n" END } },
    { NULL, { ADDRESSES "and rf4, rf4, 0; nop\nor rf5, rf5, -1; nop\nxor rf6, rf6, rf6; nop\n" STORE(rf4) STORE(rf5) STORE(rf6) END } },
    { "R10: an undefined value reaches stored data", { ADDRESSES "nop; fmov rf4.l, rf11\n" STORE(rf4) END }, .tolerated = IN_EXPERIMENTS },
    { NULL, { ADDRESSES "nop; fmov rf4.l, rf11\nmov tmud, rf4; nop\n" CONFIGURED_LAUNCH WAIT END, { 0, CONFIG(0xfe) } } },
    { "R10: ", { ADDRESSES ODD_LANES "mov.ifa tmua, rf10; nop\n" POP(rf4) STORE(rf4) END },
      .tolerated = IN_EXPERIMENTS, .also = "took no part in [5] " },
    { "R10: ", { ADDRESSES CONFIGURED_LAUNCH POP(rf4) STORE(rf4) END, { 0, CONFIG(0xfd) } },
      .tolerated = IN_EXPERIMENTS, .also = "narrow load [4] " },
    { "R10: ", { ADDRESSES "shr.pushz -, rf11, 1; nop\nvfla rf4; nop\n" STORE(rf4) END },
      .tolerated = IN_EXPERIMENTS, .also = "leaves in the flag at [4] shr.pushz" },
    { "R10: ", { ADDRESSES ODD_LANES ODD_LANES "mov.andz -, rf11; nop\nvflb rf4; nop\n" STORE(rf4) END },
      .tolerated = IN_EXPERIMENTS, .also = "leaves in the flag at [6] " },
    { "R10: ", { ADDRESSES "tmuwt rf4; nop\n" STORE(rf4) END }, .tolerated = IN_EXPERIMENTS, .also = "gives for [4] tmuwt" },
    { "R10: ", { ADDRESSES "shuffle rf4, rf11, rf12; nop\n" STORE(rf4) END }, QPU_V71, IN_EXPERIMENTS, "lane 4" },
    { "R10: ", { ADDRESSES "ballot rf4, rf11; nop\n" STORE(rf4) END, .invocations = 5 }, QPU_V71, IN_EXPERIMENTS, "[4] ballot" },
    { "R10: ", { ADDRESSES "rot rf4, rf2, 1; nop\n" STORE(rf4) END, .invocations = 5 }, QPU_V71, IN_EXPERIMENTS, "padding" },
    { "R10: ", { ADDRESSES LOAD(rf4) ADDRESSES STORE(rf4) END, { RIG_SCRATCH, RIG_BUFFER } },
      .tolerated = IN_EXPERIMENTS, .also = "has not written the scratch memory read by [4] " },
    { "R10: ", { ADDRESSES STORE(rf4) LOAD(rf5) ADDRESSES STORE(rf5) END, { RIG_SCRATCH, RIG_BUFFER } },
      .tolerated = IN_EXPERIMENTS, .also = "rf4 was never written" },
    { NULL, { ADDRESSES STORE(rf4) STORE(rf11) LOAD(rf5) ADDRESSES STORE(rf5) END, { RIG_SCRATCH, RIG_BUFFER } } },
    { "R10: ", { ADDRESSES STORE(rf11) BARRIER LOAD(rf5) ADDRESSES STORE(rf5) END, { RIG_SCRATCH, RIG_BUFFER }, 32 },
      .tolerated = IN_EXPERIMENTS, .also = "has not written the scratch" },
    { "R10: ", { ADDRESSES LOAD(rf4) ADDRESSES STORE(rf4) END, { RIG_SHARED, RIG_BUFFER } },
      .tolerated = IN_EXPERIMENTS, .also = "has not written the shared" },
    { "R10: ", { ADDRESSES STORE(rf4) BARRIER LOAD(rf5) ADDRESSES STORE(rf5) END, { RIG_SHARED, RIG_BUFFER }, 32 },
      .tolerated = IN_EXPERIMENTS, .also = "rf4 was never written" },
    { NULL, { ADDRESSES STORE(rf11) BARRIER LOAD(rf5) ADDRESSES STORE(rf5) END, { RIG_SHARED, RIG_BUFFER }, 32 } },
    { "R10: ", { ADDRESSES LOAD(rf4) ADDRESSES STORE(rf4) END, { RIG_BUFFER + RIG_BUFFER_BYTES - 60, RIG_BUFFER } },
      .tolerated = IN_EXPERIMENTS, .also = "past the end" },
    { "R27: ", { ADDRESSES "mov r1, rf11; nop\n" LAUNCH SWITCH POP(rf4) STORE(r1) END }, QPU_V42, IN_FOREIGN_CODE,
      "r1 was lost at the switch after [8] " },
    { "R27: ", { ADDRESSES "mov r1, rf11; nop\n" LAUNCH SWITCH POP(rf4) STORE(r1) END, .workgroups = 9 }, QPU_V42, IN_EXPERIMENTS,
      "r1 was lost at the switch after [8] " },
    { NULL, { ADDRESSES "and rf4, rf4, 15; nop\nshl rf5, rf11, 4; nop\nadd rf4, rf4, rf5; nop\nshr rf4, rf4, 4; nop\n" STORE(rf4) END } },
    { NULL, { ADDRESSES "and rf4, rf4, 15; nop\nshl rf5, rf11, 4; nop\nsub rf4, rf4, rf5; nop\nshr rf4, rf4, 4; nop\n" STORE(rf4) END } },
    { "R10: ", { ADDRESSES "and rf4, rf4, 15; nop\nadd rf4, rf4, 1; nop\nshr rf4, rf4, 4; nop\n" STORE(rf4) END }, .tolerated = IN_EXPERIMENTS },
    { "R10: ", { ADDRESSES "and rf4, rf4, 15; nop\nsub rf4, rf4, 1; nop\nshr rf4, rf4, 4; nop\n" STORE(rf4) END }, .tolerated = IN_EXPERIMENTS },
    { NULL, { ADDRESSES "mov r1, rf11; nop\n" LAUNCH THRSW NOP "mov rf5, r1; nop\n" POP(rf4) STORE(rf5) END }, .only = QPU_V42 },
    { "R28: ", { ADDRESSES LAUNCH LAUNCH "nop; nop; ldtmu.rf4; ldunif\n" THRSW NOP POP(rf5) STORE(rf0) END }, QPU_V71,
      IN_EXPERIMENTS, "rf0 was lost" },
    { NULL, { ADDRESSES LAUNCH LAUNCH "nop; nop; ldtmu.rf4; ldunif\n" THRSW POP(rf5) NOP STORE(rf0) END }, .only = QPU_V71 },
};

static const struct example distances[] = {
    { "R11: ", { ADDRESSES ODD_LANES "mov.ifa unifa, rf10; nop\n" END }, .tolerated = IN_EXPERIMENTS },
    { "R12: ldunifa comes less than 4 after the unifa write [4]: [7] nop; nop; ldunifa (batch 0)",
      { ADDRESSES UNIFA NOP NOP "nop; nop; ldunifa\n" END } },
    { NULL, { ADDRESSES UNIFA NOP NOP NOP "nop; nop; ldunifa\n" END } },
    { "R12: no unifa write", { "nop; nop; ldunifa\n" END } },
    { "R13: ", { ADDRESSES "mov recip, rf11; nop\nmov rf4, r4; nop\n" END }, .only = QPU_V42 },
    { "R13: ", { ADDRESSES "mov recip, rf11; nop\nmov exp, rf11; nop\n" END }, .only = QPU_V42 },
    { "R15: ", { "eidx r0; nop\nnop; mov r1, r0; rotate.1\n" END }, QPU_V42, IN_EXPERIMENTS },
    { "R15: ", { "eidx r0; nop\nnop; nop; ldunif\nnop; mov r1, r0; rotate.r5\n" END }, QPU_V42, IN_EXPERIMENTS },
    { "R16: multop comes between", { ADDRESSES MULTOP MULTOP "nop; umul24 rf4, rf11, rf11\n" END }, .tolerated = IN_EXPERIMENTS },
    { "R16: a switch", { ADDRESSES MULTOP END }, .tolerated = IN_EXPERIMENTS },
    { "R16: multop is conditional", { ADDRESSES ODD_LANES "nop; multop.ifa -, rf11, rf11\n" END } },
    { "R16: a bare", { ADDRESSES ODD_LANES MULTOP "nop; umul24.ifa rf4, rf11, rf11\nnop; umul24 rf4, rf11, rf11\n" END },
      .tolerated = IN_EXPERIMENTS },
    { "R18: ", { "b on\n" NOP NOP "b on\non:\n" END } },
    { "R19: ", { "b on\n" NOP NOP THRSW "on:\n" END } },
    { "R20: ", { "b on\n" NOP NOP UNIFORM(rf4) "on:\n" END } },
    { "R21: unifa is", { ADDRESSES "b on\n" UNIFA NOP NOP "on:\n" END }, .tolerated = IN_FOREIGN_CODE },
    { "R21: a branch", { ADDRESSES UNIFA NOP NOP "b on\n" NOP NOP NOP "on:\n" END }, .tolerated = IN_FOREIGN_CODE },
    { "R22: the target", { "b 800\n" NOP NOP NOP END } },
    { "R22: the thread runs off", { NOP }, .also = "(R31)" },
    { "R22: the thread runs off", { LAST_SWITCH THRSW NOP } },
    { "R22: a branch takes an address", { ADDRESSES "b rf10\n" NOP NOP NOP END, { RIG_CODE + 64 } }, .tolerated = IN_EXPERIMENTS },
    { "R23: uniform 8 lies past", { "nop; nop; ldunif\nbu on, r:unif\n" NOP NOP NOP "on:\nnop; nop; ldunif\n" END, { 0, 24 } } },
    { "R23: one path arrives at uniform 0 and another at uniform 1",
      { "mov rf4, 2; nop\nagain:\nnop; nop; ldunif\nsub.pushz rf4, rf4, 1; nop\nb.na0 again\n" NOP NOP NOP END },
      .tolerated = IN_FOREIGN_CODE },
    { "R24: a branch", { ADDRESSES LAUNCH THRSW NOP "b on\n" NOP NOP NOP "on:\n" POP(rf4) END } },
    { "R24: a thrsw", { ADDRESSES LAUNCH THRSW NOP THRSW NOP NOP POP(rf4) END }, .tolerated = IN_FOREIGN_CODE },
    { "R25: ", { ADDRESSES "mov unifa, rf10; nop; thrsw\n" THRSW NOP SWITCH } },
    { "R25: ", { ADDRESSES THRSW THRSW UNIFA SWITCH } },
    { "R26: ", { ADDRESSES THRSW THRSW "mov recip, rf11; nop\n" SWITCH }, .only = QPU_V42 },
    { "R26: ", { ADDRESSES THRSW THRSW "recip rf4, rf11; nop\n" SWITCH }, .only = QPU_V71 },
    { NULL, { ADDRESSES THRSW THRSW "recip rf4, rf11; nop\n" SWITCH }, .only = QPU_V42 },
    { "R26: ", { ADDRESSES THRSW THRSW "rot rf4, rf11, 1; nop\n" SWITCH }, QPU_V71, IN_FOREIGN_CODE },
    { "R29: ", { SWITCH END }, .tolerated = IN_FOREIGN_CODE },
    { "R30: ", { ADDRESSES STORE(rf11) DATA SWITCH LAUNCH WAIT END }, .tolerated = IN_EXPERIMENTS },
    { NULL, { ADDRESSES DATA THRSW NOP LAUNCH WAIT END } },
    { "R32: ", { ADDRESSES LAST_SWITCH LOAD(rf4) SWITCH }, .tolerated = IN_EXPERIMENTS },
    { "R32: ", { ADDRESSES LOAD(rf4) SWITCH, .single_segment = true }, .tolerated = IN_EXPERIMENTS },
    { NULL, { ADDRESSES THRSW THRSW LAUNCH POP(rf4) SWITCH } },
    { "R34: ", { END, .single_segment = true } },
    { "R34: ", { LAST_SWITCH THRSW NOP "nop; nop; ldunif\n" } },
    { "R35: the register file", { LAST_SWITCH THRSW NOP "eidx rf9; nop\n" }, .only = QPU_V42 },
    { "R35: rf0", { LAST_SWITCH "mov r0, rf1; nop; thrsw\n" NOP NOP }, .only = QPU_V42 },
    { "R36: an ALU", { LAST_SWITCH "eidx rf9; nop; thrsw\n" NOP NOP }, .only = QPU_V71 },
    { "R36: rf2", { LAST_SWITCH THRSW NOP "mov -, rf3; nop\n" }, .only = QPU_V71 },
    { NULL, { LAST_SWITCH THRSW NOP "eidx rf9; nop\n" }, .only = QPU_V71 },
    { "R37: ", { LAST_SWITCH THRSW NOP WAIT }, .only = QPU_V42 },
    { NULL, { LAST_SWITCH THRSW WAIT NOP } },
};

static const struct example memory_and_barriers[] = {
    { "R38: the thread ends with 1 result", { ADDRESSES LAUNCH END } },
    { "R38: the thread ends with 0xffffff7f", { ADDRESSES CONFIGURED_LAUNCH POP(rf4) END, { 0, 0xffff7fff } },
      .tolerated = IN_FOREIGN_CODE },
    { "R38: the thread ends with no tmuwt", { ADDRESSES DATA LAUNCH END }, .tolerated = IN_FOREIGN_CODE },
    { "R39: 5 result words", { ADDRESSES LAUNCH LAUNCH LAUNCH LAUNCH LAUNCH END, .threads = 4 } },
    { "R39: 9 result words", { ADDRESSES VECTORS CONFIGURED_LAUNCH LAUNCH LAUNCH END, { 0, RIG_BUFFER, 0xfffffcfc } } },
    { "R40: ", { POP(rf4) END } },
    { "R40: ", { ADDRESSES "mov tmua, rf10; nop; ldtmu.rf4\n" END }, .only = QPU_V71 },
    { "R41: ", { ADDRESSES LOAD(rf4) LAUNCH LAUNCH LAUNCH LAUNCH "mov tmua, rf10; nop; ldtmu.rf4\n" END, .threads = 4 }, .only = QPU_V71 },
    { NULL, { ADDRESSES LAUNCH LAUNCH LAUNCH LAUNCH SWITCH "mov tmua, rf10; nop; ldtmu.rf4\n" POP(rf4) POP(rf4) POP(rf4) POP(rf4) END,
      .threads = 4 }, .only = QPU_V71 },
    { "R42: ", { ADDRESSES VECTORS DATA DATA DATA DATA CONFIGURED_LAUNCH WAIT END, { 0, RIG_BUFFER, CONFIG(0xfc) }, .threads = 4 } },
    { NULL, { ADDRESSES VECTORS DATA DATA DATA DATA CONFIGURED_LAUNCH WAIT END, { 0, RIG_BUFFER, CONFIG(0xfc) } } },
    { "R43: a store", { ADDRESSES DATA DATA LAUNCH WAIT END }, .tolerated = IN_EXPERIMENTS },
    { "R43: a store of 2 words has 1", { ADDRESSES VECTORS DATA CONFIGURED_LAUNCH WAIT END, { 0, RIG_BUFFER, CONFIG(0xfa) } },
      .tolerated = IN_FOREIGN_CODE },
    { "R43: a lookup of a buffer has a texture's", { ADDRESSES "mov tmudref, rf11; nop\n" LAUNCH WAIT END } },
    { "R43: a lookup has two writes to tmut", { ADDRESSES "mov tmut, rf11; nop\nmov tmut, rf11; nop\n" END } },
    { "R43: a lookup has more", { ADDRESSES DATA DATA DATA DATA DATA LAUNCH WAIT END } },
    { "R43: the atomic", { ADDRESSES DATA CONFIGURED_LAUNCH POP(rf4) END, { 0, CONFIG(0x9a) } }, .tolerated = IN_EXPERIMENTS },
    { "R43: the TMU op 11", { ADDRESSES CONFIGURED_LAUNCH END, { 0, CONFIG(0xdf) } } },
    { "R43: the type 0", { ADDRESSES CONFIGURED_LAUNCH POP(rf4) END, { 0, CONFIG(0xf8) } }, .tolerated = IN_EXPERIMENTS },
    { "R44: the address 0x20002", { ADDRESSES LOAD(rf4) END, { RIG_BUFFER + 2 } }, .tolerated = IN_EXPERIMENTS },
    { "R44: ldunifa", { ADDRESSES UNIFA NOP NOP NOP "nop; nop; ldunifa\n" END, { RIG_BUFFER + 2 } } },
    { "R44: a vector", { ADDRESSES CONFIGURED_LAUNCH POP(rf4) POP(rf4) END, { 0, CONFIG(0xfa) } }, QPU_V42, IN_FOREIGN_CODE },
    { NULL, { ADDRESSES CONFIGURED_LAUNCH POP(rf4) POP(rf4) END, { 0, CONFIG(0xfa) } }, .only = QPU_V71 },
    { "R44: a conditional", { ADDRESSES ODD_LANES "mov.ifa tmuau, rf10; nop\n" POP(rf4) END, { 0, CONFIG(0x7f) } } },
    { "R45: syncb is written while", { ADDRESSES LAUNCH BARRIER POP(rf4) END } },
    { "R45: syncb is written with no tmuwt", { ADDRESSES DATA LAUNCH BARRIER WAIT END }, .tolerated = IN_FOREIGN_CODE },
    { "R45: syncb is written twice", { "barrierid syncb; nop\n" BARRIER END } },
    { "R45: a lookup", { ADDRESSES "barrierid syncb; nop\n" LAUNCH END } },
    { "R45: syncb gets", { "mov syncb, 0; nop\n" END } },
    { "R46: one batch", { "shr rf4, rf2, -2; nop\nmov.pushz -, rf4; nop\nb.a0 on\n" NOP NOP NOP BARRIER "on:\n" END, .invocations = 32 },
      .tolerated = IN_EXPERIMENTS },
    { "R46: a barrier waits for 63 batches", { BARRIER END, .invocations = 252, .workgroups = 4, .packs = true } },
    { "R47: ldunifa reads byte 0 of buffer", { ADDRESSES STORE(rf11) UNIFA NOP NOP NOP "nop; nop; ldunifa\n" END } },
    { "R47: a store changes byte 0 of buffer", { ADDRESSES UNIFA NOP NOP NOP "nop; nop; ldunifa\n" STORE(rf11) END },
      .tolerated = IN_FOREIGN_CODE },
    { "R47: a store changes uniforms", { ADDRESSES STORE(rf11) END, { RIG_UNIFORMS } } },
    { "R47: a store changes code", { ADDRESSES STORE(rf11) END, { RIG_CODE } } },
    { "address: a store goes to byte 32760 of buffer, which has 32760", { ADDRESSES STORE(rf11) END, { RIG_BUFFER + RIG_BUFFER_BYTES - 60 } } },
    { "MMU fault: an access to the unmapped address 0x00070000 by L2T", { ADDRESSES LOAD(rf4) END, { RIG_UNMAPPED } },
      .also = "a load uses the unmapped address 0x70000: [4] " },
    { "MMU fault: ", { ADDRESSES UNIFA NOP NOP NOP "nop; nop; ldunifa\n" END, { RIG_SHARED + 0x8000 - 4 } }, .also = "read-ahead" },
    { "MMU fault: ", { ADDRESSES UNIFA NOP NOP NOP "nop; nop; ldunifa\n" END, { RIG_BUFFER + 0x8000 - 4 } }, .also = "ldunifa uses" },
    { NULL, { ADDRESSES "mov.pushn -, rf11; nop\nmov.ifa tmua, rf10; nop\n" POP(rf4) END, { RIG_UNMAPPED } } },
    { "timeout: ", { "again:\nb again\n" NOP NOP NOP END } },
};
/* clang-format on */

static bool holds(struct rig *rig, const struct example *example, enum model_strictness strictness)
{
    const bool tolerated = (example->tolerated == IN_FOREIGN_CODE && strictness != MODEL_OWN_CODE) ||
                           (example->tolerated == IN_EXPERIMENTS && strictness == MODEL_EXPERIMENT);
    model_set_strictness(rig->model, strictness);
    rig_load(rig, &example->program);
    const bool passed = rig_start(rig);
    const char *message = passed ? "passed" : rig->error.message;
    if (!example->wanted || tolerated ? passed
                                      : strncmp(message, example->wanted, strlen(example->wanted)) == 0 &&
                                            (!example->also || strstr(message, example->also)))
        return true;
    print_error("V3D %d, strictness %d: wanted \"%s\", found \"%s\" in\n%s\n", rig->v3d.identity.version, strictness,
                example->wanted && !tolerated ? example->wanted : "a pass", message, example->program.text);
    return false;
}

/* One rig serves all examples, so each also shows that the GPU recovers from the one before. */
static void try_all(const struct example *examples, size_t count)
{
    unsigned failures = 0;
    for (enum qpu_version version = QPU_V42; version <= QPU_V71; version += QPU_V71 - QPU_V42) {
        struct rig *rig = rig_up(version);
        for (size_t i = 0; i < count; i++)
            if (!examples[i].only || examples[i].only == version)
                failures +=
                    !(holds(rig, &examples[i], MODEL_OWN_CODE) && holds(rig, &examples[i], MODEL_FOREIGN_CODE) &&
                      holds(rig, &examples[i], MODEL_EXPERIMENT));
        rig_close(rig);
    }
    assert_int_equal(failures, 0);
}

static void rules_within_an_instruction(void **state)
{
    (void)state;
    try_all(within_an_instruction, COUNT_OF(within_an_instruction));
}

static void rules_on_undefined_values(void **state)
{
    (void)state;
    try_all(undefined_values, COUNT_OF(undefined_values));
}

static void rules_on_distances(void **state)
{
    (void)state;
    try_all(distances, COUNT_OF(distances));
}

static void rules_on_memory_and_barriers(void **state)
{
    (void)state;
    try_all(memory_and_barriers, COUNT_OF(memory_and_barriers));
}

/* setmsf runs only in an experiment, so only there can R17 be reached. */
static void branch_after_setmsf(void **state)
{
    (void)state;
    const struct example example = { .wanted = "R17: ",
                                     .program = { ADDRESSES ODD_LANES "setmsf -, rf11; nop\nb.anyap on\n" NOP NOP NOP
                                                                      "on:\n" END } };
    struct rig *rig = rig_up(QPU_V42);
    assert_true(holds(rig, &example, MODEL_EXPERIMENT));
    rig_close(rig);
}

static void one_workgroup_does_not_see_the_shared_memory_of_another(void **state)
{
    (void)state;
    const struct example example = {
        .wanted = "R10: ",
        .also = "this workgroup has not written the shared",
        .program = { ADDRESSES STORE(rf11) "xor rf10, rf10, 4; nop\n" LOAD(rf5) ADDRESSES STORE(rf5) END,
                     { RIG_SHARED, RIG_BUFFER },
                     .invocations = 1,
                     .workgroups = 16,
                     .packs = true },
    };
    struct rig *rig = rig_up(QPU_V42);
    assert_true(holds(rig, &example, MODEL_OWN_CODE));
    rig_close(rig);
}

static void a_tolerated_rule_is_a_warning(void **state)
{
    (void)state;
    struct rig *rig = rig_up(QPU_V71);
    model_set_strictness(rig->model, MODEL_FOREIGN_CODE);
    rig_pass(rig, &(struct rig_program){ .text = SWITCH END, .workgroups = 3 });
    assert_int_equal(model_counts(rig->model).warnings, 3);
    assert_contains(model_counts(rig->model).first_warning, "R29: ");
    rig_pass(rig, &(struct rig_program){ .text = ADDRESSES SWITCH DATA LAUNCH END, .workgroups = 3 });
    assert_contains(model_counts(rig->model).warning_kinds[0], "R29: ");
    assert_contains(model_counts(rig->model).warning_kinds[1], "R38: ");
    assert_null(model_counts(rig->model).warning_kinds[2]);
    rig_pass(rig, &(struct rig_program){ .text = END });
    assert_null(model_counts(rig->model).first_warning);
    rig_close(rig);
}

static void a_uniform_that_was_read_before_a_store_stays_as_it_was(void **state)
{
    (void)state;
    struct rig *rig = rig_up(QPU_V71);
    model_set_strictness(rig->model, MODEL_FOREIGN_CODE);
    rig_load(rig,
             &(struct rig_program){ .text = ADDRESSES UNIFA NOP NOP NOP "nop; nop; ldunifa\n" STORE(7) UNIFA NOP NOP NOP
                                    "nop; nop; ldunifarf.rf4\nadd rf4, rf4, 1; nop\n" STORE(rf4) END });
    rig->buffer[0] = 40;
    assert_succeeds(rig, rig_start(rig));
    assert_int_equal(rig->buffer[0], 41);
    assert_contains(model_counts(rig->model).warning_kinds[1], "R47: ldunifa gets the old value of byte 0 of buffer");
    rig_close(rig);
}

static void a_value_lost_to_an_implicit_write_is_a_warning(void **state)
{
    (void)state;
    struct rig *rig = rig_up(QPU_V71);
    rig_pass(rig, &(struct rig_program){ .text = ADDRESSES "mov rf0, rf11; nop\nnop; nop; ldunif\n" STORE(rf0) END });
    assert_contains(model_counts(rig->model).first_warning,
                    "R11: an implicit write destroys the unused result of [4]: [5] nop; nop; ldunif");
    rig_pass(rig, &(struct rig_program){ .text = ADDRESSES "mov rf0, rf11; nop\nmov rf4, rf0; nop; ldunif\n" END });
    assert_null(model_counts(rig->model).first_warning);
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_within_an_instruction),
        cmocka_unit_test(rules_on_undefined_values),
        cmocka_unit_test(rules_on_distances),
        cmocka_unit_test(rules_on_memory_and_barriers),
        cmocka_unit_test(branch_after_setmsf),
        cmocka_unit_test(one_workgroup_does_not_see_the_shared_memory_of_another),
        cmocka_unit_test(a_tolerated_rule_is_a_warning),
        cmocka_unit_test(a_uniform_that_was_read_before_a_store_stays_as_it_was),
        cmocka_unit_test(a_value_lost_to_an_implicit_write_is_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
