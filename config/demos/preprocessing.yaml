# Preprocessing: clean, convert, filter and split rows as they come.
# The stations report in Fahrenheit, write -200 for no reading, and send some rows twice.
feeds:
  weather:
    source: demo:stations
    missing: [-200]
    rename: {"Temp (F)": fahrenheit}
    key: station
    dedupe: 200ms
    where: station != "test-bench"
    derive:
      celsius: round((fahrenheit - 32) / 1.8, 1)
      smooth: mean(celsius, 5s)
    keep: [celsius, smooth, humidity, remark]

  tags:                       # a row for each hashtag in a remark
    from: weather
    explode: {tag: 'extract_all(remark, "#\w+")'}
    key: tag
    keep: [celsius]
