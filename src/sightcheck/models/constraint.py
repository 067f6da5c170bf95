"""Hold a reply to a JSON Schema, token by token, and see that it ends within its limit."""

import json
import re
import string
from collections.abc import Collection
from typing import Any

import numpy as np
from llguidance import LLMatcher, LLTokenizer

from sightcheck.core.errors import SampleError
from sightcheck.models.conversation import Schema

# One way to space the JSON, since a small model that may choose runs on in whitespace.
SPACING = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
SPARE_TOKENS = 16  # a text ends this much early, so that the model still chooses the values after it
LONGEST_TOKEN = 16  # bytes; it only bounds the search for an ending
_WHOLE_STRING = re.compile(rb'"(?:[^"\\]|\\.)*+"')
# The bytes that end a reply soonest come first.
_IN_STRING = b'"' + (string.digits + string.ascii_letters).encode() + bytes(range(32, 245))
_OUTSIDE = b'}],n"' + _IN_STRING


class Grammars:
    """Compiles schemas for one model. `opening` is what that model puts before its first word."""

    def __init__(self, tokenizer: Any, logits: int, ends: Collection[int], opening: str = "") -> None:
        self.vocabulary = LLTokenizer(_unspellable(tokenizer), max(logits, len(tokenizer)), sorted(ends))
        self.logits = logits
        self.byte_tokens = {byte: self.vocabulary.tokenize_bytes(bytes([byte])) for byte in set(_OUTSIDE)}
        self._start = f"start: {json.dumps(opening) if opening else ''} reply\nreply: %json "

    def matcher(self, schema: Schema) -> LLMatcher:
        grammar = LLMatcher.grammar_from_lark(self._start + json.dumps({**schema, "x-guidance": SPACING}))
        return LLMatcher(self.vocabulary, grammar, log_level=0)


def _unspellable(tokenizer: Any) -> str:
    """The tokenizer as JSON, with a NUL in each special token's name, which no reply can hold.

    Or else text that the schema forces, such as a photo called `<image>.jpg`, would be read as that token.
    """
    whole = json.loads(tokenizer.backend_tokenizer.to_str()) | {"padding": None, "truncation": None}
    renamed = {
        json.dumps(name): json.dumps(f"{name[0]}\0{name[1:]}")
        for name, special in ((token["content"], token["special"]) for token in whole["added_tokens"])
        if special or re.fullmatch("<.*>", name)  # llguidance takes these as special too
    }
    names = "|".join(map(re.escape, renamed)) or "(?!)"
    return re.sub(names, lambda found: renamed[found[0]], json.dumps(whole))


class ConstrainedReply:
    """It always knows an ending that fits the limit, and takes it when the model's choice leaves none."""

    def __init__(self, grammars: Grammars, schema: Schema, max_tokens: int) -> None:
        self._grammars, self._matcher, self._limit = grammars, grammars.matcher(schema), max_tokens
        self.tokens: list[int] = []
        self.cut_off = False
        self._take(self._matcher.compute_ff_tokens())
        if (ending := self._find_ending(max_tokens)) is None:
            raise SampleError(f"No reply of {max_tokens:,} tokens was found to fit the schema.")
        self._ending = ending

    @property
    def done(self) -> bool:
        return self._matcher.is_stopped() or len(self.tokens) >= self._limit

    @property
    def text(self) -> str:
        return self._grammars.vocabulary.decode_str(self.tokens).strip()

    def allowed(self) -> np.ndarray:
        mask = np.frombuffer(self._matcher.compute_logit_bias(), np.uint8)
        return np.flatnonzero(mask[: self._grammars.logits])

    def add(self, token: int) -> None:
        """The model's choice, and all that the schema then forces."""
        if self._matcher.is_accepting() and token in self._grammars.vocabulary.eos_tokens:
            self._limit = len(self.tokens)  # only a bare number can be whole and still go on
            return
        count, could_close = len(self.tokens), self._in_text()
        self._take([token])
        self._take(self._matcher.compute_ff_tokens())
        spare = min(SPARE_TOKENS, self._limit // 8) if could_close and self._in_text() else 0
        if (ending := self._find_ending(self._limit - spare)) is not None:
            self._ending = ending
            return
        self._back_to(count)
        self._take(self._ending[:1])
        self._ending, self.cut_off = self._ending[1:], True

    def _take(self, tokens: list[int]) -> None:
        if tokens:
            self._matcher.consume_tokens(tokens)
        if self._matcher.is_error():
            cause = self._matcher.get_error().strip().splitlines()[0]
            raise SampleError(f"The reply cannot be held to its schema: {cause}")
        self.tokens += tokens

    def _back_to(self, count: int) -> None:
        self._matcher.rollback(len(self.tokens) - count)
        del self.tokens[count:]

    def _in_string(self) -> bool:
        return b'"' in _WHOLE_STRING.sub(b"", self._grammars.vocabulary.decode_bytes(self.tokens))

    def _in_text(self) -> bool:
        """In a string that may end here."""
        return self._in_string() and self._accepts(ord('"'))

    def _accepts(self, byte: int) -> bool:
        tokens = self._grammars.byte_tokens[byte]
        return self._matcher.validate_tokens(tokens) == len(tokens)

    def _find_ending(self, limit: int) -> list[int] | None:
        """Tokens that make the reply whole, and no longer than `limit`."""
        vocabulary, count = self._grammars.vocabulary, len(self.tokens)
        while not self._matcher.is_accepting() and len(self.tokens) < limit * LONGEST_TOKEN:
            if not (forced := self._matcher.compute_ff_bytes()):
                choices = filter(self._accepts, _IN_STRING if self._in_string() else _OUTSIDE)
                if (byte := next(choices, None)) is None:
                    break
                forced = bytes([byte])
            self._take(vocabulary.tokenize_bytes(forced))
        whole = self._matcher.is_accepting()
        ending = vocabulary.tokenize_bytes(vocabulary.decode_bytes(self.tokens[count:]))
        self._back_to(count)
        return ending if whole and count + len(ending) <= limit else None
