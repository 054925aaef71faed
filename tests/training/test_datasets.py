import numpy as np
import pytest

from hiedit.errors import InputError
from hiedit.training.datasets import EXPRESSIONS, Split, read_dataset

CLEAN = "file,chubby,dimples,split\nphotos/é.jpg,1,0.5,train\nb.jpg,0,,test\n"


def plain(folder, data):
    (folder / "labels.csv").write_bytes(data)
    return read_dataset(folder)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode(),
        'File;Chubby; Dimples ;Split;\n"photos\\é.jpg";TRUE;0,5;Train;\n;;;;\nb.jpg;-1;;TEST;\n'.encode(),
    ],
)
def test_a_table_as_people_save_it(tmp_path, data):
    dataset = plain(tmp_path, data)
    assert dataset.paths == [tmp_path / "photos/é.jpg", tmp_path / "b.jpg"]
    assert (dataset.names, dataset.splits) == (("chubby", "dimples"), [Split.TRAIN, Split.TEST])
    np.testing.assert_equal(dataset.labels, [[1, 0.5], [0, np.nan]])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"file,a\nx.jpg,maybe\n", "line 2 has the label 'maybe'"),
        (b"file,a,b\nx.jpg,1\n", "line 2 has 2 cells"),
        (b"file,a,A\n", "each attribute once"),
        (b"file,a,split\nx.jpg,1,t\n", "the split 't'"),
        (CLEAN.encode("utf-16"), "utf-8"),
    ],
)
def test_a_bad_table_names_its_fault(tmp_path, data, cause):
    with pytest.raises(InputError, match=cause):
        plain(tmp_path, data)


def test_celeba_hq_takes_the_official_split_through_the_mapping(tmp_path):
    (tmp_path / "CelebA-HQ-img").mkdir()
    for name in ("0.jpg", "1.jpg"):
        (tmp_path / "CelebA-HQ-img" / name).touch()
    (tmp_path / "CelebAMask-HQ-attribute-anno.txt").write_text(
        "2\nBig_Nose Smiling\n0.jpg  1 -1\n1.jpg  -1 1\n"
    )
    (tmp_path / "CelebA-HQ-to-CelebA-mapping.txt").write_text(
        "idx orig_idx orig_file\n0 8 9.jpg\n1 2 3.jpg\n"
    )
    (tmp_path / "list_eval_partition.txt").write_text("3.jpg 0\n9.jpg 2\n")
    dataset = read_dataset(tmp_path)
    assert (dataset.names, dataset.splits) == (("big_nose", "smiling"), [Split.TEST, Split.TRAIN])
    assert dataset.labels.tolist() == [[1, 0], [0, 1]]


def test_rafd_drops_profiles_and_keeps_the_papers_people_for_testing(tmp_path):
    for name in ("000_01_Caucasian_male_sad", "090_01_Caucasian_male_angry", "135_58_Moroccan_male_happy"):
        (tmp_path / f"Rafd{name}_frontal.jpg").touch()
    dataset = read_dataset(tmp_path)
    assert [EXPRESSIONS[row.argmax()] for row in dataset.labels] == ["angry", "happy"]
    assert dataset.splits == [Split.TRAIN, Split.TEST]


def test_ferplus_votes_become_shares_and_non_faces_are_dropped(tmp_path):
    rows = ["Usage,Image name,votes", "Training,a,6,2,0,0,0,0,0,0,2,0", "PrivateTest,b,0,0,0,0,0,0,0,0,0,10"]
    (tmp_path / "fer2013new.csv").write_text("\n".join(rows))
    assert read_dataset(tmp_path).labels.tolist() == [[0.75, 0.25, 0, 0, 0, 0, 0, 0]]
