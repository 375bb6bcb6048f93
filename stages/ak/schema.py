"""Print the JSON Schema of a kind of document, or list the kinds.

Examples:
  ak schema
  ak schema manifest > .agentkit/manifest.schema.json
"""

import json
from argparse import ArgumentParser, Namespace

from ak_core.terminal import write_stdout
from ak_documents.schemas import kinds, schema, schema_text, shape_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("kind", nargs="?", metavar="KIND", help="such as ak.plan, or just plan")


def execute(args: Namespace) -> int:
    if args.kind is None:
        text = (json.dumps(list(kinds())) if args.json else "\n".join(kinds())) + "\n"
    else:
        shape = shape_of(args.kind)
        text = json.dumps(schema(shape)) + "\n" if args.json else schema_text(shape)
    write_stdout(text.encode())
    return 0
