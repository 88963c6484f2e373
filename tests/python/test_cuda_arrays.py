"""Arrays on "cuda", with fake_driver.c in the place of NVIDIA's driver. It says nothing of a real GPU.

That driver runs no kernels, so the programs here give back their input. tests/cuda/arrays_test.cpp computes.
"""

import ctypes
import os
import pickle
import subprocess
import tempfile
import unittest
import weakref
from pathlib import Path

import gyre
import numpy as np

CPU, CUDA = (1, 0), (2, 0)
ON_DEVICE = 1 << 62
FEW_BYTES = 1000
NUMBERS = np.arange(60_000.0).reshape(200, 300)

get_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def setUpModule():
    global bytes_copied
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("fake_driver.c"), Path(folder, "libcuda.so.1")
        command = ["cc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", source, "-o", library]
        subprocess.run(command, check=True, env={"PATH": os.defpath, **os.environ})
        # Once it is loaded, it is what the loader finds under that name.
        bytes_copied = ctypes.c_int64.in_dll(ctypes.CDLL(library), "bytes_copied")


class Head(ctypes.Structure):
    """How a DLTensor begins."""

    _fields_ = (("data", ctypes.c_uint64), ("device_type", ctypes.c_int32), ("device_id", ctypes.c_int32))


def head_of(capsule, versioned):
    pointer = get_pointer(capsule, b"dltensor_versioned" if versioned else b"dltensor")
    return Head.from_address(pointer + (32 if versioned else 0))


class Foreign:
    """Another library's array on the GPU: NumPy's own capsule, with the address as the fake driver has it."""

    def __init__(self, array, versioned=True, gpu=0):
        self.array, self.versioned, self.gpu, self.streams = array, versioned, gpu, []

    def __dlpack_device__(self):
        return CUDA[0], self.gpu

    def __dlpack__(self, *, stream, **newer):
        if newer and not self.versioned:
            raise TypeError("unexpected keyword")
        self.streams.append(stream)
        capsule = self.array.__dlpack__(**newer)
        head = head_of(capsule, bool(newer))
        head.data, head.device_type, head.device_id = head.data | ON_DEVICE, *self.__dlpack_device__()
        return capsule


class Fetchable(Foreign):
    def __array__(self, dtype=None, copy=None):
        return self.array


class CudaArrays(unittest.TestCase):
    def setUp(self):
        try:
            self.same = gyre.load("float64.gyre", device="cuda")
        except gyre.GyreDeviceError as error:
            if "toolkit was not found" not in str(error) and "this build" not in str(error):
                raise
            self.skipTest(str(error))

    def test_chained_calls_move_no_data_until_the_host_reads_it(self):
        kept = self.same.keep_outputs()
        x = kept(gyre.to_device(NUMBERS))
        bytes_copied.value = 0
        y = kept(kept(x))
        self.assertEqual((y.device, y.shape, y.dtype, y.__dlpack_device__()), ("cuda", (200, 300), np.float64, CUDA))
        self.assertLess(bytes_copied.value, FEW_BYTES)
        bytes_copied.value = 0
        for _ in range(2):
            np.testing.assert_array_equal(y, NUMBERS)
        self.assertEqual(bytes_copied.value, NUMBERS.nbytes)

    def test_a_foreign_array_is_borrowed_in_either_form_and_given_back(self):
        for versioned in True, False:
            foreign = Foreign(NUMBERS.copy(), versioned)
            alive = weakref.ref(foreign.array)
            bytes_copied.value = 0
            y, borrowed = self.same.keep_outputs()(foreign), gyre.from_dlpack(foreign)
            self.assertLess(bytes_copied.value, FEW_BYTES)
            self.assertEqual(foreign.streams, [1, 1])
            capsule = borrowed.__dlpack__(stream=7, max_version=(1, 0) if versioned else None)
            self.assertEqual(head_of(capsule, versioned).data, foreign.array.ctypes.data | ON_DEVICE)
            del foreign, borrowed
            self.assertIsNotNone(alive())
            del capsule
            self.assertIsNone(alive())
            np.testing.assert_array_equal(y, NUMBERS)

    def test_the_cpu_a_variable_and_another_dtype_fetch_it(self):
        np.testing.assert_array_equal(self.same(Foreign(NUMBERS.astype(np.int32))), NUMBERS)
        self.assertEqual(gyre.load("sum.gyre")(Foreign(np.ones(5))), 5)
        model = gyre.load("model.gyre")
        model.variables["weights"] = Foreign(np.ones(3))
        self.assertEqual(model.variables["weights"].tolist(), [1, 1, 1])
        with self.assertRaises(gyre.GyreTypeError):
            self.same(Foreign(NUMBERS + 1j))

    def test_what_cannot_be_borrowed_is_refused_unless_numpy_can_fetch_it(self):
        for array, gpu, words in (NUMBERS.T, 0, "row-major"), (NUMBERS.astype(int), 0, "int64"), (NUMBERS, 1, "GPU 1"):
            with self.assertRaisesRegex(gyre.GyreError, f"input 'x' cannot be taken from its device: .*{words}"):
                self.same(Foreign(array, gpu=gpu))
            np.testing.assert_array_equal(self.same(Fetchable(array, gpu=gpu)), array)

    def test_it_reaches_the_cpu_only_by_a_copy(self):
        x = gyre.to_device(NUMBERS)
        np.testing.assert_array_equal(np.from_dlpack(x, device="cpu"), NUMBERS)
        self.assertEqual(gyre.to_device(x, "cpu").device, "cpu")
        self.assertRaises(BufferError, x.__dlpack__, dl_device=CPU, copy=False)
        self.assertRaises(BufferError, x.__dlpack__, copy=True)
        self.assertRaises(ValueError, np.asarray, x, copy=False)

    def test_every_dtype_an_empty_array_and_a_pickle_stay_on_the_device(self):
        for dtype in "bool", "int32", "uint32", "float32", "float64", "complex64", "complex128":
            kept = gyre.load(f"{dtype}.gyre", device="cuda").keep_outputs()
            for value in np.eye(2, dtype=dtype), np.zeros((0, 3), dtype):
                y = pickle.loads(pickle.dumps(kept(gyre.from_dlpack(gyre.to_device(value)))))
                self.assertEqual(y.device, "cuda")
                np.testing.assert_array_equal(np.asarray(y), value, strict=True)
