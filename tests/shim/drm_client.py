"""A program that uses /dev/dri as any client does. test_simulate.py runs its cases under `qpurig simulate`.

The requests and layouts are written out from docs/hardware/drm.md, so they check the shim's own header.
"""

import ctypes
import errno
import fcntl
import mmap
import os
import select
import stat
import struct
import subprocess
import sys
import threading
import time
import unittest

VERSION = int(os.environ.get("V3D", "42"))
NODE = "/dev/dri/renderD128"

GET_VERSION, GET_CAP, GEM_CLOSE = 0xC0406400, 0xC010640C, 0x40086409
SUBMIT_CL, WAIT_BO, CREATE_BO, MMAP_BO = 0xC0486440, 0xC0106441, 0xC0106442, 0xC0106443
GET_PARAM, GET_BO_OFFSET, SUBMIT_TFU, SUBMIT_CSD = 0xC0106444, 0xC0086445, 0x40586446, 0x40586447
SHORT_SUBMIT_CSD = 0x40486447
MONITOR_CREATE, MONITOR_DESTROY, MONITOR_VALUES, GET_COUNTER = 0xC0286448, 0xC0046449, 0xC010644A, 0xC168644C
SYNC_CREATE, SYNC_DESTROY, SYNC_EXPORT, SYNC_IMPORT = 0xC00864BF, 0xC00864C0, 0xC01064C1, 0xC01064C2
SYNC_WAIT, SYNC_RESET, SYNC_SIGNAL = 0xC02864C3, 0xC01064C4, 0xC01064C5
WAIT_ALL, WAIT_FOR_SUBMIT, EXTENSIONS, CSD_QUEUE, TFU_QUEUE = 1, 2, 2, 3, 2

END = "nop; nop; thrsw\nnop; nop; thrsw\nnop; nop\nnop; nop; thrsw\nnop; nop\nnop; nop\n"
ADDRESSES = "nop; nop; ldunifrf.rf10\neidx rf11; nop\nshl rf12, rf11, 2; nop\nadd rf10, rf10, rf12; nop\n"
STORES_LANES = ADDRESSES + "mov tmud, rf11; nop\nmov tmua, rf10; nop\ntmuwt -; nop\n" + END
POPS_NOTHING = "nop; nop; ldtmu.rf4\n" + END
SPINS = "top:\nb top\nnop; nop\nnop; nop\nnop; nop\n" + END
UNIFORMS, OUTPUT = 0x800, 0x1000


def assemble(text):
    words = subprocess.run([os.environ["QPURIG"], "asm", "--v3d", str(VERSION), "-"], input=text, text=True,
                           capture_output=True, check=True).stdout.split()
    return b"".join(struct.pack("<Q", int(word, 16)) for word in words)


class Device:
    def __init__(self, path=NODE):
        self.fd = os.open(path, os.O_RDWR)
        self.kept = []

    def call(self, request, layout, *fields):
        argument = bytearray(struct.pack("<" + layout, *fields))
        fcntl.ioctl(self.fd, request, argument)
        return struct.unpack("<" + layout, argument)

    def pointer(self, layout, *fields):
        self.kept.append(ctypes.create_string_buffer(struct.pack("<" + layout, *fields)))
        return ctypes.addressof(self.kept[-1])

    def buffer(self, size=0x2000):
        _, _, handle, address = self.call(CREATE_BO, "4I", size, 0, 0, 0)
        offset = self.call(MMAP_BO, "IIQ", handle, 0, 0)[2]
        return handle, address, mmap.mmap(self.fd, size, offset=offset)

    def load(self, text, target=None):
        """Gives the handle, the memory and the dispatch words of one batch, whose uniform is the output's address."""
        handle, address, memory = self.buffer()
        code = assemble(text)
        memory[:len(code)] = code
        struct.pack_into("<I", memory, UNIFORMS, target or address + OUTPUT)
        words = (1 << 16, 1 << 16, 1 << 16, 0x110, VERSION == 71, address | (5 if VERSION == 42 else 1),
                 address + UNIFORMS)
        return handle, memory, words

    def dispatch(self, words, handles, *, pointer=None, in_sync=0, out_sync=0, monitor=0, extension=0, flags=0):
        pointer = pointer or self.pointer(f"{len(handles)}I", *handles)
        self.call(SUBMIT_CSD, "7I20xQ4IQI4x", *words, pointer, len(handles), in_sync, out_sync, monitor, extension,
                  flags)

    def run(self, text, target=None):
        handle, memory, words = self.load(text, target)
        self.dispatch(words, [handle])
        self.call(WAIT_BO, "IIQ", handle, 0, 10**9)
        return lanes(memory)

    def multisync(self, inputs, outputs, queue=CSD_QUEUE, kind=1):
        lists = [self.pointer("I28x" * len(syncs), *syncs) for syncs in (inputs, outputs)]
        return self.pointer("QII2Q4I", 0, kind, 0, *lists, len(inputs), len(outputs), queue, 0)

    def sync(self, signalled=False):
        return self.call(SYNC_CREATE, "II", 0, signalled)[0]

    def wait(self, syncs, flags=0, seconds=0.0):
        deadline = time.monotonic_ns() + int(seconds * 1e9)
        return self.call(SYNC_WAIT, "Qq4I", self.pointer(f"{len(syncs)}I", *syncs), deadline, len(syncs), flags, 0, 0)[4]


