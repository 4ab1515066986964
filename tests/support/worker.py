"""Runs the millrace program as a user would."""

import json
import os
import signal
import subprocess
import time
import uuid
from pathlib import Path

import yaml

from support.services import ROOT

BIN = Path(os.environ.get("MILLRACE_BIN", ROOT / "build/bin"))


def memory_mib(pid, field="VmHWM"):
    """The process's peak, or another of its figures."""
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{field}:")[2].split()[0]) / 1024


def unique(prefix):
    return f"{prefix}-{uuid.uuid4().hex[:8]}"


def wait_until(condition, timeout=120, what="the condition"):
    """Returns the first true result of `condition`."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.05)
    return result


def resource(kind, name, spec):
    return {"apiVersion": "millrace.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def secret(name, **values):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": values}


def millrace(*args, stdin=None, code=0, env=None):
    """Runs a command that must end with that exit code."""
    done = subprocess.run([BIN / "millrace", *map(str, args)], input=stdin, capture_output=True, text=True,
                          env=os.environ | (env or {}))
    assert done.returncode == code, done.stderr
    return done


class Worker:
    """One `millrace run -o json` of the given documents. `crash` is a MILLRACE_CRASH setting."""

    def __init__(self, folder, documents, *args, crash=None, env=None):
        stem = folder / unique("worker")
        manifest, self.out, self.err = (stem.with_suffix(suffix) for suffix in (".yaml", ".out", ".err"))
        manifest.write_text(yaml.safe_dump_all(documents if isinstance(documents, list) else [documents]))
        env = os.environ | {"AWS_EC2_METADATA_DISABLED": "true"} | (env or {}) | ({"MILLRACE_CRASH": crash} if crash else {})
        with self.out.open("w") as out, self.err.open("w") as err:
            command = [BIN / "millrace", "run", "-f", manifest, "-o", "json", *map(str, args)]
            self.process = subprocess.Popen(command, stdout=out, stderr=err, env=env)

    @property
    def log(self):
        return self.err.read_text()

    def finish(self, code=0, timeout=180):
        """Waits for that exit code, and returns the final status."""
        assert self.process.wait(timeout) == code, f"exit code {self.process.returncode}\n{self.log}"
        return json.loads(self.out.read_text() or "null")

    def wait_killed(self):
        self.finish(-signal.SIGKILL)

    def wait_frozen(self):
        def frozen():
            assert self.process.poll() is None, self.log
            return Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()[0] == "T"

        wait_until(frozen, what="the worker to freeze")

    def wake(self):
        self.process.send_signal(signal.SIGCONT)

    def stop(self, code=0):
        self.process.terminate()
        return self.finish(code)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def memory_mib(self, field="VmHWM"):
        return memory_mib(self.process.pid, field)
