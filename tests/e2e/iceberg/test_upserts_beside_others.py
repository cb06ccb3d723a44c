"""The index of a live run follows whatever another engine does to the table."""

import dataclasses

import pytest
from pyiceberg.types import LongType

from support import assert_rows
from support.iceberg import append, writable
from support.upserts import FIELDS, PipedRun, create, delete, head, row, update
from testbed.proxy import Hold, refuse


@pytest.fixture
def run(weir, local_table):
    """It has committed the keys 1 to 4, and then deleted the first."""
    piped = PipedRun(weir, local_table)
    piped.commit([create(row(key)) for key in range(1, 5)])
    piped.commit([delete(1)])
    return piped


def test_after_a_compaction_and_an_expiry(run, java, local_table):
    assert java.compact(local_table)
    java.expire(local_table)
    run.commit([update(row(2, 1)), delete(4)])
    assert_rows(local_table.rows(), [row(2, 1), row(3)])


def test_a_key_that_another_engine_repeats_loses_every_row(run, java, local_table):
    java.append(local_table, [row(2, 7), row(2, 8), row(3, 7), row(5, 7), row(4, 7)])
    run.commit([update(row(2, 1)), delete(3), update(row(5, 1))])
    assert_rows(local_table.rows(), [row(2, 1), row(4), row(4, 7), row(5, 1)])


def test_after_a_delete_that_rewrites_a_file(run, local_table):
    writable(local_table).delete("id == 2")
    run.commit([update(row(3, 1)), create(row(2, 1))])
    assert_rows(local_table.rows(), [row(2, 1), row(3, 1), row(4)])


def test_after_equality_deletes(run, java, local_table):
    java.delete(local_table, [{"id": 2}, {"id": 3}])
    run.commit([create(row(2, 1)), delete(3), update(row(4, 1))])
    assert_rows(java.rows(local_table), [row(2, 1), row(4, 1)])


def test_after_a_compaction_is_rolled_back(run, java, local_table):
    before = head(local_table)
    assert java.compact(local_table)
    java.rollback(local_table, before)
    run.commit([update(row(2, 1))])
    assert_rows(local_table.rows(), [row(2, 1), row(3), row(4)])


@pytest.mark.parametrize("deletes", ["position", "equality"])
def test_a_rollback_brings_back_a_row_that_was_deleted_at_the_start(
    weir, run, java, local_table, deletes
):
    run.end()
    before = head(local_table)
    if deletes == "equality":
        java.delete(local_table, [{"id": 2}])
    else:
        other = PipedRun(weir, local_table, name="other")
        other.commit([delete(2)])
        other.end()
    second = PipedRun(weir, local_table)
    second.running.until_logged("indexed the keys of 2 rows")
    java.rollback(local_table, before)
    second.commit([update(row(2, 1))])
    assert_rows(local_table.rows(), [row(2, 1), row(3), row(4)])


def test_two_pipelines_share_a_key(weir, run, local_table):
    other = PipedRun(weir, local_table, name="other")
    for value, writer in enumerate([other, run, other, run], 1):
        writer.commit([update(row(2, value))])
        assert_rows(local_table.rows(), [row(2, value), row(3), row(4)])


def test_after_another_engine_widens_the_key(weir, local_table):
    run = PipedRun(weir, local_table, fields=FIELDS | {"id": "int!"})
    run.commit([create(row(1))])
    with writable(local_table).update_schema() as schema:
        schema.update_column("id", LongType())
    append(local_table, [row(2), row(2**40)])
    run.commit([update(row(1, 1)), update(row(2, 1))])
    assert_rows(local_table.rows(), [row(1, 1), row(2, 1), row(2**40)])


def test_deletes_are_made_again_when_a_compaction_overtakes_their_commit(
    weir, java, rest_table, catalog_proxy
):
    run = PipedRun(weir, dataclasses.replace(rest_table, uri=catalog_proxy.url))
    run.commit([create(row(key)) for key in range(1, 5)])
    run.commit([delete(1)])
    rule = catalog_proxy.on("POST", "/tables/events$", hold := Hold())
    run.send([update(row(2, 1)), delete(3)])
    run.running.until(lambda: rule.hits)
    assert java.compact(rest_table)
    hold.release()
    run.end()
    assert_rows(rest_table.rows(), [row(2, 1), row(4)])


def test_an_outage_while_new_keys_are_read_loses_none(weir, java, rest_table, s3_proxy):
    run = PipedRun(weir, dataclasses.replace(rest_table, s3_endpoint=s3_proxy.url))
    run.commit([create(row(1))])
    for key in (2, 3, 4):
        java.append(rest_table, [row(key)])
    (middle,) = java.files(rest_table, {"id": 3})
    rule = s3_proxy.on("GET|HEAD", middle.rsplit("/", 1)[1], refuse(503), times=None)
    run.send([update(row(key, 1)) for key in range(1, 5)])
    run.running.until_logged("stalled")
    rule.lift()
    run.end()
    assert_rows(rest_table.rows(), [row(key, 1) for key in range(1, 5)])
