"""`qpurig simulate`, and `qpurig run --on linux` under it."""

import os
import shutil
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from command import KERNELS, QPURIG, Case, rows, script, verdicts

CLIENT = [sys.executable, "-B", str(Path(__file__).with_name("drm_client.py"))]
ON_LINUX = [QPURIG, "run", "--on", "linux"]

NAMED = """job 1
v3d 42
buffer out f32 1
kernel k workgroup 1
    nop; nop; ldunifrf.rf4 <- 2.0
    nop; nop; ldunifrf.rf5 <- out
    mov tmud, rf4; nop
    mov tmua, rf5; nop
    tmuwt -; nop; thrsw
    nop; nop; thrsw
    nop; nop
    nop; nop; thrsw
    nop; nop
    nop; nop
end
run k 1
expect out values 2
"""


class Simulate(Case):
    def simulate(self, *arguments, version="42", status=0, **more):
        return self.qpurig("simulate", "--v3d", version, *arguments, status=status,
                           env={**os.environ, "V3D": version, **more})

    def test_a_client_finds_what_the_kernel_offers(self):
        for version in "42", "71":
            messages = self.simulate("--", *CLIENT, "Clean", version=version).stderr
            self.assertEqual(messages.count("qpurig:"), 1)
            self.assertIn("warning: R10: a store has unset lanes", messages)

    def test_a_failed_job_is_named_and_the_program_goes_on(self):
        for case, words in [("objection", ["R40: ", "[0] nop; nop; ldtmu.rf4"]),
                            ("unset", ["R10: ", "rf4 was never written"]),
                            ("fault", ["MMU fault", "0x70000000", "tmua"]), ("hang", ["the job hangs"])]:
            done = self.simulate("--timeout", "0.002", "--tsv", "jobs.tsv", *CLIENT, f"Failing.test_{case}", status=1)
            for word in "qpurig: job 000001-compute: ", *words, "\nOK\n", "1 of 2 jobs failed":
                self.assertIn(word, done.stderr)
            self.assertEqual([row["result"] for row in rows(Path("jobs.tsv").read_text())], ["fail", "pass"])

    def test_the_status_is_the_commands(self):
        self.simulate("sh", "-c", "exit 7", status=7)
        self.simulate("sh", "-c", "kill -TERM $$", status=128 + signal.SIGTERM)
        self.simulate("sh", "-c", '"$@"; exit 3', "sh", *CLIENT, "Failing.test_objection", status=3)
        self.assertIn("cannot run no-such-program", self.simulate("no-such-program", status=127).stderr)
        self.assertIn("needs a command", self.simulate(status=2).stderr)

    def test_the_command_keeps_its_flags_input_and_descriptors(self):
        self.assertEqual(self.simulate("printf", "%s ", "--tsv", "-h", "a b").stdout, "--tsv -h a b ")
        self.assertEqual(self.qpurig("simulate", "cat", input="passed on").stdout, "passed on")
        listing = ["ls", "/proc/self/fd"]
        self.assertEqual(self.simulate(*listing).stdout, subprocess.check_output(listing, text=True))

    def test_a_signal_ends_a_long_job_and_leaves_nothing_behind(self):
        os.mkdir("tmp")
        with subprocess.Popen([QPURIG, "simulate", "--timeout", "9999", *CLIENT, "Failing.test_hang"],
                              env={**os.environ, "TMPDIR": os.path.abspath("tmp")}, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as process:
            process.stdout.readline()
            with self.assertRaises(subprocess.TimeoutExpired):
                process.wait(0.5)
            process.terminate()
            self.assertEqual(process.wait(100), 128 + signal.SIGTERM)
        self.assertEqual(os.listdir("tmp"), [])

    def test_it_works_from_a_folder_with_a_space(self):
        os.mkdir("a folder")
        for name in "qpurig", "libqpurig-shim.so":
            shutil.copy(Path(QPURIG).with_name(name), "a folder")
        done = subprocess.run(["a folder/qpurig", "simulate", "test", "-c", "/dev/dri/card0"], capture_output=True,
                              check=False)
        self.assertEqual((done.returncode, done.stderr), (0, b""))

    def test_recordings_replay_with_the_same_counts(self):
        for version in "42", "71":
            self.simulate("--record", version, "--tsv", "jobs.tsv", *ON_LINUX, "--tsv", "tests.tsv",
                          KERNELS / "features/dispatch_chain.amber", version=version)
            self.run_on_host("--tsv", "replayed.tsv", version)
            jobs, tests, replayed = (rows(Path(f"{name}.tsv").read_text()) for name in ("jobs", "tests", "replayed"))
            self.assertEqual(list(jobs[0]), [*tests[0], "job"])
            self.assertEqual({(job["job"], job["device"], job["v3d"]) for job in jobs}, {("compute", "model", version)})
            for column in "test", "result", "threads", "executed", "tmu_lookups", "cycles":
                self.assertEqual([job[column] for job in jobs], [job[column] for job in replayed])
            self.run_on_host("--model-defect", "stores-lost", version, status=1)

    def test_a_failed_job_replays_its_failure(self):
        self.simulate("--record", "jobs", *CLIENT, "Failing.test_objection", status=1)
        report = self.run_on_host("jobs", status=1)
        self.assertEqual(verdicts(report), ["not ok 1 - 000001-compute", "ok 2 - 000002-compute"])
        self.assertIn("R40: ", report)
        self.assertIn("cannot record in", self.simulate("--record", self.write("file", ""), "true", status=2).stderr)

    def test_run_on_linux_takes_the_version_from_the_device(self):
        for version in "42", "71":
            report = self.simulate(*ON_LINUX, self.write("a.amber", script()), version=version).stdout
            self.assertEqual(verdicts(report), ["ok 1 - a"])
            self.assertIn(f"  device: model\n  v3d: {version}\n", report)
            self.assertRegex(report, r"tmu_quads: [1-9]")
            self.assertNotIn("silicon", report)

    def test_run_on_linux_notices_a_dropped_job(self):
        endless = script().replace("b[gl_GlobalInvocationID.x] += step;", "while (atomicOr(b[0], 0) != 0) {}")
        report = self.simulate("--timeout", "0.002", *ON_LINUX, self.write("a.amber", endless.replace("11 12", "10 11")),
                               self.write("b.amber", script()), status=1).stdout
        self.assertEqual(verdicts(report), ["not ok 1 - a", "ok 2 - b"])
        self.assertIn("the job was dropped", report)

    def test_probes_move_to_where_linux_puts_them(self):
        for version in "42", "71":
            probes = sorted((KERNELS / "probes").glob(f"*_{version}.job"))
            self.simulate(*ON_LINUX, "--fail-on-skip", *probes, version=version)
        fixed = (KERNELS / "probes/10_baseline_42.job").read_text().replace("\nmovable\n", "\n")
        self.assertRegex(self.simulate(*ON_LINUX, self.write("a.job", fixed)).stdout, "# SKIP .* Linux chooses")

    def test_a_job_of_named_buffers_moves_too(self):
        self.assertEqual(verdicts(self.simulate(*ON_LINUX, self.write("a.s", NAMED)).stdout), ["ok 1 - a"])
        ambiguous = NAMED.replace("2.0", "0x5d170004")
        self.assertRegex(self.simulate(*ON_LINUX, self.write("a.s", ambiguous)).stdout, "# SKIP .* Linux chooses")

    def test_run_on_linux_says_what_is_wrong_with_a_device(self):
        test = self.write("a.amber", script())
        for device, words in [(self.write("plain", ""), "plain is no V3D GPU"), ("absent", "cannot open the GPU device"),
                              ("", "lacks a device")]:
            self.assertIn(words, self.qpurig("run", "--on", f"linux:{device}", test, status=2).stderr)
        without_device = 'rm "$QPURIG_SIMULATE/dev/dri/renderD128" && exec "$@"'
        self.assertIn("there is no V3D device", self.simulate("sh", "-c", without_device, "sh", *ON_LINUX, test,
                                                              status=2).stderr)


if __name__ == "__main__":
    unittest.main()
