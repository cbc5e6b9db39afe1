"""What the file's words for the outcomes mean."""

import re
from collections import Counter
from difflib import SequenceMatcher

import numpy as np

from propriety._inputs.arrays import Floats, Integers
from propriety._warning import warn
from propriety.lab.reading.cells import MISSING
from propriety.lab.reading.labels import Words, gist, tidied
from propriety.lab.settings import Settings
from propriety.lab.words import listed, shown

LEFT_OUT = -1.0
_YES, _NO = "1.0", "0.0"
_SYNONYMS = dict.fromkeys(["yes", "y", "true", "t"], _YES) | dict.fromkeys(["no", "n", "false", "f"], _NO)
_NO_OUTCOME = re.compile(
    r"\W+|#.*|tb[acd]|open|unk|.*\b(pending|unknown|unclear|undecided|unresolved|missing|a?waiting|ongoing|censored"
    r"|progress|follow.?up|not (yet|known))\b.*|-?\d+\.(?!0$)\d+"
)


def read_outcomes(column: Words, said: Settings) -> Floats:
    """Return 1 for the event, 0 for its absence, NaN if it is not yet known, and `LEFT_OUT`."""
    words = [_meaning(name) for name in column.names]
    meanings = _of_no_outcome(said)
    event, non_event = (None if word is None else _meaning(word) for word in (said.event, said.non_event))
    if event is None and non_event is None:
        event, non_event = _YES, _NO
    meanings |= {word: number for word, number in [(non_event, 0.0), (event, 1.0)] if word is not None}
    others = {word: name for word, name in zip(words, column.names, strict=True) if word not in meanings}
    if len(others) == 1 and None in (event, non_event) and (event in words or non_event in words):
        meanings[others.popitem()[0]] = float(event is None)
    elif others and non_event is None and event in words and said.horizon is None:
        if not (doubtful := _doubtful(others, event, words, np.bincount(column.codes))):
            warn(f"The event is one outcome against the rest: {listed(others.values(), 6)}.", kind="the rest")
            meanings |= dict.fromkeys(others, 0.0)
        others = {word: others[word] for word in doubtful}

    for name in others.values():
        remedy = "Set `event` to the one that the score is the probability of, or check `outcome_column`."
        if event in words and len(set(words) - MISSING) > 2:
            remedy = (
                f"Mend it if it is misspelt. If it means not yet known, set `unknown={name!r}`. If it is another way "
                "for the event not to happen, give `event` alone, or make a column of 1 and 0. Only if the score "
                f"takes it for granted that this does not happen, as with a void game, set `leave_out={name!r}`."
            )
            if said.horizon is not None:
                remedy = (
                    "With `horizon`, a row with no event counts as lost while still at risk. That would overstate the "
                    "risk if this outcome rules the event out, as another cause of death does. Make a column of 1 and "
                    "0, in which such a row has 0 and a time of at least the horizon."
                )
        problem = f"the outcome {shown(name)} is not clearly the event or its absence"
        column.refuse_all([name], problem, f"The column holds {listed(column.names, 6)}. {remedy}")
    numbers = np.array([meanings[word] for word in words])
    if 1 in numbers and 0 not in numbers and (waiting := np.isnan(numbers)).any():
        blank = column.names[waiting.argmax()]
        column.refuse(
            blank,
            f"the outcome {shown(blank)} is read as not yet known, but then every known outcome is the event. If it "
            f"means that the event did not happen, set `non_event={blank!r}`. Otherwise drop `outcome_column`.",
        )
    return numbers[column.codes]


def read_classes(column: Words, said: Settings) -> Floats:
    """Return each row's class as its place among `classes`, NaN if it is not yet known, and `LEFT_OUT`."""
    classes = list(said.classes or ())
    meanings, numbers = _of_no_outcome(said), []
    for name in column.names:
        found = [i for i, each in enumerate(classes) if tidied(each) == name]
        found = found or [i for i, each in enumerate(classes) if _meaning(each) == _meaning(name)]
        if len(found) != 1 and _meaning(name) not in meanings:
            remedy = f"Mend it, add it to `classes`, or if it means not yet known set `unknown={name!r}`."
            problem = f"the outcome {shown(name)} is not one of the classes {listed(classes, 6)}"
            column.refuse_all([name], problem, remedy)
        if found and meanings.get(_meaning(name)) == LEFT_OUT:
            raise ValueError(
                f"`leave_out` names the class {name!r}, which would make the others seem too low. Drop it."
            )
        numbers.append(found[0] if len(found) == 1 else meanings[_meaning(name)])
    return np.array(numbers, float)[column.codes]


def _of_no_outcome(said: Settings) -> dict[str, float]:
    waiting = dict.fromkeys([*MISSING, _meaning(said.unknown)], np.nan)
    return waiting | dict.fromkeys(map(_meaning, said.leave_out), LEFT_OUT)


def _doubtful(others: dict[str, str], event: str, words: list[str], counts: Integers) -> list[str]:
    """Return the words that may be no class: a slip, a word for "pending", or a third beside yes and no."""
    rows: Counter[str] = Counter()
    for word, count in zip(words, counts, strict=True):
        rows[word] += count

    def is_slip(word: str) -> bool:  # "stage II" is no slip for "stage III", and has many rows to show it
        alike = SequenceMatcher(None, word, event).ratio() >= 0.75 or sorted(word) == sorted(event)
        numbered = re.findall(r"\d+", word) != re.findall(r"\d+", event)
        return alike and not numbered and rows[word] <= max(2, rows[event] / 10)

    if event in (_YES, _NO) and {_YES, _NO} <= set(words) and "2.0" not in words:
        return [word for word in others if word not in (_YES, _NO)]
    return [word for word in others if _NO_OUTCOME.fullmatch(word) or is_slip(word)]


def _meaning(text: str) -> str:
    return _SYNONYMS.get(word := gist(text), word)
