"""What became of a preference."""

from ak_documents.preferences import PreferenceEdit
from ak_report.view import View


def view(edit: PreferenceEdit, verbose: bool) -> View:
    if edit.action == "set":
        headline = f"Set {edit.key} in" if edit.changed else f"{edit.key} already has that value in"
    else:
        headline = f"Removed {edit.key} from" if edit.changed else f"{edit.key} was not set in"
    return View(f"{headline} {edit.file}", "plain", [])
