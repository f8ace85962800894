"""Listeners, web pages and polled commands."""
import json
import os
import signal
import socket
import subprocess
import threading
import time
from datetime import datetime
from pathlib import Path

import pytest

from driver import FEEDTOP, Follower, Terminal, configure, feedtop, iso, run, save, table, until
from servers import Site, certificate, free_port


def connect(port):
    client = socket.socket()
    until(lambda: client.connect_ex(("127.0.0.1", port)) == 0)
    return client


def cells(follower, count, *names):
    rows = [follower.next()["values"] for _ in range(count)]
    return [tuple(row.get(name) for name in names) for row in rows]


def is_now(text):
    return abs(datetime.fromisoformat(text).timestamp() - time.time()) < 600


def sending(*texts):
    return lambda handler: handler.wfile.write("".join(texts).encode())


def test_the_lines_of_several_clients_never_mix():
    port = free_port()
    with Follower("--emit", "rows", f"tcp://:{port}") as follower, \
            connect(port) as first, connect(port) as second:
        first.sendall(b'{"device": "a", "temp": 12')
        second.sendall(b'{"device": "b", "temp": 1}\n{\n  "device": "b",\n')
        assert cells(follower, 1, "device", "temp") == [("b", 1)]
        first.sendall(b"3.5}\n")
        assert cells(follower, 1, "device", "temp") == [("a", 123.5)]
        second.sendall(b'  "temp": 2\n}\n{"device": "b", "temp": 3}')
        second.close()
        assert follower.temps(2) == [2, 3]


def test_each_client_keeps_its_own_header():
    port = free_port()
    with Follower("--emit", "rows", f"tcp://{port}") as follower, \
            connect(port) as first, connect(port) as second:
        for client, text, expected in [(first, "device,temp,rpm\na,1,100\n", ("a", 1, 100)),
                                       (second, "rpm,device,temp\n200,b,2\n", ("b", 2, 200)),
                                       (first, "a,3,300\n", ("a", 3, 300)),
                                       (second, "400,b,4\n", ("b", 4, 400))]:
            client.sendall(text.encode())
            assert cells(follower, 1, "device", "temp", "rpm") == [expected]


def test_a_client_that_sends_no_text_or_no_newline_ends_nothing():
    port = free_port()
    with Follower("--emit", "rows,summary", f"tcp://:{port}") as follower, connect(port) as client:
        client.sendall(b"\x16\x03\x01\x00\x00\x00\n" + b"x" * 3_000_000 + b'\n{"temp": 1}\n')
        assert follower.temps(1) == [1]
        assert follower.stop()[-1]["rejected"] == 2


def test_a_flood_from_a_client_is_held_back_and_not_lost():
    port = free_port()
    with Follower("--emit", "windows", "--window", "300000 rows", f"tcp://:{port}") as follower, \
            connect(port) as client:
        client.sendall(b"".join(b'{"temp": %d}\n' % number for number in range(300001)))
        assert follower.next()["columns"]["temp"]["sum"] == sum(range(300000))


def test_a_listener_is_on_loopback_and_has_its_port_to_itself():
    port = free_port()
    with Follower(f"tcp://:{port}"), connect(port):
        assert f"0100007F:{port:04X} 00000000:0000" in Path("/proc/net/tcp").read_text()
        assert "in use" in feedtop("run", f"tcp://:{port}", status=1).stderr
    assert "expected a port" in feedtop("run", "udp://", status=2).stderr


@pytest.mark.parametrize("written, flags, is_own", [
    ("2023-11-14T22:00:00", [], False),
    ("2023-11-14T22:00:00", ["--time", "time"], True),
    ("2023-11-14T23:00:00+01:00", [], True),
    (1699999200, [], True),
])
def test_datagrams_are_timed_by_arrival_unless_their_time_is_beyond_doubt(written, flags, is_own):
    port = free_port()
    with Follower("--emit", "rows", f"udp://:{port}", *flags) as follower, \
            socket.socket(type=socket.SOCK_DGRAM) as sender:
        datagram = json.dumps({"time": written, "temp": 1}, indent=1).encode()
        until(lambda: sender.sendto(datagram, ("127.0.0.1", port)) and follower.has_printed())
        stamp = follower.next()["time"]
    assert stamp == iso(0) if is_own else is_now(stamp)


