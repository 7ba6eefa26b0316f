"""Which jobs follow from new messages."""

from collections.abc import Iterable

from latewood.store.jobs import Job

EMBED, EMBED_REPLIES = "embed", "embed-replies"
_BLOCK = 64  # messages to a job

Work = tuple[str, str, int]


def for_blocks(kind: str, seqs: Iterable[int]) -> list[Work]:
    return [(kind, str(block), 0) for block in sorted({seq // _BLOCK for seq in seqs})]


def seqs_of(job: Job) -> range:
    return range(int(job.key) * _BLOCK, (int(job.key) + 1) * _BLOCK)
