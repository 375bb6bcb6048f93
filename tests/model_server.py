"""A loopback server that speaks System One and chat completions, and keeps what it was sent."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

KEY = "sk-not-a-real-key-4f2a9c1"


class ModelServer(ThreadingHTTPServer):
    """`answers` gives each question key a probability, a (choice, confidence) pair, a raw answer, or None to omit it.

    `fault(request)` may return (status, body, headers) to send in place of the answers.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.answers = {}
        self.usage = {}
        self.model = "model-1.2"
        self.fault = lambda request: None
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients hang up on purpose."""

    def reply(self, request):
        given = {key: self.answers.get(key, ("unknown", 1) if request.choosing else 0.02) for key in request.questions}
        given = {key: answer for key, answer in given.items() if answer is not None}
        if request.path == "/v1/systemone":
            answers = {key: _system_one(answer) for key, answer in given.items()}
            usage = {"input_tokens": 100, "output_tokens": 7, **self.usage}
            return {"model": self.model, "answers": answers, "usage": usage}
        assert request.path == "/v1/chat/completions"
        message = {"role": "assistant", "content": json.dumps({key: _word(answer) for key, answer in given.items()})}
        usage = {"prompt_tokens": 100, "completion_tokens": 7, **self.usage}
        return {"model": self.model, "choices": [{"index": 0, "message": message}], "usage": usage}


def _system_one(answer):
    if isinstance(answer, tuple):
        return {"type": "choice", "choice": answer[0], "confidence": answer[1], "probabilities": dict([answer])}
    return answer if isinstance(answer, dict) else {"type": "noul", "noul": answer}


def _word(answer):
    if isinstance(answer, tuple):
        return answer[0]
    return answer if isinstance(answer, dict) else "yes" if answer > 0.5 else "no" if answer < 0.5 else "unsure"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers["content-length"]))
        body = json.loads(raw)
        facts = json.loads(body["messages"][-1]["content"]) if "messages" in body else body
        request = SimpleNamespace(
            path=self.path,
            headers=self.headers,
            raw=raw,
            body=body,
            state=facts["state"],
            questions=facts["questions"],
            choosing=b"parallel-hermetic" in raw,
        )
        self.server.requests.append(request)
        status, reply, headers = self.server.fault(request) or (200, self.server.reply(request), {})
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        standard = {"content-type": "application/json", "content-length": str(len(data)), "retry-after-ms": "1"}
        for name, value in (standard | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
