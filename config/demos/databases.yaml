# Databases: enrich rows from a query, and check them against a block list.
feeds:
  payments:
    source: demo:payments
    enrich: [shops]
    key: trade

tables:
  shops:
    source: "sqlite::memory:" # or sqlite:shops.db, or postgres://host/name
    query: >-
      select column1 as shop, column2 as trade, column3 as usual_most from (values
      ('grocer', 'food', 300), ('cafe', 'food', 300), ('fuel', 'travel', 300),
      ('books', 'retail', 300), ('jeweller', 'retail', 1000))
    refresh: 5m
    key: shop
    default: unknown          # the pharmacy and the games shop are not there

  blocked:
    source: demo:blocked.csv
    key: card

alerts:
  blocked_card: {when: card in blocked, each: true, message: "{card} paid {amount} at {shop}"}
  large: {when: amount > usual_most, each: true, severity: critical}
