import pytest
from hypothesis import settings

import yolov5_ke
from colours import SeesColours
from helpers import narrow_yaml, save_text

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("YOLOV5_KE_DEVICE", "cpu")  # a test that wants a GPU names it
        yield


@pytest.fixture(autouse=True)
def _work_in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _skip_the_pdf(request, monkeypatch):
    """Its fonts take longer than the rest of a small run."""
    if "with_pdf" not in request.fixturenames:
        monkeypatch.setattr("yolov5_ke.survey.report.work_order.pdf.write_pdf", lambda *_: None)


@pytest.fixture
def with_pdf():
    """Makes a report write its `work_order.pdf`."""


@pytest.fixture
def by_colour(monkeypatch):
    """Makes `detect` use a stand-in network whose finds are known exactly."""
    monkeypatch.setattr("yolov5_ke.commands.detect.open_runtime", lambda *_: SeesColours())


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    """Eight training and two validation scenes."""
    return yolov5_ke.render(style="plain", count=10, imgsz=128, project=tmp_path_factory.mktemp("scenes")).data


@pytest.fixture(scope="session")
def quick(scenes, tmp_path_factory):
    """Options for a training run of a second or so."""
    cfg = narrow_yaml("yolov5n-ke-light", tmp_path_factory.mktemp("cfg"))
    return {"data": scenes, "cfg": cfg, "imgsz": 64, "batch_size": 4, "noplots": True}


@pytest.fixture(scope="session")
def learned(tmp_path_factory):
    """A small model that has really learned to find strings, and its data."""
    folder = tmp_path_factory.mktemp("learned")
    data = yolov5_ke.render(style="plain", count=200, imgsz=96, project=folder, name="scenes").data
    cfg = narrow_yaml("yolov5n-ke", folder)
    hyp = save_text(folder / "brisk.yaml", "lr0: 0.008")
    return yolov5_ke.train(data=data, cfg=cfg, hyp=hyp, imgsz=96, epochs=30, val_period=10, project=folder), data
