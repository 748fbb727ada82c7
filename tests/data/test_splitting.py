import numpy as np
import pytest

import polylab as lab


def test_split_keeps_pairs_and_loses_nothing():
    x = np.arange(20)
    train, held = lab.split(x, 2 * x)
    assert (len(train), len(held)) == (15, 5)
    assert sorted([*train.x, *held.x]) == list(x)
    assert list(train.x) != sorted(train.x)
    assert (train.y == 2 * train.x).all()


@pytest.mark.parametrize("train", [0, 1.0, 75, -0.2, 0.01, 1e308])
def test_split_never_leaves_a_side_empty(train):
    with pytest.raises(ValueError, match="empty"):
        lab.split(range(20), range(20), train)
