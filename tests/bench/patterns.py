"""Enrichment, a join and a sequence, each with an hourly profile of its result, beside DuckDB."""
import importlib.util
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from runs import RUNS, count_output, generate, time_run

WITH_DUCKDB = """import duckdb, sys, time
start = time.perf_counter()
rows = sum(row[0] for row in duckdb.connect().execute(sys.argv[1]).fetchall())
print(time.perf_counter() - start, rows)"""


class Pattern(NamedTuple):
    name: str
    feeds_read: int
    config: str
    query: str


PATTERNS = [
    Pattern("enrich from a million rows", 1, """
feeds: {{result: {{source: {requests}, enrich: [users], key: region, keep: [amount, most],
                   window: 1h, watches: none}}}}
tables: {{users: {{source: {users}, key: user}}}}""", """
select count(*), avg(amount), avg(most) from read_csv('{requests}')
left join read_csv('{users}') using (user) group by region, epoch_ms(time) // 3600000"""),
    Pattern("join by id, within 1m", 2, """
feeds:
  a: {{source: {requests}, key: none}}
  b: {{source: {answers}, key: none}}
  result: {{join: [a, b], by: id, within: 1m, keep: [a.amount, b.seconds], window: 1h}}""", """
select count(*), avg(amount), avg(seconds) from read_csv('{requests}') a
join read_csv('{answers}') b on a.id = b.id and abs(epoch_ms(a.time) - epoch_ms(b.time)) <= 60000
group by epoch_ms(greatest(a.time, b.time)) // 3600000"""),
    Pattern("sequence warm+ hot", 1, """
feeds:
  pumps: {{source: {plant}}}
  result:
    from: pumps
    sequence: warm+ hot
    steps: {{warm: temp > 61 and temp <= 64, hot: temp > 64}}
    within: 10m
    keep: [hot.temp]
    window: 1h""", """
select count(*), avg(temp) from (
  select *, lag(temp) over (partition by device order by time) as before from read_csv('{plant}'))
where temp > 64 and before > 61 and before <= 64 group by device, epoch_ms(time) // 3600000"""),
]


def time_duckdb(query: str, expected_rows: int) -> float:
    seconds, rows = subprocess.check_output([sys.executable, "-c", WITH_DUCKDB, query]).split()[-2:]
    if int(rows) != expected_rows:
        sys.exit(f"DuckDB found {int(rows)} rows, and feedtop {expected_rows}: {query}")
    return float(seconds)


def time_patterns(build: Path) -> None:
    print(f"\n{'':28}{'rows':>10}{'feedtop':>9}{'peak MB':>9}{'M rows/s':>10}{'duckdb':>9}")
    for rows in (5_000_000, 500_000):
        recipes = {"users": "users 1000000 1 1",
                   **{kind: f"{kind} {rows} 1000 10" for kind in ("requests", "answers", "plant")}}
        paths = {kind: generate(build, recipe).resolve() for kind, recipe in recipes.items()}
        config = build / "feeds" / "config.yaml"
        for pattern in PATTERNS:
            config.write_text(pattern.config.format(**paths))
            own = time_run(build, "-c", str(config), "--feed", "result")
            _, found = count_output(build)
            read = rows * pattern.feeds_read
            print(f"{pattern.name:28}{read:10}{own.seconds:8.3f}s{own.megabytes:9.0f}"
                  f"{read / own.seconds / 1e6:10.1f}", end="", flush=True)
            query = pattern.query.format(**paths)
            print(f"{min(time_duckdb(query, found) for _ in range(RUNS)):8.3f}s"
                  if importlib.util.find_spec("duckdb") else "")
