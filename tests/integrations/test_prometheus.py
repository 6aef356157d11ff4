import math
import threading
from datetime import date

import pytest

import fivesums as fs
from integrations.loopback import scrape

prometheus_client = pytest.importorskip("prometheus_client")
from fivesums.integrations.prometheus import Collector  # noqa: E402

X, Y = [1, 2, 3, 5], [2.1, 3.9, 6.3, 9.7]


@pytest.fixture
def serve():
    """Registers a collector with a real server, and returns the call that scrapes it."""
    registry = prometheus_client.CollectorRegistry()
    server, thread = prometheus_client.start_http_server(0, "127.0.0.1", registry)

    def register(*arguments, **options):
        registry.register(Collector(*arguments, **options))
        return lambda: scrape(server.server_port)

    yield register
    server.shutdown()
    server.server_close()
    thread.join()


def test_a_scrape_shows_the_chosen_fields_as_they_are_now(serve):
    pump = fs.FiveSums()
    scraped = serve(pump, "pump", ["n", "slope", "skipped"])
    assert scraped()["pump_n",] == 0
    assert math.isnan(scraped()["pump_slope",])
    pump.update_many([*X, None], [*Y, 1])
    assert scraped() == {("pump_n",): 4, ("pump_slope",): pump.fit().slope, ("pump_skipped",): 1}


def test_infinities_survive(serve):
    assert serve(fs.FiveSums.of(X, X), "a", "tvalue")() == {("a_tvalue",): math.inf}


def test_keys_stay_text(serve):
    keys = [
        'a"} 1\nfake_metric{b="',
        "back\\slash\\n",
        "größe 🌡",
        "",
        " ",
        "# HELP",
        "{x}",
        "a,b=c",
    ]
    devices = fs.Keyed(fs.Summary())
    devices.update_many(keys, range(len(keys)))
    expected = {("t_mean", ("device", key)): i for i, key in enumerate(keys)}
    assert serve(devices, "t", "mean", labels="device")() == expected


def test_keys_that_read_alike_stay_apart(serve):
    keys = ["7", 7, b"7", None, "", date(2024, 1, 2), "\udc80", "\\udc80", b"\xff", 8]
    devices = fs.Keyed(fs.Summary())
    devices.update_many(keys, range(len(keys)))
    scraped = serve(devices, "t", "mean")()
    assert sorted(scraped.values()) == list(range(len(keys)))
    assert scraped["t_mean", ("key", "7")] == 0
    assert scraped["t_mean", ("key", "7"), ("key_repr", "7")] == 1
    assert scraped["t_mean", ("key", "2024-01-02")] == 5
    assert scraped["t_mean", ("key", "8")] == 9


def test_a_tuple_fills_several_labels_and_a_removed_key_leaves(serve):
    devices = fs.Keyed(fs.Sliding(fs.Summary(), 10))
    devices.update_many([("north", 1), ("north", 1), "spare"], [100, 50, 0], [1.0, 2.0, 3.0])
    scraped = serve(devices, "t", ["mean", "late"], labels=["site", "unit"])
    assert scraped()["t_mean", ("site", "spare"), ("unit", "")] == 3
    devices.expire(before=10)
    labels = ("site", "north"), ("unit", "1")
    assert scraped() == {("t_mean", *labels): 1, ("t_late", *labels): 1}


def test_fields_may_be_nested_intervals_or_terms(serve):
    pair, curve = fs.FiveSums.of(X, Y), fs.Polynomial.of(X, Y, degree=2)
    serve(pair, "a", ["trend.slope", "limits"], read=fs.FiveSums.agreement)
    serve(pair, "b", "at 10", read=lambda acc: {"at 10": acc.fit().predict(10)})
    assert serve(curve, "c", "coefficients")() == {
        ("a_trend_slope",): pair.agreement().trend.slope,
        ("a_limits", ("bound", "low")): pair.agreement().limits().low,
        ("a_limits", ("bound", "high")): pair.agreement().limits().high,
        ("b_at_10",): pair.fit().predict(10),
        **{("c_coefficients", ("term", k)): v for k, v in curve.fit().coefficients.items()},
    }


def test_one_unreadable_key_hides_no_other(serve):
    devices = fs.Keyed(fs.CrossSums(["a", "b", "y"]))
    devices.update_many(["sound"] * 4, {"a": X, "b": [0, 1, 0, 1], "y": Y})
    devices.update_many(["collinear"] * 4, {"a": X, "b": X, "y": Y})
    scraped = serve(devices, "m", ["n", "rsquared"], read=lambda acc: acc.regress("y"))()
    assert scraped["m_rsquared", ("key", "sound")] == devices["sound"].regress("y").rsquared
    assert math.isnan(scraped["m_rsquared", ("key", "collinear")])
    assert scraped["m_n", ("key", "collinear")] == 4


def test_a_scrape_is_of_one_moment(serve):
    devices = fs.Keyed(fs.Summary())
    devices.update_many(range(50), [2] * 50)
    scraped = serve(devices, "t", ["n", "sum"])
    done = threading.Event()

    def feed():
        while not done.is_set():
            devices.update_many(range(50), [2] * 50)

    feeder = threading.Thread(target=feed)
    feeder.start()
    try:
        for _ in range(5):
            n, total = sorted(set(scraped().values()))
            assert total == 2 * n
    finally:
        done.set()
        feeder.join()


@pytest.mark.parametrize(
    ("message", "arguments", "options"),
    [
        ("no field 'slop', only n, df, slope", (fs.Keyed(fs.FiveSums()), "a", "slop"), {}),
        ("no field 'predict'", (fs.FiveSums(), "a", "predict"), {}),
        ("not a number", (fs.FiveSums(), "a", "trend"), {"read": fs.FiveSums.agreement}),
        ("no Prometheus name", (fs.Summary(), "a b", "mean"), {}),
        ("no Prometheus name", (fs.Summary(), "a", "mean"), {"labels": "__name__"}),
        ("labels must differ", (fs.Summary(), "a", "mean"), {"labels": ["k", "k"]}),
        ("would both be a_b_c", (fs.Summary(), "a", ["b.c", "b_c"]), {}),
        ("fields must be", (fs.Summary(), "a", []), {}),
        ("read=", (fs.CrossSums(["x", "y"]), "a", "rsquared"), {}),
        ("an accumulator or a stream", (fs.Summary().describe(), "a", "mean"), {}),
    ],
)
def test_mistakes_fail_before_any_scrape(message, arguments, options):
    with pytest.raises(fs.InputError, match=message):
        Collector(*arguments, **options)
