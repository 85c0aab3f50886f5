"""Large inputs, each beside a tenth of itself. The time should grow about tenfold."""

import json
from collections.abc import Callable
from pathlib import Path

from measure import LIBRARY, PROGRAM, row, run


def applied(objects: list[str]) -> float:
    Path("objects.yaml").write_text("---\n".join(objects))
    Path("scenario.yaml").write_text("subject: {apply: objects.yaml}\n")
    return run(PROGRAM, "run", "scenario.yaml").seconds


def definitions(count: int) -> float:
    fields = {f"field{number}": {"type": "string", "description": "A field. " * 20} for number in range(40)}
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}}
    objects = []
    for number in range(count):
        group, kind = f"g{number % 50}.example.test", f"Thing{number}"
        version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
        spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": f"thing{number}s"}, "versions": [version]}
        definition = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": spec}
        objects.append(definition | {"metadata": {"name": f"thing{number}s.{group}"}})
        objects.append({"apiVersion": f"{group}/v1", "kind": kind, "metadata": {"name": "a"}, "spec": {"field1": "x"}})
    return applied([json.dumps(one) + "\n" for one in objects])


def manifest(megabytes: int) -> float:
    data = "".join(f"  key{number}: {'some words ' * 8}\n" for number in range(100))
    head = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: m{}\ndata:\n"
    return applied([head.format(number) + data for number in range(megabytes * 100)])


def watchers(count: int) -> float:
    return float(json.loads(run(LIBRARY, "watchers", count).output)["seconds"])


def log(megabytes: int) -> float:
    line = 'I0102 10:00:00.000000 1 controller.go:42] "Reconciled" object="default/web-{}" took="12ms" generation=3 err=null\n'
    with Path("report.txt").open("w") as report:
        report.writelines(line.format(number) for number in range(megabytes * 9_000))
        report.write("Error from server: etcdserver: leader changed\n")
    return run(PROGRAM, "import", "report.txt", "--out", f"imported-{megabytes}").seconds


def results(count: int) -> float:
    Path("map.yaml").write_text("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")
    Path("scenario.yaml").write_text("subject: {apply: map.yaml}\nchecks: []\n")
    files = [f"shard-{shard}.json" for shard in range(1, 11)]
    for shard, file in enumerate(files, 1):
        run(PROGRAM, "run", "scenario.yaml", "--seeds", count, "--shard", f"{shard}/10", "--json", file)
    return run(PROGRAM, "report", *files, "--junit", "all.xml", "--html", "all.html").seconds


def growth() -> None:
    works: list[tuple[str, Callable[[int], float], int]] = [
        ("a scenario of {:,} CRDs, each with an object", definitions, 500),
        ("a scenario of a {} MB manifest", manifest, 50),
        ("{:,} watchers of 100 creations", watchers, 1_000),
        ("import of a {} MB log", log, 100),
        ("report on {:,} results", results, 10_000),
    ]
    for work, time, size in works:
        small, large = time(size // 10), time(size)
        row(work.format(size), large, "s", target=f"{large / small:.1f} times as long as a tenth")
