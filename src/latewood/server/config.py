"""What an operator chooses about a server."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class ServerConfig:
    host: str = "127.0.0.1"
    port: int = 8750
    rate_limit: int = 0  # requests a minute for each key, or 0 for any number
    max_body: int = 32 << 20
    max_upload: int = 4 << 30
    upstream: str | None = None
    upstream_key: str | None = field(default=None, repr=False)
    proxy_budget: int = 512
