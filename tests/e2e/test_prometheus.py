"""Prometheus' text format, from pages, files and pipes."""
import pytest

from driver import START, Follower, feedtop, iso, run, save
from servers import Site

SCRAPE = r"""# HELP requests Those served, with a \\ and a # in the help.
# TYPE requests counter
requests{method="get",code="200"} 1027
requests{code="007", method="get",} 3e0
# TYPE errors_total counter
errors_total{code="200",method="get"} 2 # {trace_id="x"} 1
# TYPE temperature gauge
temperature -3.5
odd NaN
limit +Inf
file_bytes{path="C:\\DIR\\a,b",note="said \"no\"\n{x} #1",empty=""} 7
# TYPE wait_seconds histogram
wait_seconds_bucket{le="0.5"} 4
wait_seconds_bucket{le="+Inf"} 5
wait_seconds_sum 2.25
wait_seconds_count 5
# TYPE pause summary
pause{quantile="0.99"} 0.125
# EOF
"""
ROWS = {
    "code=200,method=get": {"code": "200", "method": "get", "requests": 1027, "errors_total": 2},
    "code=007,method=get": {"code": "007", "method": "get", "requests": 3},
    "(no labels)": {"temperature": -3.5, "wait_seconds_bucket.le_0.5": 4, "wait_seconds_sum": 2.25,
                    "wait_seconds_bucket.le_inf": 5, "wait_seconds_count": 5,
                    "pause.quantile_0.99": 0.125},
    r'note=said \"no\"\n{x} #1,path="C:\\DIR\\a,b"': {
        "path": r"C:\DIR\a,b", "note": 'said "no"\n{x} #1', "file_bytes": 7},
}


def by_key(rows):
    return {row["key"]: {name: value for name, value in row["values"].items()
                         if value is not None and name != "_labels"} for row in rows}


def test_each_set_of_labels_is_a_row_wherever_it_is_read_from():
    with Site(SCRAPE) as site:
        assert by_key(run("--emit", "rows", site.url)) == ROWS
    for ending in ("\r\n", "\r"):
        assert by_key(run("--emit", "rows", save(SCRAPE.replace("\n", ending)))) == ROWS
    assert by_key(run("--emit", "rows", stdin=SCRAPE)) == ROWS


def test_nan_is_missing_and_infinity_is_invalid():
    text = "# TYPE x gauge\n" + "".join(f"x {value}\n" for value in ("+Inf", "NaN", "-Inf", 1, 3))
    [window] = run("--emit", "windows", save(text))
    assert [window["columns"]["x"][name] for name in ("count", "missing", "invalid", "mean")] == [
        2, 1, 2, 2]


@pytest.mark.parametrize("scale", [1000, 1])
def test_samples_have_their_own_times_and_a_counter_may_restart(scale):
    lines = [f"# TYPE {name} {kind}\n" + "".join(
        f"{name} {value} {(START + at) * scale}\n" for at, value in [(0, 100), (10, 150), (20, 30)])
        for name, kind in [("sent", "counter"), ("level", "gauge")]]
    rows = run("--emit", "rows", "--derive", "a=rate(sent, 2 rows)", "--derive",
               "b=rate(level, 2 rows)", save("".join(lines)))
    assert [(row["time"], row["values"]["a"], row["values"]["b"]) for row in rows] == [
        (iso(0), None, None), (iso(10), 5, 5), (iso(20), 3, -12)]


def test_a_line_that_is_no_sample_is_rejected():
    done = feedtop("run", "--format", "prometheus", "--strict", stdin='up 1\nup{a="1} 2\nup one\n',
                   status=3)
    assert done.stderr.count("not a Prometheus sample") == 2


def test_an_exporter_is_polled_unasked_and_may_gain_metrics():
    scrapes = "up 1\n", 'up 0\nnew_total{id="007"} 5\n'
    with Site(*scrapes, kind="text/plain; version=0.0.4") as site, \
            Follower("--emit", "rows", f"{site.url}/metrics") as follower:
        assert [by_key([follower.next()]) for _ in range(3)] == [
            {"(no labels)": {"up": 1}}, {"(no labels)": {"up": 0}},
            {"id=007": {"id": "007", "new_total": 5}}]
