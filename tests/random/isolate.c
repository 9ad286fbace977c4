#include "tests/random/isolate.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

const char *isolate(void (*work)(void *context), void *context, size_t size)
{
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const pid_t child = shared == MAP_FAILED ? -1 : fork();
    int status;
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        work(memcpy(shared, context, size));
        _exit(EXIT_SUCCESS);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        perror("starting a child process");
        exit(2);
    }
    memcpy(context, shared, size);
    munmap(shared, size);
    if (status == 0)
        return NULL;
    return WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the process exited";
}
