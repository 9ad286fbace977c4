/* An error is a kind and one sentence. It is returned, never printed where it arises. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/common.h"

enum error_kind {
    ERROR_NONE,
    ERROR_INVALID,     /* malformed input */
    ERROR_UNSUPPORTED, /* valid input that needs a capability we lack: `run` skips it */
    ERROR_GPU_LIMIT,   /* valid input beyond a limit of the GPU: `run` skips it */
    ERROR_TOO_LARGE,   /* input beyond one of our own stated limits */
    ERROR_NO_MEMORY,
    ERROR_REGISTERS, /* the registers do not suffice under the options given */
    ERROR_RULE,      /* a hardware rule is broken: from the validator or the model */
    ERROR_DEVICE,    /* the hardware answered wrongly or reported a fault */
    ERROR_TIMEOUT,
    ERROR_IO,
    ERROR_INTERNAL, /* our own bug, caught by a checker */
};

enum {
    ERROR_MESSAGE_BYTES = 512
};

struct error {
    enum error_kind kind;
    char message[ERROR_MESSAGE_BYTES]; /* cut short if need be */
};

/* Replaces the error. Returns false, so that a failing function can return the call. */
bool error_set(struct error *error, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);

/* Puts what the caller alone knows, and ": ", in front of the message. Returns false. */
bool error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
