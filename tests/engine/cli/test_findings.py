from html.parser import HTMLParser
from pathlib import Path

import pytest

import treemrf

HOSTILE = "<script>alert(1)</script>"


@pytest.fixture(autouse=True)
def table(folder):
    rows = [
        f"{sky},{grass},{day}"
        for day in ("mon", "tue")
        for sky, grass in (("rain", HOSTILE), ("sun", "=dry"))
    ]
    Path("rows.csv").write_text("\n".join(["sky,<b>grass,day", *rows * 25, "rain,,mon\n"]))


def test_the_command_gives_the_links_of_analyse_and_saves_their_forest(run):
    outcome, links = (
        run("learn rows.csv --save-model a.uai"),
        treemrf.analyse(treemrf.read_table("rows.csv")).links,
    )
    assert [(row["source"], row["target"], row["rows"]) for row in outcome.rows] == [
        ("sky", "<b>grass", "100")
    ]
    assert outcome.numbers("probability") == links["probability"].tolist()
    assert treemrf.read_model("a.uai").edges.tolist() == [[0, 1]]
    assert run("learn rows.csv --forbid sky <b>grass").rows == []
    assert len(run("learn rows.csv --require sky day").rows) == 2
    assert list(run("learn rows.csv --learner fpl").rows[0]) == ["source", "target", "strength"]


def test_a_target_is_scored_and_predicted_in_another_file(run):
    assert run("learn rows.csv --target sky").numbers("accuracy")[0] > 0.99
    assert sum(run("learn rows.csv --target sky --show confusion").numbers("rows")) == 101
    Path("new.csv").write_text(f"who,<b>grass,day\nann,=dry,mon\nbob,{HOSTILE},tue\n")
    rows = run("learn rows.csv --target sky --predict new.csv").rows
    assert [(row["who"], row["predicted"]) for row in rows] == [("ann", "sun"), ("bob", "rain")]


def test_a_file_to_predict_is_not_said_to_lack_the_target(run):
    Path("new.csv").write_text("<b>grass\n=dry\n")
    assert (
        "Left blank 1 column that it lacks: “day”."
        in run("learn rows.csv --target sky --predict new.csv").err
    )


def test_a_report_lists_numbered_questions_by_what_tells_them_apart(run):
    stem = "To what extent do you agree with this statement: "
    Path("asked.csv").write_text(f"Q1. {stem}Tea is good,Q2. {stem}Gin is dear\n" + "1,1\n2,2\n" * 30)
    assert run("learn asked.csv --report a.html").rows
    assert "<td>Q2. Gin is dear</td>" in Path("a.html").read_text(encoding="utf-8")


def test_each_part_can_be_shown(run):
    assert run("learn rows.csv --what-if sky=sun").numbers("rows")[0] == 50
    assert run("learn rows.csv --show blanks").rows[0]["answer"] == HOSTILE
    assert run("learn rows.csv --show groups --groups 1").numbers("group_rows") == [101]
    rows = run("learn rows.csv --show rows").rows
    assert len(rows) == 101 and rows[1]["<b>grass"] == "'=dry" and rows[100]["<b>grass (filled)"] == HOSTILE


def test_the_report_needs_no_other_file_and_keeps_users_text_as_text(run):
    assert run("learn rows.csv --target <b>grass --groups 2 --report a.html").status == 0
    tags, attributes, texts, parser = set(), set(), [], HTMLParser()
    parser.handle_starttag = lambda tag, pairs: (tags.add(tag), attributes.update(dict(pairs)))
    parser.handle_data = texts.append
    parser.feed(Path("a.html").read_text("utf-8"))
    assert "svg" in tags and "script" not in tags and attributes.isdisjoint({"src", "href"})
    assert {HOSTILE, "<b>grass", "Links are not causes. ", "Predicting: <b>grass", "Groups"} <= set(texts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--predict rows.csv", "--target"),
        ("--target skys", "Did you mean “sky”"),
        ("--what-if sky=snow", "no answer “snow”"),
        ("--target sky --curves", "Leave one out"),
        ("--report rows.csv", "is an input too"),
    ],
)
def test_a_wrong_option_is_named(run, options, message):
    assert message in run("learn rows.csv", options).refusal
