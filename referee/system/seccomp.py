"""The system calls that a sandboxed bot may not make, as a BPF program for bubblewrap."""

import errno
import struct

# For x86-64, then AArch64.
_MACHINES = ("x86_64", "aarch64")
_AUDIT_ARCH = (0xC000003E, 0xC00000B7)
_REFUSED = {
    # These would leave the process group that is paused, or wake it.
    "setsid": (112, 157),
    "timer_create": (222, 107),
    "mq_open": (240, 180),
    "ptrace": (101, 117),
    # These hold memory that no limit counts.
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    # These reach parts of the kernel that no bot needs.
    "unshare": (272, 97),
    "setns": (308, 268),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "open_by_handle_at": (304, 265),
}
# Libraries fall back to older calls when told that these do not exist.
_ABSENT = {
    "clone3": (435, 435),
    "io_uring_setup": (425, 425),
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
}
# These would leave the table's core, or the paused group. .NET and Ninja stop if they fail, so
# they only do nothing.
_IGNORED = {"sched_setaffinity": (203, 122), "setpgid": (109, 154)}
# SIGCONT would undo a pause. Each call that sends a signal, and the argument that names it:
_SENDERS = {
    "kill": ((62, 129), 1),
    "tkill": ((200, 130), 1),
    "tgkill": ((234, 131), 2),
    "rt_sigqueueinfo": ((129, 138), 1),
    "rt_tgsigqueueinfo": ((297, 240), 2),
    "pidfd_send_signal": ((424, 424), 1),
}
_SIGCONT = 18
_CLONE, _FCNTL, _PRCTL = (56, 220), (72, 25), (157, 167)
_SOCKET, _SOCKETPAIR = (41, 198), (53, 199)
_CLONE_NEWUSER, _F_SETSIG, _PR_SET_PDEATHSIG = 0x10000000, 10, 1
# The bits of clone's flags that name the signal which the parent gets when the child ends.
_CSIGNAL = 0xFF
# These families stay inside the network namespace. Unix and vsock sockets do not.
_AF_INET, _AF_INET6, _AF_NETLINK = 2, 10, 16
# A pair of these types talks only to itself. A datagram pair can send to any named socket.
_SOCK_STREAM, _SOCK_SEQPACKET, _SOCK_TYPE_MASK = 1, 5, 0xF
_X32_CALLS = 0x40000000

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_AND = 0x54
_NUMBER, _ARCH, _ARGUMENTS = 0, 4, 16  # offsets in struct seccomp_data

_Instruction = tuple[int, int, int, int]
_ALLOW = (_RETURN, 0, 0, 0x7FFF0000)
_REFUSE = (_RETURN, 0, 0, 0x00050000 | errno.EPERM)
_NO_SUCH_CALL = (_RETURN, 0, 0, 0x00050000 | errno.ENOSYS)
_DO_NOTHING = (_RETURN, 0, 0, 0x00050000)


def filter_program(machine: str) -> bytes | None:
    """The filter for a value of `uname -m`, or None for an unknown processor."""
    if machine not in _MACHINES:
        return None
    column = _MACHINES.index(machine)
    program = [
        (_LOAD, 0, 0, _ARCH),
        (_IF_EQUAL, 1, 0, _AUDIT_ARCH[column]),
        _NO_SUCH_CALL,
        (_LOAD, 0, 0, _NUMBER),
        (_IF_AT_LEAST, 0, 1, _X32_CALLS),
        _NO_SUCH_CALL,
    ]
    for calls, verdict in ((_REFUSED, _REFUSE), (_ABSENT, _NO_SUCH_CALL), (_IGNORED, _DO_NOTHING)):
        for numbers in calls.values():
            program += _for_call(numbers[column], [verdict])
    for numbers, argument in _SENDERS.values():
        program += _for_call(numbers[column], _refuse_if(argument, _SIGCONT))
    new_user = [_load(0), (_IF_ANY_BIT, 0, 1, _CLONE_NEWUSER), _REFUSE]
    program += _for_call(_CLONE[column], [*new_user, *_refuse_if(0, _SIGCONT, _CSIGNAL)])
    program += _for_call(_FCNTL[column], _refuse_if(1, _F_SETSIG))
    program += _for_call(_PRCTL[column], _refuse_if(0, _PR_SET_PDEATHSIG))
    program += _for_call(_SOCKET[column], _allow_only(0, (_AF_INET, _AF_INET6, _AF_NETLINK)))
    pairs = _allow_only(1, (_SOCK_STREAM, _SOCK_SEQPACKET), _SOCK_TYPE_MASK)
    program += _for_call(_SOCKETPAIR[column], pairs)
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in [*program, _ALLOW])


def _for_call(number: int, body: list[_Instruction]) -> list[_Instruction]:
    return [(_IF_EQUAL, 0, len(body), number), *body]


def _load(argument: int) -> _Instruction:
    """Only the low 32 bits, which are all that the kernel heeds in the arguments tested here."""
    return (_LOAD, 0, 0, _ARGUMENTS + 8 * argument)


def _refuse_if(argument: int, value: int, mask: int = 0xFFFFFFFF) -> list[_Instruction]:
    return [_load(argument), (_AND, 0, 0, mask), (_IF_EQUAL, 0, 1, value), _REFUSE, _ALLOW]


def _allow_only(
    argument: int, values: tuple[int, ...], mask: int = 0xFFFFFFFF
) -> list[_Instruction]:
    tests = [step for value in values for step in ((_IF_EQUAL, 0, 1, value), _ALLOW)]
    return [_load(argument), (_AND, 0, 0, mask), *tests, _REFUSE]
