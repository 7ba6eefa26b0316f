import numpy as np

from latewood.knowledge.marks import Marks
from latewood.recall.pool import are_marked


def test_only_what_was_marked_and_not_cleared_is_marked_however_high_the_seq():
    marks, seqs = Marks(), np.array([0, 1, 2, 3, 4, 900], np.int32)
    assert not are_marked(marks, seqs).any()
    for seq, is_marked in ((1, True), (3, True), (4, True), (3, False), (900, False)):
        marks.put(seq, is_marked=is_marked)
    assert seqs[are_marked(marks, seqs)].tolist() == [1, 4]
