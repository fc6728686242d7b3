"""Follows a page of the manual from top to bottom, in one folder."""

import json
import re


def follow(site, path):
    page = path.read_text(encoding="utf-8")
    blocks = re.findall(r"```(\w+) tested-by=python/tests/test_docs.py\n(.*?)```", page, re.DOTALL)
    for language, code in blocks:
        if language == "sh":
            ran = site.finish(site.start("bash", "-e", "-c", code))
            assert ran.returncode == 0, ran.stderr
            continue
        (site.folder / code.splitlines()[0].removeprefix("# ")).write_text(code)
        if "spillgate.serve(" not in code:
            ran = site.python(code)
            assert (ran.returncode, ran.stderr) == (0, "")
            assert ran.stdout.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)


def test_the_readme(site, checkout):
    follow(site, checkout / "README.md")
    assert site.task("welcome-ada")["result"] == "HELLO, ADA"


def test_the_page_on_python(site, checkout):
    follow(site, checkout / "docs/use/python.md")
    assert site.task("ada")["result"] == "Hello, Ada"
    menu = site.task("menu")
    assert json.loads(menu["result"]) == ["The menu in French", "The menu in Hindi"]
    assert menu["cost"] == {"cents": 6}
    assert site.task("bob")["state"] == "cancelled"
    assert site.task("n999")["state"] == "queued"
