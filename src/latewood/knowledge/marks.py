"""A set of messages, laid out so that a search can ask about many at once."""


class Marks(bytearray):
    """A byte for each seq. The last is always 0, and stands for every later one."""

    def __init__(self) -> None:
        super().__init__(1)

    def put(self, seq: int, *, is_marked: bool) -> None:
        if is_marked or seq < len(self):
            self.extend(bytes(max(0, seq + 2 - len(self))))
            self[seq] = is_marked
