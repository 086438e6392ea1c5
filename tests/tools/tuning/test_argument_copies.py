import pickle

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from vdialects.tools.runtime.signature import Signature, ValueSpec
from vdialects.tools.tuning.argument_copies import ArgumentSnapshot

VIEWS = {
    "disjoint": lambda a: (a[1:9], a[20:40]),
    "same": lambda a: (a, a),
    "shifted": lambda a: (a[3:], a[:-3]),
    "interleaved": lambda a: (a[::2], a[1::2]),
    "reversed": lambda a: (a[::-3], a.reshape(6, 10).T[2:]),
    "retyped": lambda a: (a[2:5], a.view(np.uint8)[13:]),
    "chained": lambda a: (a[:20], a[30:], a[15:35]),
    "broadcast": lambda a: (np.broadcast_to(a[:4], (3, 4)), a[2:]),
    "windows": lambda a: (a[9:], sliding_window_view(a[::-2], 9, writeable=True)[:, ::-1]),
    "degenerate": lambda a: (a[:0], a[5:6].reshape(()), a[4:]),
}


@pytest.mark.parametrize("make_views", VIEWS.values(), ids=VIEWS)
def test_copies_keep_strides_alignment_and_overlaps(make_views):
    base = np.arange(60, dtype=np.int32)
    views = make_views(base)
    specs = [ValueSpec("x", "", "array", "", is_written=x.flags.writeable) for x in views]
    snapshot = ArgumentSnapshot(Signature("f", tuple(specs), (), None), views)
    snapshot = pickle.loads(pickle.dumps(snapshot))
    copies = snapshot.create_copies()
    for view, copy in zip(views, copies, strict=True):
        assert np.array_equal(view, copy) and not np.shares_memory(base, copy)
        if view.size:
            assert (view.strides, view.ctypes.data % 4096) == (
                copy.strides,
                copy.ctypes.data % 4096,
            )

    views[-1][...] = copies[-1][...] = 77
    assert all(map(np.array_equal, views, copies, strict=True))
    snapshot.restore_copies(copies)
    assert all(map(np.array_equal, make_views(np.arange(60, dtype=np.int32)), copies, strict=True))


def test_snapshot_of_sliding_window_is_as_large_as_its_base():
    base = np.zeros(2000, np.int32)
    signature = Signature("f", (ValueSpec("x", "", "array", ""),), (), None)
    snapshot = ArgumentSnapshot(signature, [sliding_window_view(base, 1000)])
    assert len(pickle.dumps(snapshot)) < 2 * base.nbytes
