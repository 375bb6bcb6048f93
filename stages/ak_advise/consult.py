"""Asking a model all of a request's questions, within one deadline. The only module that starts a call."""

from collections import deque
from collections.abc import Iterable
from typing import Any

import anyio
from msgspec.structs import replace

from ak_advise.consent import Access
from ak_advise.questions import Answer, CallError, Reply, Request, batches
from ak_advise.transport import OversizedError, http_client
from ak_core.event_loop import supervise
from ak_core.terminal import some
from ak_documents.advice import Consultation

CALLS_AT_ONCE = 4


def consult(access: Access, whole: Request) -> tuple[dict[str, list[Answer]], Consultation]:
    """The answers by group id, one for each share of the paths. If any is missing, the outcome is uncertain."""
    settings = access.permission
    replies: list[tuple[Request, Reply]] = []
    try:
        requests = batches(whole, settings.token_budget)
        failure = supervise(lambda: _ask(access, deque(requests), replies))
    except CallError as error:
        failure = str(error)

    answers: dict[str, list[Answer]] = {group.id: [] for group in whole.groups}
    unanswered = set()
    for request, reply in replies:
        for key, name in request.keys().items():
            if key in reply.answers:
                answers[name].append(reply.answers[key])
            else:
                unanswered.add(name)
    if unanswered and not failure:
        failure = f"the model refused, or gave no usable answer, for {some(sorted(unanswered))}"
    # A name like jev-latest moves, so the one that the server gives is kept, unless it has quoted the key.
    named = (reply.model for _, reply in replies if reply.model and not (access.key and access.key in reply.model))
    return answers, Consultation(
        status="uncertain" if failure else "observed",
        detail=failure,
        provider=settings.provider,
        model=min(named, default=settings.model)[:200],
        answered=sum(map(bool, answers.values())),
        input_tokens=_total(reply.input_tokens for _, reply in replies),
        output_tokens=_total(reply.output_tokens for _, reply in replies),
        cost=_total(reply.cost for _, reply in replies),
    )


async def _ask(access: Access, pending: deque[Request], replies: list[tuple[Request, Reply]]) -> str:
    """Fills `replies`, and returns the first failure. None is started after one, since each call may be charged."""
    if access.permission.provider == "openai":
        from ak_advise.chat import call
    else:
        from ak_advise.system_one import call
    failures: list[str] = []

    async def work() -> None:
        while pending and not failures:
            request = pending.popleft()
            try:
                replies.append((request, await call(access, http, request)))
            except CallError as error:
                half = len(request.groups) // 2
                if isinstance(error, OversizedError) and half:
                    halves = (request.groups[half:], request.groups[:half])
                    pending.extendleft(replace(request, groups=groups) for groups in halves)
                else:
                    failures.append(str(error))
            except Exception as error:  # Advice is optional: nothing that a server makes an SDK do may lose the plan.
                failures.append(f"the call failed ({type(error).__name__})")

    try:
        http = http_client(access)
    except (ImportError, OSError, ValueError) as error:
        return f"the proxy or certificate settings in the environment cannot be used ({type(error).__name__})"
    seconds = access.permission.timeout_seconds
    async with http:
        with anyio.move_on_after(seconds) as deadline:
            async with anyio.create_task_group() as tasks:
                for _ in range(CALLS_AT_ONCE):
                    tasks.start_soon(work)
    if deadline.cancelled_caught:
        failures.append(f"the model did not answer within timeout_seconds ({seconds:g})")
    return failures[0] if failures else ""


def _total(figures: Iterable[Any]) -> Any:
    """The sum of what was reported, or None if nothing was."""
    reported = sorted(figure for figure in figures if figure is not None)
    return round(sum(reported), 12) if reported else None
