"""Computes hourly profiles with a peer: peer.py duckdb|polars FILE. Prints the seconds it took.

The time leaves out starting Python and importing the peer, and nothing is printed for a window.
"""
import sys
import time
from typing import Callable

TELEMETRY = ["co", "humidity", "lpg", "smoke", "temp"]
PLANT = ["temp", "pressure", "flow", "rpm", "volts"]


def with_duckdb(path: str, has_epochs: bool, is_json: bool) -> Callable[[], int]:
    import duckdb

    time_column = "time::timestamp" if is_json else "time"
    hour = "floor(ts / 3600)" if has_epochs else f"epoch_ms({time_column}) // 3600000"
    figures = ", ".join(
        f"{function}({column})"
        for column in (TELEMETRY if has_epochs else PLANT)
        for function in ("count", "min", "max", "avg", "stddev_samp")
    )
    rows = "read_json(?)" if is_json else "read_csv(?)"
    query = f"create table w as select device, {hour}, {figures} from {rows} group by all"
    return lambda: int(duckdb.connect().execute(query, [path]).fetchall()[0][0])


def with_polars(path: str, has_epochs: bool, is_json: bool) -> Callable[[], int]:
    import polars as pl

    hour = (pl.col("ts") / 3600).floor() if has_epochs else pl.col("time").dt.truncate("1h")
    figures = [
        getattr(pl.col(column), function)().alias(f"{column}.{function}")
        for column in (TELEMETRY if has_epochs else PLANT)
        for function in ("count", "min", "max", "mean", "std")
    ]
    if is_json:
        rows = pl.scan_ndjson(path).with_columns(pl.col("time").str.to_datetime("%FT%T%.fZ"))
    else:
        rows = pl.scan_csv(path, try_parse_dates=not has_epochs)
    return lambda: len(rows.group_by("device", hour).agg(figures).collect(engine="streaming"))


def main() -> None:
    peer, path = sys.argv[1:]
    with open(path) as feed:
        first = feed.readline()
    prepare = {"duckdb": with_duckdb, "polars": with_polars}[peer]
    profile = prepare(path, first.startswith("ts,"), first.startswith("{"))
    start = time.perf_counter()
    windows = profile()
    print(time.perf_counter() - start, windows)


if __name__ == "__main__":
    main()
