"""Tables and inspect on a real PostgreSQL, which is restarted in mid-run."""
import contextlib
import glob
import os
import select
import shutil
import signal
import subprocess
import tempfile

import pytest

from driver import (PATIENCE, Follower, append, configure, feedtop, iso, rows_of, run, save, table,
                    until)
from servers import free_port

PASSWORD = "s3cret-word"


class Server:
    def __init__(self, folder):
        self.programs, self.folder = max(glob.glob("/usr/lib/postgresql/*/bin")), folder
        self.port = free_port()
        self.url = f"postgres://feedtop:${{DB_PASSWORD}}@127.0.0.1:{self.port}/postgres"
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(folder, self.user)
        self.call("initdb", "--no-sync", "-U", "feedtop", "-A", "scram-sha-256", "-E", "UTF8",
                  "--pwfile", save(PASSWORD, f"{folder}/password"), "-D", "data")

    def call(self, program, *arguments):
        subprocess.run([f"{self.programs}/{program}", *arguments], user=self.user, cwd=self.folder,
                       env={"PGPASSWORD": PASSWORD}, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        self.call("pg_ctl", "start", "-D", "data", "-l", "log", "-o",
                  f"-F -h 127.0.0.1 -p {self.port} -k ''")

    def stop(self):
        self.call("pg_ctl", "stop", "-D", "data", "-m", "fast")

    def execute(self, sql):
        self.call("psql", "-h", "127.0.0.1", "-p", str(self.port), "-U", "feedtop", "postgres",
                  "-c", sql)


@pytest.fixture(scope="module")
def started():
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder)
        server.start()
        yield server
        with contextlib.suppress(subprocess.CalledProcessError):
            server.stop()


@pytest.fixture
def server(started, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", PASSWORD)
    save(table([(0, "a", 85), (10, "b", 85), (20, "a", 85)]))
    started.execute(f"""drop table if exists sites;
        create table sites (device text, site text, most numeric, is_open bool, since timestamptz);
        insert into sites values ('a', 'Zürich, "north"', 80.5, true, '{iso(0)}'),
                                 ('a', 'moved', null, false, '{iso(15)}')""")
    return started


def enriched(server, query="select * from sites", **keys):
    return configure(
        feeds={"pumps": {"source": "feed.csv", "key": "device", "enrich": ["sites"]}},
        tables={"sites": {"source": server.url, "query": query, "key": "device", **keys}})


def test_values_keep_their_types_and_their_times(server):
    assert [[row["values"][name] for name in ("site", "most", "is_open")]
            for row in rows_of("pumps", enriched(server, valid_from="since"))] == [
        ['Zürich, "north"', 80.5, True], [None, None, None], ["moved", None, False]]


def test_the_old_table_serves_while_the_server_restarts(server):
    times = iter(range(100, 1_000_000))

    def site():
        time = next(times)
        append(table([(time, "a", 1)], None))
        while (row := follower.next())["time"] != iso(time):
            pass
        return row["values"]["site"]

    with Follower("-c", enriched(server, refresh="100ms", valid_from="since"), "--emit", "rows",
                  stderr=subprocess.PIPE) as follower:
        until(lambda: site() == "moved")
        server.stop()
        assert select.select([follower.process.stderr], [], [], PATIENCE)[0]
        assert b"the rows from before stay in use" in follower.process.stderr.readline()
        assert site() == "moved"
        server.start()
        server.execute("update sites set site = 'after'")
        until(lambda: site() == "after")


def test_a_query_that_never_ends_holds_up_neither_the_rows_nor_the_exit(server):
    config = enriched(server, "select 'a' as device from pg_sleep(1000)")
    with Follower("-c", config, "--emit", "rows") as follower:
        assert follower.temps(3) == [85] * 3
        follower.process.send_signal(signal.SIGTERM)
        assert follower.process.wait(PATIENCE) == 0


@pytest.mark.parametrize("query, password, message", [
    ("select * from sites", "wrong-word", "authentication failed"),
    ("select * from site", PASSWORD, 'relation "site" does not exist'),
    ("delete from sites returning *", PASSWORD, "read-only"),
])
def test_a_refusal_is_named_without_the_password(server, query, password, message):
    errors = feedtop("run", "-c", enriched(server, query), status=1, DB_PASSWORD=password).stderr
    assert message in errors and password not in errors


def test_check_does_not_print_the_password(server):
    assert PASSWORD not in feedtop("check", "-c", enriched(server)).stdout


def details(server, query):
    config = configure(feeds={"pumps": {"source": "feed.csv", "key": "device"}}, alerts={
        "hot": {"when": "temp > 8", "inspect": {"source": server.url, "query": query}}})
    return [alert["detail"] for alert in run("-c", config, "--emit", "alerts")]


@pytest.mark.parametrize("written, text", [
    ("/* it's /* :key */ :time */ ''", ""), ("$$ :key' $$", " :key' "),
    ("$q$$$:key$q$", "$$:key"), (r"E'\' :key'''", "' :key'"), (r"'\'", "\\")])
def test_a_parameter_is_not_looked_for_in_a_string_or_a_comment(server, written, text):
    save(table([(20, "a", 9)]))
    assert details(server, f"select '<' || {written} || :key as x") == [f"x=<{text}a"]


def test_the_server_is_told_when_to_give_up(server):
    save(table([(20, "a", 9)]))
    query = "select setting::int between 1 and 61000 as ends from pg_settings where name = "
    assert details(server, query + "'statement_timeout'") == ["ends=true"]


def test_each_password_in_an_address_is_hidden():
    address = f"postgres://me:hunter1@127.0.0.1:{free_port()}/db?sslpassword=hunter2"
    config = configure(feeds={"pumps": {"source": save(table([(0, "a", 1)])), "enrich": "t"}},
                       tables={"t": {"source": address, "query": "select 1", "key": "device"}})
    errors = feedtop("run", "-c", config, status=1).stderr
    assert "127.0.0.1" in errors and "hunter" not in errors


def test_inspect_binds_the_key_and_the_time(server):
    save(table([(20, "a", 9), (21, "' or true --", 9)]))
    query = "select count(*)::int as moves from sites where device = :key and since <= :time"
    assert details(server, query) == ["moves=2", "moves=0"]
