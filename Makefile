# `make demo` and `make test` set everything up themselves, in .venv.

PYTHON ?= python3
EXP ?= exp

# The public corpora, each where it was unpacked: see docs/results.md. Their recordings are linked
# into SPEECH, so they need giving only once.
CORPORA := $(VCC2016)$(LIBRISPEECH)$(SPEECHOCEAN)$(RAVDESS)
SPEECH ?= $(if $(CORPORA),$(EXP)/speech,$(firstword $(wildcard $(EXP)/speech ../shared/speech) $(EXP)/speech))
BACKGROUND ?= $(SPEECH)/background
CORPUS ?= $(SPEECH)/vcc2016

BIN := .venv/bin
IVC := bin/ivc
READY := .venv/ready

.PHONY: demo test lint setup speech model results experiments verification bench docs clean

demo: $(READY) ## Convert a few synthetic sentences, and write a page to hear and see them.
	$(IVC) convert --target demo/speech/enrol/ljspeech demo/speech/test/john \
	  $(EXP)/demo/john-as-ljspeech
	$(IVC) report --synthetic --input demo/speech/test/john --target demo/speech/enrol/ljspeech \
	  --reference demo/speech/test/ljspeech $(EXP)/demo/john-as-ljspeech $(EXP)/demo/report.html

test: $(READY) ## Run the tests. Those that need real speech, Kaldi or Slurm skip without them.
	$(BIN)/pytest -n auto --dist loadgroup --no-loadscope-reorder $(PYTEST_ARGS)

lint: $(READY) ## Check style, types, layers and shell scripts.
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	shellcheck -x -P SCRIPTDIR -P recipes/app bin/ivc .ci/run .ci/slurm $$(find recipes -name '*.sh')

setup: $(READY) ## Only set up.

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --editable '.[dev]'
	$(BIN)/python -m compileall -q ivc_tools
	touch $@

.venv/evaluate: $(READY)
	$(BIN)/pip install --quiet --editable '.[evaluate]'
	touch $@

speech: $(READY)
	$(if $(CORPORA),$(BIN)/python benchmarks/corpora.py --vcc2016="$(VCC2016)" \
	  --librispeech="$(LIBRISPEECH)" --speechocean="$(SPEECHOCEAN)" --ravdess="$(RAVDESS)" "$(SPEECH)")

model: speech .venv/evaluate ## Train the built-in model, networks and voices again, on BACKGROUND.
	recipes/app/run.sh --background "$(BACKGROUND)" --exp $(EXP)/default --stop-stage 5
	cp $(EXP)/default/model/extractor.mdl $(EXP)/default/model/plda.mdl ivc_tools/data/
	$(BIN)/python -m ivc_tools.training --held-out conf/held-out-speakers converter "$(BACKGROUND)"
	$(BIN)/python -m ivc_tools.training --held-out conf/held-out-speakers \
	  --held-out conf/privacy-speakers anonymizer "$(BACKGROUND)"

results: speech .venv/evaluate ## Print the tables of docs/results.md, or only those in TABLES.
	$(BIN)/python benchmarks/quality/results.py "$(SPEECH)" $(EXP)/results $(TABLES)

experiments: speech ## Redraw the paper's figures on CORPUS. MODEL=DIR if not the built-in one.
	$(IVC) run-experiments $(if $(MODEL),--model "$(MODEL)") --background "$(BACKGROUND)" \
	  $(EXPERIMENTS_ARGS) "$(CORPUS)" $(EXP)/experiments

verification: speech ## Compare our verifier with Kaldi's, which must be on PATH or in KALDI_BIN.
	PATH="$(CURDIR)/bin:$$PATH$${KALDI_BIN:+:$$KALDI_BIN}" $(BIN)/python benchmarks/verification.py "$(BACKGROUND)" $(EXP)/verification

bench: speech ## Time everything beside Kaldi, which must be on PATH or in KALDI_BIN.
	$(BIN)/python benchmarks/speed/run.py "$(BACKGROUND)" $(EXP)/bench $(BENCH_ARGS)

docs: $(READY) ## Write docs/commands.md again, from the commands' own help.
	$(BIN)/python docs/commands.py > docs/commands.md

clean:
	rm -rf .venv build *.egg-info
