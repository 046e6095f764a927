"""The drill's own small volume, and its own PostgreSQL on it."""

import errno
import os
import pwd
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import psycopg

from tests.servers import wait_until


class Volume:
    """A tmpfs. Where mounting is refused it is a plain folder, which cannot be filled."""

    def __init__(self, path):
        self.path = path

    def __enter__(self):
        self.path.mkdir()
        mount = ["mount", "-t", "tmpfs", "-o", "size=160m,mode=755", "tmpfs", self.path]
        self.is_mounted = subprocess.run(mount, capture_output=True).returncode == 0
        return self

    def __exit__(self, *error):
        if self.is_mounted:
            subprocess.run(["umount", "--lazy", self.path], check=True)

    @contextmanager
    def full(self):
        assert self.is_mounted
        filler = self.path / "filler"
        try:
            with filler.open("wb", buffering=0) as file:
                while True:
                    file.write(bytes(2**20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
        try:
            yield
        finally:
            filler.unlink()


class PostgreSQL:
    """It listens only on a socket in its own folder."""

    def __init__(self, folder, *, log):
        self.folder, self.log = folder, log
        self.url = f"postgres://drill@{quote(str(folder), safe='')}/postgres"
        self._as_owner = {"cwd": folder}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self._as_owner |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def __enter__(self):
        self.folder.mkdir(mode=0o700)
        os.chown(self.folder, self._as_owner.get("user", -1), -1)
        options = "-D data -A trust -U drill -E UTF8 --locale C.UTF-8 --wal-segsize 1 --no-sync"
        command = [_program("initdb"), *options.split()]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **self._as_owner)
        self.start()
        return self

    def __exit__(self, *error):
        self.stop(signal.SIGQUIT)

    def start(self):
        command = [_program("postgres"), "-D", "data", "-k", self.folder, "-h", ""]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, stderr=log, **self._as_owner)
        wait_until(self._answers)

    def stop(self, how):
        """SIGINT is a clean shutdown, and SIGQUIT as good as a crash."""
        self.process.send_signal(how)
        self.process.wait(60)

    def revive(self):
        """It gives up if it cannot write its log."""
        wait_until(lambda: self.process.poll() is not None or self._answers())
        if self.process.poll() is not None:
            self.start()

    def _answers(self):
        try:
            psycopg.connect(self.url, connect_timeout=2).close()
        except psycopg.OperationalError:
            return False
        return True


def _program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return debian[-1] if debian else shutil.which(name) or name
