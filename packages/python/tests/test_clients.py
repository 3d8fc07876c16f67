"""The installed package, in a scratch home."""

import asyncio
import multiprocessing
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
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.project)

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

    def test_a_call_that_the_gate_cannot_read_is_refused(self):
        deep = []
        for _ in range(200):
            deep = [deep]
        with Gate(cwd=self.project) as gate:
            for value in [float("nan"), "\ud800", deep, 10**400, "x" * (65 << 20)]:
                self.assertIn("refused", gate.guard("read", name="own")(lambda value: "ran")(value))
            self.assertEqual(gate.check("own", {"path": self.work}, level="read")["verdict"], "allow")

    def test_threads_get_their_own_replies(self):
        with Gate(cwd=self.project) as gate, ThreadPoolExecutor(8) as pool:
            self.assertEqual(list(pool.map(gate.shell, [f"echo {n}" for n in range(16)])), [str(n) for n in range(16)])

    def test_without_the_gate_nothing_runs(self):
        gate = Gate(cwd=self.project)
        gate.close()
        self.assertRaises(GateError, gate.guard("read")(self.work.unlink))
        self.assertTrue(self.work.exists())
        self.assertRaises(GateError, Gate, binary="/no/such/askfirst")

    def test_a_path_is_judged_in_any_form_and_where_the_tool_runs(self):
        with Gate() as gate:

            @gate.guard("write")
            def write(content, **options):
                return "ran"

            os.chdir("..")
            for path in [Path.home() / ".bashrc", b".bashrc", ".bashrc", "notes", b"proj/\xff", object()]:
                self.assertIn("refused", write("", path=path))
            self.assertEqual(write(b"\xff", path=Path("proj/image")), "ran")

    def test_a_yes_holds_only_in_the_directory_that_was_shown(self):
        with Gate(ask=lambda _: os.chdir("..") or True) as gate:
            self.assertRaises(GateError, gate.guard("destructive", name="own")(lambda: self.fail()))

    def test_a_method_does_not_send_its_object(self):
        with Gate(ask=lambda question: {"no": question["text"]}) as gate:

            class Shop:
                @gate.guard("destructive")
                def refund(self, order): ...

            self.assertRegex(Shop().refund(7), "order")
            self.assertNotRegex(Shop().refund(7), "self|Shop")

    def test_a_tool_whose_body_would_run_later_is_rejected(self):
        def lines():
            yield self.fail()

        async def later():
            self.fail()

        with Gate() as gate:
            for function in [lines, later]:
                self.assertRaises(TypeError, gate.guard("write"), function)
                self.assertRaises(TypeError, gate.guard("write", name="own")(lambda call: call()), function)

    def test_undo_takes_back_this_sessions_step(self):
        with Gate() as gate, Gate() as other:
            gate.shell("touch mine")
            other.shell("touch theirs")
            gate.undo()
            self.assertRaises(GateError, gate.undo)
        self.assertEqual([Path("mine").exists(), Path("theirs").exists()], [False, True])

    def test_a_forked_child_neither_uses_nor_holds_its_parents_gate(self):
        context = multiprocessing.get_context("fork")
        tried, closed = context.Event(), context.Event()

        def in_child():
            self.assertRaises(GateError, gate.shell, "true")
            with Gate() as own:
                self.assertEqual(own.shell("echo own"), "own")
            tried.set()
            self.assertTrue(closed.wait(30))
            gate.close()

        with Gate() as gate:
            child = context.Process(target=in_child)
            child.start()
            self.assertTrue(tried.wait(30))
            self.assertEqual(gate.shell("echo parent"), "parent")
        closed.set()
        child.join()
        self.assertEqual(child.exitcode, 0)


class Asynchronous(InProject):
    async def test_a_plain_function_is_guarded_too(self):
        async def empty():
            self.work.write_text("")

        async with AsyncGate() as gate:
            self.assertEqual(await gate.guard("read", name="own")(lambda: 7)(), 7)
            await gate.guard("write", name="own")(lambda: empty())()
            await gate.undo()
        self.assertEqual(self.work.read_text(), "a day's work\n")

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
