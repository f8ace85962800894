# Sequences: a stolen card is tried with small payments first; and who has the ball.
feeds:
  payments: {source: demo:payments, key: card}
  fraud:
    from: payments
    sequence: small{2,} large
    steps:
      small: amount < 5
      large: amount > 100 * small.amount and amount > 500
    within: 1m
    derive:
      tried: sum(small.amount)

  ball: {source: demo:ball, key: none}
  players: {source: demo:players, key: player}
  kicks:
    join: [ball, players]
    within: 100ms
    when: ball.acceleration > 55 and pow(ball.x - players.x, 2) + pow(ball.y - players.y, 2) < 1
    match: nearest
    rename: {players.player: player}
    keep: [player]
  spells:                     # from a player's first kick until another player's
    from: kicks
    sequence: first more* (?=other)
    steps:
      first: true
      more: player == first.player
      other: player != first.player
  possession:
    from: spells
    key: first.player
    derive:
      held: other.time - first.time
    keep: [held]
    window: 5m

alerts:
  stolen_card:
    feed: fraud
    when: true
    severity: critical
    message: "{key}: {small.count} small payments, then {large.amount} at {large.shop}"
