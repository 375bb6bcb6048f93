"""The HTTP client beneath both SDKs. Whatever they would do by default, this decides what leaves and what comes in."""

from collections.abc import AsyncIterator

import httpx2

from ak_advise.consent import Access
from ak_advise.preferences import is_loopback
from ak_advise.questions import CallError
from ak_documents.codec import MIB

# The SDKs add headers from the environment, which may hold another server's credentials, and facts about the machine.
# The openai package reads its own x-stainless-raw-response back from the request.
_HEADERS = {"accept", "content-length", "content-type", "user-agent", "x-stainless-raw-response"}
_TOO_MANY_TOKENS = ("max_tokens_exceeded", "context_length_exceeded", "exceed_context_size", "maximum context length")
_STATUSES = {
    401: "the key was refused",
    402: "the account needs payment",
    403: "the key may not use this model",
    404: "there is no such model or address; check model and base_url",
    429: "the provider's rate limit was reached",
    529: "the provider is overloaded",
}


class OversizedError(CallError):
    """The server found the request too large, so a smaller one may pass."""


def http_client(access: Access) -> httpx2.AsyncClient:
    async def restrict(request: httpx2.Request) -> None:
        for name in set(request.headers) - _HEADERS:
            del request.headers[name]
        request.headers["host"] = request.url.netloc.decode()
        request.headers["accept-encoding"] = "identity"  # So that the limit on a reply's size holds.
        if access.key:
            request.headers["authorization"] = f"Bearer {access.key}"

    async def limit(response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Limited(response.stream)

    return httpx2.AsyncClient(
        follow_redirects=False,
        trust_env=not is_loopback(access.permission.base_url),  # A proxy would take a local call off the machine.
        timeout=None,  # The deadline covers all calls together.
        event_hooks={"request": [restrict], "response": [limit]},
    )


def refusal(status: int, body: object) -> CallError:
    """The error for a reply that is not a success."""
    if status == 413 or (status == 400 and any(sign in str(body) for sign in _TOO_MANY_TOKENS)):
        return OversizedError(f"the request is too large for the model; lower token_budget (HTTP {status})")
    other = "the server redirected, which is never followed" if 300 <= status < 400 else "the call failed"
    return CallError(f"{_STATUSES.get(status, other)} (HTTP {status})")


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > MIB:
                raise CallError("the reply is larger than the limit of 1 MiB")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
