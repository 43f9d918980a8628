import gc
import weakref

from openbench.runs import sweeper


def test_cycles_are_freed_only_now_and_then(monkeypatch):
    class Cycle:
        def __init__(self):
            self.itself = self

    clock = [0]
    monkeypatch.setattr(sweeper, "monotonic", lambda: clock[0])
    sweep = sweeper.Sweeper()
    gc.disable()
    try:
        left = weakref.ref(Cycle())
        sweep()
        assert left() is not None
        clock[0] = sweeper.EVERY_SECONDS + 1
        sweep()
        assert left() is None
    finally:
        gc.enable()
