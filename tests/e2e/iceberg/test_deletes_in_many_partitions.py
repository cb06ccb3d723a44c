"""Deletes that reach many partitions at once."""

import contextlib
import ctypes
import os
import struct
from collections import Counter
from pathlib import Path

from tended import EQUALITY_DELETES, POSITION_DELETES, fill, live, maintain, upserting

from support import assert_rows
from support.upserts import row

IN_CLOSE_NOWRITE, IN_OPEN = 0x10, 0x20


@contextlib.contextmanager
def counting_opens(folder):
    """Fills a counter, by file name, when the block ends."""
    libc = ctypes.CDLL(None)
    opens = Counter()
    with os.fdopen(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as watch:
        # Without the closes between them, the kernel would merge a file's opens.
        assert libc.inotify_add_watch(watch.fileno(), bytes(folder), IN_OPEN | IN_CLOSE_NOWRITE) > 0
        yield opens
        events = watch.read(1 << 20)
    while events:
        _, mask, _, size = struct.unpack_from("iIII", events)
        opens[events[16 : 16 + size].rstrip(b"\0").decode()] += bool(mask & IN_OPEN)
        events = events[16 + size :]


def spread(keys, value):
    return [row(key, value, f"p{key}") for key in keys]


def filled(weir, table, deletes, commits):
    file = upserting(table, envelope=False, deletes=deletes, partition_by=["p"])
    fill(weir, file, table, commits)
    return file


def test_compaction_reads_a_global_delete_file_once(weir, local_table):
    commits = [spread(range(12), 0), spread(range(6), 1), spread(range(3), 2)]
    file = filled(weir, local_table, "equality", commits)
    deletes = [Path(each.file_path) for each in live(local_table, EQUALITY_DELETES)]

    with counting_opens(deletes[0].parent) as opens:
        maintain(weir, file)

    assert max(opens[each.name] for each in deletes) == 1
    assert not live(local_table, EQUALITY_DELETES)
    expected = spread(range(3), 2) + spread(range(3, 6), 1) + spread(range(6, 12), 0)
    assert_rows(local_table.rows(), expected)


def test_a_damaged_file_holds_up_no_other_partition(weir, local_table):
    file = filled(weir, local_table, "equality", [spread(range(3), 0), spread([0, 1], 1)])
    (damaged,) = (local_table.path / "data/p=p2").iterdir()
    damaged.write_bytes(b"no Parquet")

    (warning,) = weir.json("maintain", file).warnings

    assert damaged.name in warning["message"]
    assert len(live(local_table)) == 3


def test_position_deletes_in_more_partitions_than_are_synced_one_by_one(weir, local_table):
    filled(weir, local_table, "position", [spread(range(70), 0), spread(range(70), 1)])
    assert len(live(local_table, POSITION_DELETES)) == 70
    assert_rows(local_table.rows(), spread(range(70), 1))
