"""Builds handlers from short sources, and runs them under the real worker."""

import textwrap

IMPORTS = "import asyncio, os, pathlib, sys, threading, time\nimport spillgate\n"


def handler(source):
    return f"{IMPORTS}{textwrap.dedent(source)}\nspillgate.serve(handle)\n"


def drain(site, source, *flags):
    return site.finish(site.start_worker(source, "--max-unknown=0", *flags))


def cents(site):
    balance = site.op("balance", "--account=cents")
    return {name: balance[name] for name in ("reserved", "spent", "estimated")}
