from functools import partial

import numpy as np
import pytest

import halftree

# The product of two numbers of two bits.
TIMES = b"""8 12
2 2 2
1 4
2 1 1 2 4 AND
2 1 0 3 5 AND
2 1 1 3 6 AND
2 1 4 5 7 AND
2 1 0 2 8 AND
2 1 4 5 9 XOR
2 1 6 7 10 XOR
2 1 6 7 11 AND
"""


def test_a_commitment_opens_at_one_index_only():
    commitment, state = halftree.avc_commit(leaves=16, trees=2)
    opening = halftree.avc_open(state, hide=[3, 0])
    expected = halftree.export(state, part="messages")
    expected[[3, 16]] = 0
    assert np.array_equal(halftree.avc_verify(commitment, opening, hide=[3, 0]), expected)
    assert halftree.avc_open(state, hide=[3, 0]) == opening
    state.save("state")
    for copy in (state, "state"):
        with pytest.raises(halftree.BadInput):
            halftree.avc_open(copy, hide=[4, 0])
    with pytest.raises(halftree.CheckFailed):
        halftree.avc_verify(commitment, opening, hide=[4, 0])


def test_a_proof(both):
    verify = partial(halftree.zk_verify, circuit=TIMES, statement=b"? ? 6\n3 ? 9\n")
    prove = partial(halftree.zk_prove, circuit=TIMES, statement=[(None, None, 6), (3, None, 9)])
    assert both(verify, partial(prove, witness=[(2, 3), 3])) == (None, None)


def test_a_wrong_witness_proves_nothing(sockets):
    with pytest.raises(halftree.CheckFailed):
        halftree.zk_prove(
            circuit=TIMES, statement=[(None, None, 6)], witness=[(3, 3)], transport=sockets[0]
        )
