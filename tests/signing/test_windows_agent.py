"""On Windows, ssh-agent is at a named pipe. The one here is the test's own."""

import os
import threading
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.signing import sshsig
from mexican_train.referee.signing.private_key import load_key
from tests.signing.keys import fingerprint, sample_key

pytestmark = [pytest.mark.windows, pytest.mark.wine]


def start_agent(address, key):
    import win32file
    import win32pipe

    def listen():
        return win32pipe.CreateNamedPipe(address, win32pipe.PIPE_ACCESS_DUPLEX, 0, 9, 0, 0, 0, None)

    def serve(pipe):
        while True:
            win32pipe.ConnectNamedPipe(pipe)
            following = listen()
            request = sshsig.Reader(win32file.ReadFile(pipe, 1 << 16)[1][4:])
            if request.take(1) == b"\x0b":
                reply = b"\x0c" + sshsig.uint32(1) + sshsig.strings(key._public.blob, b"")
            else:
                assert request.string() == key._public.blob
                reply = b"\x0e" + sshsig.strings(key._sign_data(request.string()))
            win32file.WriteFile(pipe, sshsig.strings(reply))
            win32file.FlushFileBuffers(pipe)
            pipe = following

    threading.Thread(target=serve, args=[listen()], daemon=True).start()


def test_the_agent_signs_for_a_public_key(monkeypatch):
    address = rf"\\.\pipe\mt-referee-test-{os.urandom(8).hex()}"
    start_agent(address, private := load_key(sample_key()))
    os.unlink("key")
    monkeypatch.setenv("SSH_AUTH_SOCK", address)
    key = load_key("key.pub")
    assert key.fingerprint == fingerprint("key")
    assert key.sign("test", b"text") == private.sign("test", b"text")


def test_an_address_that_is_a_plain_file_is_not_written(monkeypatch):
    os.unlink(sample_key())
    Path("socket").write_bytes(b"!<socket >")
    monkeypatch.setenv("SSH_AUTH_SOCK", os.path.abspath("socket"))
    with pytest.raises(InputError):
        load_key("key.pub")
    assert Path("socket").read_bytes() == b"!<socket >"
