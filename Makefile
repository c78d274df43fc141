PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
SCRIPTS := anchors.py detect.py export.py hubconf.py prune.py report.py train.py val.py
OPENCV4 := opencv-python-headless==4.10.0.84

# The tested versions. Where one has no wheel, as on a newer Python, pip chooses for itself.
PIP := "$(BIN)/python" -m pip install -q
install = $(PIP) --only-binary :all: -c constraints.txt -r $(1) || \
	{ echo "warning: the versions in constraints.txt don't install here; trying untested ones"; $(PIP) -r $(1); }

.PHONY: demo test lint types

demo: .venv/run.stamp
	"$(BIN)/python" yolov5_ke.py demo

test: lint types .venv/opencv4
	OMP_NUM_THREADS=1 "$(BIN)/python" -m pytest -q -n 2 --dist loadscope

lint: .venv/dev.stamp
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .

# The folders are one package only once installed, so the built wheel is what gets checked.
types: .venv/dev.stamp
	rm -rf build
	"$(BIN)/python" -m hatchling build -t wheel -d build
	"$(BIN)/python" -m zipfile -e build/*.whl build/unpacked
	cp -r $(SCRIPTS) benchmarks build/unpacked
	cd build/unpacked && "$(BIN)/mypy" --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache yolov5_ke benchmarks *.py
	cd build/unpacked && "$(BIN)/lint-imports" --no-logo --no-cache ../../pyproject.toml

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/run.stamp: constraints.txt requirements.txt requirements-edge.txt | .venv/pyvenv.cfg
	$(call install,requirements.txt)
	touch $@

.venv/dev.stamp: constraints.txt requirements.txt requirements-edge.txt requirements-dev.txt | .venv/pyvenv.cfg
	$(call install,requirements-dev.txt)
	touch $@ .venv/run.stamp

# Beside the OpenCV that the project uses, since exports must load in this one too.
.venv/opencv4: | .venv/pyvenv.cfg
	$(PIP) --only-binary :all: --no-deps --target $@ $(OPENCV4)
