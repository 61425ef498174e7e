"""Names the likely mistake behind a missing or unreadable answer."""

import errno
import re
from collections.abc import Collection, Sequence

from mexican_train.referee.programs.outputs import head

_FLUSH = (
    "Flush after every line: print(..., flush=True) in Python, fflush(stdout) in C, std::endl in "
    "C++."
)
UNFLUSHED = f"The output was not flushed: the answer came only when the bot exited. {_FLUSH}"
FLUSHED_LATER = (
    "The bot sat idle and read on without an answer, which then came with its `readyok`. So the "
    f"answer seems not to have been flushed. {_FLUSH}"
)
NOT_READING = "The bot does not read its input. Read every line, and ignore those you do not need."
NO_ID = (
    "An answer without an id was dropped, because the bot has sent ids before or owed an older "
    "answer. End every answer with `id N`, from the `go` line."
)
OLD_ID = "The answer carried the id of an earlier question. Repeat the id of the last `go` line."
DEBUG_PRINT = (
    "A debug print seems to have landed in the middle of the answer. Write debugging to standard "
    "error, or as `info string` lines of their own."
)
NO_NEWLINE = "The answer has no line end. End every line with a newline, then flush."
WRONG_STREAM = "The answer went to standard error. Write it to standard output."
NO_KEYWORD = "A move came without its keyword. Answer `bestmove MOVE id N`."
UTF16 = "The output looks like UTF-16. Write UTF-8 or ASCII."
CRLF = "The script seems to have CRLF (Windows) line endings. Save it with LF, or run dos2unix."
NO_PROGRAM = "A program or interpreter that the bot needs was not found. Install it."
NO_MODULE = (
    "A module or library that the bot needs was not found. Install it, or put it beside the bot."
)
NO_WRITING = "The bot may not write where it tried to. Send its log to standard error."
_SEES_LITTLE = (
    "The sandbox shows a bot only its own folder and the runtimes. Put what it needs in its "
    "folder, or show another with --sandbox-read DIR."
)
_READ_ONLY = (
    "The sandbox makes a bot's folder read-only. Write files in /tmp, and send a log to standard "
    "error."
)
_IS_A_MODULE = 'package.json says "type": "module". Use import, or give the file the suffix .cjs.'
_IS_NO_MODULE = 'To use import, put "type": "module" in package.json, or use the suffix .mjs.'
_NEEDS_TSX = "Node alone cannot run this TypeScript. Run `npm install tsx` in the bot's folder."
_INLINE_DEPENDENCIES = (
    "The referee does not install what a script's `# /// script` block (PEP 723) lists. Put those "
    "packages beside the script, with `pip install --target . NAME`, or in a virtual environment."
)
_NO_MEMORY = "The bot ran out of memory."
_NO_STACK = "The bot ran out of stack. Recurse less deeply, and keep large arrays off the stack."
# What runtimes say as they die, with the hint for a free bot and that for a confined one.
_LAST_WORDS = (
    (
        r"Sanitizer failed to allocate 0x\w{10}|ReserveShadowMemoryRange|not mmap the shadow",
        "",
        "A sanitizer reserves terabytes of memory as it starts, which the sandbox does not allow. "
        "Build without -fsanitize=address or thread, or test that build with --no-sandbox.",
    ),
    (
        r"StackOverflowError|overflowed its stack|stack.overflow|Maximum call stack|RecursionError",
        _NO_STACK,
        _NO_STACK,
    ),
    (r"not defined in ES module scope", _IS_A_MODULE, _IS_A_MODULE),
    (r"import statement outside a module", _IS_NO_MODULE, _IS_NO_MODULE),
    (r"ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX", _NEEDS_TSX, _NEEDS_TSX),
    (
        r"No module named|Cannot find (module|package)|Can't locate \S+ in @INC|cannot load such "
        r"file|NoClassDefFoundError|ClassNotFoundException|cannot open shared object file",
        NO_MODULE,
        f"{NO_MODULE} {_SEES_LITTLE}",
    ),
    (r"read-only file system", NO_WRITING, _READ_ONLY),
    (
        r"MemoryError|out of memory|bad_alloc|memory allocation of",
        _NO_MEMORY,
        f"{_NO_MEMORY} Use less, or raise --sandbox-memory.",
    ),
    (r"no such file or directory", "", _SEES_LITTLE),
)


def hint_for_silence(word: bytes, stray: bytes, partial: bytes, stderr: Sequence[str]) -> str:
    """Why no line beginning with `word` came. `stray` is the most telling line that did."""
    if word in partial.lower():
        return NO_NEWLINE
    if word in stray.lower():
        return DEBUG_PRINT
    if word in (stray + partial).replace(b"\0", b""):
        return UTF16
    if word == b"bestmove" and b"@" in stray and len(stray.split()) <= 3:
        return NO_KEYWORD
    if any(line.startswith(word.decode()) for line in stderr[-2:]):
        return WRONG_STREAM
    return ""


def hint_for_unreadable(line: bytes) -> str:
    """Why a `bestmove` line holds no move."""
    words = line.split()
    has_later_move = any(b"@" in word for word in words[2:])
    glued = len(words) > 1 and (b"@" in words[1] and len(words[1]) > len(b"18-18@15"))
    lacks_move = len(words) > 1 and words[1].lower() != b"id" and not words[1][:1].isdigit()
    is_text = line.isascii()
    return DEBUG_PRINT if is_text and (has_later_move or glued or lacks_move) else ""


def hint_for_exit(
    ending: str, stderr: Sequence[str], code: Collection[str], *, confined: bool
) -> str:
    """`code` has the paths of the bot's code."""
    text = "\n".join(stderr)
    if "No module named" in text and any(b"# /// script" in head(path, 1 << 16) for path in code):
        return _INLINE_DEPENDENCIES
    # A progress bar writes carriage returns too.
    if re.search(r"\\x0d|\\r'", text) and any(b"\r\n" in head(path, 1 << 16) for path in code):
        return CRLF
    if ending.endswith("status 127") and "shared object" not in text:
        return f"{NO_PROGRAM} {_SEES_LITTLE}" if confined else NO_PROGRAM
    if "is not recognized as an internal or external command" in text:  # So says cmd.
        return NO_PROGRAM
    if "missing DLL" in ending:
        return NO_MODULE
    if "stack overflow" in ending:
        return _NO_STACK
    for words, if_free, if_confined in _LAST_WORDS:
        if re.search(words, text, re.IGNORECASE):
            return if_confined if confined else if_free
    return ""


def hint_for_launch(number: int | None) -> str:
    """`number` is an errno."""
    if number == errno.ENOEXEC:
        return "It is not a program for this machine. If it is a script, begin it with a #! line."
    return NO_PROGRAM if number == errno.ENOENT else ""
