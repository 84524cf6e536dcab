"""Installs the npm packages that tests need, once, in the cache."""

import shutil

from tests.support.programs import CACHE, NotInstalled, installing, run


def node_modules(*packages):
    if not (shutil.which("node") and shutil.which("npm")):
        raise NotInstalled("Node.js is missing: install version 20 or later, with npm")
    folder = CACHE / "+".join(packages).replace("/", "-")
    with installing():
        if not (folder / "complete").exists():
            try:
                run("npm", "install", "--prefix", folder, "--no-audit", "--no-fund", *packages)
            except RuntimeError as error:
                raise NotInstalled(f"npm could not get {', '.join(packages)}: {error}") from None
            (folder / "complete").touch()
    return folder / "node_modules"
