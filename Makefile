# `make demo` and `make test` set everything up themselves, in .venv.

PYTHON ?= python3
BACKGROUND ?= ../shared/speech/background
EXP ?= exp

BIN := .venv/bin
IVC := bin/ivc
READY := .venv/ready

.PHONY: demo test lint setup model bench docs clean

demo: $(READY) ## Convert a few synthetic sentences, and say where to listen.
	$(IVC) convert --source demo/speech/enrol/john --target demo/speech/enrol/ljspeech \
	  demo/speech/test/john $(EXP)/demo/john-as-ljspeech
	@echo "Listen in $(EXP)/demo/john-as-ljspeech"

test: $(READY) ## Run the tests. Those that need real speech, Kaldi or Slurm skip without them.
	$(BIN)/pytest -n auto --dist worksteal $(PYTEST_ARGS)

lint: $(READY) ## Check style, types, layers and shell scripts.
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	shellcheck -x -P SCRIPTDIR -P recipes/app bin/ivc .ci/* $$(find recipes -name '*.sh')

setup: $(READY) ## Only set up.

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --editable '.[dev]'
	$(BIN)/python -m compileall -q ivc_tools
	touch $@

model: $(READY) ## Train the built-in model again, on BACKGROUND.
	recipes/app/run.sh --background "$(BACKGROUND)" --exp $(EXP)/default --stop-stage 5
	cp $(EXP)/default/model/extractor.mdl $(EXP)/default/model/plda.mdl ivc_tools/data/

bench: $(READY) ## Time everything beside Kaldi, which must be on PATH or in KALDI_BIN.
	$(BIN)/python benchmarks/speed/run.py "$(BACKGROUND)" $(EXP)/bench $(BENCH_ARGS)

docs: $(READY) ## Write docs/commands.md again, from the commands' own help.
	$(BIN)/python docs/commands.py > docs/commands.md

clean:
	rm -rf .venv build *.egg-info
