"""Check documents against their schemas, and list every fault. A file without a `kind` is known by its keys.
Manifests, policies, bench configs and baselines are also checked for sense: bad globs, unknown ids, wrong counts.

Examples:
  ak validate .agentkit/test-impact.json .agentkit/policy.json
  ak-diff --base main | ak validate -
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ak.output import deliver
from ak_bench.timing.config import resolve
from ak_core.streams import read_input, source_name
from ak_documents.base import Document, kind_of
from ak_documents.baseline import Baseline
from ak_documents.bench_config import BenchConfig
from ak_documents.codec import convert, parse, split_documents
from ak_documents.errors import AkError
from ak_documents.faults import rejection
from ak_documents.manifest import Manifest, Policy
from ak_documents.schemas import recognise, shape_of
from ak_documents.validation import Validation, ValidFile
from ak_manifest.project import Project, index_checks


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="- is standard input")
    parser.add_argument("--kind", help="what the files must be, such as manifest")


def execute(args: Namespace) -> int:
    shape = shape_of(args.kind) if args.kind else None
    valid, errors = [], []
    for path in args.files:
        try:
            valid.append(ValidFile(source_name(path).encode(errors="replace").decode(), _validate(path, shape)))
        except AkError as error:
            errors.append(error)
    if errors:
        hints = dict.fromkeys(error.hint for error in errors)
        raise AkError("\n".join(error.message for error in errors), "\n".join(hints), errors[0].code)
    return deliver(Validation(files=valid), args)


def _validate(path: Path, required: type[Document] | None) -> str:
    """Returns the file's kind."""
    texts = split_documents(read_input(path), source_name(path))
    for source, text in texts:
        value = parse(text, source)
        shape = required or recognise(value, source)
        if error := rejection(value, shape, source):
            raise error
        document = convert(value, shape, source)
        if isinstance(document, Manifest):
            Project(Path.cwd(), document, manifest_file=path)
        elif isinstance(document, Policy):
            index_checks(document, path)
        elif isinstance(document, Baseline):
            document.check(source)
        elif isinstance(document, BenchConfig):
            for mode in (None, *document.modes):
                resolve(value, mode, source)
    if len(texts) > 1 and not isinstance(document, shape_of("events")):
        raise AkError(f"{source_name(path)}: holds more than one document", "Only events come several to a file.")
    return "ak.events" if len(texts) > 1 else kind_of(type(document))
