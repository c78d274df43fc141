"""Review files, as a person or the page writes them."""

import json

from helpers import save_text
from yolov5_ke.survey.records import RunPlan
from yolov5_ke.survey.worklist.assembly import assemble
from yolov5_ke.survey.worklist.edits import strings_of


def review_file(path, run, *edits, author="Ann", at=1000):
    """An edit is (kind, target, value), with any further fields in a dict after them."""
    entries = [
        {"kind": kind, "target": target, "value": value, "author": author, "at": at + step} | dict(*more)
        for step, (kind, target, value, *more) in enumerate(edits)
    ]
    content = {"format_version": 2, "flight": RunPlan.load(run.folder).flight, "edits": entries}
    return save_text(path, json.dumps(content))


def old_review_file(path, **findings):
    return save_text(path, json.dumps({"format_version": 1, "findings": findings}))


def ids_at(run, tower):
    return sorted(row["id"] for row in run.findings if row["tower"] == tower)


def string_keys(run, file=""):
    work = assemble(run.folder)
    return [key for each in work.records if each.file.endswith(file) for key in strings_of(each, work.plan.classes)]


def saved(page, path):
    with page.expect_download() as download:
        page.evaluate("document.querySelector('#save').click()")
    download.value.save_as(path / download.value.suggested_filename)
    return path / download.value.suggested_filename


def open_review(page, path):
    """Returns what the page says of it."""
    page.evaluate("say('')")
    page.focus("#open")
    page.set_input_files("#open", path)
    return page.locator("#notice:visible span").inner_text()
