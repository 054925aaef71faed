import pytest
from api.scenes import ROOT, group
from hypothesis import given, settings
from hypothesis import strategies as st

import hiedit
from hiedit.choice import FaceChoice, parse_box
from hiedit.edit import Edit

EDITOR = hiedit.Editor()
LOOK = "# Für Zoë\n[edits]\nSmiling = 0.5\nbig-nose = -1\n\n[face.2]\nsmiling = 0\neye_size = 0.25\n"


def recipe_from(tmp_path, content):
    path = tmp_path / "look.toml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return EDITOR.recipe(path)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_recipe_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    recipe = recipe_from(tmp_path, LOOK.replace("\n", newline).encode(encoding))
    assert recipe.edits_for(1) == (Edit("big_nose", -1), Edit("smiling", 0.5))
    assert recipe.edits_for(2) == (Edit("big_nose", -1), Edit("eye_size", 0.25), Edit("smiling", 0))


def test_more_edits_add_to_every_face_before_alpha(tmp_path):
    recipe = EDITOR.recipe(recipe_from(tmp_path, LOOK).plus([Edit("smiling", 0.5)]), alpha=2)
    assert [recipe.edits_for(number)[-1] for number in (1, 2)] == [Edit("smiling", 2), Edit("smiling", 1)]


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("[edits]\nsmilling = 1", r"\[edits\].*'smilling'.*smiling"),
        ("[face.2]\nbignose = 1", r"\[face.2\].*'bignose'.*big_nose"),
        ("[edit]\nsmiling = 1", "'edit'.*edits"),
        ("smiling = 1", r"smiling belongs under \[edits\]"),
        ("[edits]\nsmiling = '1'", "smiling must be a number"),
        ("[edits]\nsmiling = true", "smiling must be a number"),
        ("[edits]\nsmiling = nan", "smiling must be a number"),
        ("[edits]\nsmiling = 0,5", "line 2"),
        ("[edits]\nsmiling = 1\nSmiling = 2", "twice"),
        ("[face.0]\nsmiling = 1", "face.0"),
        ("[face]\nsmiling = 1", "face.smiling"),
        ("", "no edit"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(tmp_path, content, told):
    with pytest.raises(hiedit.UsageError, match=f"look.toml: .*{told}"):
        recipe_from(tmp_path, content)


def test_a_table_chooses_its_face(tmp_path):
    loaded = EDITOR.load(group())

    def edited(content, faces=None):
        return [
            face.index
            for face in loaded.apply(recipe_from(tmp_path, content), faces=faces).faces
            if face.edited
        ]

    assert edited("[face.3]\nnose_width = 1") == [3]
    assert edited("[edits]\nnose_width = 1\n[face.3]\nnose_width = 2") == [1, 2, 3]
    assert edited("[edits]\nnose_width = 1\n[face.3]\nnose_width = 2", faces=1) == [1]
    with pytest.raises(hiedit.NoFaceError, match="no face 7"):
        edited("[face.7]\nnose_width = 1")


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.toml")), ids=lambda path: path.name)
def test_the_shipped_recipes_are_gentle(path):
    assert all(0 < abs(edit.strength) < 1 for edit in EDITOR.recipe(path).shared)


@settings(derandomize=True, deadline=None)
@given(st.text("0123456789,.- nainfe²", max_size=14))
def test_any_text_is_a_choice_or_a_box_or_a_usage_error(text):
    for parse, is_sound in [
        (FaceChoice.parse, lambda one: min(one.numbers) >= 1),
        (parse_box, lambda one: one.area),
    ]:
        try:
            parsed = parse(text)
        except hiedit.UsageError:
            continue
        assert is_sound(parsed)
