"""Learning a stream's speaker while they talk.

That is done in another process, at a low priority. A thread would hold up the stream whenever it
had the GIL, and `multiprocessing` would run the caller's script again.
"""

import os
import pickle
import subprocess
import sys
import time
import weakref
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.live_enrollment import LiveEnrollment
from ivc_tools.conversion.mapping import Mapping
from ivc_tools.errors import IvcError

TURN = 2.0  # seconds of audio from one exchange to the next
_AHEAD = 0.8  # of a turn, by the clock: a stream that takes less is not coming in real time
_MOST_WAITING = 30  # turns, while the process is busy
_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Learner:
    def __init__(self, enrollment: LiveEnrollment) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", _SERVE, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"},
            start_new_session=True,  # out of the reach of Ctrl-C
        )
        self._courier = ThreadPoolExecutor(1)
        self.close = weakref.finalize(self, _stop, self._process, self._courier)
        self._waiting: deque[Floats] = deque(maxlen=_MOST_WAITING)
        self._ask(replace(enrollment, model=replace(enrollment.model)))  # without its caches

    def exchange(self, turn: Floats) -> Mapping | None:
        """Hand over a turn's audio, and take any mapping that was learnt from those before it.

        A stream that comes in real time never waits. A faster one does, and so it always gives
        what a live one would if the learning kept up.
        """
        self._waiting.append(turn)
        if not self._answer.done() and time.monotonic() - self._asked > _AHEAD * TURN:
            return None
        try:
            mapping = self._answer.result()
        except (EOFError, OSError, pickle.UnpicklingError):
            raise IvcError("the process that learns the speaker died; is memory short?") from None
        self._ask(np.concatenate(self._waiting))
        self._waiting.clear()
        return mapping

    def _ask(self, question: LiveEnrollment | Floats) -> None:
        self._answer: Future[Mapping | None] = self._courier.submit(_call, self._process, question)
        self._asked = time.monotonic()


def _call(process: "subprocess.Popen[bytes]", question: object) -> Mapping | None:
    assert process.stdin
    assert process.stdout
    pickle.dump(question, process.stdin)
    process.stdin.flush()
    answer: Mapping | None = pickle.load(process.stdout)
    return answer


def _stop(process: "subprocess.Popen[bytes]", courier: ThreadPoolExecutor) -> None:
    process.kill()
    courier.shutdown()
    with suppress(BrokenPipeError), process:  # which closes its pipes
        pass


def serve() -> None:
    """The other process. It ends when the first one does."""
    os.nice(10)
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), open(1, "wb") as answers:
        enrollment, answer = pickle.load(sys.stdin.buffer), None
        while True:
            pickle.dump(answer, answers)
            answers.flush()
            answer = enrollment.hear(pickle.load(sys.stdin.buffer))
