"""What rules, window functions, steps and sinks add to the plain profile."""
from pathlib import Path

from runs import PLAIN, generate, time_feedtop

TEN_RULES = """
alerts:
  hot: {when: temp > 72}
  low_flow: {when: flow < 4.5 and rpm > 1400}
  tripped: {when: status == "fault" and volts < 195}
  strained: {when: pressure / flow > 22.5}
  sagging: {when: volts < 220, for: 1m}
  jump: {when: abs(change(pressure)) > 25}
  no_reading: {when: streak(missing(temp)) >= 4}
  warm: {when: "mean(temp, 5m) > 64"}
  surge: {when: "max(rpm, 10 rows) > 1700"}
  outlier: {when: "abs(zscore(flow, 100 rows)) > 5"}
"""
FUNCTIONS = ["mean(temp", "max(temp", "sd(temp", "slope(temp", "distinct(temp", "dgim(temp > 61",
             "quantile(temp, 0.95"]
ROWS = 2_000_000


def time_uses(build: Path) -> None:
    path = generate(build, PLAIN)
    config = path.with_name("config.yaml")
    config.write_text(TEN_RULES)
    plain = time_feedtop(build, path).seconds
    print(f"\n{'on the plain CSV':38}{'feedtop':>9}{'peak MB':>9}  times the plain profile")
    for name, flags in [
        ("ten rules", ["-c", str(config)]),
        ("where and derive", ["--where", "status != 'idle'", "--derive", "load=rpm * flow"]),
        ("dedupe", ["--dedupe", "2s"]),
        ("window of 1h every 15m", ["--window", "1h every 15m"]),
        ("peer_zscore among 1,000", ["--alert", "peer_zscore(temp) > 6"]),
        ("--since 1h", ["--since", "1h"]),
    ]:
        timing = time_feedtop(build, path, *flags)
        print(f"{name:38}{timing.seconds:8.3f}s{timing.megabytes:9.0f}"
              f"{timing.seconds / plain:8.2f}", flush=True)


def time_sinks(build: Path) -> None:
    path = generate(build, f"plant {ROWS} 2 1")
    config = path.with_name("config.yaml")
    print(f"\n{'every row to a sink':38}million rows a second")
    for kind, name in (("file", "rows.csv"), ("file", "rows.jsonl"), ("sqlite", "rows.db")):
        config.write_text(f"feeds: {{f: {{sinks: [s]}}}}\nsinks: {{s: {{{kind}: {name}}}}}\n")
        seconds = time_feedtop(build, path, "-c", str(config)).seconds
        path.with_name(name).unlink()
        print(f"{name:38}{ROWS / seconds / 1e6:8.2f}", flush=True)


def time_functions(build: Path) -> None:
    path = generate(build, f"plant {ROWS} 2 1")
    flags = ["--threads", "1", "--emit", "alerts", "--watches", "none"]
    plain = time_feedtop(build, path, *flags).seconds
    windows = ["10 rows", "100000 rows", "10s", "100000s"]
    print(f"\n{'ns a row, on one thread':26}" + "".join(f"{window:>13}" for window in windows))
    for call in FUNCTIONS:
        times = [time_feedtop(build, path, *flags, "--derive", f"x={call}, {window})").seconds
                 for window in windows]
        print(f"{call + ', W)':26}"
              + "".join(f"{(seconds - plain) / ROWS * 1e9:13.0f}" for seconds in times), flush=True)


def time_rules(build: Path) -> None:
    time_uses(build)
    time_functions(build)
    time_sinks(build)
