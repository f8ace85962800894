# Joining: who kicked the ball? Two sensors' feeds, matched by time and a condition.
# The ball knows when it was kicked, and the players know where they are. Press f for each feed.
feeds:
  ball: {source: demo:ball, key: none}
  players: {source: demo:players, key: player}

  kicks:
    join: [ball, players]
    within: 100ms
    when: ball.acceleration > 55 and pow(ball.x - players.x, 2) + pow(ball.y - players.y, 2) < 1
    match: nearest
    key: players.player
    keep: [ball.acceleration, ball.x, ball.y]
    window: 1m

alerts:
  hard_kick:
    feed: kicks
    when: ball.acceleration > 125
    severity: info
    message: "{key} kicked at {ball.acceleration} m/s²"
