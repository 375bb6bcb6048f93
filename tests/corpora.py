"""Small corpora, and their comparison without starting an executable."""

import msgspec

from ak_bench.corpus.measure import Settings, measure
from ak_compare.corpus.judge import judge
from ak_documents.codec import convert
from ak_documents.corpus import Corpus
from checkout import group, manifest

CORE_IS_GOOD = "grep -q good core/value"


def case(*groups, **fields):
    """By default `core` breaks, and `other` has nothing to do with it."""
    return {
        "id": "bug",
        "files": {"core/value": "good\n", "other/value": "good\n"},
        "changes": {"core/value": "bad\n"},
        "manifest": manifest(*(groups or [group("core", CORE_IS_GOOD), group("other")])),
        "expected_failures": ["core"],
        **fields,
    }


def corpus(*cases, repetitions=1):
    return {"schema_version": 1, "repetitions": repetitions, "cases": list(cases)}


def trials(folder, *cases, repetitions=1, **settings):
    document = convert(corpus(*cases, repetitions=repetitions), Corpus, "corpus.json")
    return measure(document, folder / "corpus.json", Settings(quiet=True, **settings))


def compare(folder, *cases, **options):
    """The comparison as JSON values, for a corpus file in `folder`."""
    return msgspec.to_builtins(judge(trials(folder, *cases, **options)))


def first_trial(comparison):
    return comparison["cases"][0]["trials"][0]


def without_times(value):
    if isinstance(value, list):
        return [without_times(each) for each in value]
    if isinstance(value, dict):
        return {key: without_times(each) for key, each in value.items() if not key.endswith(("_seconds", "_at"))}
    return value
