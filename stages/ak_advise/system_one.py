"""The providers typesafe and openrouter, which both serve the System One API."""

from typing import Any

import httpx2
import typesafe_sdk as sdk

from ak_advise.consent import Access
from ak_advise.questions import Answer, CallError, Reply, Request, Topic
from ak_advise.transport import refusal
from ak_advise.wire import MALFORMED, UNREACHABLE, field, json_object, number, reply


async def call(access: Access, http: httpx2.AsyncClient, request: Request) -> Reply:
    settings = access.permission
    client = sdk.AsyncTypeSafeClient(
        api_key=access.key,
        base_url=settings.base_url,
        model=settings.model,
        http_client=http,
        retry=sdk.RetryPolicy(timeout=settings.timeout_seconds),
        compression=False,
    )
    questions = {key: _question(request.topic, text) for key, text in request.questions().items()}
    # The raw body is read, since the SDK's own types drop `cost` and reject a whole reply for one odd answer.
    try:
        body = json_object((await client.system_one(request.state(), questions)).raw_http_response.content)
    except sdk.TypeSafeAPIResponseValidationError as error:
        body = error.body
    except sdk.TypeSafeAPIError as error:
        raise refusal(error.status, error.body) from None
    except sdk.TypeSafeError:
        raise CallError(UNREACHABLE) from None
    if not isinstance(field(body, "answers"), dict):
        raise CallError(MALFORMED)
    answers = {key: _answer(request.topic, field(body, "answers", key)) for key in questions}
    return reply(body, {key: answer for key, answer in answers.items() if answer}, "input_tokens", "output_tokens")


def _question(topic: Topic, text: str) -> sdk.Noul | sdk.Choice:
    if topic.yes_or_no:
        return sdk.Noul(instructions=text, criteria={"true": topic.answers["yes"], "false": topic.answers["no"]})
    return sdk.Choice(instructions=text, criteria=topic.answers)


def _answer(topic: Topic, found: Any) -> Answer | None:
    if field(found, "type") != ("noul" if topic.yes_or_no else "choice"):
        return None
    choice = "yes" if topic.yes_or_no else found.get("choice")
    stated = found.get("noul" if topic.yes_or_no else "confidence")
    confidence = number(field(found, "probabilities", choice) if stated is None else stated, 1)
    return Answer(choice, confidence) if choice in list(topic.answers) and confidence is not None else None
