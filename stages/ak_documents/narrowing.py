"""What plans and receipts say about the tests inside a group."""

from ak_documents.base import Count, Part


class Narrowing(Part, frozen=True):
    """What a run needs to know about a narrowed group, besides its tests."""

    total: Count


class Tally(Part, frozen=True):
    """The tests of one attempt: how many ran, how many were skipped as unaffected, and which failed."""

    run: Count
    skipped: Count
    failed: list[str] = []
