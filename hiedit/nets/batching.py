"""Running the inputs of several threads as one batch, which costs a GPU about as much as one of them."""

import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future

import numpy as np

from hiedit.imaging.geometry import Floats

Feed = Mapping[str, Floats]


class Batcher:
    """No call waits for company: a batch is whatever has gathered while the last one ran.

    Every batch is filled up to `size`. So the same kernels always run, and a result does not depend on which
    inputs went with it.
    """

    def __init__(self, run: Callable[[Feed], list[Floats]], size: int) -> None:
        self._run, self._size = run, size
        self._waiting: deque[tuple[Feed, Future[list[Floats]]]] = deque()
        self._running = threading.Lock()

    def __call__(self, feed: Feed) -> list[Floats]:
        """Inputs and outputs are batches of one."""
        answer: Future[list[Floats]] = Future()
        self._waiting.append((feed, answer))
        with self._running:
            while not answer.done():
                feeds, answers = zip(
                    *(self._waiting.popleft() for _ in range(min(len(self._waiting), self._size))),
                    strict=True,
                )
                self._answer(feeds, answers)
        return answer.result()

    def _answer(self, feeds: Sequence[Feed], answers: Sequence[Future[list[Floats]]]) -> None:
        try:
            full = [*feeds, *[feeds[0]] * (self._size - len(feeds))]
            outputs = self._run({name: np.concatenate([feed[name] for feed in full]) for name in feeds[0]})
        except BaseException as error:
            for answer in answers:
                answer.set_exception(error)
        else:
            for place, answer in enumerate(answers):
                answer.set_result([output[place : place + 1] for output in outputs])
