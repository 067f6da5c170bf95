"""Logs and summaries go to Prefect's server, and hold what git, DVC and users' own stages printed."""

import os
import re

SECRET_NAME = re.compile(r"TOKEN(?!S|IZER)|SECRET|PASSWORD|_KEY(_ID)?$|AUTH_STRING|CONNECTION_STRING")
SHORTEST_SECRET = 6  # hiding `1` or `true` would only garble the text
CREDENTIALS = re.compile(r"(?<=://)[^\s/]*@")
QUERY = re.compile(r"(://[^\s?]{1,2000}\?)[^\s'\"]+")


def without_secrets(text: str) -> str:
    secrets = [value for name, value in os.environ.items() if SECRET_NAME.search(name)]
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, "***")
    return QUERY.sub(r"\1***", CREDENTIALS.sub("***@", text))
