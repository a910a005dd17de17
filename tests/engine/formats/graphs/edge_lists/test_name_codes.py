import numpy as np
import pytest

from treemrf import InputError
from treemrf.formats.graphs.edge_lists import name_codes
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


@pytest.mark.parametrize("prefix", ["", "v"])
def test_too_many_vertices_are_refused_soon_after_the_limit_is_passed(prefix, monkeypatch):
    monkeypatch.setattr(name_codes, "MAX_VERTICES", 1000)
    coder = NameCodes()
    for vertex in range(999):
        coder.add([f"{prefix}{vertex}", f"{prefix}{vertex + 1}"])
    with pytest.raises(InputError, match="vertices is past the limit of 1,000"):
        for vertex in range(999, 1260):
            coder.add([f"{prefix}{vertex}", f"{prefix}{vertex + 1}"])
