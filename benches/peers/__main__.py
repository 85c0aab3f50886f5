"""The rows of scripts/bench."""

import importlib
import json
import os
import sys
import tempfile

from growth import growth
from installs import apply, crash, explore, helm, platform
from server import pods, proxy, rates, soak, start

ROWS = {row.__name__: row for row in [start, rates, helm, platform, explore, apply, crash, proxy, pods, growth, soak]}

match sys.argv[1:]:
    case ["--call", module, function, *arguments]:
        print(json.dumps(getattr(importlib.import_module(module), function)(*arguments)))
    case names if set(names) <= ROWS.keys():
        print(f"{'':<58}{'kubesquall':>12}{'peer':>21}{'ratio':>11}   target")
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            for name in names or [name for name in ROWS if name != "soak"]:
                ROWS[name]()
    case words:
        print("The rows are:", *ROWS)
        sys.exit(0 if words == ["--list"] else 2)