def test_each_datagram_is_a_row_or_is_counted_as_dropped():
    port, padded = free_port(), json.dumps({"temp": 1, "pad": "x" * 50_000}).encode()
    with open("errors", "w") as errors, socket.socket(type=socket.SOCK_DGRAM) as sender, \
            Follower("--emit", "summary", f"udp://:{port}", "--rejects", "rejects",
                     stderr=errors) as follower:
        until(lambda: f"0100007F:{port:04X}" in Path("/proc/net/udp").read_text())
        follower.process.send_signal(signal.SIGSTOP)
        os.waitpid(follower.process.pid, os.WUNTRACED)
        for _ in range(1000):
            sender.sendto(padded, ("127.0.0.1", port))
        [dropped] = [int(line.split()[-1]) for line in Path("/proc/net/udp").open()
                     if f"0100007F:{port:04X}" in line]
        follower.process.send_signal(signal.SIGCONT)
        until(lambda: Path("rejects").exists()
              and Path("rejects").read_text().count("dropped a datagram") == dropped)
        [summary] = follower.stop()
    assert dropped > 0 and (summary["rows"], summary["rejected"]) == (1000 - dropped, dropped)
    assert f"the system has dropped {dropped}" in Path("errors").read_text()


def test_a_page_is_read_once_as_a_file_would_be():
    text = table([(at, "a", at) for at in range(30)]).rstrip()
    with Site(text) as site:
        assert run(f"{site.url}/data/feed.csv?day=1") == run(save(text))
        with Follower("--emit", "rows", site.url) as follower:
            assert follower.temps(30) == list(range(30))
            assert follower.process.wait(30) == 0
    assert len(site.requests) == 2


@pytest.mark.parametrize("document", [
    lambda temp: json.dumps([{"name": "a", "temp": temp}, {"name": "b", "temp": -temp}], indent=2),
    lambda temp: f"name,temp\na,{temp}\nb,{-temp}",
])
def test_each_polled_reply_is_a_whole_document(document):
    with Site(document(1), 503, document(2)) as site, open("errors", "w") as errors, \
            Follower("--emit", "rows", "--poll", "400ms", site.url, stderr=errors) as follower:
        rows = [follower.next() for _ in range(4)]
    assert [(row["key"], row["values"]["temp"]) for row in rows] == [
        ("a", 1), ("b", -1), ("a", 2), ("b", -2)]
    assert rows[0]["time"] == rows[1]["time"] != rows[2]["time"] and is_now(rows[0]["time"])
    assert "answered 503" in Path("errors").read_text()


def test_a_stream_that_drops_is_taken_up_again_with_no_half_line():
    with Site(sending("device,temp\na,1\na,2"), sending("device,temp\na,3\n")) as site, \
            Follower("--emit", "rows", site.url) as follower:
        assert follower.temps(2) == [1, 3]
        assert follower.process.wait(30) == 0 and follower.stop() == []


def test_a_download_that_was_cut_off_goes_on_where_it_stopped():
    text = table([(at, "a", at) for at in range(1000)])
    with Site(sending(text[:9000]), sending(text)) as site, \
            Follower("--emit", "rows", site.url) as follower:
        assert follower.temps(1000) == list(range(1000))


def test_server_sent_events_are_messages():
    events = ': hello\n\nevent: reading\ndata: {"temp":\ndata: 1}\n\n'
    events += 'id: 2\r\ndata:{"temp": 2}\r\n\r\n'
    with Site(sending(events), kind="text/event-stream") as site:
        assert [row["values"] for row in run("--emit", "rows", site.url)] == [
            {"temp": 1}, {"temp": 2}]


def test_events_go_on_from_the_last_whole_one():
    replies = 'id: 7\ndata: {"temp": 1}\n\nid: 8\ndata: {"te', 'data: {"temp": 2}\n\n'
    with Site(*map(sending, replies), kind="text/event-stream") as site, \
            Follower("--emit", "rows", site.url) as follower:
        assert follower.temps(2) == [1, 2]
    assert [headers["Last-Event-ID"] for _, headers in site.requests[:2]] == [None, "7"]


def test_a_header_may_be_empty():
    with Site("temp\n1\n") as site:
        run("-c", configure(feeds={"page": {"source": site.url, "headers": {"X-Flag": ""}}}))
    assert site.requests[0][1]["X-Flag"] == ""


