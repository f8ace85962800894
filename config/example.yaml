# The keys, with what they do. Only `source` is needed: the rest is inferred.
# Try it:  feedtop demo --raw > pumps.csv && feedtop -c config/example.yaml pumps.csv
feeds:
  pumps:
    source: pumps.csv        # relative to this file; a list is read in turn; ${VAR} reads the environment
    format: csv              # or columns, json, logfmt, access, syslog, lines and more; regex takes a `pattern`
    delimiter: ","
    decimal: "."
    encoding: utf-8
    header: 1                # its line number, or none
    types: {status: text}    # number, counter, text, bool or time
    missing: [-200]          # besides empty, NA, N/A, NaN and null
    time: time               # a column, a list of columns, or none
    time_format: iso         # iso, epoch, or a pattern such as "%d/%m/%Y %H:%M"
    zone: UTC                # for times with no offset, and for calendar windows
    key: device              # a column, a list of columns, or none
    dedupe: 100ms            # drops a row that repeats the device's last one
    where: status != "priming"
    derive:
      smooth: mean(temp, 10 rows)
    window: 1m               # or "100 rows", "1h every 5m", "session 5m", all
    align: 2025-01-01T00:00:00Z
    lateness: 2s             # how long live rows wait to be put in order
    watches: [silent, missing, stuck, unusual, schema, source]
    trending: [status]
    show: [rate, temp.mean, temp.p95, flow.missing, status]
    sort: -temp.p95

  minutes:                   # a row for each closed window and device
    from: pumps.windows
    keep: [rows, temp.mean]

alerts:
  overheating:
    feed: pumps              # optional when there is one feed
    when: smooth > 85 and status != "idle"
    for: 5s                  # or "3 rows"
    clear: temp < 80         # default: `when` is false
    severity: critical       # info, warning or critical
    message: "{key} is at {temp:.1f}"
    notify: [log]
  dry_running:
    feed: pumps
    when: flow < 2 and pressure > 108
    each: true               # an event for every matching row
    severity: info
  silent: {sensitivity: low} # tunes a built-in watch; `silent: off` turns it off

sinks:                       # also sqlite, smtp, webhook, slack, alertmanager and exec
  log:
    file: out/alerts.log
    line: "{time:%F %T} {state}: {message}"
