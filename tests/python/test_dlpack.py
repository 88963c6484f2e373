"""DeviceArray on the CPU, against NumPy's own DLPack."""

import gc
import pickle
import subprocess
import sys
import unittest
import weakref

import gyre
import numpy as np

DTYPES = "bool", "int32", "uint32", "float32", "float64", "complex64", "complex128"


class Legacy:
    """A library from before DLPack 1."""

    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


class Exchange(unittest.TestCase):
    def test_every_dtype_and_shape_goes_both_ways_in_both_forms(self):
        for dtype in DTYPES:
            for value in np.arange(6).reshape(2, 3).astype(dtype), np.ones((), dtype), np.zeros((0, 3), dtype):
                for wrap in Legacy, lambda array: array:
                    x = gyre.from_dlpack(wrap(value))
                    self.assertEqual((x.shape, x.ndim, x.dtype, x.device), (value.shape, value.ndim, dtype, "cpu"))
                    np.testing.assert_array_equal(np.from_dlpack(wrap(x)), value, strict=True)

    def test_numpy_shares_the_data_and_may_write_only_to_a_copy(self):
        x = gyre.to_device([1.0, 2.0], "cpu")
        for shared in np.from_dlpack(x), np.asarray(x, copy=False):
            self.assertTrue(np.shares_memory(shared, np.asarray(x)))
            self.assertFalse(shared.flags.writeable)
        for copy in np.from_dlpack(x, copy=True), np.array(x), np.asarray(x, np.float32):
            copy[0] = 9
        self.assertEqual(np.asarray(x).tolist(), [1, 2])
        self.assertRaises(BufferError, x.__dlpack__, dl_device=(2, 0))

    def test_memory_lasts_as_long_as_a_capsule_or_whoever_took_it(self):
        gc.collect()
        before = gyre.memory_in_use()
        for hold in np.from_dlpack, lambda x: x.__dlpack__(), lambda x: x.__dlpack__(max_version=(1, 0)):
            held = hold(gyre.to_device(np.ones(1000), "cpu"))
            self.assertGreaterEqual(gyre.memory_in_use(), before + 8000)
            del held
            self.assertEqual(gyre.memory_in_use(), before)

    def test_a_capsule_may_die_during_an_exception_or_at_exit(self):
        x = gyre.to_device(1.0, "cpu")
        with self.assertRaises(ZeroDivisionError):
            print(x.__dlpack__(), 1 / 0)
        script = "import sys, gyre; sys.kept = gyre.to_device(1.0, 'cpu').__dlpack__()"
        subprocess.run([sys.executable, "-c", script], check=True)

    def test_a_source_is_let_go_whether_it_is_taken_or_refused(self):
        for make, error in (
            (lambda: np.ones(3), None),
            (lambda: np.ones(3, np.int64), gyre.GyreTypeError),
            (lambda: np.ones((2, 3)).T, gyre.GyreValueError),
            (lambda: np.ones((1,) * 9), gyre.GyreLimitError),
        ):
            source = make()
            alive = weakref.ref(source)
            if error:
                self.assertRaises(error, gyre.from_dlpack, source)
            else:
                gyre.from_dlpack(source)
            del source
            gc.collect()
            self.assertIsNone(alive())
        self.assertRaises(gyre.GyreTypeError, gyre.from_dlpack, [1.0])

    def test_an_input_that_dlpack_cannot_describe_still_goes_through_numpy(self):
        class Column(list):
            def __dlpack_device__(self):
                raise TypeError("not in DLPack")

        self.assertEqual(gyre.load("sum.gyre")(Column([1, 2])), 3)

    def test_to_device_packs_and_casts_as_a_call_does(self):
        x = gyre.to_device(np.arange(6).reshape(2, 3).T, "cpu", dtype="int32")
        self.assertEqual(repr(x), "<gyre.DeviceArray int32[3, 2] on cpu>")
        self.assertEqual(np.asarray(gyre.to_device(x, "auto", dtype=float)).tolist(), [[0, 3], [1, 4], [2, 5]])
        self.assertRaisesRegex(gyre.GyreTypeError, "is int64; give one of", gyre.to_device, [1, 2], "cpu")
        self.assertRaises(gyre.GyreTypeError, gyre.to_device, [0.5], "cpu", dtype="int32")


class KeptOutputs(unittest.TestCase):
    def test_they_are_inputs_again(self):
        anomaly, trips = gyre.load("kepler.gyre").keep_outputs()(0, 1)
        self.assertIsInstance(anomaly, gyre.DeviceArray)
        self.assertEqual((float(anomaly), int(trips), bool(trips)), (1, 1, True))
        self.assertEqual(gyre.load("kepler.gyre")(0, trips)["anomaly"], 1)
        self.assertIn("compiled", gyre.load("kepler.gyre").explain(anomaly, anomaly))
        self.assertRaises(gyre.GyreShapeError, gyre.load("sum.gyre"), anomaly)

    def test_what_is_made_of_the_function_keeps_them_too(self):
        kept, x = gyre.load("sum.gyre").keep_outputs(), np.ones(2)
        made = kept.grad(), kept.on(threads=1), kept.on_emit(print), kept.check, pickle.loads(pickle.dumps(kept))
        for function in made:
            self.assertIsInstance(function(x), gyre.DeviceArray)
        self.assertIsInstance(kept.vmap()([x]), gyre.DeviceArray)
        self.assertIsInstance(kept.keep_outputs(False)(x), np.float64)
