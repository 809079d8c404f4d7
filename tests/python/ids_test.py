"""One value is one id, whatever container and dtype hold it."""

import datetime
import unittest
from decimal import Decimal
from importlib.util import find_spec

import gtm
import numpy as np
import pandas as pd
from scipy import sparse
from support import Case

HAS_ARROW = find_spec("pyarrow") is not None
DAYS = [datetime.date(2001, 9, 11), datetime.date(2020, 1, 1)]
TWO_TABLES = """plate Id
data first(id: Id)
data second(id: Id)
p ~ Dirichlet(Id, 1)
for n in first { observe n.id ~ Categorical(p) }
for n in second { observe n.id ~ Categorical(p) }"""


def list_containers(values):
    """The values of a Series with other dtypes."""
    containers = [values, values.astype("category"), values.astype(object)]
    containers.append(pd.Series(list(values.to_numpy()), dtype=object))
    if HAS_ARROW:
        import pyarrow as pa

        array = pa.array(values)
        for each in (array, array.dictionary_encode()):
            containers.append(pd.Series(pd.arrays.ArrowExtensionArray(each)))
    return containers


class IdTest(Case):
    def fit_ids(self, first, second):
        data = {"first": first.to_frame("id"), "second": second.to_frame("id")}
        return self.fit(TWO_TABLES, data).estimates["p"]["Id"].tolist()

    def assert_same_ids(self, reference, *others):
        for values in (reference, *others):
            for index, container in enumerate(list_containers(values)):
                with self.subTest(dtype=values.dtype, container=index):
                    self.assertEqual(len(self.fit_ids(reference, container)), len(reference))

    def test_numbers(self):
        self.assert_same_ids(pd.Series([7.0, 0.0001, 1e16, -0.0, 1e-20]))
        integers = pd.Series([7, 10**16])
        self.assert_same_ids(integers, integers.astype(float), integers.map(Decimal))
        self.assert_same_ids(pd.Series([7, 0.5], dtype="float32"), pd.Series([Decimal("0.50")]))

    def test_dates_and_timestamps(self):
        times = pd.Series(pd.to_datetime([*DAYS, datetime.datetime(2020, 1, 1, 8, 30, 0, 500_000)]))
        self.assert_same_ids(times, pd.Series(DAYS), times[:2].astype("datetime64[s]"))
        self.assertEqual(self.fit_ids(pd.Series(DAYS), times), times.tolist())

    def test_time_zones_and_durations(self):
        times = pd.Series(pd.to_datetime(DAYS)).dt.tz_localize("Asia/Tokyo")
        self.assert_same_ids(times, times.dt.tz_convert("America/St_Johns"))
        tokens = pd.DataFrame({"doc": times, "word": "a"})
        local_day = self.topics(tokens, where=["doc=2020-01-01"]).latents["z"]["doc"]
        self.assertEqual(local_day.tolist(), ["2020-01-01 00:00:00+09:00"])
        durations = pd.Series(pd.to_timedelta([1, 90], unit="min"))
        self.assert_same_ids(
            durations, pd.Series(durations.to_numpy("m8[s]").tolist(), dtype=object)
        )

    def test_different_values_stay_apart(self):
        times = pd.Series(
            pd.to_datetime(["2020-01-01 00:00:00.000000001", "2020-01-01 00:00:10.0"])
        )
        self.assertEqual(len(self.fit_ids(pd.Series(DAYS), times)), 4)
        self.assertEqual(len(self.fit_ids(pd.Series([2**53 + 1]), pd.Series([2**53]))), 2)

    def assert_merges_after_load(self, ids):
        tokens = pd.DataFrame({"doc": ids, "word": "a"})
        latents = gtm.load(self.topics(tokens).save("run", force=True).path).latents["z"]
        self.assertEqual(latents["doc"].tolist(), ids.tolist())
        self.assertEqual(len(tokens.merge(latents, on="doc")), len(ids))

    def test_dates_come_back_as_given(self):
        self.assert_merges_after_load(pd.Series([*DAYS, datetime.date(1066, 10, 14)]))
        self.assert_merges_after_load(pd.Series(DAYS, dtype="category"))

    @unittest.skipUnless(HAS_ARROW, "scripts/test-python --newest installs pyarrow")
    def test_arrow_dates_and_timestamps_come_back_as_given(self):
        self.assert_merges_after_load(pd.Series(DAYS, dtype="date32[pyarrow]"))
        times = pd.Series(pd.to_datetime(["2001-09-11 08:30", "2020-01-01 00:00"]))
        self.assert_merges_after_load(times.astype("timestamp[ms][pyarrow]"))

    def test_keys_headings_tokens_and_options(self):
        for ids, equal_ids in (
            ([7, 8], [7.0, 8.0]),
            (DAYS, list(pd.to_datetime(DAYS))),
            ([(1, "a"), (2, "b")], [(np.int64(1), np.str_("a")), (2.0, "b")]),
        ):
            run = self.topics(dict(zip(ids, (["a"], ["b"]), strict=True)))
            for documents in (
                dict(zip(equal_ids, (["a"], ["b"]), strict=True)),
                gtm.Matrix(sparse.csr_array(np.eye(2)), equal_ids, ["a", "b"]),
            ):
                with self.subTest(ids=ids, source=type(documents)):
                    prediction = run.predict({"tokens": documents}, quiet=True)
                    self.assertEqual(list(prediction.estimates), [])
        run = self.topics([[7, 8, 7]])
        wide = pd.DataFrame([[1, 1]], pd.Index(["x"], name="doc"), [7.0, 8.0])
        for source in ({"data": {"tokens": [[7.0]]}}, {"wide": {"tokens": wide}}):
            self.assertEqual(run.score(**source, quiet=True)["skipped"].tolist(), [0])
        self.topics(wide={"tokens": wide}, wide_from={"tokens": 7.0})

    def test_compare_joins_equal_ids(self):
        run = self.fit("unigrams", {"tokens": {7: ["a"], 8: ["b"], 9: ["b"]}}, set={"K": 2})
        known = pd.DataFrame({"Doc": [9.0, 7.0], "topic": ["x", "y"]})
        for other in (known, known.set_index("Doc"), known.set_index("Doc")["topic"]):
            self.assertEqual(run.compare(other)["items"].tolist(), [2])
