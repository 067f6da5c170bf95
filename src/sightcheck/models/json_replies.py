"""The JSON object in a chat model's reply. A server may ignore the schema that it was sent."""

import json
import re

from sightcheck.core.safe_text import encodable

_THOUGHT_END = re.compile(r"</think(?:ing)?>")
_BARE = re.compile(r"\s*(?:```\w*\s*)?\{")
_DECODER = json.JSONDecoder(strict=False)  # models break lines inside strings


def written_object(reply: str) -> str:
    """As valid JSON, without the thought, fence or sentence round it. Empty where there is none."""
    # In a reply that starts with its object, a thought's tag is only text that the object quotes.
    answer = reply if _BARE.match(reply) else _THOUGHT_END.split(reply, maxsplit=1)[-1]
    before, _, _ = answer.partition("{")
    if "<think" in before:  # a draft, in a thought that was cut off
        return ""
    try:
        text = json.dumps(_DECODER.raw_decode(answer, len(before))[0], ensure_ascii=False)
    except (ValueError, RecursionError):
        return ""
    return encodable(text)
