/* What the Linux back end makes of things that the shim never does: a kernel's log, its watchdog, and a closed door. */
#include "runtime/linux/fate.h"
#include "runtime/linux/linux.h"
#include "tests/unit.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define OTHER_RECORD "6,901,5000,-;usb 1-1: MMU error is no phrase of this driver\n SUBSYSTEM=v3d\n"
#define FAULT_RECORD "3,902,5001,-;v3d fec00000.v3d: MMU error from client L2T (0) at 0x70000000, pte invalid\n"
#define RESET_RECORD "3,903,5002,-;v3d fec00000.v3d: [drm:v3d_reset [v3d]] *ERROR* Resetting GPU for hang.\n"

static void a_job_is_judged_by_log_time_and_monitor(void **state)
{
    (void)state;
    static const struct {
        const char *record; /* NULL if the log cannot be read */
        struct runtime_linux_signs signs;
        enum error_kind kind;
        const char *words;
    } cases[] = {
        { OTHER_RECORD, { .elapsed_us = 900000 }, ERROR_NONE, "" },
        { FAULT_RECORD, { .had_monitor = true, .cycles = 5 }, ERROR_DEVICE, "logged: v3d fec00000.v3d: MMU error" },
        { RESET_RECORD, { .elapsed_us = 900000 }, ERROR_TIMEOUT, "Resetting GPU" },
        { NULL, { .elapsed_us = 900000, .had_monitor = true }, ERROR_TIMEOUT, "dropped the job after 900 ms" },
        { NULL, { .elapsed_us = 900000, .had_monitor = true, .cycles = 5 }, ERROR_NONE, "" },
        { NULL, { .elapsed_us = 900000 }, ERROR_TIMEOUT, "may have dropped" },
        { NULL, { .elapsed_us = 400000, .had_monitor = true }, ERROR_NONE, "" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int log[2];
        assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, log), 0);
        const char *records[] = { OTHER_RECORD, cases[i].record, OTHER_RECORD };
        for (size_t r = 0; cases[i].record && r < COUNT_OF(records); r++)
            assert_true(write(log[1], records[r], strlen(records[r])) > 0);
        struct runtime_linux_signs signs = cases[i].signs;
        signs.log = cases[i].record ? log[0] : -1;
        struct error error = { 0 };
        assert_int_equal(runtime_linux_job_survived(&signs, &error), cases[i].kind == ERROR_NONE);
        assert_int_equal(error.kind, cases[i].kind);
        assert_contains(error.message, cases[i].words);
        close(log[0]);
        close(log[1]);
    }
}

static void a_forbidden_device_says_how_to_get_in(void **state)
{
    (void)state;
    enum {
        NOBODY = 65534 /* since nothing is forbidden to root */
    };
    char path[] = "/tmp/qpurig-node-XXXXXX";
    const int file = mkstemp(path);
    assert_int_equal(fchmod(file, 0), 0);
    const uid_t user = geteuid();
    const bool is_ordinary = user != 0 || seteuid(NOBODY) == 0;
    struct runtime_linux gpu;
    struct error error;
    const bool opened = runtime_linux_open(&gpu, path, NULL, &error);
    assert_int_equal(seteuid(user), 0);
    unlink(path);
    close(file);
    if (!is_ordinary)
        skip();
    assert_false(opened);
    assert_contains(error.message, "no permission to open /tmp/qpurig-node-");
    assert_contains(error.message, "render");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_is_judged_by_log_time_and_monitor),
        cmocka_unit_test(a_forbidden_device_says_how_to_get_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
