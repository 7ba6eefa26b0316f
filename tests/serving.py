"""A real uvicorn on a free loopback port.

with serving(memory, rate_limit=60) as server:  # any fields of ServerConfig
    server.client().get("/api/status")          # open until a key is made
    key = server.key("ana")                     # server.key() reaches all users
    server.client(key).post("/api/recall", json={"query": "Where do I live?"})
    server.url, server.app, server.memory, server.revoke(key)
"""

import threading
import time
from contextlib import ExitStack, contextmanager

import httpx2

from latewood.server.config import ServerConfig
from latewood.server.running import create_server, listen, url_of
from latewood.services import keys_of


class Served:
    def __init__(self, memory, app, url, closing):
        self.memory, self.app, self.url, self._closing = memory, app, url, closing

    def key(self, user=None):
        return keys_of(self.memory).create(user)[1]

    def revoke(self, key):
        keys = keys_of(self.memory)
        keys.revoke(keys.find(key).id)

    def client(self, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        # Plain HTTP needs no certificates, and loading them is slow.
        client = httpx2.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=False)
        return self._closing.enter_context(client)


@contextmanager
def serving(memory, config=None, **fields):
    config = config or ServerConfig(**fields)
    with listen(memory, ServerConfig(port=0)) as listener:
        server = create_server(memory, config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            while not server.started:
                assert thread.is_alive(), "The server failed to start."
                time.sleep(0.005)
            with ExitStack() as closing:
                yield Served(memory, server.config.app, url_of(listener), closing)
        finally:
            server.should_exit = True
            thread.join()
