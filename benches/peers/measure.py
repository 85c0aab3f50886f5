"""Running programs, timing them, and printing the rows."""

import json
import os
import re
import resource
import ssl
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPSConnection
from pathlib import Path
from typing import Any

PROGRAM = os.environ["KUBESQUALL"]
LIBRARY = os.environ["KUBESQUALL_LIBRARY"]
Words = str | Path | int


@dataclass
class Ran:
    seconds: float
    cpu_seconds: float
    output: str


def run(*words: Words, code: int | None = 0, **options: Any) -> Ran:
    """Runs a program, which must exit with `code` unless that is None."""
    cpu = lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    began, cpu_before = time.perf_counter(), cpu()
    ended = subprocess.run([str(word) for word in words], capture_output=True, text=True, check=False, **options)
    if code is not None and ended.returncode != code:
        sys.exit(f"{words} exited with {ended.returncode}:\n{ended.stdout[-2000:]}{ended.stderr[-2000:]}")
    return Ran(time.perf_counter() - began, cpu() - cpu_before, ended.stdout)


def median(times: int, sample: Callable[[], float]) -> float:
    return statistics.median(sample() for _ in range(times))


def inside(wrapper: list[Words], function: Callable[..., Any], *arguments: Words) -> Any:
    """What `function` gives when this program is run again under `wrapper`, which starts a cluster."""
    again = [sys.executable, "-B", Path(__file__).parent, "--call", function.__module__, function.__name__]
    return json.loads(run(*wrapper, *again, *arguments).output.splitlines()[-1])


def megabytes(pid: int | str, field: str = "VmRSS") -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def row(work: str, ours: float, unit: str, peer: float | None = None, target: str = "") -> None:
    """A unit that starts with `/` is a rate, of which more is better."""
    compared = "" if peer is None else f"{peer:>12,.4g}{ours / peer if unit[0] == '/' else peer / ours:>10,.3g}x"
    print(f"{work:<58}{ours:>12,.5g} {unit:<8}{compared:<24}  {target}", flush=True)


class Server:
    """The API server that a kubeconfig with a token names."""

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE

    def __init__(self, kubeconfig: str | None = None) -> None:
        text = Path(kubeconfig or os.environ["KUBECONFIG"]).read_text()
        self.address = re.findall(r"https://([\d.:]+)", text)[0]
        self.authorization = "Bearer " + re.findall(r'token"?: "?([\w.-]+)', text)[0]
        self.connection = HTTPSConnection(self.address, context=self.context)

    def ask(self, method: str, path: str, body: Any = None) -> bytes:
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": self.authorization, "Content-Type": kind}
        self.connection.request(method, path, body and json.dumps(body), headers)
        answer = self.connection.getresponse()
        text = answer.read()
        if answer.status >= 300:
            raise RuntimeError(f"{method} {path}: {text!r}")
        return text


@contextmanager
def serving(*flags: Words) -> Iterator[tuple[int, str]]:
    """The process id and the kubeconfig of `kubesquall serve`."""
    words = [PROGRAM, "serve", *map(str, flags)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process.pid, process.stdout.readline().strip() if process.stdout else ""
        finally:
            process.terminate()
