# Correlation: the request that got no answer, and the sensor that disagrees with its peers.
feeds:
  sensors:                    # five in each hall, and sensor-3 drifts
    source: demo:sensors
    key: sensor
    derive:
      off: peer_zscore(temp, hall)

  trusted:                    # the halls' temperatures, without the faulty sensor
    from: sensors
    key: hall
    where: abs(off) < 8
    keep: [temp]

  requests: {source: demo:requests, key: host}
  answers: {source: demo:answers, key: host}
  unanswered:
    join: [requests, answers]
    by: {id: request_id}
    within: 2s
    result: unmatched

alerts:
  faulty: {feed: sensors, when: abs(off) > 8, for: 2s}
  lost: {feed: unanswered, when: true, message: "{id} for {requests.path} got no answer in 2s"}
