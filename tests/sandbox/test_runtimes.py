"""Honest bots run in the sandbox, on the real runtimes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from mexican_train.referee.sandbox.sandbox import Sandbox
from mexican_train.referee.sandbox.settings import SandboxSettings
from mexican_train.referee.system.channel import run_to_end
from tests.sandbox import GAME
from tests.support import COMMAND, find_programs, need, run_json


def output_of(name, source, memory=2048):
    """The last line that a program prints in the sandbox."""
    os.mkdir("a")
    Path("a", name).write_text(source)
    [program] = find_programs([f"a/{name}"])
    sandbox = Sandbox(SandboxSettings(memory), [program])
    problem, output = run_to_end(sandbox.launch(program), 120)
    assert problem is None, output
    return output.splitlines()[-1]


def test_python_has_pools_managers_and_a_name_for_its_host():
    source = """
import asyncio, concurrent.futures, getpass, multiprocessing, socket
if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool, multiprocessing.Manager() as manager:
        shared = manager.list(pool.map(abs, [-1, -2]))
        with concurrent.futures.ProcessPoolExecutor(1) as executor:
            shared.append(executor.submit(abs, -3).result())
        asyncio.run(asyncio.sleep(0))
        print(list(shared), getpass.getuser(), socket.gethostbyname(socket.gethostname()))
"""
    assert output_of("bot.py", source) == "[1, 2, 3] bot 127.0.0.1"


def test_a_virtual_environment_made_through_links_runs_the_built_ins(tmp_path):
    for folder in ("one", "two"):
        os.mkdir(folder)
    os.symlink(os.path.realpath(sys.executable), "one/python3")
    os.symlink("../one/python3", "two/python3")
    subprocess.run([tmp_path / "two/python3", "-m", "venv", "--without-pip", "venv"], check=True)
    # Stands for an installation in the new environment.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    os.mkdir("elsewhere")
    command = [tmp_path / "venv/bin/python", *COMMAND[1:], "greedy", "random", *GAME, "--sandbox"]
    done = subprocess.run(command, cwd="elsewhere", env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
def test_java_can_fill_most_of_the_memory(monkeypatch):
    monkeypatch.setenv("PATH", os.defpath + os.pathsep + os.path.dirname(need("bwrap")))
    need("javac")
    source = """class Bot { public static void main(String[] none) {
        var held = new java.util.ArrayList<byte[]>();
        try { for (;;) held.add(new byte[1 << 20]); }
        catch (OutOfMemoryError full) { int n = held.size(); held = null; System.out.println(n); }
    } }"""
    assert 340 < int(output_of("Bot.java", source, memory=512)) < 512


def test_node_sizes_its_heap_for_the_limit(monkeypatch):
    monkeypatch.setenv("PATH", os.defpath + os.pathsep + os.path.dirname(need("bwrap")))
    need("node")
    source = "console.log(require('v8').getHeapStatistics().heap_size_limit / 2 ** 20)"
    assert 768 <= float(output_of("bot.js", source, memory=1024)) < 1024


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("import absent", "module or library that the bot needs was not found"),
        ("open('debug.log', 'w')", "makes a bot's folder read-only. Write files in /tmp"),
        ("open('/opt/weights')", "show another with --sandbox-read"),
        ("bytearray(3 << 30)", "raise --sandbox-memory"),
        ("1 / 0", "Look in its standard error for why it ended"),
    ],
)
def test_a_bot_that_dies_as_it_starts_gets_advice_on_the_cause(line, advice):
    Path("bot.py").write_text(line)
    handshake = run_json("check", "bot.py", "--sandbox", status=1)["checks"][0]
    assert advice in handshake["failure"]["fix"]
    assert "flush" not in handshake["failure"]["fix"]


@pytest.mark.slow
def test_a_dotnet_bot_is_built_and_plays():
    dotnet = os.path.realpath(need("dotnet"))
    # conda-forge's needs the libraries of its environment.
    runtime = os.path.dirname(dotnet).removesuffix("/lib/dotnet")
    os.mkdir("a")
    Path("a/bot.csproj").write_text(
        '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>'
        "<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>"
        "</PropertyGroup></Project>"
    )
    Path("a/Bot.cs").write_text("""using System;
        while (Console.ReadLine()?.Split(' ') is {} words && words[0] != "quit") {
            var move = words[Array.IndexOf(words, "legal") + 1];
            if (words[0] == "mti") Console.WriteLine("mtiok");
            if (words[0] == "isready") Console.WriteLine("readyok");
            if (words[0] == "go") Console.WriteLine($"bestmove {move} id {words[2]}");
        }""")
    sandbox = Sandbox(SandboxSettings(readable=(runtime,)), [])
    problem, output = sandbox.build([dotnet, "build", "-o", "out"], "a", 240)
    assert problem is None, output
    flags = [*GAME, "--startup-time", 60000, "--sandbox", "--sandbox-read", runtime]
    assert run_json("dotnet a/out/bot.dll", "greedy", *flags)["faults"] == []
