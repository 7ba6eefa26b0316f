"""What a language must supply for a clause that the reader found to be retold so that it stands alone."""

from typing import Protocol


class Retelling(Protocol):
    """These only tidy. Whether a clause states anything, and of whom, is the reader's to say."""

    def in_third_person(self, clause: str) -> str | None:
        """With SPEAKER for "I". None if that would not be safe, and the clause must be quoted."""

    def subject(self, words: str) -> str:
        """As a claim names it: "Rui" for "my brother Rui", and SPEAKER's dad for "Dad"."""

    def is_own(self, clause: str) -> bool:
        """Whether it opens with "I", and so has no other subject."""

    def is_pronoun(self, words: str) -> bool:
        """Whether a subject is only "she" or "it"."""

    def with_topic(self, clause: str, topic: str) -> str | None:
        """With the topic in place of the pronoun that opens the clause, if one does."""

    def as_heard(self, words: str, speaker: str) -> str:
        """Someone's words as their listener would put them: "my flat" for "your flat"."""

    def kin_in(self, clause: str) -> str | None:
        """The relation of the first relative, friend or colleague that the clause mentions."""
