"""Host code and kernels see each other's writes, on both drivers."""

import ctypes
import mmap
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support.heap_usage import get_allocated_bytes
from support.signals import handle_signal, send_signal_later

from vdialects.errors import RunError

RAMP = np.arange(1, 9)
RAMP.flags.writeable = False


def add_in_order(x, y):
    for index in range(len(y)):
        y[index] += x[index]


def test_launches_in_host_loop_accumulate(program):
    program.repeat(RAMP, y := np.zeros(8, np.int64), np.zeros(3, np.int64), 5)
    assert_array_equal(y, 5 * RAMP)


def test_empty_arrays_and_empty_grid_are_accepted(program):
    program.add(np.zeros(0, np.int64), np.zeros(0, np.int64))
    program.launch(RAMP, y := np.zeros(8, np.int64), 8, 0, 1)
    assert not y.any()


@pytest.mark.parametrize("seed", range(12))
def test_overlapping_views_stay_coherent(program, seed):
    rng = np.random.default_rng(seed)
    starts, steps = rng.integers(15, 25, 3), rng.choice([-3, -2, -1, 1, 2, 3], 3)
    actual = rng.integers(100, size=40)
    expected = actual.copy()
    program.alternate(*(actual[a::b][:5] for a, b in zip(starts, steps, strict=True)))
    x, y, z = (expected[a::b][:5] for a, b in zip(starts, steps, strict=True))
    add_in_order(x, y)
    z *= 2
    add_in_order(x, y)
    assert_array_equal(actual, expected)


@pytest.mark.parametrize("axes", [(0, 1, 2), (2, 0, 1), (1, 2, 0)])
@pytest.mark.parametrize("index", [np.s_[...], np.s_[::2, ::-1, 1:4], np.s_[1:, ::3, ::-2]])
def test_strided_argument_is_updated_in_place(program, axes, index):
    actual = np.arange(120).reshape(4, 5, 6)
    expected = actual.copy()
    program.add_to_rows(RAMP, actual[index].transpose(axes))
    view = expected[index].transpose(axes)
    view += RAMP[: view.shape[2]]
    assert_array_equal(actual, expected)


def test_gaps_of_strided_view_are_never_touched(program):
    pages = np.frombuffer(mmap.mmap(-1, 3 * mmap.PAGESIZE), np.int64).reshape(3, 1, -1)
    gap = ctypes.c_void_p(pages[1].ctypes.data)
    assert ctypes.CDLL(None).mprotect(gap, mmap.PAGESIZE, 0) == 0
    program.add_to_rows(RAMP, rows := pages[::2, :, :8])
    assert_array_equal(rows.copy(), [[RAMP], [RAMP]])


def test_read_only_memory_is_never_written(program):
    pages = np.frombuffer(mmap.mmap(-1, 4 * mmap.PAGESIZE), np.int64).reshape(4, -1)
    pages[:, 0] = 1, 2, 3, 4
    for page in pages[1::2]:
        address = ctypes.c_void_p(page.ctypes.data)
        assert ctypes.CDLL(None).mprotect(address, mmap.PAGESIZE, mmap.PROT_READ) == 0
    program.add(pages[1::2, 0], pages[::2, 0])
    assert pages[:, 0].tolist() == [3, 2, 7, 4]


@pytest.mark.parametrize("size", [8, 3000])
def test_host_load_and_store_between_launches(program, size):
    program.move_element(x := np.arange(1, size + 1), y := np.zeros(size, np.int64))
    assert_array_equal(y, [2, 3, *2 * x[2:]])


def test_returned_array_has_the_results_of_kernels(program):
    assert_array_equal(program.return_sum(RAMP), 2 * RAMP)


def test_temporaries_are_tracked_and_freed(program):
    program.use_temporaries(RAMP, y := np.zeros(8, np.int64), 3)
    assert_array_equal(y, 12 * RAMP)


def test_each_level_of_recursion_has_its_own_temporary(program):
    program.recurse(y := RAMP.copy(), 3)
    assert_array_equal(y, 16 * RAMP)


def test_reallocated_array_keeps_the_results_of_kernels(program):
    assert_array_equal(program.reallocate(RAMP, 5), 3 * RAMP[:5])


def test_global_is_coherent_within_and_between_calls(program):
    first = program.accumulate(RAMP)
    assert program.accumulate(RAMP) == first + 8 and first % 8 == 0


def test_array_from_table_is_coherent_between_calls(program):
    program.save(RAMP)
    program.add_saved(y := RAMP.copy())
    assert_array_equal(y, 4 * RAMP)
    program.add_saved(y)
    assert_array_equal(y, 11 * RAMP)


def test_c_function_sees_and_changes_current_elements(program):
    program.call_c(RAMP, y := np.zeros(8, np.int64))
    assert_array_equal(y, [1, *2 * RAMP[1:]])


def test_failed_kernel_check_is_reported_once(program):
    y = np.zeros(8, np.int64)
    with pytest.raises(RunError, match=r"placement.mlir:\d+:\d+: a subscript is outside %[xy]"):
        program.add_both(RAMP, RAMP[:3], y)
    assert_array_equal(y, RAMP)
    program.add(RAMP, y)


def test_host_failure_keeps_earlier_results(program):
    with pytest.raises(RunError, match="invalid"):
        program.fail_on_host(RAMP, y := np.zeros(8, np.int64), False)
    assert_array_equal(y, 2 * RAMP)


@pytest.mark.parametrize(
    ("block_count", "thread_count", "message"),
    [
        (65536, 1, "the grid 1 x 65536 x 1 is not between 0 and 2147483647 x 65535 x 65535"),
        (-2, 1, "the grid 1 x -2 x 1 is not between"),
        (1, 0, "the block 0 x 1 x 1 is invalid"),
        (1, 1 << 32 | 1, "the block 4294967297 x 1 x 1 is invalid"),
        (1, 60000, "the launch failed: (the block is too large|.*INVALID_VALUE)"),
    ],
)
def test_invalid_launch_is_refused(program, block_count, thread_count, message):
    y = np.zeros(8, np.int64)
    with pytest.raises(RunError, match=rf"placement.mlir:20:5: gpu.launch: {message}"):
        program.launch(RAMP, y, 8, block_count, thread_count)
    assert not y.any()


def test_calls_leak_no_host_memory(cuda_program, driver):
    def call_functions():
        cuda_program.use_temporaries(RAMP, y, 2)
        with pytest.raises(RunError):
            cuda_program.fail_on_host(RAMP, y, False)

    y, sizes = np.zeros(8, np.int64), []
    for _ in range(4):
        for _ in range(20):
            call_functions()
        driver.count_resources()
        sizes.append(get_allocated_bytes())
    assert min(np.diff(sizes)) <= 0


def test_threads_call_one_program_concurrently(program):
    def call_function(factor):
        program.use_temporaries(factor * RAMP, y := np.zeros(8, np.int64), 4)
        return y

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(call_function, range(16)))
    assert_array_equal(results, 16 * np.outer(range(16), RAMP))


def test_interrupt_ends_loop_of_launches(opencl_program):
    x = np.arange(8)
    with (
        handle_signal(signal.default_int_handler),
        pytest.raises(KeyboardInterrupt),
        send_signal_later(),
    ):
        opencl_program.repeat(x, x.copy(), x, 1 << 62)
    opencl_program.add(x, y := x.copy())
    assert y.tolist() == (2 * x).tolist()
