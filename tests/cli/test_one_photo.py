import json
import shutil
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from api.scenes import ROOT, portrait, write

import hiedit as api
from hiedit.nets.models import shipped_folder


def test_apply_writes_beside_the_photo_what_the_api_gives(hiedit):
    ran = hiedit("apply photo.jpg --attr big_nose --alpha 1.5")
    assert (ran.code, ran.out, ran.err) == (0, b"photo_edited.jpg\n", "")
    assert Path("photo_edited.jpg").read_bytes() == api.apply("photo.jpg", "big_nose=1.5").to_bytes()


@pytest.mark.parametrize(
    ("options", "path", "format"),
    [
        ("-o out.TIF", "out.TIF", "TIFF"),
        ("-o out/", "out/photo.jpg", "JPEG"),
        ("--format png", "photo_edited.png", "PNG"),
        ("--format webp -o out", "out", "WEBP"),
    ],
)
def test_the_name_and_format_of_the_output(hiedit, options, path, format):
    assert hiedit(f"apply photo.jpg -a nose_width {options}").out.decode() == f"{path}\n"
    with PIL.Image.open(path) as image:
        assert image.format == format


def test_quality_strip_and_notes_reach_the_encoder(hiedit):
    exif = PIL.Image.Exif()
    exif[0x013B] = "the artist"
    PIL.Image.fromarray(portrait()).save("signed.jpg", exif=exif, quality=95)
    hiedit("apply signed.jpg -a nose_width -o kept.jpg")
    hiedit("apply signed.jpg -a nose_width -o small.jpg --quality 30 --strip")
    kept, small = Path("kept.jpg").read_bytes(), Path("small.jpg").read_bytes()
    assert (b"the artist" in kept, b"the artist" in small) == (True, False)
    assert len(small) < len(kept) / 2
    write(Path("deep.png"), portrait().astype(np.uint16) * 257)
    ran = hiedit("apply deep.png -a nose_width -o flat.jpg --json")
    assert "16" in ran.rows[0]["message"]
    assert "16" in ran.err


@pytest.mark.parametrize(
    ("line", "code", "told"),
    [
        ("apply missing.jpg -a smiling", 3, "missing.jpg"),
        ("apply words.jpg -a smiling", 3, "words.jpg"),
        ("apply half.jpg -a smiling", 3, "half.jpg"),
        ("apply empty -a smiling", 3, "no files"),
        ("apply --files-from missing.txt -a smiling", 3, "missing.txt"),
        ("apply landscape.jpg -a smiling -o out/", 4, "no face"),
        ("apply group.jpg -a smiling --face 4", 4, "too small"),
        ("inspect landscape.jpg", 4, "no face"),
        ("preview landscape.jpg -a smiling", 4, "no face"),
        ("apply photo.jpg -a smilling", 2, "did you mean smiling"),
        ("apply photo.jpg -a smiling=nan", 2, "finite"),
        ("apply photo.jpg -a smiling --alpha inf", 2, "finite"),
        ("apply photo.jpg -a smiling=2 --alpha 2", 2, "between -3 and 3"),
        ("apply photo.jpg -a smiling=much", 2, "not a number"),
        ("apply photo.jpg", 2, "--attr"),
        ("apply -a smiling", 2, "name a photo"),
        ("apply photo.jpg --atr smiling", 2, "--attr"),
        ("apply photo.jpg --recipe missing.toml", 2, "missing.toml"),
        ("apply photo.jpg -a smiling --face 0", 2, "from 1"),
        ("apply photo.jpg -a smiling --box 1,2,3", 2, "X,Y,W,H"),
        ("apply photo.jpg -a smiling --box 900,900,50,50", 2, "outside"),
        ("apply photo.jpg -a smiling --quality 0", 2, "--quality"),
        ("apply photo.jpg -a smiling -o out.xyz", 2, "no format"),
        ("apply photo.jpg -a smiling -o out.jpg --format png", 2, "contradicts"),
        ("apply photo.jpg -a smiling -o - --json", 2, "both"),
        ("apply photo.jpg group.jpg -a smiling -o out.jpg", 2, "need a folder"),
        ("apply photo.jpg - -a smiling", 2, "cannot be mixed"),
        ("apply shoot -a smiling -o shoot --overwrite", 2, "originals"),
        ("apply shoot -a smiling --stretch-map map.png", 2, "one photo"),
        ("apply photo.jpg -a smiling --stretch-map photo.jpg --overwrite", 2, "of its own"),
        ("inspect photo.jpg -o photo.jpg --overwrite", 2, "photo itself"),
        ("preview photo.jpg -a smiling --strengths 1,9", 2, "between -3 and 3"),
        ("train start", 2, "Missing"),
        ("apply photo.jpg -a smiling --models missing", 5, "manifest.json"),
        ("apply photo.jpg -a nose_width -o group.jpg", 6, "--overwrite"),
        ("apply photo.jpg -a nose_width -o . --overwrite", 6, "take its place"),
        ("apply photo.jpg -a nose_width -o missing/out.jpg --stretch-map map.png", 6, "missing/out.jpg"),
        ("apply photo.jpg -a nose_width --stretch-map missing/map.png", 6, "missing/map.png"),
        ("apply shoot -a nose_width -o group.jpg/", 6, "not a folder"),
    ],
)
def test_a_failure_is_one_line_and_leaves_nothing(hiedit, line, code, told):
    def everything():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    Path("words.jpg").write_text("words")
    Path("half.jpg").write_bytes(Path("photo.jpg").read_bytes()[:20_000])
    Path("empty").mkdir()
    before = everything()
    ran = hiedit(line)
    assert (ran.code, ran.out, ran.err.count("\n")) == (code, b"", 1)
    assert told in ran.err
    assert everything() == before


