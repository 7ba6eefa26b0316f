"""A throw-away PostgreSQL cluster on loopback, and PgBouncer in front of it."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

# PostgreSQL refuses to run as root.
_AS = {"user": "nobody"} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}


def program(name):
    places = [
        os.environ.get("PATH", ""),
        "/usr/sbin",
        *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))[::-1]),
    ]
    return shutil.which(name, path=os.pathsep.join(places))


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Cluster:
    """`settings` are the server's, such as fsync="off"."""

    def __init__(self, parent=None, **settings):
        self.folder = Path(tempfile.mkdtemp(prefix="latewood-pg-", dir=parent))
        self.port = _free_port()
        self._settings = {"port": self.port, "listen_addresses": "127.0.0.1", "unix_socket_directories": "", **settings}
        if _AS:
            shutil.chown(self.folder, **_AS)

    def __enter__(self):
        self._run("initdb", "--auth=trust", "--username=latewood", "--encoding=UTF8", "--no-locale", "--no-sync")
        with (self.folder / "data" / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in self._settings.items())
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log")

    def stop(self):
        """As in a crash: with no checkpoint, so that the next start has to recover."""
        self._run("pg_ctl", "stop", "--mode=immediate", check=False)

    def url(self, name):
        return f"postgresql://latewood@127.0.0.1:{self.port}/{name}"

    def run(self, statement, name="postgres"):
        import psycopg

        with psycopg.connect(self.url(name), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    @contextmanager
    def database(self, options=""):
        name = f"test_{secrets.token_hex(4)}"
        self.run(f"CREATE DATABASE {name} {options}")
        yield self.url(name)
        self.run(f"DROP DATABASE {name} WITH (FORCE)")

    @contextmanager
    def bouncer(self, url):
        """The same database through PgBouncer in transaction mode, with few connections to share."""
        port, config = _free_port(), self.folder / "pgbouncer.ini"
        config.write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.port} user=latewood\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
        )
        process = subprocess.Popen([program("pgbouncer"), "--quiet", config], **_AS)
        try:
            for _ in range(200):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield url.replace(f":{self.port}/", f":{port}/")
        finally:
            process.kill()
            process.wait()

    def _run(self, name, *arguments, check=True):
        command = [program(name), "--pgdata", self.folder / "data", *arguments]
        subprocess.run(command, cwd=self.folder, check=check, stdout=subprocess.DEVNULL, **_AS)
