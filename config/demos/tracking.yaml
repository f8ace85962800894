# Tracking: speed, standing still, a route and a geofence. Press 7 for the map.
# van-2 strays, van-4 stalls and van-5 speeds.
feeds:
  vans:
    source: demo:vans
    derive:
      kmh: 3.6 * speed(lat, lon)
      off_route: distance_to(lat, lon, route)
      in_depot: inside(lat, lon, depot)

shapes:
  route: demo:route.geojson
  depot: demo:depot.geojson

alerts:
  speeding: {when: kmh > 60, for: 3s}
  strayed: {when: off_route > 100}
  stalled:
    when: moved(lat, lon, 10s) < 10 and not in_depot
    for: 10s
    severity: critical
