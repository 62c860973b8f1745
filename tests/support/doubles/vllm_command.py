"""`vllm serve` on a fake DLAMI. It takes the cores, and answers every chat alike."""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import fake_chip

PIECES = ["Paris", ",", " says", " the", " double"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply("text/plain", "")

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if request.get("stream"):
            chunks = (json.dumps({"choices": [{"delta": {"content": p}}]}) for p in PIECES)
            self.reply("text/event-stream", "".join(f"data: {c}\n\n" for c in [*chunks, "[DONE]"]))
            return
        choice = {"message": {"content": "".join(PIECES)}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 20 * len(request["messages"]), "completion_tokens": len(PIECES)}
        self.reply("application/json", json.dumps({"choices": [choice], "usage": usage}))

    def reply(self, kind, body):
        self.send_response(200)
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
HTTPServer((flags["--host"], int(flags["--port"])), Handler).serve_forever()
