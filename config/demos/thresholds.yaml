# Thresholds: a limit for each device, a wait before firing, and a lower level to clear.
# pump-07 overheats. Its limit is in the table, and the pumps that are not there have 85.
feeds:
  pumps:
    source: demo:fleet

tables:
  limits:
    source: demo:limits.csv   # a file of yours is read again when it changes
    key: device

alerts:
  overheating:
    when: temp > coalesce(limits[device].max_temp, 85)
    for: 3s
    clear: temp < 70
    severity: critical
    message: "{key} is at {temp:.1f}"
