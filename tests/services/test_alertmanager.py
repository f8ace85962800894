"""Debian's Prometheus Alertmanager."""
import json
import urllib.request

import pytest

from driver import Follower, append, feedtop, iso, save, table, until
from servers import daemon, free_port


@pytest.fixture
def url():
    port = free_port()
    # With so short a timeout, only an alert that gives its own end is ever seen firing.
    save("global: {resolve_timeout: 1ms}\n"
         "route: {receiver: nobody}\nreceivers: [{name: nobody}]\n", "alertmanager.yml")
    with daemon(port, "prometheus-alertmanager", "--config.file=alertmanager.yml",
                "--storage.path=data", f"--web.listen-address=127.0.0.1:{port}",
                "--cluster.listen-address="):
        save("feeds:\n  pumps: {source: feed.csv, key: device}\n"
             "alerts:\n  hot: {when: temp > 8, severity: critical, notify: [am]}\n"
             "  missing: {notify: [am]}\n"
             f"sinks:\n  am: {{alertmanager: 'http://127.0.0.1:{port}'}}\n", "config.yaml")
        yield f"http://127.0.0.1:{port}/api/v2/alerts"


def firing(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
        return {alert["labels"].get("key"): alert for alert in json.load(reply)}


def test_alerts_fire_and_resolve(url):
    save(table([(0, '"a ""b"" \\ ü"', 9), (1, "c", 9), (2, "gone", 9), (3, "gone", 1)]))
    with Follower("-c", "config.yaml") as follower:
        until(lambda: len(firing(url)) == 2)
        alert = firing(url)['a "b" \\ ü']
        assert alert["labels"].items() >= {"alertname": "hot", "severity": "critical"}.items()
        assert (alert["annotations"], alert["startsAt"][:19]) == (
            {"summary": "temp 9 > 8"}, iso(0)[:19])
        append(table([(4, "c", 1)], None))
        until(lambda: "c" not in firing(url))
        follower.stop()


def test_a_storm_and_a_clock_that_is_ahead(url):
    ahead = 40 * 365 * 86400
    save(table([(ahead + t, f"p{i}", 9 if t == 0 or i < 300 else 1)
                for t in (0, 1) for i in range(500)]))
    feedtop("run", "-c", "config.yaml")
    assert set(firing(url)) == {f"p{i}" for i in range(300)}


def test_a_watch_names_its_column(url):
    save(table([(t, "a", 1 if t < 20 else "") for t in range(30)]))
    feedtop("run", "-c", "config.yaml")
    assert firing(url)["a"]["labels"]["column"] == "temp"
