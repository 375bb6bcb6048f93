"""The files that were found valid."""

from ak_core.terminal import plural
from ak_documents.validation import Validation
from ak_report.view import Row, Table, View


def view(validation: Validation, verbose: bool) -> View:
    rows = [Row([file.path, file.kind]) for file in validation.files]
    return View(plural(len(rows), "valid file"), "good", [Table(["File", "Kind"], rows)])
