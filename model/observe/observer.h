/* Observers watch a job as it runs, and change nothing in it; but they may object. Any hook may be NULL. */
#ifndef MODEL_OBSERVE_OBSERVER_H
#define MODEL_OBSERVE_OBSERVER_H

#include "model/memory/tmu.h"

struct model_observer {
    struct model_observer *next; /* the model's own */

    /* Before the launcher has read anything. Memory from `run->arena` lasts until the next job. */
    void (*job_started)(struct model_observer *self, struct model_run *run);

    /* Only if it ends well. */
    void (*job_ended)(struct model_observer *self, struct model_run *run);

    void (*thread_ended)(struct model_observer *self, struct model_run *run, struct model_thread *thread);

    /* The job's first use of a page, which still holds what it held at the start. */
    void (*page_opened)(struct model_observer *self, struct model_run *run, const struct model_page *page);

    /* After the instruction's writes; `thread->pc` is still its index. */
    void (*instruction_done)(struct model_observer *self, struct model_run *run, struct model_thread *thread,
                             const struct model_step *step);

    /* After a lookup has taken effect. */
    void (*memory_accessed)(struct model_observer *self, struct model_run *run, struct model_thread *thread,
                            const struct model_access *access);
};

/* Calls a hook of every observer, with the run and the arguments that follow. */
#define MODEL_NOTIFY(run, hook, ...)                                                                                   \
    do {                                                                                                               \
        for (struct model_observer *each_ = (run)->model->observers; each_; each_ = each_->next)                       \
            if (each_->hook)                                                                                           \
                each_->hook(each_, (run), __VA_ARGS__);                                                                \
    } while (0)

#endif
