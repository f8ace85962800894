# Switching to detail: a cheap rule runs on every row, and a deep look only where it fires.
# Press 3 and Enter once pump-07 overheats.
feeds:
  pumps:
    source: demo:fleet
    watches: none

alerts:
  overheating:
    when: temp > 85
    clear: temp < 80
    severity: critical
    inspect:
      last: 3m                # add report: "out/{key}.html" for the whole profile,
                              # or give a source and a query instead
