"""Matching on a Dask cluster of separate processes on loopback."""

import pandas as pd
import pytest

from gensim_eco import dedupe_table, match_tables

dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")

PERSON = ["first", "last", "street", "zip", "born"]


def test_a_cluster_gives_the_answers_of_one_process(en, people):
    table = people(60)
    left, right = table[::2], table[1:100:2]
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, processes=True, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        lazy_left = dd.from_pandas(left, npartitions=5)
        lazy = match_tables(lazy_left, right, PERSON, explain=True, model=en)
        found = lazy.compute()
        copies = [
            sum(str(key).startswith("_Matcher") for key in keys)
            for keys in client.has_what().values()
        ]
        expected = match_tables(lazy_left.compute(), right, PERSON, explain=True, model=en)
    assert max(copies) == 1
    assert lazy.divisions == lazy_left.divisions
    assert found["match_person"].notna().sum() == 50
    pd.testing.assert_frame_equal(found, expected)


def test_one_column_needs_no_cluster_and_a_partition_may_be_empty(en):
    left = pd.DataFrame({"name": ["acme", "x", "x", "x", "globx corporation", "tax law"]})
    right = pd.DataFrame({"name": ["Acme", "Globex Corporation"], "id": [1, 2]})
    lazy_left = dd.from_pandas(left, npartitions=3)
    lazy = match_tables(lazy_left[lazy_left["name"] != "x"], right, "name", model=en)
    assert lazy["match_id"].compute().tolist() == [1, 2, pd.NA]


def test_what_needs_all_rows_is_refused():
    table = pd.DataFrame({"name": ["Acme"]})
    lazy = dd.from_pandas(table, npartitions=1)
    for options in ({"one_to_one": True}, {"labels": table}):
        with pytest.raises(ValueError, match="needs all the left rows at once"):
            match_tables(lazy, table, "name", **options)
    with pytest.raises(TypeError, match=r"`right` is a Dask DataFrame.*`right.compute\(\)`"):
        match_tables(table, lazy, "name")
    with pytest.raises(TypeError, match="duplicates may lie in any two partitions"):
        dedupe_table(lazy, "name")
