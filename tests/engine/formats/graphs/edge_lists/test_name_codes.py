import numpy as np
import pytest

from treemrf.formats.graphs.edge_lists.name_codes import BLANK, NameCodes


@pytest.mark.parametrize("count", [2_000, 350_000])
def test_names_are_numbered_as_they_first_appear_even_after_a_start_of_integers(count):
    numbers = np.random.default_rng(0).integers(count // 2, size=count).tolist()
    given = [
        str(number) if at < 700 else f"é{number}" if number % 9 else "" for at, number in enumerate(numbers)
    ]
    coder = NameCodes()
    for start in range(0, count, 500):
        coder.add(given[start : start + 500])
    codes, names = coder.finish()
    assert list(names) == [name for name in dict.fromkeys(given) if name]
    assert ["" if code == BLANK else names[code] for code in codes.tolist()] == given
