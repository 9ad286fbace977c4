/* What a kernel does only for its author's sake: it prints, and tells a checker of its accesses.
 *
 * Both are plain stores to storage buffers in a descriptor set that no shader can name, which whoever asked for them
 * must bind. So they need nothing of the GPU or of the later stages, and no pass can drop or move them. */
#ifndef COMPILER_DEBUG_H
#define COMPILER_DEBUG_H

#include "base/list.h"

/* Each program has buffers of its own: the element of the descriptor is its stage. */
#define KERNEL_DEBUG_SET UINT32_MAX

enum {
    DEBUG_BUFFER_WORDS = 1 << 16
};

enum kernel_debug_binding {
    DEBUG_BINDING_PRINTS,
    DEBUG_BINDING_PROBES,
    DEBUG_BINDING_COUNT,
};

/* The first word of the print buffer counts the words that were asked for, and records follow it for as long as they
 * fit. A record has 1 + the number of its print, two words that name the invocation, the arguments, and a last word
 * that is not 0. */
enum {
    PRINT_BUFFER_WORDS = DEBUG_BUFFER_WORDS,
    PRINT_NUMBER_WORD = 0,
    PRINT_GROUP_WORD, /* the workgroup's x and y, 16 bits each */
    PRINT_INDEX_WORD, /* its z, and the local index */
    PRINT_FIRST_ARGUMENT_WORD,
};

struct kernel_print_argument {
    uint8_t components;
    uint8_t bytes; /* of each: it takes one word, or two if they are 8 */
    bool is_float;
};

/* One debugPrintfEXT. */
struct kernel_print {
    const char *format;
    uint32_t line;
    uint32_t record_words;
    LIST_OF(struct kernel_print_argument) arguments;
};

enum {
    PROBE_VALUE_WORD = 0, /* what a PROBE_WRITE writes is stored here first */
    PROBE_WHO_WORD,       /* and before any probe the local index, if each lane runs several invocations */
    PROBE_FIRST_WORD,
};

/* Probe n is a store to word PROBE_FIRST_WORD + n of the probe buffer, by the invocations that it concerns. */
enum kernel_probe_kind {
    PROBE_INDEX, /* runs only if the index, which it stores, is outside its array */
    PROBE_READ,  /* these four store the varying part of the offset */
    PROBE_WRITE,
    PROBE_ATOMIC_READ,
    PROBE_ATOMIC_WRITE,
    PROBE_BARRIER,
    PROBE_SUBGROUP_BARRIER,
    PROBE_FENCE,
};

enum kernel_probe_place {
    PLACE_LOCAL, /* also constants */
    PLACE_SHARED,
    PLACE_BUFFER,
};

struct kernel_probe {
    enum kernel_probe_kind kind;
    uint32_t line;
    enum kernel_probe_place place;
    const char *name;   /* of the variable, or NULL */
    uint32_t object;    /* of a buffer, the index of its descriptor; shared variables are numbered apart */
    uint32_t offset;    /* the constant part; of a runtime array, where it starts */
    uint32_t bytes;     /* of the access; of an array, its stride */
    uint32_t alignment; /* of the access */
    uint32_t length; /* of an array, unless that is a runtime array; of a shared variable that is accessed, its bytes */
};

struct kernel_debug {
    LIST_OF(struct kernel_print) prints;
    LIST_OF(struct kernel_probe) probes;
};

/* With all that it points to. */
struct kernel_debug kernel_debug_copy(const struct kernel_debug *debug, struct arena *arena);

#endif
