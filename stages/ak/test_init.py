"""Write a first manifest, from what the repository already declares: Python projects, npm, pnpm and Yarn
workspaces, Cargo workspaces and Go modules. Runs none of their scripts, uses no network, and never replaces a manifest.

Nothing is skipped until the manifest declares its coverage complete: your word that its paths and edges cover every
way a change can break a test. You are asked on a terminal, and --yes declares it.

Exit status: 0 if the manifest was written; 1 if one exists, no tests were found or metadata cannot be read; 2 for bad
arguments.

Examples:
  ak test init
  ak test init --script test:unit --yes
"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

import ak_discover.cli
from ak_core.files import write_new
from ak_core.git import find_root
from ak_core.terminal import wants_colour, write_stderr, write_stdout
from ak_documents.errors import AkError

_QUESTION = """
ak can see declared dependencies, imports, and paths that files spell out. It cannot see a test that reaches another
package some other way, such as over a socket. Nothing is skipped until you declare that the manifest covers them all.
Declare the coverage complete? [y/N] """


def add_arguments(parser: ArgumentParser) -> None:
    ak_discover.cli.add_arguments(parser)
    parser.add_argument(
        "--manifest", type=Path, metavar="FILE", help="the file to create (default: .agentkit/test-impact.json)"
    )


def execute(args: Namespace) -> int:
    from msgspec.structs import replace

    from ak_discover import layout
    from ak_discover.draft import draft
    from ak_discover.next_steps import next_commands, remarks
    from ak_discover.survey import Survey
    from ak_discover.tree import Tree
    from ak_manifest.project import MANIFEST
    from ak_report.text import render_text
    from ak_report.view import Note, View, view_of

    root = find_root()
    file = args.manifest or root / MANIFEST
    if os.path.lexists(file):
        hint = "It is never replaced. `ak test check` audits it, and `ak-discover` prints what would be written now."
        raise AkError(f"{os.path.relpath(file)} already exists", hint, "output-exists")
    survey = Survey(Tree(root), args.script)
    flags = ak_discover.cli.script_flag(args) + [f"--manifest={os.path.relpath(file, root)}"] * bool(args.manifest)
    manifest = draft(survey, args.yes, flags)
    asking = not args.yes and not args.no_interactive and os.isatty(0) and os.isatty(2)
    if asking:
        preview = view_of(replace(manifest, coverage_complete=True), args.verbose)
        write_stderr((render_text(preview) + _QUESTION).encode())
        manifest = replace(manifest, coverage_complete=os.read(0, 1024).strip().lower() in (b"y", b"yes"))
    file.parent.mkdir(parents=True, exist_ok=True)
    write_new(file, layout.for_people(manifest))

    overview = view_of(manifest, args.verbose)
    notes = [block for block in overview.blocks if isinstance(block, Note) and block.tone == "doubt"]
    ending = [Note(text, details, "doubt") for text, details in remarks(survey)]
    heading = "A manifest saves nothing until it is committed to the branch that you compare with. Next:"
    ending.append(Note(heading, next_commands(survey, manifest, file, args.manifest, args.script), code=True))
    headline = f"Wrote {os.path.relpath(file)}"
    if args.json:
        write_stdout(layout.for_programs(manifest))
        if not args.quiet:
            write_stderr(render_text(View(headline, "good", [*notes, *ending])).encode())
    else:
        blocks = [*(notes if asking else overview.blocks), *ending]
        write_stdout(render_text(View(headline, "good", blocks), wants_colour()).encode())
    return 0
