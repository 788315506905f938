import pytest

from spacy_eco.outputs import check_output_folder


def test_a_folder_that_cannot_be_made_is_refused_before_any_work(tmp_path):
    (tmp_path / "pairs.tsv").touch()
    with pytest.raises(FileExistsError, match=r"pairs\.tsv is a file"):
        check_output_folder(tmp_path / "pairs.tsv" / "deep" / "out", "siamese", force=False)
    check_output_folder(tmp_path / "new" / "out", "siamese", force=False)
    assert not (tmp_path / "new").exists()