def own_models(name, **changes):
    """A folder with a copy of the shipped network that makes `big_nose`, or of the named one."""
    manifest = json.loads((shipped_folder() / "manifest.json").read_text())
    entry = next(one for key, one in manifest["models"].items() if name == key or name in one["edits"])
    Path("own").mkdir()
    shutil.copy(shipped_folder() / entry["file"], "own")
    Path("own/manifest.json").write_text(json.dumps(manifest | {"models": {name: entry | changes}}))
    return entry


@pytest.mark.parametrize("inputs", ["photo.jpg", "photo.jpg group.jpg"])
def test_a_damaged_model_stops_the_run(hiedit, inputs):
    Path("own", own_models("face_detector")["file"]).write_bytes(b"damaged")
    ran = hiedit(f"apply {inputs} -a smiling --models own -o out/")
    assert (ran.code, ran.out, ran.err.count("\n")) == (5, b"", 1)
    assert not Path("out").exists()


def test_own_models_add_their_edits(hiedit):
    own_models("big_nose")
    manifest = Path("own/manifest.json")
    manifest.write_text(manifest.read_text().replace('"big_nose"', '"own_nose"'))
    assert "own_nose" in [row["name"] for row in hiedit("attrs --json --models own").rows]
    assert hiedit("apply photo.jpg -a own_nose --models own -o own.png").code == 0
    assert (portrait(Path("own.png")) != portrait()).any()


def test_a_bug_is_one_line_too(hiedit, monkeypatch):
    monkeypatch.setattr("hiedit.api.edit_photo", lambda *_: 1 / 0)
    ran = hiedit("apply photo.jpg -a smiling")
    assert (ran.code, ran.err.count("\n")) == (1, 1)
    assert "ZeroDivisionError" in ran.err


def test_overwrite_replaces_a_photo_that_is_named(hiedit):
    assert hiedit("apply photo.jpg -a nose_width -o photo.jpg --overwrite").code == 0
    assert (portrait(Path("photo.jpg")) != portrait()).any()


def test_json_tells_of_every_face(hiedit):
    (row,) = hiedit("apply group.jpg -a nose_width --json").rows
    assert [row[key] for key in ("input", "output", "status")] == ["group.jpg", "group_edited.jpg", "edited"]
    told = [(face["index"], face["edited"], bool(face["warnings"])) for face in row["faces"]]
    assert told == [(1, True, False), (2, True, False), (3, False, False), (4, False, True)]


def test_inspect_lists_and_draws_faces_as_displayed(hiedit):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.fromarray(np.rot90(portrait()[:400])).save("turned.jpg", exif=exif, quality=95)
    (row,) = hiedit("inspect turned.jpg --json -o numbered.png").rows
    (face,) = row["faces"]
    assert row["status"] == "inspected"
    assert face["box"] == pytest.approx([177, 66, 95, 113], abs=3)
    assert face["scores"]["smiling"] > 0.5
    x, y, _, height = face["box"]
    red, green, _ = portrait(Path("numbered.png"))[y + height // 2, x]
    assert green > 200 > 100 > red
    assert hiedit("inspect group.jpg").out.count(b"group.jpg: face ") == 4


def test_attrs_lists_every_edit(hiedit):
    rows = hiedit("attrs --json").rows
    assert {row["name"]: row["kind"] for row in rows}.items() >= {
        "big_nose": "warp",
        "nose_width": "shape",
    }.items()
    assert [line.split()[0] for line in hiedit("attrs").out.decode().splitlines()] == [
        row["name"] for row in rows
    ]


def test_the_stretch_map_colours_only_the_face(hiedit):
    assert hiedit("apply photo.jpg -a nose_width=2 --stretch-map map.png").code == 0
    picture = portrait(Path("map.png")).astype(int)
    blueness = picture[..., 2] - picture[..., 0]
    assert blueness[120:135, 215:232].mean() > 20
    assert not blueness[220:].any()


@pytest.mark.parametrize("name", ["-dash.jpg", "[bold]фото 1.jpg", "bell\a\x1b[31m\nred.jpg"])
def test_a_name_is_only_text(hiedit, name):
    Path(name).write_bytes(Path("photo.jpg").read_bytes())
    done, again = hiedit("apply -a nose_width --", name), hiedit("apply -a nose_width --", name)
    assert Path(name.replace(".jpg", "_edited.jpg")).exists()
    for text in (done.out.decode(), again.err):
        assert text.removesuffix("\n").isprintable()
        assert name.removesuffix(".jpg") in text or not name.isprintable()
    assert hiedit("inspect --json --", name).rows[0]["input"] == name


def test_the_reference_names_every_command_and_option():
    from hiedit.cli.commands import hiedit as group

    for name, command in group.commands.items():
        assert f"`{name}`" in (ROOT / "docs/cli.md").read_text()
        reference = (ROOT / "docs" / ("evaluation.md" if name == "evaluate" else "cli.md")).read_text()
        flags = [flag for option in command.params for flag in option.opts if flag.startswith("--")]
        assert [flag for flag in flags if f"`{flag}" not in reference] == []
