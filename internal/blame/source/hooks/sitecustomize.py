"""Logs, or holds constant, the calls by which a project's Python reads the machine. See hooks.go."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

HERE = os.path.dirname(os.path.abspath(__file__))
ROOT = os.path.abspath(os.environ["SANDREPRO_ROOT"]) + os.sep
START = os.getcwd()
CAUSE = os.environ["SANDREPRO_CAUSE"]
HELD = os.environ["SANDREPRO_HOLD"].split("\n")
MOMENT = 1_000_000_000
VARIABLES = {
    "build_path": "PWD", "exec_path": "PATH", "home": "HOME", "domain_host": "HOSTNAME",
    "user_group": "USER LOGNAME SHELL", "timezone": "TZ", "locales": "LANG LANGUAGE LC_ALL",
}.get(CAUSE, "").split()
logged: set[str] = set()
sys.dont_write_bytecode = True


def is_held() -> bool:
    frame: Any = sys._getframe()
    # What a library does as it is imported is not the doing of the line that imports it.
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        name = os.path.normpath(os.path.join(START, frame.f_code.co_filename))
        if name.startswith(ROOT) and not name.startswith(HERE) and "<" not in name and "-packages/" not in name:
            site = f"{name[len(ROOT):]}:{frame.f_lineno}"
            if site not in logged and HELD == [""]:
                logged.add(site)
                with open(os.path.join(HERE, "log"), "ab") as log:
                    log.write(os.fsencode(site + "\n"))
            return site in HELD
        frame = frame.f_back
    return False


class Wrapper:
    """Unlike a function, and like the built-in that it replaces, it does not bind to a class."""

    def __init__(self, real: Any, held: Callable[..., Any], reads: Callable[..., bool]) -> None:
        self.real, self.held, self.reads = real, held, reads

    def __call__(self, *args: Any, **named: Any) -> Any:
        if self.reads(*args, **named) and is_held():
            return self.held(self.real, *args, **named)
        return self.real(*args, **named)


def wrap(module: str, names: str, held: Callable[..., Any], reads: Callable[..., bool] = lambda *_, **__: True) -> None:
    owner = __import__(module)
    for name in names.split():
        if hasattr(owner, name):
            setattr(owner, name, Wrapper(getattr(owner, name), held, reads))


def constant(value: Any) -> Callable[..., Any]:
    return lambda *_, **__: value


class Listing:
    def __init__(self, entries: Any) -> None:
        self.entries = iter(sorted(entries, key=lambda entry: entry.name))

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        return next(self.entries)

    def __enter__(self) -> Listing:
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()

    def close(self) -> None:
        self.entries = iter(())


def wrap_clock() -> None:
    import calendar
    import datetime
    import time

    gmtime, real, utc = time.gmtime, datetime.datetime, datetime.timezone.utc

    class Meta(type):
        def __instancecheck__(cls, value: Any) -> bool:
            return isinstance(value, real)

    class Moment(real, metaclass=Meta):  # type: ignore[misc, valid-type]
        @classmethod
        def now(cls, tz: Any = None) -> Any:
            return real(2001, 9, 9, tzinfo=tz) if (CAUSE == "time" or tz is None) and is_held() else real.now(tz)

        @classmethod
        def utcnow(cls) -> Any:
            return cls.now(utc).replace(tzinfo=None)

        @classmethod
        def fromtimestamp(cls, seconds: float, tz: Any = None) -> Any:
            return real.fromtimestamp(seconds, utc if CAUSE == "timezone" and tz is None and is_held() else tz)

    setattr(datetime, "datetime", Moment)
    wrap("time", "strftime", lambda real, form: real(form, gmtime(MOMENT)), lambda *args: len(args) == 1)
    wrap("time", "asctime", constant("Sun Sep  9 01:46:40 2001"), lambda *args: not args)
    if CAUSE == "time":
        wrap("time", "time time_ns", constant(MOMENT))
        wrap("time", "localtime gmtime ctime", lambda real, *_: real(MOMENT), lambda when=None: when is None)
    else:
        wrap("time", "localtime", lambda _, *when: gmtime(*when))
        wrap("time", "ctime", lambda _, *when: time.asctime(gmtime(*when)))
        wrap("time", "mktime", lambda _, when: calendar.timegm(when))


def wrap_environment() -> None:
    kind: Any = type(os.environ)
    get, names = kind.__getitem__, kind.__iter__
    kind.__getitem__ = lambda self, name: "1" if (name in VARIABLES or CAUSE == "environment") and is_held() else get(self, name)
    kind.__iter__ = lambda self: iter(()) if is_held() else names(self)


if CAUSE in ("time", "timezone"):
    wrap_clock()
elif CAUSE in ("kernel", "domain_host"):
    import platform

    wrap("platform", "uname", constant(platform.uname_result("Linux", "host", "1", "1", os.uname().machine)))
    wrap("os", "uname", constant(os.uname_result(("Linux", "host", "1", "1", os.uname().machine))))
    wrap("socket", "gethostname getfqdn" if CAUSE == "domain_host" else "", constant("host"))
elif CAUSE == "fileordering":
    wrap("os", "listdir", lambda real, *args, **named: sorted(real(*args, **named)))
    wrap("os", "scandir", lambda real, *args, **named: Listing(real(*args, **named)))
elif CAUSE == "num_cpus":
    wrap("os", "cpu_count", constant(1))
    wrap("os", "sched_getaffinity", constant({0}))
elif CAUSE in ("user_group", "home"):
    wrap("os", "getuid geteuid getgid getegid", constant(0))
    wrap("os", "getlogin", constant("root"))
    wrap("pwd", "getpwuid", constant(__import__("pwd").struct_passwd(("root", "x", 0, 0, "", "/", "/bin/sh"))))
elif CAUSE == "locales":
    for module in ("builtins", "io"):
        wrap(module, "open", lambda real, file, mode="r", buffering=-1, encoding=None, *rest, **named: real(file, mode, buffering, "utf-8", *rest, **named),
             lambda file, mode="r", buffering=-1, encoding=None, *_, **__: "b" not in mode and encoding in (None, "locale"))
elif CAUSE == "build_path":
    wrap("os", "getcwd", constant("/proc/self/cwd"))
elif CAUSE == "random":
    import random

    wrap("random", "random randint randrange choice choices shuffle sample uniform getrandbits", lambda real, *a, **k: random.seed(0) or real(*a, **k))
    wrap("random", "_urandom", lambda _, size: bytes(size))
    wrap("os", "urandom", lambda _, size: bytes(size))
    wrap("os", "getpid", constant(2))
if VARIABLES or CAUSE == "environment":
    wrap_environment()
