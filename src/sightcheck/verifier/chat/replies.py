"""The verdict in a chat model's reply, read as ViVerBench's authors read it."""

import re

_VERDICT = re.compile(r'"answer"\s*:\s*(true|false)')


def verdict_in(output: str) -> bool | None:
    """The first lower-case verdict of the reply. None counts as wrong."""
    found = _VERDICT.search(after_thought(output))
    return found[1] == "true" if found else None


def with_think_tags(output: str) -> str:
    """OmniVerifier-M1 thinks inside <thinking>, which the rule would search for a verdict."""
    return output if "</think>" in output else re.sub("(</?think)ing>", r"\1>", output)


def after_thought(output: str) -> str:
    """What follows the first </think>, up to a second one."""
    return output.split("</think>")[1] if "</think>" in output else output
