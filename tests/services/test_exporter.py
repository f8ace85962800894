"""Prometheus' node exporter, and a web server with TLS."""
import re
import urllib.request
from pathlib import Path

import pytest

from driver import Terminal, feedtop, run, save
from servers import Site, certificate, daemon, free_port


@pytest.fixture
def metrics():
    port = free_port()
    with daemon(port, "prometheus-node-exporter", f"--web.listen-address=127.0.0.1:{port}",
                "--log.level=error", "--no-collector.systemd"):
        yield f"http://127.0.0.1:{port}/metrics"


def test_every_sample_of_a_scrape_is_in_a_row(metrics):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    text = opener.open(metrics).read().decode()
    values = sorted(float(line.split()[-1]) for line in text.splitlines() if line[0] != "#")
    *rows, summary = run("--emit", "rows,summary", save(text))
    assert summary["rejected"] == 0
    assert sorted(value for row in rows for value in row["values"].values()
                  if isinstance(value, (int, float))) == pytest.approx(values)


def test_its_figures_are_the_kernels(metrics):
    rows = {row["key"]: row["values"] for row in run("--emit", "rows", metrics)}
    kilobytes = int(re.search(r"MemTotal: +(\d+)", Path("/proc/meminfo").read_text())[1])
    assert rows["(no labels)"]["node_memory_MemTotal_bytes"] == 1024 * kilobytes
    assert rows["cpu=0,mode=idle"]["node_cpu_seconds_total"] > 0


def test_the_dashboard_needs_no_flags(metrics):
    with Terminal(metrics) as terminal:
        terminal.shows("● live", "format: prometheus", "node_cpu_seconds_total", "cpu=0,mode=idle")
        terminal.press("q")
        terminal.ends(0)


def test_a_web_servers_certificate_is_verified():
    files = certificate()
    with Site("temp\n1\n", tls=files) as site:
        assert "certificate" in feedtop("run", site.url, status=1).stderr
        assert run("--emit", "rows", "--ca", files[0], site.url)[0]["values"] == {"temp": 1}
