"""Background work. Each kind of job registers itself when its module is imported here."""

from latewood.jobs import embed, extract, rederive, summarise

__all__ = ["embed", "extract", "rederive", "summarise"]
