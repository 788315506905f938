PYTHON ?= python3
VENV ?= .venv
# Pinned, so that pip takes a CPU build where it is offered one. The CUDA builds weigh several GB.
TORCH ?= torch==2.13.0
BIN := $(abspath $(VENV))/bin
SOURCES := pyproject.toml setup.py $(wildcard $(addprefix gensim_eco/_kernels/*.,pyx pxd h))
SITE := 'import sysconfig; print(sysconfig.get_path("purelib"))'
export PATH := $(BIN):$(PATH)

.PHONY: install demo docs test test-checked test-gensim test-teacher test-wheel test-lowest wheel lint models clean

install: $(VENV)/.installed-dev

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: $(SOURCES) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: $(SOURCES) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.installed

# The demo also needs pandas for its tables, and "xx" for its other languages.
$(VENV)/.installed-demo: models/xx/pyproject.toml | $(VENV)/.installed
	$(BIN)/python -m pip install --quiet pandas --editable models/xx
	touch $@

demo: $(VENV)/.installed $(VENV)/.installed-demo
	$(BIN)/python examples/demo.py

# The documentation site, in build/site. A warning is an error.
docs: install
	NO_MKDOCS_2_WARNING=1 $(BIN)/python -m mkdocs build --strict

test: install
	$(BIN)/python -m pytest

# The core's tests against kernels built with Cython's bounds checks on.
test-checked: install
	rm -rf build/checked-lib
	ECO_BOUNDSCHECK=1 ECO_OPTIMIZE=1 $(BIN)/python setup.py --quiet build --build-lib build/checked-lib \
		--build-temp build/checked-temp --parallel 2
	cd build/checked-lib && ECO_BOUNDSCHECK=1 $(BIN)/python -m pytest --rootdir $(CURDIR) \
		$(addprefix $(CURDIR)/tests/core/test_,$(addsuffix .py,kernel corpus phrases text_rules training export)) \
		$(CURDIR)/tests/raw_text/test_stretches.py

# gensim's own tests of Word2Vec, from its installed wheel, with our class swapped in.
test-gensim: install
	$(BIN)/python tests/gensim_suite.py

# PyTorch goes into an environment of its own, which borrows the rest.
$(VENV)-teacher/bin/python: | install
	$(BIN)/python -m venv --without-pip $(VENV)-teacher
	echo "import site; site.addsitedir('$$($(BIN)/python -c $(SITE))')" \
		> "$$($@ -c $(SITE))/borrowed.pth"

# One real transformer, and the recipes' student against the kernel.
test-teacher: install $(VENV)-teacher/bin/python
	$(VENV)-teacher/bin/python -m pip install --quiet "$(TORCH)" "spacy-eco[teacher,recipes]"
	$(VENV)-teacher/bin/python -m pytest tests/teaching/real_transformer.py tests/recipes/with_torch.py

# Builds "en", and then the matcher and "xx" from it. Finished steps are kept in .cache.
models: install $(VENV)-teacher/bin/python
	$(if $(DATA),,$(error Give the data folder: make models DATA=path. docs/models.md describes it))
	$(VENV)-teacher/bin/python -m pip install --quiet "$(TORCH)" "spacy-eco[recipes]"
	$(VENV)-teacher/bin/python -m recipes.en "$(DATA)"
	$(VENV)-teacher/bin/python -m recipes.matcher "$(DATA)"
	$(VENV)-teacher/bin/python -m recipes.xx "$(DATA)"

# An sdist, and a wheel built from it.
wheel: install
	rm -rf dist
	$(BIN)/python -m build

# Every command, from the wheel and outside the checkout.
test-wheel: wheel
	$(BIN)/python tests/wheel_smoke.py dist/*.whl

# The same with the lowest declared version of each dependency.
test-lowest: export ECO_OPTIMIZE = 0
test-lowest: wheel
	$(BIN)/python tests/wheel_smoke.py dist/*.whl --lowest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint gensim_eco/_kernels/*.pyx gensim_eco/_kernels/*.pxd
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

clean:
	rm -rf $(VENV) $(VENV)-teacher build dist *.egg-info gensim_eco/_kernels/*.so
