"""Whole installs, beside helm, kubectl and kind."""

import json
import os
from pathlib import Path

from measure import PROGRAM, inside, median, row, run

HELM = ["helm", "install", "web", "chart", "--wait"]
# The image of a `helm create` chart cannot be pulled on the test node, so BusyBox takes its place on both sides.
BUSYBOX = ["--set", "image.repository=example.test/busybox,image.tag=1,livenessProbe=null,readinessProbe=null"]


def chart() -> None:
    if not Path("chart").exists():
        run("helm", "create", "chart")


def helm() -> None:
    chart()
    ours = median(7, lambda: run(PROGRAM, "serve", "--", *HELM, *BUSYBOX).seconds)
    name, image = f"kubesquall-bench-{os.getpid()}", run("install-kind").output.strip()
    kubeconfig = ["--kubeconfig", "kind.yaml"]
    try:
        real = run("kind", "create", "cluster", "--name", name, "--image", image, *kubeconfig).seconds
        real += run(*HELM, *BUSYBOX, *kubeconfig).seconds
    finally:
        run("kind", "delete", "cluster", "--name", name, *kubeconfig)
    row("helm install --wait, with the cluster's start", ours, "s", real, "50x")


def platform() -> None:
    Path("platform.yaml").write_text("subject: {plan: platform}\nchecks: []\n")
    ours = run(PROGRAM, "run", "platform.yaml", "--seeds", 20, "--jobs", 1).seconds / 20
    image = run("install-kind").output.strip()
    real = run(PROGRAM, "run", "platform.yaml", "--cluster", "kind", "--node-image", image).seconds
    row("the platform plan, with the cluster's start", ours * 1e3, "ms", real * 1e3, "500x, about 100 ms")


def schedules(*words: str | int) -> tuple[int, float, float]:
    ran = run(PROGRAM, "explore", "--json", "explored.json", "--budget", "30s", *words, code=None)
    return json.loads(Path("explored.json").read_text())["schedules"], ran.seconds, ran.cpu_seconds


def explore() -> None:
    Path("platform.yaml").write_text("subject: {plan: platform}\n")
    one, two = (count / seconds * 60 for count, seconds, _ in (schedules("platform.yaml", "-j", jobs) for jobs in (1, 2)))
    row("explore on platform, one core", one, "/minute", target="500")
    row("  two cores, beside one", two, "/minute", one, "1.8x")

    chart()
    upgrade = ["helm", "upgrade", "--install", "web", "chart", "--wait"]
    # The whole search, shrinking and reruns included, beside what its helm processes use.
    log = Path("helm-cpu.log").absolute()
    # `times` prints the shell's own time too, which is slight.
    Path("timed.sh").write_text(f'{" ".join(upgrade)}; code=$?; times >>{log}; exit $code')
    _, _, cpu_seconds = schedules("--unconfined", "--", "bash", "timed.sh")
    helms = sum(60 * float(time.split("m")[0]) + float(time.split("m")[1][:-1]) for time in log.read_text().split())
    row("explore on helm: CPU time, as a multiple of helm's own", cpu_seconds / helms, "x", target="at most 1.3")


def time_apply(who: str, file: str) -> float:
    namespace = ["-n", "default"] * ("argo" in file)
    ours, theirs = [PROGRAM, "apply", "--no-wait"], ["kubectl", "apply", "--server-side"]
    return run(*(ours if who == "ours" else theirs), "-f", file, *namespace).seconds


def apply() -> None:
    if not (folder := os.environ.get("KUBESQUALL_MANIFESTS")):
        return print("apply: KUBESQUALL_MANIFESTS names no folder of manifests")
    bare = ["control-plane", "--bare"]
    # The cluster goes anyway, and clearing it first would take minutes. `--keep` leaves it after a failure.
    serve = [PROGRAM, "serve", "--keep", "--cluster", "existing", "--context", "real", "--fault", "latency: {delay: 50ms}"]
    far = [*bare, "sh", "-c", '"$@" >&2; cat took', "sh", *serve, "--", "sh", "-c", '"$@" >took; exit 1', "sh"]
    for name in ["argo-cd", "cert-manager"]:
        for wrapper, where, target in [(bare, "on loopback", "1.3x"), (far, "at 50 ms", "2.5x")]:
            file = f"{folder}/{name}.yaml"
            ours, theirs = (median(3, lambda: inside(wrapper, time_apply, who, file)) for who in ("ours", "kubectl"))
            row(f"apply --no-wait of {name}, {where}", ours, "s", theirs, target)


def time_crashes() -> list[float]:
    values = ["--set", "image.repository=example.test/sigill,image.tag=1"]
    Path("crash.yaml").write_text(run("helm", "template", "ours", "chart", *values).output.split("# Source: chart/templates/tests")[0])
    ours = run(PROGRAM, "apply", "-f", "crash.yaml", code=1)
    if "132" not in ours.output:
        raise RuntimeError(ours.output)
    return [ours.seconds, run(*HELM, *values, code=1).seconds]


def crash() -> None:
    chart()
    ours, theirs = inside(["control-plane", "with-node"], time_crashes)
    row("naming an exit-132 crash on a real kubelet", ours, "s", theirs, "30x")
