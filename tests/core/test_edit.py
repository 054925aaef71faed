import pytest

from hiedit.edit import Edit, resolve
from hiedit.errors import UsageError

NAMES = ("big_nose", "smiling")


@pytest.mark.parametrize("text", ["big_nose", "Big_Nose", "big-nose", " big nose =1.0"])
def test_spellings_of_one_edit(text):
    assert resolve([Edit.parse(text)], NAMES) == (Edit("big_nose", 1),)


def test_repeats_add_up_before_alpha():
    assert resolve([Edit("smiling", 1), Edit("smiling", -0.5)], NAMES, alpha=3) == (Edit("smiling", 1.5),)


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(UsageError, match="did you mean smiling"):
        resolve([Edit("smile")], NAMES)


@pytest.mark.parametrize(
    ("text", "alpha"),
    [("smiling=nan", 1), ("smiling=inf", 0), ("smiling=2", 2), ("smiling=-3.01", 1), ("smiling=", 1)],
)
def test_a_strength_must_be_a_number_within_range(text, alpha):
    with pytest.raises(UsageError, match="strength"):
        resolve([Edit.parse(text)], NAMES, alpha)
