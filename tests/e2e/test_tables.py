"""Reference data: look-ups, enrich and `in`. PostgreSQL is in tests/services."""
import json
import os
import random
import select
import sqlite3
import subprocess

import pytest

from driver import (PATIENCE, Follower, append, configure, feedtop, iso, rows_of, run, save, table,
                    until)

SITES = "device,site,max_temp\na,north,80\nb,south,90\n"
READINGS = [(0, "a", 85), (1, "b", 85), (2, "c", 85)]


def with_table(sites=None, alerts=None, **feed):
    sites = {"source": "sites.csv", "key": "device", **(sites or {})}
    return configure(feeds={"pumps": {"source": "feed.csv", "key": "device", **feed}},
                     tables={"sites": {name: value for name, value in sites.items() if value}},
                     **({"alerts": alerts} if alerts else {}))


def column(name, config, stdin=""):
    return [row["values"].get(name) for row in rows_of("pumps", config, stdin=stdin)]


def replace(text, name="sites.csv"):
    os.rename(save(text, "new"), name)


class Sampler(Follower):
    """Follows the feed, and adds rows to see what the table now says."""

    def __init__(self, config):
        super().__init__("-c", config, "--emit", "rows", stderr=subprocess.PIPE)
        self.time = 100

    def site(self, device="a"):
        self.time += 1
        append(table([(self.time, device, 1)], None))
        while (row := self.next())["time"] != iso(self.time):
            pass
        return row["values"].get("site")


@pytest.fixture(autouse=True)
def files(in_scratch_folder):
    save(table(READINGS))
    save(SITES, "sites.csv")


def test_enrich_and_the_look_up_agree_and_drop_no_row():
    config = with_table({"default": "Unknown"}, enrich=["sites"],
                        derive={"where": "sites[device].site", "most": "sites[device].max_temp"})
    assert column("site", config) == column("where", config) == ["north", "south", "Unknown"]
    assert column("max_temp", config) == column("most", config) == [80, 90, None]


def test_the_feeds_column_wins_a_clash_and_an_enriched_one_can_be_the_key():
    save("device,temp,site\na,1,north\nb,2,north\n", "sites.csv")
    rows = rows_of("pumps", with_table(enrich=["sites"], key="site"))
    assert [(row["key"], row["values"]["temp"]) for row in rows] == [
        ("north", 85), ("north", 85), ("(none)", 85)]


def test_thresholds_by_device_and_lists():
    config = with_table(alerts={"hot": {"when": "temp > sites[device].max_temp"},
                                "stranger": {"when": "device not in sites"}})
    assert [(alert["rule"], alert["key"]) for alert in run("-c", config, "--emit", "alerts")] == [
        ("hot", "a"), ("stranger", "c")]


def test_a_table_with_no_key_is_one_row():
    save("max_temp\n84\n", "sites.csv")
    assert column("over", with_table({"key": None}, derive={"over": "temp - sites.max_temp"})) == [
        1, 1, 1]


def test_keys_match_as_they_are_written_and_may_have_parts():
    save(table([(0, "007", 1), (1, "7", 2), (2, "7", 1)]))
    save("device,temp,site\n7,1,seven-one\n007,1,bond\n7,2,seven-two\n", "sites.csv")
    config = with_table({"key": ["device", "temp"]}, derive={"at": "sites[device, temp].site"})
    assert column("at", config) == ["bond", "seven-two", "seven-one"]


@pytest.mark.parametrize("text", ["", "device,site,max_temp\n"])
def test_an_empty_table_knows_no_key(text):
    save(text, "sites.csv")
    assert column("known", with_table(derive={"known": "device in sites"})) == [False] * 3


def test_a_row_is_looked_up_as_of_the_events_time():
    chance = random.Random(1)
    versions = [(f"d{chance.randrange(5)}", f"s{i}", since, chance.choice([None, since + 40]))
                for i, since in enumerate(chance.sample(range(1000), 60))]
    save("device,site,since,until\n" + "".join(
        f"{device},{site},{iso(since)},{iso(until) if until else ''}\n"
        for device, site, since, until in versions), "sites.csv")
    rows = [(t, f"d{chance.randrange(6)}", 0) for t in range(1100)]
    save(table(rows))
    assert column("site", with_table({"valid_from": "since", "valid_to": "until"},
                                     enrich=["sites"])) == [
        max(((since, site) for key, site, since, until in versions
             if key == device and since <= t < (until or 9999)), default=(0, None))[1]
        for t, device, _ in rows]


