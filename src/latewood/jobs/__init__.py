"""Background work. Each kind of job registers itself when its module is imported here."""

from latewood.jobs import check_mutes, embed, extract, rederive, remake, summarise

__all__ = ["check_mutes", "embed", "extract", "rederive", "remake", "summarise"]
