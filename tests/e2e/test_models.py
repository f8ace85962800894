"""Models on a feed's columns, and control. PMML itself is tested in tests/unit/model."""
import csv
import sys
from pathlib import Path

import pytest

from driver import START, Follower, configure, feedtop, rows_of, run, save, shared, table, until

LINE = """<PMML version="4.4" xmlns="http://www.dmg.org/PMML-4_4"><DataDictionary>
<DataField name="temp" optype="continuous" dataType="double"/>
<DataField name="y" optype="continuous" dataType="double"/></DataDictionary>
<RegressionModel functionName="regression"><MiningSchema><MiningField name="temp"/>
<MiningField name="y" usageType="target"/></MiningSchema><RegressionTable intercept="1">
<NumericPredictor name="temp" coefficient="2"/></RegressionTable></RegressionModel></PMML>"""


def scored(model, source, **derive):
    return configure(feeds={"rows": {"source": source, "key": "none", "derive": derive}},
                     models={"model": model})


def test_each_model_from_r_gives_its_answers_row_for_row():
    folder = Path(shared("data/pmml/rattle"))
    models = sorted((folder / "pmml").iterdir())
    assert len(models) == 20
    for model in models:
        [data] = [name for name in ("Audit", "Auto", "Iris", "Versicolor") if name in model.stem]
        answers = list(csv.DictReader((folder / "csv" / f"{model.stem}.csv").open()))
        [predicted] = [name for name in answers[0] if "predict" in name.lower()]
        chances = {name: f'probability(model, "{name.removeprefix("Probability_")}")'
                   for name in answers[0] if name.startswith("Probability_")}
        config = scored(str(model), str(folder / "csv" / f"{data}.csv"),
                        **{predicted: "predict(model)"}, **chances)
        for row, answer in zip(rows_of("rows", config), answers, strict=True):
            for name in (predicted, *chances):
                value = row["values"][name]
                assert value == (answer[name] if isinstance(value, str)
                                 else pytest.approx(float(answer[name]), rel=1e-9, abs=1e-9)), model


def test_the_pima_models_from_other_exporters_score_every_row():
    folder = Path(shared("data/pmml/sklearn-pmml-model"))
    models = [*folder.glob("*pima*.pmml"), *folder.glob("linear-model-*.pmml")]
    # Some were trained on a column for each age group.
    groups = {f"age({age},{age + 10}]": f'if(age == "({age},{age + 10}]", 1, 0)'
              for age in range(20, 70, 10)}
    assert len(models) == 12
    for model in models:
        config = scored(str(model), str(folder / "categorical-test.csv"), **groups,
                        guess="predict(model)")
        guesses = [row["values"]["guess"] for row in rows_of("rows", config)]
        assert None not in guesses and len(set(guesses)) > 1, model


def test_a_missing_input_gives_a_missing_score_and_a_missing_column_is_named():
    model = save(LINE, "line.pmml")
    config = scored(model, save(table([(0, "a", 3), (1, "a", "")])), y="predict(model)")
    assert [row["values"]["y"] for row in rows_of("rows", config)] == [7, None]
    save(table([(0, "a", 3)], "time,device,heat"))
    assert 'reads the column "temp"' in feedtop("run", "-c", config, status=2).stderr
    save(LINE.replace("RegressionModel", "NeuralNetwork"), model)
    assert "NeuralNetwork" in feedtop("run", "-c", config, status=2).stderr


def controlled(expression, temps):
    path = save(table([(2 * i, "a", temp) for i, temp in enumerate(temps)]))
    return [row["values"]["power"] for row in run("--emit", "rows", "--derive",
                                                  f"power={expression}", path)]


def test_pid_adds_its_three_terms():
    # Errors of 4, 3 and 1, two seconds apart: 2e + 0.5 * (0, 6, 8) - 4 * (0, 0.5, 1).
    assert controlled("pid(temp, 20, 2, 0.5, 4, -100, 100)", [16, 17, 19]) == [8, 7, 2]


def test_pid_leaves_its_limit_as_soon_as_the_error_turns():
    powers = controlled("pid(temp, 20, 1, 1, 0, 0, 50)", [10] * 100 + [21, "", 21])
    assert powers[:4] == [10, 30, 50, 50] and powers[99:] == [50, 37, None, 33]


def test_a_loop_through_a_program_settles_on_its_target():
    """Each command moves a room on by ten seconds, and writes its next reading."""
    save(f"time,temp\n{START},10\n")
    save("import sys\ntime, temp = map(float, open('feed.csv').readlines()[-1].split(','))\n"
         "temp += 0.1 * float(sys.argv[1]) - 0.3 * (temp - 5)\n"
         "open('feed.csv', 'a').write(f'{time + 10:.0f},{temp:.3f}\\n')\n", "room.py")
    config = configure(
        feeds={"room": {"source": "feed.csv", "sinks": ["heater"],
                        "derive": {"power": "pid(temp, 21, 3, 0.2, 0, 0, 100)"}}},
        sinks={"heater": {"exec": [sys.executable, "-S", "room.py", "{power}"]}})
    with Follower("-c", config, "--emit", "summary") as follower:
        follower.has_opened("feed.csv")
        with open("feed.csv", "a") as feed:
            feed.write(f"{START + 10},10\n")
        until(lambda: len(open("feed.csv").readlines()) > 30)
    assert float(open("feed.csv").readlines()[29].split(",")[1]) == pytest.approx(21, abs=0.05)
