import shutil
from pathlib import Path
from weakref import WeakValueDictionary

import pytest

from gensim_eco import load_vectors, named_models
from spacy_eco.pipeline import phrase_model

EN_V2_PROJECT = Path(__file__).parents[2] / "models" / "en-v2"

XX_PROJECT = EN_V2_PROJECT.with_name("xx")


@pytest.fixture(autouse=True)
def no_model_is_installed_or_loaded(monkeypatch):
    """Whatever this environment has installed, and whatever other tests keep alive."""
    monkeypatch.setattr(named_models, "ENTRY_POINT_GROUP", "spacy_eco_test_models")
    monkeypatch.setattr(phrase_model.MODELS, "_live", WeakValueDictionary())
    phrase_model.installed_model.cache_clear()
    yield
    phrase_model.installed_model.cache_clear()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Give a package's folder a model's name, as pip would. Returns the folder."""

    def install(name, package):
        site = tmp_path / f"site-{package}"
        record = site / f"{package}-1.0.dist-info"
        record.mkdir(parents=True)
        (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        entry_point = f"[{named_models.ENTRY_POINT_GROUP}]\n{name} = {package}\n"
        (record / "entry_points.txt").write_text(entry_point)
        (site / package).mkdir()
        (site / package / "__init__.py").write_text("raise RuntimeError('It was imported.')")
        monkeypatch.syspath_prepend(site)
        return site / package

    return install


@pytest.fixture
def en_v2_folder():
    if not EN_V2_PROJECT.is_dir():
        pytest.skip("models/en-v2 is in the repository, and not in the sdist")
    return EN_V2_PROJECT / "spacy_eco_en_v2"


@pytest.fixture
def install_en_v2(install, en_v2_folder, monkeypatch):
    def install_en_v2():
        install("en-v2", en_v2_folder.name)
        monkeypatch.syspath_prepend(EN_V2_PROJECT)

    return install_en_v2


@pytest.fixture
def new_en(small_wv, tmp_path, monkeypatch):
    """Make "en" a small model of another width than any earlier one."""
    bundled = tmp_path / "bundled"
    small_wv.export(bundled / "en")
    shutil.copytree(named_models.BUNDLED / "en-v1", bundled / "en-v1")
    monkeypatch.setattr(named_models, "BUNDLED", bundled)
    return load_vectors("en")


@pytest.fixture(scope="session")
def xx_folder():
    if not XX_PROJECT.is_dir():
        pytest.skip("models/xx is in the repository, and not in the sdist")
    return XX_PROJECT / "spacy_eco_xx"


@pytest.fixture(scope="session")
def xx(xx_folder):
    return load_vectors(xx_folder)


@pytest.fixture
def install_xx(install, xx_folder, monkeypatch):
    install("xx", xx_folder.name)
    monkeypatch.syspath_prepend(XX_PROJECT)
