"""Runs a user's function for RTD-Guard. The arguments are its file, its name, and the seconds that loading and a batch may take.

Each line of standard input is a JSON list of texts. Each reply is a line that starts with MARK.
"""

from __future__ import annotations

import faulthandler
import functools
import json
import os
import sys
import traceback
import types
from typing import Callable

MARK = "rtd-guard:"


def load(file: str) -> types.ModuleType:
    """As an import from its own folder, but without the cached bytecode that could hide an edit."""
    folder, name = os.path.split(file)
    os.chdir(folder)
    sys.path[0], sys.argv, sys.dont_write_bytecode = folder, [file], True
    module = types.ModuleType(os.path.splitext(name)[0])
    module.__file__ = file
    sys.modules.setdefault(module.__name__, module)
    with open(file, "rb") as source:
        exec(compile(source.read(), file, "exec"), module.__dict__)
    return module


def rows_of(answers: list[dict[object, float]], count: int) -> list[dict[str, object]]:
    if len(answers) != count:
        raise ValueError(f"it returned {len(answers)} answers for {count} texts")
    for answer in answers:
        if not hasattr(answer, "items"):
            raise TypeError(
                f"it must return a dict from class to probability for each text, not a {type(answer).__name__}"
            )
    return [{"labels": list(map(str, answer)), "scores": list(map(float, answer.values()))} for answer in answers]


def main() -> None:
    file, name, loading_seconds, batch_seconds = sys.argv[1:]
    # The exchange moves to descriptors of its own, out of reach of print, of input and of libraries in C.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()

    def reply(work: Callable[[], object], seconds: str) -> None:
        faulthandler.dump_traceback_later(float(seconds), exit=True)
        try:
            line = json.dumps({"result": work()}, allow_nan=False)
        except Exception as error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
            line = json.dumps(
                {"error": traceback.format_list(frames[-2:]) + traceback.format_exception_only(type(error), error)}
            )
        faulthandler.cancel_dump_traceback_later()
        replies.write(f"\n{MARK}{line}\n".encode())
        replies.flush()

    functions = []

    def start() -> dict[str, object]:
        module = load(file)
        functions.append(getattr(module, name))
        return {"maskToken": module.MASK_TOKEN} if hasattr(module, "MASK_TOKEN") else {}

    def answer(texts: list[str]) -> list[dict[str, object]]:
        return rows_of(list(functions[0](list(texts))), len(texts))

    reply(start, loading_seconds)
    for request in requests:
        reply(functools.partial(answer, json.loads(request)), batch_seconds)


if __name__ == "__main__":
    main()
