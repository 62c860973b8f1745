"""`vllm serve` on a fake DLAMI. It takes the cores, and answers every sound request alike."""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import fake_chip

PIECES = ["Paris", ",", " says", " the", " double"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        gauges = (
            f'vllm:num_requests_{name}{{engine="0"}} 0.0\n' for name in ("running", "waiting")
        )
        self.reply("text/plain", "".join(gauges) if self.path == "/metrics" else "")

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if refusal := self.refusal(request):
            status, message = refusal
            self.reply("application/json", json.dumps({"error": {"message": message}}), status)
            return
        if request.get("stream"):
            chunks = (json.dumps({"choices": [{"delta": {"content": p}}]}) for p in PIECES)
            self.reply("text/event-stream", "".join(f"data: {c}\n\n" for c in [*chunks, "[DONE]"]))
            return
        text = "".join(PIECES)
        if form := request.get("response_format"):
            fields = form["json_schema"]["schema"]["properties"]
            text = json.dumps({name: field["enum"][0] for name, field in fields.items()})
        choice = {"message": {"content": text}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 20 * len(request["messages"]), "completion_tokens": len(PIECES)}
        self.reply("application/json", json.dumps({"choices": [choice], "usage": usage}))

    def refusal(self, request):
        key = os.environ.get("VLLM_API_KEY")
        words = sum(len(message["content"].split()) for message in request["messages"])
        if key and self.headers["Authorization"] != f"Bearer {key}":
            return 401, "Unauthorized"
        if request["model"] != flags.get("--served-model-name", sys.argv[2]):
            return 404, "The model does not exist."
        if words + request.get("max_tokens", 1) > int(flags.get("--max-model-len", 2048)):
            return 400, "That is more than the maximum context length."
        if "response_format" in request and "enable_structured_outputs" not in " ".join(sys.argv):
            return 400, "Structured outputs are not enabled."
        return None

    def reply(self, kind, body, status=200):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())


artifacts = Path(os.environ.get("NEURON_COMPILED_ARTIFACTS", fake_chip.ROOT / "artifacts"))
fake_chip.note("vllm", found_artifacts=artifacts.exists())
artifacts.mkdir(exist_ok=True)
if (script := fake_chip.ROOT / "before-serving.py").exists():
    exec(script.read_text())
fake_chip.take_cores()
flags = dict(zip(sys.argv, sys.argv[1:], strict=False))
ThreadingHTTPServer.request_queue_size = 64
ThreadingHTTPServer((flags["--host"], int(flags["--port"])), Handler).serve_forever()
