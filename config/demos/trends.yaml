# Trends: a disk that will be full, and a peak in the load.
feeds:
  disks:
    source: demo:disks
    derive:
      in_a_minute: forecast(used, 15s, 1m)

alerts:
  filling:
    when: trend(used, 15s) == "rising" and time_until(used, 100, 15s) < 3m
    severity: critical
  load_peak:
    when: turn(load, 20s) == "peak" and max(load, 20s) > 4
    severity: info
