# `make demo` and `make test` set everything up themselves, in .venv.

PYTHON ?= python3
BACKGROUND ?= ../shared/speech/background
CORPUS ?= ../shared/speech/vcc2016
EXP ?= exp

BIN := .venv/bin
IVC := bin/ivc
READY := .venv/ready

.PHONY: demo test lint setup model experiments bench docs clean

demo: $(READY) ## Convert a few synthetic sentences, and write a page to hear and see them.
	$(IVC) convert --source demo/speech/enrol/john --target demo/speech/enrol/ljspeech \
	  demo/speech/test/john $(EXP)/demo/john-as-ljspeech
	$(IVC) report --synthetic --input demo/speech/test/john --target demo/speech/enrol/ljspeech \
	  --reference demo/speech/test/ljspeech $(EXP)/demo/john-as-ljspeech $(EXP)/demo/report.html

test: $(READY) ## Run the tests. Those that need real speech, Kaldi or Slurm skip without them.
	$(BIN)/pytest -n auto --dist loadgroup $(PYTEST_ARGS)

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

model: $(READY) ## Train the built-in model, networks and voices again, on BACKGROUND.
	recipes/app/run.sh --background "$(BACKGROUND)" --exp $(EXP)/default --stop-stage 5
	cp $(EXP)/default/model/extractor.mdl $(EXP)/default/model/plda.mdl ivc_tools/data/
	$(BIN)/python -m ivc_tools.training --held-out conf/held-out-speakers "$(BACKGROUND)"

experiments: $(READY) ## Redraw the paper's figures on CORPUS. MODEL=DIR if not the built-in one.
	$(IVC) run-experiments $(if $(MODEL),--model "$(MODEL)") --background "$(BACKGROUND)" \
	  $(EXPERIMENTS_ARGS) "$(CORPUS)" $(EXP)/experiments

bench: $(READY) ## Time everything beside Kaldi, which must be on PATH or in KALDI_BIN.
	$(BIN)/python benchmarks/speed/run.py "$(BACKGROUND)" $(EXP)/bench $(BENCH_ARGS)

docs: $(READY) ## Write docs/commands.md again, from the commands' own help.
	$(BIN)/python docs/commands.py > docs/commands.md

clean:
	rm -rf .venv build *.egg-info
