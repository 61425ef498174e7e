"""What a replay or a typed game comes to."""

from enum import StrEnum


class Status(StrEnum):
    VERIFIED = "verified"
    #: It is right to its end, but a fault stopped the game.
    ABORTED = "aborted"
    #: It is right as far as it goes.
    UNFINISHED = "unfinished"
    #: A typed game that is right to its end, as far as its unknown tiles let anyone tell.
    INCOMPLETE = "incomplete"
    FAILED = "failed"
