"""The simulator and the proxy, beside etcd and kube-apiserver."""

import json
import os
import re
import time
from pathlib import Path

from measure import LIBRARY, PROGRAM, Server, inside, median, megabytes, row, run, serving

BARE = ["control-plane", "--bare"]
MAPS = "/api/v1/namespaces/default/configmaps"
DATA = {"value": "0" * 500}


def plane_start() -> list[float]:
    return [float(os.environ["PLANE_READY_MS"]), sum(map(megabytes, os.environ["PLANE_PIDS"].split()))]


def start() -> None:
    real_ms, real_megabytes = sorted(inside(BARE, plane_start) for _ in range(3))[1]
    in_process = json.loads(run(LIBRARY, "start").output)
    row("a cluster in process, to its first answer", in_process["median"] * 1e3, "ms", real_ms, "1,000x")
    row("  the first of its process", in_process["first"] * 1e3, "ms", real_ms)
    memory: list[float] = []

    def first_answer() -> float:
        began = time.perf_counter()
        with serving() as (pid, kubeconfig):
            Server(kubeconfig).ask("GET", MAPS)
            took = time.perf_counter() - began
            memory.append(megabytes(pid))
        return took * 1e3

    row("serve, from process start to the first TLS answer", median(21, first_answer), "ms", real_ms, "100x")
    row("  its memory", max(memory), "MB", real_megabytes, "10x")


def wrk(server: Server, path: str, *flags: str | Path) -> str:
    output = run("wrk", "-t1", "-H", f"Authorization: {server.authorization}", *flags, f"https://{server.address}{path}").output
    if "Non-2xx" in output:
        raise RuntimeError(output)
    return output


def measure_rates() -> list[float]:
    server, script = Server(), Path("create.lua")
    for number in range(500):
        server.ask("POST", MAPS, {"metadata": {"name": f"m{number}"}, "data": DATA})
    body = json.dumps({"metadata": {"generateName": "new-"}, "data": DATA})
    script.write_text(f"wrk.method = 'POST'; wrk.headers['Content-Type'] = 'application/json'; wrk.body = '{body}'")
    loads = [(f"{MAPS}/m1", []), (MAPS, []), (MAPS, ["-s", script])]
    outputs = [wrk(server, path, "-c16", "-d4s", *flags) for path, flags in loads]
    return [float(re.findall(r"Requests/sec:\s*(\S+)", output)[0]) for output in outputs]


def rates() -> None:
    real, ours = inside(BARE, measure_rates), inside([PROGRAM, "serve", "--"], measure_rates)
    for work, target, our, their in zip(["gets", "lists of 500", "creates"], [10, 5, 8], ours, real):
        row(f"{work}, over TLS with wrk", our, "/s", their, f"{target}x")


def measure_proxy() -> list[float]:
    def latency(server: Server) -> float:
        output = wrk(server, "/api/v1/namespaces/default", "-c1", "-d2s", "--latency")
        number, unit = re.findall(r"50%\s+([\d.]+)(\w+)", output)[0]
        return float(number) / (1000 if unit == "us" else 1)

    with serving("--cluster", "existing", "--context", "real") as (_, kubeconfig):
        return [median(3, lambda: latency(server)) for server in (Server(), Server(kubeconfig))]


def proxy() -> None:
    direct, proxied = inside(BARE, measure_proxy)
    row(f"the proxy: added to a median of {direct:.2f} ms", proxied - direct, "ms", target="at most 0.2")


def pods() -> None:
    for nodes, count, *spread in [(500, 15_000), (5_000, 150_000), (500, 15_000, "spread")]:
        script = '"$0" "$@" & while grep VmHWM /proc/$!/status; do sleep 0.2; done'
        lines = run("sh", "-c", script, LIBRARY, "pods", nodes, count, *spread).output.splitlines()
        seconds = next(json.loads(line)["seconds"] for line in lines if line.startswith("{"))
        peak = max(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024
        how = ", with a spread constraint" if spread else ""
        row(f"{nodes:,} nodes and {count:,} pods{how}", seconds, "s", target="under 60" * (nodes == 5_000))
        row("  its memory", peak, "MB", target="under 4,096" * (nodes == 5_000))


def soak() -> None:
    """Makes, changes and removes a namespace's worth of objects, over and over for 30 minutes."""
    with serving() as (pid, kubeconfig):
        server, began, turn, next_look = Server(kubeconfig), time.monotonic(), 0, 0
        while (minutes := (time.monotonic() - began) / 60) < 30.1:
            turn += 1
            space, labels = f"/api/v1/namespaces/n{turn}", {"app": f"web{turn}"}
            pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "c", "image": f"example.test/web:{turn}"}]}}
            named = {"metadata": {"name": "web"}}
            deployments = f"/apis/apps/v1/namespaces/n{turn}/deployments"
            server.ask("POST", "/api/v1/namespaces", {"metadata": {"name": f"n{turn}"}})
            server.ask("POST", f"{space}/secrets", named | {"stringData": {"password": f"password-{turn}"}})
            server.ask("POST", f"{space}/services", named | {"spec": {"selector": labels, "ports": [{"port": 80}]}})
            server.ask("POST", deployments, named | {"spec": {"selector": {"matchLabels": labels}, "template": pod}})
            server.ask("PATCH", f"{deployments}/web", {"spec": {"replicas": 2}})
            watcher = Server(kubeconfig)
            watcher.connection.request("GET", f"{space}/pods?watch=1", headers={"Authorization": watcher.authorization})
            time.sleep(0.06)
            watcher.connection.close()
            server.ask("DELETE", space)
            if minutes >= next_look:
                row(f"serve after {next_look} minutes and {turn:,} namespaces", megabytes(pid), "MB")
                next_look += 5
