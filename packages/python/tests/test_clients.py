"""The installed package, in a scratch home."""

import asyncio
import os
import subprocess
import tempfile
import typing
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import askfirst
from askfirst import AsyncGate, Gate, GateError


class InProject(unittest.IsolatedAsyncioTestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.project = Path(scratch.name).resolve() / "dev" / "proj"
        self.work = self.project / "src" / "work.txt"
        self.work.parent.mkdir(parents=True)
        self.work.write_text("a day's work\n")
        variables = {"HOME": str(self.project.parent), "PATH": os.environ["PATH"], "CI": "1"}
        environment = mock.patch.dict(os.environ, variables, clear=True)
        environment.start()
        self.addCleanup(environment.stop)
        subprocess.run(["git", "init", "-q"], cwd=self.project, check=True)

    def assert_is(self, value, kind):
        self.assertLessEqual(set(typing.get_type_hints(kind)), set(value))


class Blocking(InProject):
    def test_a_guarded_tool_runs_only_after_a_yes(self):
        questions, refunded = [], []

        def ask(question):
            questions.append(question)
            return "300" in question["text"] or {"no": "offer a voucher"}

        with Gate(ask=ask, cwd=self.project) as gate:

            @gate.guard("destructive")
            def refund(order, cents=300):
                refunded.append(order)
                return cents

            self.assertEqual(refund(7), 300)
            self.assertIn("offer a voucher", refund(8, cents=9))
        self.assertEqual(refunded, [7])
        self.assert_is(questions[0], askfirst.Question)

    def test_a_shell_call_is_undone(self):
        with Gate(ask=lambda _: True, cwd=self.project) as gate:
            turn = gate.begin_turn("tidy")
            self.assertIn("[exit code 3]", gate.shell("rm -r src; exit 3"))
            self.assertFalse(self.work.exists())
            gate.shell("touch later")
            self.assertIn("touch later", gate.steps()[0]["label"])
            self.assert_is(gate.steps()[0], askfirst.Step)
            self.assertEqual(gate.diff(turn, paths=["src"])["files"][-1]["hunks"][0]["lines"], ["-a day's work\n"])
            self.assert_is(gate.undo(turn), askfirst.Undone)
        self.assertEqual(self.work.read_text(), "a day's work\n")

    def test_with_nobody_to_ask_the_refusal_is_the_result(self):
        with Gate(cwd=self.project) as gate:
            self.assertIn("askfirst approve", gate.shell("rm -r src"))
            self.assert_is(gate.check("shell", {"command": "ls"}), askfirst.Decision)
        self.assertTrue(self.work.exists())

    def test_a_dialog_that_fails_or_answers_nonsense_approves_nothing(self):
        with Gate(cwd=self.project) as gate:
            self.assertRaises(ZeroDivisionError, gate.shell, "rm -r src", ask=lambda _: 1 / 0)
            with self.assertLogs("askfirst"):
                self.assertIn("refused", gate.shell("rm -r src", ask=lambda _: "n"))
                gate.steps()
        self.assertTrue(self.work.exists())

    def test_a_call_that_the_gate_cannot_read_fails(self):
        deep = []
        for _ in range(200):
            deep = [deep]
        with Gate(cwd=self.project) as gate:
            for value in [float("nan"), "\ud800", deep, 10**400, "x" * (65 << 20)]:
                self.assertRaises(GateError, gate.check, "own", {"value": value})
            self.assertEqual(gate.check("own", {"path": self.work}, level="read")["verdict"], "allow")

    def test_threads_get_their_own_replies(self):
        with Gate(cwd=self.project) as gate, ThreadPoolExecutor(8) as pool:
            self.assertEqual(list(pool.map(gate.shell, [f"echo {n}" for n in range(16)])), [str(n) for n in range(16)])

    def test_without_the_gate_nothing_runs(self):
        gate = Gate(cwd=self.project)
        gate.close()
        self.assertRaises(GateError, gate.guard("read")(self.work.unlink))
        self.assertTrue(self.work.exists())


class Asynchronous(InProject):
    async def test_calls_go_on_while_a_question_is_open(self):
        asked, answer = asyncio.Event(), asyncio.Future()

        async def ask(_):
            asked.set()
            return await answer

        async with AsyncGate(ask=ask, cwd=self.project) as gate:

            @gate.guard("destructive")
            async def empty():
                self.work.write_text("")

            emptying = asyncio.create_task(empty())
            await asked.wait()
            self.assertEqual(await gate.shell("cat src/work.txt"), "a day's work")
            answer.set_result(True)
            await emptying
            self.assertEqual(self.work.read_text(), "")
            await gate.undo()
        self.assertEqual(self.work.read_text(), "a day's work\n")

    async def test_cancelling_stops_the_command(self):
        async with AsyncGate(cwd=self.project) as gate:
            running = asyncio.create_task(gate.shell("touch begun; sleep 100"))
            while not (self.project / "begun").exists():
                await asyncio.sleep(0.01)
            running.cancel()
            for _ in range(3000):
                if [step for step in await gate.steps() if step.get("status") == 137]:
                    return
                await asyncio.sleep(0.01)
            self.fail("the command ran on")
