# Counting with windows: sliding by time, sliding by rows, and the windows as a feed.
# web-3 starts to fail.
feeds:
  answers:
    source: demo:answers
    key: host
    window: 10s
    derive:
      failed: status >= 500
      per_second: count(true, 5s) / 5
      slow_end: quantile(ms, 0.95, 100 rows)
    keep: [ms, failed, per_second, slow_end]

  totals:                     # a row for each host and closed window
    from: answers.windows
    keep: [rows, failed.mean, ms.p95]

alerts:
  failing:
    feed: answers
    when: mean(failed, 10s) > 0.2 and count(true, 10s) > 20
    clear: mean(failed, 10s) < 0.05
