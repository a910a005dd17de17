"""What holds of every learner, and how they compare."""

import numpy as np
import pytest

from tests.engine.learning.transcription import all_rows, random_rows
from treemrf import Table, learn, read_table
from treemrf.learning import AverageRun

LEARNERS = ["fpl", "average", "mixture"]


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("seen", [0, 1, 24])
def test_a_learner_plays_a_distribution_that_has_not_seen_the_row(learner, seen):
    codes, states = random_rows(0, 24, (2, 3), 0.1)[:seen], [range(2), range(3)]
    tables = [Table(np.vstack([codes, row]), states=states) for row in all_rows((2, 3))]
    runs = [learn(table, test=table.take(slice(seen, None)), learner=learner) for table in tables]
    assert sum(np.exp(-run.loss[-1]) for run in runs) == pytest.approx(1)
    assert [run.test_loss[-1] for run in runs] == pytest.approx([run.loss[-1] for run in runs])


def test_the_mixture_beats_every_forest_on_rows_from_hidden_groups_and_not_on_noise():
    generator = np.random.default_rng(0)
    chances = generator.choice([0.15, 0.85], (4, 12))[generator.integers(4, size=1500)]
    codes = (generator.random(chances.shape) < chances).astype(int)
    run, fpl = learn(codes, learner="mixture"), learn(codes)
    assert run.regret[-1] < -200 and run.groups >= 4
    np.testing.assert_allclose(run.loss.cumsum() - run.regret, fpl.loss.cumsum() - fpl.regret)
    assert learn(generator.integers(2, size=(500, 12)), learner="mixture").regret[-1] > 0


@pytest.mark.parametrize("name", ["nltcs", "plants", "dna", "nips"])
def test_the_average_has_under_60_percent_of_fpls_regret(data_dir, name):
    table = read_table(next((data_dir / "density").glob(f"{name}.train.*")))
    assert AverageRun(table, points=2).compute().regret[-1] < 0.6 * learn(table).regret[-1]


@pytest.mark.parametrize("name", ["thanksgiving.csv.gz", "StarWars_cp1252.csv.gz"])
def test_the_mixture_has_less_regret_than_fpl_on_a_short_survey(data_dir, name):
    table = read_table(data_dir / "tables" / name).shuffled(1)
    assert learn(table, learner="mixture").regret[-1] < learn(table).regret[-1]
