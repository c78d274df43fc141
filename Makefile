PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
SCRIPTS := anchors.py detect.py export.py prune.py report.py train.py val.py

.PHONY: demo test lint types

demo: .venv/run.stamp
	"$(BIN)/python" yolov5_ke.py demo

test: lint types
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

.venv/run.stamp: requirements.txt requirements-edge.txt | .venv/pyvenv.cfg
	"$(BIN)/python" -m pip install -q -r requirements.txt
	touch $@

.venv/dev.stamp: requirements.txt requirements-edge.txt requirements-dev.txt | .venv/pyvenv.cfg
	"$(BIN)/python" -m pip install -q -r requirements-dev.txt
	touch $@ .venv/run.stamp
