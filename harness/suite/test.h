/* One test, as the host makes it from a script or a job and the firmware runs it. Parts refer to each other by index.
 */
#ifndef HARNESS_SUITE_TEST_H
#define HARNESS_SUITE_TEST_H

#include "harness/suite/drawing.h"
#include "harness/suite/options.h"
#include "harness/suite/scalar.h"

enum {
    TEST_MAX_NAME_BYTES = 255,
    TEST_MAX_BUFFERS = 1000,
    TEST_MAX_KERNELS = 1000,
    TEST_MAX_MEMORY_BYTES = 128 << 20, /* of all its buffers */
    TEST_MAX_MODULE_BYTES = 16 << 20,
    TEST_MAX_STEPS = 1000000, /* commands carried out, repeats included */
    TEST_MAX_GRID_SIDE = 4096,
};

struct test_blob {
    const uint8_t *bytes;
    uint32_t size;
};

/* A buffer of a script, or a region of a job. */
struct test_buffer {
    const char *name;
    enum runtime_use use;
    uint32_t address; /* 0 lets the driver choose */
    bool movable;     /* so may a device that cannot give that address (run/movable.h) */
    uint32_t bytes;
    struct test_blob initial; /* zeros follow it, unless it `repeats` */
    bool repeats;
    uint32_t layout;

    /* An image is rows of texels with no gaps. Any other buffer has DIMENSION_NONE, and may still have a format. */
    struct runtime_image_shape image;
};

struct test_module {
    struct test_blob spirv;  /* aligned to 4 */
    const char *source_path; /* the file that the module's line numbers refer to; a suite does not keep it */
};

/* One compilation: a compute module with its entry point and constants, or the shaders of a graphics pipeline. */
struct test_kernel {
    const char *name; /* as `stats` gives it */
    uint32_t module;
    const char *entry; /* empty for the default */
    test_specialization_list specializations;
    const struct test_linkage *linkage; /* NULL for compute; else it replaces the three fields above */
};

/* The kernel of a module that no pipeline uses. `stage` is STAGE_VERTEX, STAGE_GEOMETRY, STAGE_FRAGMENT, or any other
 * for compute. It has no name yet. The caller guards `arena`. */
struct test_kernel test_kernel_alone(uint32_t module, enum kernel_stage stage, struct arena *arena);

/* The module of a kernel's program of that stage, or TEST_NO_MODULE. */
uint32_t test_kernel_module(const struct test_kernel *kernel, enum kernel_stage stage);

/* Whether compiling it gives a program of that stage. A pipeline without a fragment shader gets an empty one. */
static inline bool test_kernel_has_program(const struct test_kernel *kernel, enum kernel_stage stage)
{
    return test_kernel_module(kernel, stage) != TEST_NO_MODULE ||
           (stage == STAGE_FRAGMENT && kernel->linkage && !kernel->linkage->unlinked);
}

struct test_binding {
    uint32_t set, binding, element;
    enum kernel_descriptor_kind kind; /* suites store its number */
    uint32_t buffer, offset, bytes;   /* TEST_NO_BUFFER for a sampler alone */
    uint32_t sampler, level;          /* the first of an image's view */
};

static inline bool test_binds_buffer(const struct test_binding *binding)
{
    return binding->kind == DESCRIPTOR_UNIFORM_BUFFER || binding->kind == DESCRIPTOR_STORAGE_BUFFER;
}

static inline bool test_binds_texel_buffer(const struct test_binding *binding)
{
    return binding->kind == DESCRIPTOR_UNIFORM_TEXEL_BUFFER || binding->kind == DESCRIPTOR_STORAGE_TEXEL_BUFFER;
}

static inline bool test_binds_sampler(const struct test_binding *binding)
{
    return binding->kind == DESCRIPTOR_SAMPLER || binding->kind == DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
}

static inline bool test_binds_image(const struct test_binding *binding)
{
    return binding->kind == DESCRIPTOR_SAMPLED_IMAGE || binding->kind == DESCRIPTOR_COMBINED_IMAGE_SAMPLER ||
           binding->kind == DESCRIPTOR_STORAGE_IMAGE;
}

struct test_pipeline {
    const char *name;
    uint32_t kernel;
    uint32_t push_buffer; /* or TEST_NO_BUFFER */
    LIST_OF(struct test_binding) bindings;
    const struct test_drawing *drawing; /* NULL for compute */
};

/* Suites store the numbers of these two enumerations. */
enum test_command_kind {
    COMMAND_RUN,              /* `run` */
    COMMAND_DISPATCH,         /* `dispatch`, as it is */
    COMMAND_EXPECT,           /* `expect` */
    COMMAND_EXPECT_EQUAL,     /* the buffers of `pair` have the same bytes */
    COMMAND_EXPECT_RMSE,      /* their root mean square difference is at most its tolerance */
    COMMAND_COPY,             /* the first buffer of `pair` to the other */
    COMMAND_PRINT,            /* `print` */
    COMMAND_REPEAT,           /* `repeat` */
    COMMAND_FRAME,            /* `frame`, as it is */
    COMMAND_TRANSFER,         /* `transfer`, as it is */
    COMMAND_DRAW,             /* `draw` */
    COMMAND_CLEAR,            /* `clear` */
    COMMAND_EXPECT_PIXELS,    /* `pixels` */
    COMMAND_EXPECT_HISTOGRAM, /* the histograms of the images of `pair` are at most its tolerance apart */
    COMMAND_ADDRESS,          /* `address` */
    COMMAND_KIND_COUNT,
};