def test_a_ca_takes_the_place_of_the_systems_certificates():
    """The system's folder is replaced for this one process, in a mount namespace of its own."""
    (server, key), (other, _) = certificate("server"), certificate("other")
    os.mkdir("system")
    save(Path(server).read_text(), "system/ca-certificates.crt")
    subprocess.run(["openssl", "rehash", "system"], check=True)
    inside = ["unshare", "-rm", "sh", "-c", 'mount --bind system /etc/ssl/certs && exec "$@"', "sh"]
    if subprocess.run([*inside, "true"]).returncode:
        pytest.skip("there are no mount namespaces here")
    with Site("temp\n1\n", tls=(server, key)) as site:
        statuses = [subprocess.run([*inside, FEEDTOP, "run", site.url, *flags], env={}).returncode
                    for flags in ([], ["--ca", server], ["--ca", other])]
    assert statuses == [0, 0, 1]


def test_a_page_that_is_down_shows_why_and_comes_back():
    port = free_port()
    address = f"http://me:hunter22@127.0.0.1:{port}/x?token=opensesame"
    with Terminal(address, "--poll", "50ms") as terminal:
        terminal.shows("▲ down", "Connection refused")
        terminal.press("8", "${HTTP_PASSWORD}", "down: Connection refused")
        with Site('{"temp": 1}', port=port) as site:
            terminal.shows("● live")
        assert site.requests[0][0] == "/x?token=opensesame"
        assert site.requests[0][1]["Authorization"] == "Basic bWU6aHVudGVyMjI="
        assert b"hunter22" not in terminal.sent and b"opensesame" not in terminal.sent


def test_a_server_that_never_answers_does_not_hold_up_quitting():
    asked, done = threading.Event(), threading.Event()
    with Site(lambda _: asked.set() or done.wait()) as site, Follower(site.url) as follower:
        until(asked.is_set)
        assert follower.stop() == []
        done.set()


def test_a_page_that_is_refused_fails_a_run():
    with Site(401) as site:
        assert "401, refusing the login" in feedtop("run", site.url, status=1).stderr


def test_check_prints_a_config_that_works_once_its_secrets_are_set():
    with Site('{"temp": 1}') as site:
        config = configure(feeds={"api": {
            "source": f"{site.url}/?units=metric&api_key=opensesame", "poll": "30s", "user": "me",
            "password": "hunter22", "headers": {"X-Token": "swordfish"}}})
        printed = feedtop("check", "-c", config)
        shown = printed.stdout + printed.stderr + feedtop("check", "--graph", "-c", config).stdout
        assert not any(secret in shown for secret in ("opensesame", "hunter22", "swordfish"))
        assert "window: 5m" in printed.stdout
        again = feedtop("check", "-c", save(printed.stdout, "again.yaml"),
                        HTTP_API_KEY="opensesame", API_PASSWORD="hunter22",
                        API_X_TOKEN="swordfish")
    assert again.stdout == printed.stdout
    assert {(path, headers["X-Token"], headers["Authorization"]) for path, headers in site.requests
            } == {("/?units=metric&api_key=opensesame", "swordfish", "Basic bWU6aHVudGVyMjI=")}


def test_a_table_may_come_from_a_page():
    with Site('[{"device": "a", "site": "north"}, {"device": "b", "site": "south"}]') as site:
        config = configure(
            feeds={"pumps": {"source": save(table([(0, "b", 1), (1, "a", 2)])), "enrich": "sites"}},
            tables={"sites": {"source": site.url, "key": "device", "headers": {"X-Key": "k"}}})
        assert [row["values"]["site"] for row in run("-c", config, "--emit", "rows")] == [
            "south", "north"]
    assert site.requests[0][1]["X-Key"] == "k"


def test_a_polled_command_runs_again_and_a_failed_run_gives_no_rows():
    script = 'echo >> runs; n=$(wc -l < runs); printf "temp\\n$n"; [ $n != 2 ] || ! echo oops >&2'
    with open("errors", "w") as errors, Follower(
            "--emit", "rows", "--poll", "20ms", f"exec:{script}", stderr=errors) as follower:
        assert follower.temps(3) == [1, 3, 4]
    assert "exited with status 1: oops" in Path("errors").read_text()
    assert "can be polled" in feedtop("run", "--poll", "1s", save("a\n1\n"), status=2).stderr
