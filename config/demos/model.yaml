# Using a model: a logistic regression, as PMML, scores each pump's risk of failure.
feeds:
  pumps:
    source: demo:fleet
    derive:
      risk: probability(failure, "fails")
      verdict: predict(failure)
    show: [risk.max, temp, pressure, flow]
    watches: none

models:
  failure: demo:failure.pmml  # export yours from R, scikit-learn or KNIME

alerts:
  at_risk:
    when: risk > 0.9
    clear: risk < 0.5
    message: "{key} has a risk of {risk:.2f}"
