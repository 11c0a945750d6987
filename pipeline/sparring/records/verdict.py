from enum import StrEnum

import msgspec


class Status(StrEnum):
    """What a seed's checks made of an answer."""

    PASS = "pass"
    FAIL = "fail"
    UNREAD = "unread"  # no answer was found, or a check could not tell what it says: neither right nor wrong
    ERROR = "error"  # the checker broke, which says nothing about the answer


class Verdict(msgspec.Struct, frozen=True):
    """What a seed's checks and the sense gate made of one answer."""

    status: Status  # of the checks alone
    version: str  # of the checker that gave it
    findings: tuple[str, ...] = ()  # why the checks failed, safe to show a debater; on ERROR, what broke
    sense_findings: tuple[str, ...] = ()

    @property
    def unread(self) -> bool:
        return self.status is Status.UNREAD

    @property
    def passed(self) -> bool:
        return self.status is Status.PASS and not self.sense_findings
