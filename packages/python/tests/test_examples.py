"""Both framework examples, against a scripted model that speaks OpenAI's Responses API on loopback."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import test_clients

import askfirst

COMMANDS = ["echo hello", "git push", "rm -r src", "rm -r old"]
# A copy, in a project that has the packages installed.
VERCEL_EXAMPLE = os.environ["VERCEL_EXAMPLE"]


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        results = [item["output"] for item in request["input"] if item.get("type") == "function_call_output"]
        self.server.results = [json.dumps(result) for result in results]
        turn = len(results)
        if turn < len(COMMANDS):
            arguments = json.dumps({"command": COMMANDS[turn]})
            item = {"type": "function_call", "call_id": f"call_{turn}", "name": "shell", "arguments": arguments}
        else:
            text = {"type": "output_text", "text": "All done.", "annotations": []}
            item = {"type": "message", "role": "assistant", "content": [text]}
        output = [{"id": f"item_{turn}", "status": "completed", **item}]
        body = json.dumps({"id": f"reply_{turn}", "created_at": 0, "model": "scripted", "output": output}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Examples(test_clients.InProject):
    def play(self, *program):
        (self.project / "old").mkdir()
        (self.project / "old" / "notes.txt").write_text("stale\n")
        with HTTPServer(("127.0.0.1", 0), Model) as model:
            threading.Thread(target=model.serve_forever, daemon=True).start()
            os.environ.update(
                OPENAI_BASE_URL=f"http://127.0.0.1:{model.server_port}/v1",
                OPENAI_API_KEY="placeholder",
                PYTHONPATH=str(Path(askfirst.__file__).parents[1]),
                OPENAI_AGENTS_DISABLE_TRACING="1",
            )
            ran = subprocess.run(
                [*program, "tidy up"], cwd=self.project, input="n\ny\n", text=True, capture_output=True, timeout=120
            )
            model.shutdown()
        self.assertEqual((ran.stdout.count("Run it?"), ran.returncode), (2, 0), ran.stderr)
        self.assertIn("All done.", ran.stdout)
        self.assertIn("hello", model.results[0])
        self.assertIn("askfirst refused", model.results[1])
        self.assertTrue(self.work.exists())
        self.assertFalse((self.project / "old").exists())

    def test_openai_agents(self):
        self.play(sys.executable, Path(__file__).parents[1] / "examples" / "openai_agents.py")

    def test_vercel_ai(self):
        self.play("node", VERCEL_EXAMPLE)
