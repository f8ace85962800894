# Online control: a PID controller keeps a room at 21 °C, even when its window opens.
# The simulated heater really follows `power`: change the gains at the : line and see.
feeds:
  room:
    source: demo:room
    key: none
    window: 10s
    derive:
      power: pid(temp, 21, 40, 6, 10, 0, 100)
      ahead: forecast(temp, 3s, 5s)
    watches: none

alerts:
  getting_cold:
    when: ahead < 20 and temp > 20 and trend(temp, 3s) == "falling"
    clear: temp > 20.9
    severity: info

# For a real heater, give the feed `sinks: [heater]`, and add:
# sinks:
#   heater: {exec: [./set-power, "{power}"], latest: 1s}