enum test_comparator {
    COMPARE_EQ, /* |found - wanted| <= absolute + relative x |wanted|, or both are NaN */
    COMPARE_NE,
    COMPARE_LT,
    COMPARE_LE,
    COMPARE_GT,
    COMPARE_GE,
    COMPARE_NEAR, /* as COMPARE_EQ, but a NaN never passes */
    COMPARATOR_COUNT,
};

struct test_run {
    uint32_t pipeline, workgroups[3];
    bool timed; /* report this run's time by itself */
};

/* `count` scalars of `layout`, from `offset` in `buffer`. */
struct test_scalars {
    uint32_t buffer, layout, offset, count;
};

struct test_expectation {
    struct test_scalars scalars;
    enum test_comparator comparator;
    double absolute, relative;
    struct test_blob values; /* laid out like the memory that they are compared with */
};

/* Two buffers of one size. */
struct test_pair {
    uint32_t buffer, other;
    double tolerance;
};

/* Writes the GPU's address of byte `offset` of `buffer`, as 64 bits, at byte `place` of `holder`. */
struct test_address {
    uint32_t buffer, offset, holder, place;
};

/* The next `length` commands, none of them a repeat, `count` times. */
struct test_repeat {
    uint32_t count, length;
};

struct test_command {
    enum test_command_kind kind; /* says which member of the union holds */
    uint32_t line;
    union {
        struct test_run run;
        struct v3d_dispatch dispatch;
        struct v3d_frame frame;
        struct v3d_transfer transfer;
        struct test_expectation expect;
        struct test_pair pair;
        struct test_address address;
        struct test_scalars print;
        struct test_repeat repeat;
        struct test_draw draw;
        struct test_clear clear;
        struct test_pixels pixels;
    };
};

/* A run of no workgroups does nothing, and cannot become a job. */
static inline bool test_run_is_empty(const struct test_run *run)
{
    return !run->workgroups[0] || !run->workgroups[1] || !run->workgroups[2];
}

struct test {
    const char *name; /* the stem of its file */
    const char *path; /* of its file, for messages */

    /* Unless ERROR_NONE, the host could not make the test, and the report gives `problem` in its place. */
    enum error_kind problem_kind;
    const char *problem;
    string_list warnings;

    setting_list settings; /* the options that it came with; those of its suite override them */
    uint32_t job_version;  /* the V3D that a job is for; 0 for a script */
    LIST_OF(struct scalar_layout) layouts;
    LIST_OF(struct test_buffer) buffers;
    LIST_OF(struct runtime_sampler) samplers;
    LIST_OF(struct test_module) modules;
    LIST_OF(struct test_kernel) kernels;
    LIST_OF(struct test_pipeline) pipelines;
    LIST_OF(struct test_command) commands;
};

/* Fails unless every index, range and size in the test is sound and within the limits above. All that runs a test
 * relies on it. The modules' contents are the compiler's to judge. */
MUST_USE bool test_check(const struct test *test, struct error *error);

/* A place in the order in which a test's commands take effect. Start it zeroed. */
struct test_cursor {
    uint32_t command;       /* never a repeat */
    uint32_t round, rounds; /* counted from 1; both are 0 outside a repeat */
    uint32_t next, first, end;
};

/* Returns false after the last command. */
bool test_next_command(const struct test *test, struct test_cursor *cursor);

/* Compiles one compute kernel of the test. `options` add to, and override, its own entry point and constants. The
 * caller guards `arena`. */
MUST_USE bool test_compile(const struct test *test, uint32_t index, const struct compile_options *options,
                           struct arena *arena, struct kernel *kernel, struct error *error);

/* The same for a kernel of any kind: a compute kernel is the one program, at STAGE_COMPUTE. Any `report` of the options
 * is an array of STAGE_COUNT. Their constants apply to every stage, and their entry point to compute or a lone shader.
 */
MUST_USE bool test_compile_programs(const struct test *test, uint32_t index, const struct compile_options *options,
                                    struct arena *arena, struct graphics_pipeline *programs, struct error *error);

/* The file that the lines of one of a kernel's programs refer to: the one that its module names, or else the test's. */
const char *test_source_path(const struct test *test, uint32_t index, enum kernel_stage stage);

/* Puts the test's file in front of an error, and what tells kernel number `index` from its others. Returns false. */
bool test_blame_kernel(const struct test *test, uint32_t index, struct error *error);

/* Whether an error of this kind means "not for this GPU" rather than "wrong". */
static inline bool error_skips_test(enum error_kind kind)
{
    return kind == ERROR_UNSUPPORTED || kind == ERROR_GPU_LIMIT;
}

#endif
