# A sweep over Q, the dimension of the PLDA speaker space:
#
#   make -j2 -f recipes/sweep/Makefile BACKGROUND=corpus SOURCE=him TARGET=her INPUT=his-new
#
# Each Q leaves its audio in EXP/qQ. All share one UBM, one extractor and their i-vectors. The
# recipe knows what is out of date, down to one audio file, so make asks it every time.

Q    ?= 25 50 100
EXP  ?= exp/sweep
CONF ?= default.conf
NJ   ?= 1
# One core a job, so that make -jN uses N cores.
CMD  ?= local --num-threads 1 --max-jobs-run 1

# The shell reads these from its environment, which carries spaces and quotes unharmed.
export BACKGROUND SOURCE TARGET INPUT EXP CONF CMD
export RECIPE := $(shell dirname "$(strip $(MAKEFILE_LIST))")/../app/run.sh

run = bash "$$RECIPE" --background "$$BACKGROUND" --source "$$SOURCE" --target "$$TARGET" \
      --input "$$INPUT" --exp "$$EXP" --conf "$$CONF" --nj $(NJ)
points = $(addprefix q,$(Q))

SHELL = bash
.PHONY: all ivectors $(points)

all: $(points)

# What does not depend on Q runs first, and alone, so by default it has every core.
ivectors:
	@$(run) --stop-stage 4 $(if $(filter-out file,$(origin CMD)),--cmd "$$CMD")

$(points): q%: ivectors
	@$(run) --conf <(echo --speaker-dim=$*) --out "$$EXP/$@" --cmd "$$CMD"