def test_a_table_from_a_feed_gives_the_row_in_force():
    save(table([(t, "a", t) for t in range(0, 9000, 100)], "time,device,target"), "targets.csv")
    save(table([(t, "a", 0) for t in range(9000)]))
    config = configure(
        feeds={"pumps": {"source": "feed.csv", "enrich": ["targets"]},
               "settings": {"source": "targets.csv"}},
        tables={"targets": {"from": "settings", "key": "device"}})
    assert column("target", config) == [t // 100 * 100 for t in range(9000)]


def test_a_changed_file_is_read_again_and_a_broken_one_is_not_used():
    with Sampler(with_table(enrich=["sites"])) as sampler:
        assert sampler.site() == "north"
        replace(SITES.replace("north", "east"))
        until(lambda: sampler.site() == "east")
        for broken, cause in [("device,site,max_temp\na,west,1,2,3\n", "5 cells"),
                              ("device,max_temp\na,1\n", 'no column "site"'), ("", "empty")]:
            replace(broken)
            assert select.select([sampler.process.stderr], [], [], PATIENCE)[0]
            notice = sampler.process.stderr.readline().decode()
            assert cause in notice and "stay in use" in notice
            assert sampler.site() == "east"
        replace(SITES)
        until(lambda: sampler.site() == "north")


@pytest.mark.parametrize("source", ["sites.fifo", "exec:cat sites.fifo"])
def test_a_table_that_is_slow_to_come_does_not_hold_up_a_live_feed(source):
    os.mkfifo("sites.fifo")
    with Sampler(with_table({"source": source}, derive={"site": "sites[device].site"})) as sampler:
        assert sampler.site() is None
        save(SITES, "sites.fifo")
        until(lambda: sampler.site() == "north")


def test_a_table_from_standard_input():
    assert column("site", with_table({"source": "-"}, enrich=["sites"]), SITES) == [
        "north", "south", None]


def make_database():
    database = sqlite3.connect("sites.db", isolation_level=None)
    database.execute("create table sites (device, site)")
    database.executemany("insert into sites values (?, ?)", [("a", 'n,"1"\n'), ("b", None)])
    return database


def test_sqlite_is_asked_again_and_never_written():
    database = make_database()
    sites = {"source": "sqlite:sites.db", "query": "select * from sites", "refresh": "100ms"}
    assert column("site", with_table(sites, enrich=["sites"])) == ['n,"1"\n', None, None]
    with Sampler(with_table(sites, enrich=["sites"])) as sampler:
        database.execute("update sites set site = 'east'")
        until(lambda: sampler.site("b") == "east")
    config = with_table({**sites, "query": "delete from sites returning *"}, enrich=["sites"])
    assert 'table "sites"' in feedtop("run", "-c", config, status=1).stderr
    assert database.execute("select count(*) from sites").fetchone() == (2,)


@pytest.mark.parametrize("sites, expression, status, message", [
    ({}, "site[device].site", 2, 'did you mean "sites"'),
    ({}, "sites[device].max_tmp", 2, 'did you mean "max_temp"'),
    ({}, "sites.site", 2, "sites["),
    ({"key": "devise"}, "device in sites", 2, 'did you mean "device"'),
    ({"source": "gone.csv"}, "device in sites", 1, "gone.csv"),
    ({"source": "sqlite:sites.db"}, "device in sites", 2, "a query"),
    ({"source": "sqlite:gone.db", "query": "select 1"}, "device in sites", 1, "gone.db"),
])
def test_a_wrong_table_is_named(sites, expression, status, message):
    config = with_table(sites, derive={"x": expression})
    assert message in feedtop("run", "-c", config, status=status).stderr
    assert not os.path.exists("gone.db")


def test_an_alert_carries_what_a_query_finds_for_its_key():
    make_database().execute("insert into sites values (?, 'quoted')", ["' or 1 --"])
    save(table([(0, "' or 1 --", 9), (1, "c", 9)]))
    inspect = {"source": "sqlite:sites.db",
               "query": "select site, :time as at from sites where device = :key"}
    config = configure(feeds={"pumps": {"source": "feed.csv", "key": "device"}},
                       alerts={"hot": {"when": "temp > 8", "inspect": inspect}})
    assert [alert["detail"] for alert in run("-c", config, "--emit", "alerts")] == [
        f"site=quoted, at={iso(0)}", "no rows"]


def test_an_alert_carries_the_deep_profile_of_its_keys_history():
    save(table([(t, key, 99 if (t, key) == (5000, "../a") else t % 10)
                for t in range(6000) for key in ("../a", "b")]))
    config = configure(feeds={"pumps": {"source": "feed.csv", "key": "device"}}, alerts={
        "hot": {"when": "temp > 50", "inspect": {"last": "1h", "report": "out/{key}.json"}}})
    firing, resolved = run("-c", config, "--emit", "alerts", "--watches", "none")
    assert firing["detail"].startswith("3,600 rows") and "detail" not in resolved
    assert os.listdir("out") == ["%2E.%2Fa.json"]
    report = json.dumps(json.load(open("out/%2E.%2Fa.json")))
    assert '"count": 3600' in report and '"max": 99' in report