def lanes(memory):
    return list(struct.unpack_from("<16I", memory, OUTPUT))


class Case(unittest.TestCase):
    def setUp(self):
        self.device = Device()
        self.addCleanup(os.close, self.device.fd)

    def fails(self, number, call, *arguments, **more):
        with self.assertRaises(OSError) as caught:
            call(*arguments, **more)
        self.assertEqual(errno.errorcode[caught.exception.errno], errno.errorcode[number])


class Clean(Case):
    """No job of these fails."""

    def test_the_device_is_found_as_libdrm_looks_for_it(self):
        self.assertIn("renderD128", os.listdir("/dev/dri"))
        for status in os.stat(NODE), os.fstat(self.device.fd):
            self.assertTrue(stat.S_ISCHR(status.st_mode))
            self.assertEqual(status.st_rdev, os.makedev(226, 128))
        self.assertTrue(os.path.isdir("/sys/dev/char/226:128/device/drm"))
        self.assertTrue(os.readlink("/sys/dev/char/226:128/device/subsystem").endswith("/platform"))
        with open("/sys/dev/char/226:128/device/uevent", encoding="ascii") as uevent:
            self.assertIn(f"OF_COMPATIBLE_0=brcm,{2711 if VERSION == 42 else 2712}-v3d\n", uevent.read())
        name = self.device.pointer("8x")
        self.assertEqual(self.device.call(GET_VERSION, "4i6Q", 0, 0, 0, 0, 7, name, 0, 0, 0, 0)[4], 3)
        self.assertEqual(ctypes.string_at(name), b"v3d")
        self.assertEqual(self.device.call(GET_CAP, "QQ", 0x14, 7)[1], 0)

    def test_older_and_indirect_ways_lead_there_too(self):
        status, library = ctypes.create_string_buffer(256), ctypes.CDLL(None)
        self.assertEqual(library["__xstat64"](1, NODE.encode(), status), 0)
        self.assertIn(struct.pack("<Q", os.makedev(226, 128)), status.raw)
        self.assertEqual(library.scandir(b"/dev/dri/by-path", status, None, None), 4)
        folder = os.open("/dev/dri", os.O_RDONLY)
        self.assertEqual(os.fstat(os.open("card0", os.O_RDWR, dir_fd=folder)).st_rdev, os.makedev(226, 0))

    def test_only_this_boards_link_exists(self):
        links = [f"/dev/dri/by-path/platform-{address}.v3d-card" for address in ("fec00000", "1002000000")]
        ours, other = links if VERSION == 42 else reversed(links)
        self.assertEqual(Device(ours).run(STORES_LANES), list(range(16)))
        self.fails(errno.ENOENT, os.open, other, os.O_RDWR)
        self.assertFalse(os.path.exists("/dev/mem"))

    def test_parameters(self):
        wanted = {42: [0x45, 0x000E1124, 0x100, 0xE00, 0x04443356, 0x81001422, 0x40078121, 1, 1, 1, 1, 1, 0, 87],
                  71: [0x45, 0x00081117, 0x1900, 0x20A10, 0x07443356, 0x81001431, 0xC0078101, 1, 1, 1, 1, 1, 0, 93]}
        self.assertEqual([self.device.call(GET_PARAM, "IIQ", i, 0, 0)[2] for i in range(14)], wanted[VERSION])

    def test_bad_arguments_get_the_kernels_errors(self):
        device = self.device
        handle, sync, wild = device.buffer()[0], device.sync(), 8
        for number, *call in [
            (errno.EINVAL, 0xC008647F, "Q", 0),
            (errno.EINVAL, GET_PARAM, "IIQ", 99, 0, 0),
            (errno.EINVAL, GET_PARAM, "IIQ", 4, 0, 1),
            (errno.EINVAL, CREATE_BO, "4I", 0, 0, 0, 0),
            (errno.EINVAL, CREATE_BO, "4I", 4096, 1, 0, 0),
            (errno.ENOMEM, CREATE_BO, "4I", 0xFFFFF000, 0, 0, 0),
            (errno.ENOENT, MMAP_BO, "IIQ", 99, 0, 0),
            (errno.EINVAL, MMAP_BO, "IIQ", handle, 1, 0),
            (errno.ENOENT, GET_BO_OFFSET, "II", 0, 0),
            (errno.EINVAL, WAIT_BO, "IIQ", handle, 1, 0),
            (errno.EINVAL, GEM_CLOSE, "II", 99, 0),
            (errno.EFAULT, GET_VERSION, "4i6Q", 0, 0, 0, 0, 3, wild, 0, 0, 0, 0),
            (errno.EINVAL, SYNC_CREATE, "II", 0, 2),
            (errno.EINVAL, SYNC_DESTROY, "II", 99, 0),
            (errno.EINVAL, SYNC_EXPORT, "IIiI", sync, 1, -1, 0),
            (errno.EINVAL, SYNC_IMPORT, "IIiI", 0, 0, 0, 0),
            (errno.EINVAL, SYNC_IMPORT, "IIiI", 0, 0, 999, 0),
            (errno.EINVAL, SYNC_RESET, "QII", wild, 0, 0),
            (errno.EFAULT, SYNC_SIGNAL, "QII", wild, 1, 0),
            (errno.ENOENT, SYNC_SIGNAL, "QII", device.pointer("I", 99), 1, 0),
            (errno.ENOMEM, SYNC_SIGNAL, "QII", wild, 0xFFFFFFFF, 0),
            (errno.EINVAL, MONITOR_CREATE, "II32s", 0, 33, b""),
            (errno.EINVAL, MONITOR_CREATE, "II32s", 0, 1, b"\xf0"),
            (errno.EINVAL, MONITOR_DESTROY, "I", 99),
            (errno.EINVAL, GET_COUNTER, "B359x", 200),
            (errno.ENOENT, SUBMIT_TFU, "44xI40x", 99),
            (errno.EINVAL, SUBMIT_CL, "72x"),
        ]:
            with self.subTest(call=call):
                self.fails(number, device.call, *call)
        self.fails(errno.EFAULT, fcntl.ioctl, device.fd, GET_PARAM, wild)
        self.fails(errno.EINVAL, mmap.mmap, device.fd, 4096, offset=1 << 30)

    def test_bad_submits_run_nothing(self):
        device = self.device
        handle, memory, words = device.load(STORES_LANES)
        for number, handles, more in [
            (errno.EINVAL, [], {}),
            (errno.ENOENT, [handle, 99], {}),
            (errno.EFAULT, [handle], {"pointer": 8}),
            (errno.EINVAL, [handle], {"flags": 4}),
            (errno.ENOENT, [handle], {"monitor": 9}),
            (errno.EINVAL, [handle], {"in_sync": device.sync()}),
            (errno.EFAULT, [handle], {"flags": EXTENSIONS, "extension": 8}),
            (errno.EINVAL, [handle], {"flags": EXTENSIONS, "extension": device.multisync([], [], kind=9)}),
            (errno.EINVAL, [handle], {"flags": EXTENSIONS, "extension": device.multisync([], [99])}),
            (errno.EINVAL, [handle], {"flags": EXTENSIONS, "extension": device.multisync([device.sync()], [])}),
        ]:
            with self.subTest(handles=handles, more=more):
                self.fails(number, device.dispatch, words, handles, **more)
        done = device.sync()
        device.dispatch((0, *words[1:]), [handle], out_sync=done)
        device.wait([done])
        self.assertEqual(lanes(memory), [0] * 16)

    def test_a_spill_may_have_unset_lanes(self):
        half_set = "and.pushz -, rf11, 1; nop\nmov.ifa rf4, 7; nop\nmov tmud, rf4"
        self.assertEqual(self.device.run(STORES_LANES.replace("mov tmud, rf11", half_set))[::2], [7] * 8)

    def test_a_shorter_argument_is_filled_with_zeros(self):
        handle, memory, words = self.device.load(STORES_LANES)
        self.device.call(SHORT_SUBMIT_CSD, "7I20xQ4I", *words, self.device.pointer("I", handle), 1, 0, 0, 0)
        self.assertEqual(lanes(memory), list(range(16)))

    def test_inputs_for_another_queue_are_ignored(self):
        device = self.device
        handle, _, words = device.load(STORES_LANES)
        done = device.sync()
        device.dispatch(words, [handle], flags=EXTENSIONS, extension=device.multisync([device.sync()], [done], TFU_QUEUE))
        device.wait([done])

    def test_a_wait_lasts_until_another_thread_submits(self):
        device = self.device
        handle, memory, words = device.load(STORES_LANES)
        done, never = device.sync(), device.sync()
        self.fails(errno.EINVAL, device.wait, [done])
        self.fails(errno.ETIME, device.wait, [done], WAIT_FOR_SUBMIT, 0.02)
        submitter = threading.Timer(0.05, device.dispatch, (words, [handle]), {"out_sync": done})
        submitter.start()
        self.assertEqual(device.wait([never, done], WAIT_FOR_SUBMIT, 100), 1)
        self.assertEqual(lanes(memory), list(range(16)))
        submitter.join()
        self.fails(errno.ETIME, device.wait, [never, done], WAIT_FOR_SUBMIT | WAIT_ALL)
        device.call(SYNC_RESET, "QII", device.pointer("I", done), 1, 0)
        self.fails(errno.EINVAL, device.wait, [done])

    def test_sync_objects_and_fences_pass_between_files(self):
        device, other = self.device, Device()
        ours = device.sync()
        theirs = other.call(SYNC_IMPORT, "IIiI", 0, 0, device.call(SYNC_EXPORT, "IIiI", ours, 0, -1, 0)[2], 0)[0]
        other.call(SYNC_SIGNAL, "QII", other.pointer("I", theirs), 1, 0)
        fence = device.call(SYNC_EXPORT, "IIiI", ours, 1, -1, 0)[2]
        self.assertEqual(select.select([fence], [], [], 0)[0], [fence])
        copy = other.sync()
        other.call(SYNC_IMPORT, "IIiI", copy, 1, fence, 0)
        other.wait([copy])

    def test_a_monitor_sums_the_jobs_that_name_it(self):
        device = self.device
        handle, _, words = device.load(STORES_LANES)
        monitor = device.call(MONITOR_CREATE, "II32s", 0, 1, bytes([24]))[0]
        for named in monitor, 0, monitor:
            device.dispatch(words, [handle], monitor=named)
        values = device.pointer("Q", 0)
        device.call(MONITOR_VALUES, "IIQ", monitor, 0, values)
        self.assertEqual(ctypes.c_uint64.from_address(values).value, 8)  # quads

    def test_a_mapping_outlives_its_handle_and_shows_no_later_buffer(self):
        handle, address, memory = self.device.buffer()
        memory[:3] = b"old"
        self.device.call(GEM_CLOSE, "II", handle, 0)
        _, again, later = self.device.buffer()
        self.assertEqual((again, later[:3]), (address, bytes(3)))
        later[:3] = b"new"
        self.assertEqual(memory[:3], b"old")

    def test_handles_belong_to_a_file_and_go_with_it(self):
        other = Device()
        handle, address, memory = other.buffer(1 << 20)
        self.fails(errno.ENOENT, self.device.call, GET_BO_OFFSET, "II", handle, 0)
        self.fails(errno.EACCES, mmap.mmap, self.device.fd, 4096, offset=other.call(MMAP_BO, "IIQ", handle, 0, 0)[2])
        memory.close()
        os.close(other.fd)
        self.device.call(GET_CAP, "QQ", 0x14, 0)  # by now the server has seen the close
        self.assertEqual(self.device.buffer(1 << 20)[1], address)

    def test_a_fork_shares_the_open_device(self):
        handle, memory, words = self.device.load(STORES_LANES)
        child = os.fork()
        if child == 0:
            try:
                self.device.dispatch(words, [handle])
                os.close(self.device.fd)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        self.assertEqual(lanes(memory), list(range(16)))
        self.assertEqual(self.device.run(STORES_LANES), list(range(16)))

    def test_other_descriptors_are_left_alone(self):
        with open("plain", "w+b") as plain:
            plain.write(b"some bytes")
            plain.flush()
            self.assertEqual(mmap.mmap(plain.fileno(), 4)[:], b"some")
            self.fails(errno.ENOTTY, fcntl.ioctl, plain, GET_PARAM, bytes(16))
        self.assertFalse(os.path.exists("/dev/dribble"))
        os.close(os.open("private", os.O_CREAT | os.O_WRONLY, 0o600))
        self.assertEqual(stat.S_IMODE(os.stat("private").st_mode), 0o600)
        os.write(self.device.fd, b"junk")
        self.assertEqual(self.device.run(STORES_LANES), list(range(16)))


class Failing(Case):
    """Each runs a bad job, then a good one."""

    def tearDown(self):
        self.assertEqual(self.device.run(STORES_LANES), list(range(16)))

    def test_objection(self):
        self.device.run(POPS_NOTHING)

    def test_unset(self):
        self.device.run(STORES_LANES.replace("mov tmud, rf11", "mov tmud, rf4"))

    def test_fault(self):
        self.device.run(STORES_LANES, target=0x70000000)

    def test_hang(self):
        print("submitting", flush=True)
        self.device.run(SPINS)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], "--quiet", *sys.argv[1:]])
