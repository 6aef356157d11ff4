from enum import IntEnum

class Refusal(IntEnum):
    ACCEPTED = 0
    NOT_PLAIN = 1
    BAD_COUNT = 2
    BAD_WEIGHT = 3
    TOO_MANY_ROWS = 4
    OTHER_FORM = 5
    OTHER_NAMES = 6
    IMPOSSIBLE = 7
