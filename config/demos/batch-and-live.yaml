# Batch and live: one query reads the history and then follows the live feed.
# The two overlap by twenty seconds, and no row is counted twice.
feeds:
  meters:
    source: [demo:meter-history, demo:meters]
    key: meter
    window: 1m
    derive:
      usual: mean(kw, 10m)    # right from the first live row, thanks to the history

alerts:
  surge:
    when: kw > usual + 4
    clear: kw < usual + 2
