"""What a question is about, cut out of it by the rules of English."""

import re
from itertools import groupby


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


MOST_SUBJECTS = 3
_WORD = re.compile(r"[^\W_]+(?:[-'\u2019./][^\W_]+)*|[,;:?!.]")
_JOINING = _words("on in of at to near under over above below beneath behind along around")
_ARTICLES = _words("a an the any some this that these those its their each every all")
_GRAMMAR = _words(
    """what which where when why how who whose what's where's is are was were be been being do does did has
    have had can could should would will may might must it they them there i we you me us and or nor but than
    as if whether with from for by between across among about versus vs both either most more less least much
    many very not no so too also please one ones , ; : ? ! ."""
)
# What an inspection asks of any subject. No photo shows these.
_ASKING = _words(
    """condition conditions state shape rating ratings rate rated grade score severe severity serious bad
    badly good worse worst better best overall general current extent compare compared comparison differ
    difference describe assess assessment evaluate tell give show shows shown showing see seen visible
    observed noted present found find located location appear appears look looks need needs require requires
    photo photos picture pictures image images evidence sign signs kind kinds type types part parts
    get gets repair repairs attention first sooner"""
)
_BREAKING = _GRAMMAR | _ASKING
_NO_CONTENT = _BREAKING | _JOINING | _ARTICLES


def subjects_of(question: str) -> list[str]:
    """Noun phrases, as "rust on Beam 3" in "How bad is the rust on Beam 3?". Failing those, the question."""
    runs = groupby(_WORD.findall(question), lambda word: word.casefold() not in _BREAKING)
    phrases = [phrase for kept, words in runs if kept and (phrase := _trimmed(list(words)))]
    return list(dict.fromkeys(phrases))[:MOST_SUBJECTS] or [question.strip().rstrip("?.")]


def is_content(word: str) -> bool:
    return word.casefold() not in _NO_CONTENT


def _trimmed(words: list[str]) -> str:
    content = [at for at, word in enumerate(words) if is_content(word)]
    if not content:
        return ""
    end = content[-1] + 1
    return " ".join(words[content[0] : end + (words[end : end + 1] == ["A"])])  # "Abutment A"
