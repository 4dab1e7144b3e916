import gc
import weakref

import pytest

from livefaces.cli.loading import loading


def test_garbage_is_collected_again_afterwards_even_if_an_import_fails():
    def cycle():
        pass

    cycle.itself, left = cycle, weakref.ref(cycle)
    del cycle
    with pytest.raises(ImportError), loading():
        raise ImportError
    gc.collect()
    assert (gc.isenabled(), left()) == (True, None)
