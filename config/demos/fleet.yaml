# Fifty simulated pumps, with no config but one rule.
# Within 20 seconds one overheats, one falls silent, one loses its flow sensor,
# one's pressure gauge freezes, and the status "fault" starts to trend.
# The time, key, types and window are inferred, and the watches need no config.
feeds:
  pumps:
    source: demo:fleet

alerts:
  overheating:
    when: temp > 85
    clear: temp < 80
    severity: critical
