# Every target sets up what it needs in .venv.
PYTHON ?= python3
DATA ?= ../shared/data
LABS := stress_predict wearable noneeg lego eegmat
BIN := .venv/bin
BY_FILE := $(BIN)/pytest --dist loadfile --no-loadscope-reorder --durations 10

# uv installs no bytecode, so Python must keep what it compiles.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test sound-tests waiting-tests computing-tests bytecode kernels lint bench schemas
.PHONY: starter demo-model three-vrm

demo: .venv/.voice
	$(BIN)/affectd demo $(ARGS)

# There are more workers than cores, as many tests wait on emulated devices in real time.
test: kernels
	$(BIN)/pytest -n 6 --dist worksteal -m 'not slow' $(ARGS)

# Together these three are every test. A starved browser or sound card drops sound, so .ci/run makes
# the first alone.
sound-tests: kernels
	$(BY_FILE) -n 2 -m sounds $(ARGS)

# It makes these at once: the second keeps the cores busy, and gives way to the first, whose tests
# keep pace with a clock.
waiting-tests: kernels
	$(BY_FILE) -n 8 -m 'not computes and not sounds' $(ARGS)

computing-tests: kernels
	nice -n 5 $(BY_FILE) -n 2 -m computes $(ARGS)

# Written once here, where the workers would each compile it at the same moment.
bytecode: .venv/.dev
	@$(BIN)/pytest --collect-only -qq

# Compiled once here, and not by every worker and child.
kernels: .venv/.dev
	@CACHE_DIRECTORY=build/cache $(BIN)/affectd run --prepare --config /dev/null

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	@$(BIN)/python -m bench $(ARGS)

schemas: .venv/.run
	$(BIN)/python -m edge.wire.schemas examples/schemas

starter: .venv/.run
	$(BIN)/affectd train $(foreach lab,$(LABS),$(DATA)/$(lab)/trials.csv) $(addprefix --lab ,$(LABS)) \
		--about models/about/starter.md --out models/starter --results build/starter-results --force

demo-model: .venv/.run
	$(BIN)/python models/simulate_cohort.py build/cohort
	AFFECTD_BASELINE__SECONDS=20 $(BIN)/affectd train build/cohort/trials.csv --synthetic \
		--about models/about/demo.md --out models/demo --results build/demo-results --force

three-vrm:
	cd edge/console/three_vrm && npm install --no-package-lock && npm run build && rm -r node_modules

# Without the models the demo is typed, and the next one tries for them again.
.venv/.voice: .venv/.run
	$(BIN)/pip install --quiet --editable '.[voice]'
	-$(BIN)/affectd models && touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "affectd needs Python 3.11 or later. Run make with PYTHON=python3.11"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/pip
	@echo "Installing affectd and its dependencies in .venv; the first time takes a minute or two."
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[test,lint]'
	@touch $@
