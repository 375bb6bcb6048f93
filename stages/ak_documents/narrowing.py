"""What plans and receipts say about the tests inside a group."""

from ak_documents.base import Count, Part, Seconds


class Narrowing(Part, frozen=True):
    """What a run needs to know about a narrowed group, besides its tests.

    Of `total` recorded tests, `skipped` are unaffected. The selection holds only in the environment with the digest
    `environment`. `reason_of` has, for each selected test, a position in `reasons`. By test file: the `seconds` that
    its selected tests took when recorded, and the names of its `unaffected` tests.
    Any other test that pytest finds in such a file runs. The files in `preload` are collected before any test runs, for
    what their imports register.
    """

    total: Count
    skipped: Count = 0
    environment: str = ""
    reasons: list[str] = []
    reason_of: list[Count] = []
    seconds: dict[str, Seconds] = {}
    unaffected: dict[str, list[str]] = {}
    preload: list[str] = []


class Tally(Part, frozen=True):
    """The tests of one attempt: how many ran, how many were skipped as unaffected, and which failed."""

    run: Count
    skipped: Count
    failed: list[str] = []
