#include "runtime/linux/fate.h"

#include <errno.h>
#include <unistd.h>

enum {
    WATCHDOG_US = 500000,
    LONGEST_RECORD = 8192, /* a read with less room fails */
};

static const struct {
    const char *words;
    enum error_kind kind;
} complaints[] = {
    { "MMU error", ERROR_DEVICE },
    { "GMP violation", ERROR_DEVICE },
    { "Resetting GPU for hang", ERROR_TIMEOUT },
};

/* Each read gives one record: "PRIORITY,NUMBER,TIME,FLAGS;TEXT", and more lines. EPIPE says that some were lost. */
static bool log_is_clean(int log, struct error *error)
{
    char record[LONGEST_RECORD + 1];
    bool clean = true;
    for (ssize_t length; (length = read(log, record, LONGEST_RECORD)) > 0 || (length < 0 && errno == EPIPE);) {
        record[length > 0 ? length : 0] = '\0';
        record[strcspn(record, "\n")] = '\0';
        const char *text = strchr(record, ';');
        for (size_t i = 0; clean && text && i < COUNT_OF(complaints); i++)
            if (strstr(text, "v3d") && strstr(text, complaints[i].words))
                clean = error_set(error, complaints[i].kind, "during the job, Linux logged: %s", text + 1);
    }
    return clean;
}

bool runtime_linux_job_survived(const struct runtime_linux_signs *signs, struct error *error)
{
    if (signs->log >= 0 && !log_is_clean(signs->log, error))
        return false;
    if (signs->elapsed_us < WATCHDOG_US || (signs->had_monitor ? signs->cycles > 0 : signs->log >= 0))
        return true;
    const unsigned long long elapsed_ms = signs->elapsed_us / 1000;
    if (signs->had_monitor)
        return error_set(error, ERROR_TIMEOUT, "timeout: Linux reset the GPU and dropped the job after %llu ms",
                         elapsed_ms);
    return error_set(error, ERROR_TIMEOUT,
                     "timeout: the job took %llu ms, so Linux may have dropped it; /dev/kmsg would tell, but cannot be "
                     "read",
                     elapsed_ms);
}
