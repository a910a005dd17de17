import math
from pathlib import Path

import openpyxl
import pytest

import treemrf

# wet copies rain, and day is independent of both.
ROWS = [["rain", "wet", "day"], *[[rain, rain, day] for day in ("mon", "tue") for rain in ("no", "yes")] * 25]


@pytest.fixture(autouse=True)
def table(folder):
    Path("rows.csv").write_text("".join(",".join(row) + "\n" for row in ROWS))


def pairs(outcome):
    return [{row["source"], row["target"]} for row in outcome.rows]


def test_the_edge_that_pays_is_found(run):
    assert pairs(run("learn rows.csv")) == [{"rain", "wet"}]
    assert len(run("learn rows.csv --spanning").rows) == 2
    assert pairs(run("learn rows.csv --column wet=aside")) == []
    assert run("learn rows.csv --chow-liu").numbers("strength") == pytest.approx([math.log(2), 0])


def test_the_curves_have_a_row_for_each_round(run):
    outcome = run("learn rows.csv --curves --test rows.csv")
    assert outcome.numbers("round") == list(range(100))
    for curve in ("loss", "test_loss"):
        assert outcome.numbers(curve)[::99] == pytest.approx([math.log(8), math.log(4)], abs=0.05)
    assert run("learn rows.csv --summary").numbers("total_loss") == pytest.approx(
        [sum(outcome.numbers("loss"))]
    )
    assert run("learn rows.csv --curves --chow-liu --test-share 0.2").rows[80]["chow_liu_test_loss"]


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("--perturbation 30 --seed 3 --redraw", {"perturbation": 30, "seed": 3, "redraw": True}),
        ("--pseudocount 2 --window 9", {"pseudocount": 2, "window": 9}),
        ("--worst-case --spanning", {"worst_case": True, "spanning": True}),
    ],
)
def test_the_settings_reach_the_learner(run, options, settings):
    expected = treemrf.learn(treemrf.read_table("rows.csv"), **settings).loss.tolist()
    assert run("learn rows.csv --curves", options).numbers("loss") == expected
    assert run("learn rows.csv --curves").numbers("loss") != expected


def test_the_saved_model_predicts_from_smoothed_counts(run):
    assert run("learn rows.csv --pseudocount 1 --save-model learned.bif").rows
    assert run("predict learned.bif", stdin="rain,yes\nwet,\n").numbers("P(yes)") == pytest.approx(
        [0.5, 51 / 52]
    )


@pytest.mark.parametrize("sheet", ["2", "2024"])
def test_a_sheet_is_chosen_by_its_name_or_its_number(run, sheet):
    book = openpyxl.Workbook()
    for own, header in ((book.active, ["a", "b", "c"]), (book.create_sheet("2024"), ROWS[0])):
        for row in (header, *ROWS[1:]):
            own.append(row)
    book.save("book.xlsx")
    outcome = run("learn book.xlsx --test book.xlsx --sheet", sheet, "--test-sheet", sheet)
    assert pairs(outcome) == [{"rain", "wet"}] and "100 test rows" in outcome.err


def test_a_network_is_no_table_but_rows_can_be_drawn_from_it(run):
    assert "--sample" in run("learn garden.bif").refusal
    assert sorted(map(sorted, pairs(run("learn garden.bif --sample 2000")))) == [
        ["puddle", "wet"],
        ["rain", "wet"],
    ]


def test_chow_liu_gives_the_published_likelihood(run, data_dir):
    train, test = data_dir / "density/nltcs.train.data.gz", data_dir / "density/nltcs.test.data"
    outcome = run("learn --chow-liu --pseudocount 1 --summary", train, "--test", test)
    assert outcome.numbers("test_loss") == pytest.approx([6.759045], abs=1e-3)


@pytest.mark.parametrize("learner", ["fpl", "average", "mixture"])
def test_each_learner_gives_its_edges_curves_and_summary(run, learner):
    table = treemrf.read_table("rows.csv")
    expected, command = (
        treemrf.learn(table, test=table, learner=learner),
        f"learn rows.csv --learner {learner}",
    )
    assert pairs(run(command))[0] == {"rain", "wet"}
    assert run(command, "--curves").numbers("loss") == pytest.approx(expected.loss.tolist())
    assert run(command, "--summary").numbers("regret") == pytest.approx([expected.regret[-1]])


def test_the_averages_edges_have_probabilities(run):
    certain, *doubtful = run("learn rows.csv --learner average").numbers("probability")
    assert certain == pytest.approx(1) and max(doubtful) < 0.2


def test_the_misleading_example_defeats_the_leader_but_not_the_perturbed_one(run):
    def regret(options):
        return run("learn --example misleading --summary", options).numbers("regret")[0]

    assert regret("--perturbation 0") > 300 and regret("--seed 0") < 50


def test_the_command_can_undo_what_the_reader_decided(run, tmp_path):
    (tmp_path / "n.csv").write_text("a,b,Freq\n1,x,40\n2,x,1\n3,x,1\n-9,y,40\n")
    assert pairs(run(f"learn {tmp_path / 'n.csv'}")) == []
    undone = f"learn {tmp_path / 'n.csv'} --column a=answers:-9 --column a=name:c"
    assert pairs(run(undone)) == [{"b", "c"}]
    assert "weights that are not used" in run(f"{undone} --weights none").err


@pytest.mark.parametrize("options", ["", "--chow-liu"])
def test_survey_weights_count_in_learning_and_in_the_test_loss(run, options):
    # Half the rows agree, but they carry a tenth of the weight.
    rows = [f"{a},{b},{0.2 if a == b else 1.8}\n" for a in "xy" for b in "xy"] * 250
    Path("survey.csv").write_text("a,b,pweight\n" + "".join(rows))
    entropy = math.log(2) - 0.1 * math.log(0.1) - 0.9 * math.log(0.9)
    outcome = run("learn survey.csv --test survey.csv --summary", options)
    assert outcome.numbers("test_loss") == pytest.approx([entropy], abs=0.03)
