"""Runs the calls that it reads, a line each, and starts again when it is killed."""

import json
import os
import sys

import heedful


def serve():
    workspace = None
    while (line := sys.stdin.readline()).strip():
        verb, name, argument = json.loads(line)
        if verb == "open":
            if workspace:
                workspace.close()
            workspace = heedful.Workspace(name, config={"database": {"fsync": argument}})
        elif verb == "remember":
            workspace.open(name).remember_many([{"text": text} for text in argument])
        elif verb == "forget":
            memory = workspace.open(name)
            memory.forget(next(fact.id for fact in memory.export() if fact.text == argument))
        elif verb != "look":
            getattr(workspace.open(name), verb)()
        print(json.dumps({"done": texts_in(workspace, name) if verb == "look" else None}), flush=True)
    os._exit(9 if line else 0)  # An empty line kills it, and the end of input ends it.


def texts_in(workspace, name):
    return [fact.text for fact in workspace.open(name).export()] if name in workspace.list() else []


if __name__ == "__main__":
    with heedful.open("memory://") as warm:
        warm.remember("Each fork starts with the imports done.")
    while True:
        if not os.fork():
            serve()
        if os.waitstatus_to_exitcode(os.wait()[1]) != 9:
            break
        print(json.dumps({"ended": True}), flush=True)
