/* Where a job went wrong, as data: for a caller that knows the program's source, and can say it in those terms. */
#ifndef MODEL_FAULT_H
#define MODEL_FAULT_H

#include "model/core/value.h"
#include "model/model.h"

enum {
    MODEL_NAME_BYTES = 64
};

/* What one lane works on. */
struct model_invocation {
    uint32_t workgroup[3], local_index; /* in a compute job */
    uint32_t workgroup_number;          /* the low bits of its place in the grid */
    uint32_t pixel[2];                  /* of a fragment */
    char words[MODEL_NAME_BYTES];       /* in any job but compute, such as "the fragment at (3, 4)"; else empty */
};

enum model_fault_kind {
    FAULT_NONE,       /* or none that one thread caused */
    FAULT_RULE,       /* all that is none of those below */
    FAULT_ADDRESS,    /* an access where the thread may not make it */
    FAULT_UNDEFINED,  /* an undefined value reached `use` */
    FAULT_BARRIER,    /* `other` has ended, and the invocation waits at the barrier for it */
    FAULT_UNFINISHED, /* the job still runs, and this is its oldest thread that does not wait */
};

struct model_fault {
    enum model_fault_kind kind;
    uint32_t code_address, instruction; /* of the program; an index in it */
    struct model_invocation invocation, other;

    const char *use; /* "a load", "a store", "stored data" and so on */
    enum model_cause cause;
    uint32_t source_instruction; /* the load that gave the undefined value, if the cause is one of memory */

    /* Of an address or of CAUSE_PAST_REGION: the region that it lies in or near. The name is empty if there is none. */
    uint32_t address;
    char region_name[MODEL_NAME_BYTES];
    enum model_region_kind region_kind;
    uint32_t region_address, region_bytes;

    /* Of FAULT_UNFINISHED: how often each instruction of the program was issued. It lasts until the next job. */
    const uint32_t *issued;
    uint32_t issued_count;
};

/* Of the latest job. */
struct model_fault model_fault(const struct model *model);

/* While this is on, a value from shared memory that was never set stops a job only at its end. A checker of races can
 * then see the store that came too late, which says more. */
void model_defer_unset_shared(struct model *model, bool defers);

#endif
