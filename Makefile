PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

# Two test processes share the cores, so their OpenMP threads must not spin while they wait.
PYTEST := PYDEVD_DISABLE_FILE_VALIDATION=1 OMP_WAIT_POLICY=passive $(BIN)/pytest -n 2 --dist worksteal

.PHONY: book test test-quick test-all lint sync mutate bench clean

book: $(INSTALLED)
	$(BIN)/jupyter-book build . --warningiserror --keep-going || { rm -rf _build/.doctrees; exit 1; }

test: lint
	$(PYTEST) -m "not end_to_end"

test-quick: $(INSTALLED)
	$(PYTEST) -m "not (slow or notebooks or end_to_end)"

test-all: test book
	$(PYTEST) -m end_to_end

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

sync: $(INSTALLED)
	$(BIN)/python -m course_utils.publishing sync

mutate: $(INSTALLED)
	$(BIN)/pip install -q -c requirements.txt -r tests/mutation/requirements.txt
	$(BIN)/python -m tests.mutation $(ONLY)

bench: $(INSTALLED)
	$(BIN)/pip install -q -c requirements.txt -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks $(ONLY)

clean:
	rm -rf _build

$(INSTALLED): $(BIN)/python3.13 requirements.txt pyproject.toml
	$(BIN)/pip install -r requirements.txt
	$(BIN)/pip install --no-deps --no-build-isolation -e .
	touch $@

# Any Python will do to start with: uv finds Colab's, or fetches it.
$(BIN)/python3.13:
	$(PYTHON) -m venv .venv-uv
	.venv-uv/bin/pip install -q uv
	PYENV_VERSION=3.13 .venv-uv/bin/uv venv --clear --seed .venv
	rm -r .venv-uv
