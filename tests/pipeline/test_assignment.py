import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.optimize import linear_sum_assignment

from livefaces.tracking.association import UNPAIRED_COST, assign

COSTS = st.floats(0, UNPAIRED_COST) | st.sampled_from([np.inf, 1.0])  # with many ties


@settings(derandomize=True, deadline=None, max_examples=200)
@given(arrays(float, array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=9), elements=COSTS, fill=st.nothing()))
def test_the_pairs_cost_as_little_as_scipys(costs):
    pairs, capped = assign(costs), np.minimum(costs, UNPAIRED_COST)
    assert len({row for row, _ in pairs}) == len({column for _, column in pairs}) == len(pairs)
    total = sum(costs[pair] for pair in pairs) + UNPAIRED_COST * (min(costs.shape) - len(pairs))
    assert total == pytest.approx(capped[linear_sum_assignment(capped)].sum())
