"""Keeps the passwords in URLs out of logs, errors and status."""

import re


def without_secrets(source: object) -> str:
    """One address, fit to be shown. Cameras take passwords before the host, in the query, or as keys in the path."""
    scheme, marker, rest = str(source).partition("://")
    login, at, place = rest.rpartition("@")
    if re.search(r"[/?#;].*=", login, re.DOTALL):  # the @ may be part of a key's value, and then so is what follows
        return f"{scheme}://***"
    place = re.sub(r"([?#;]).*", r"\1***", place, flags=re.DOTALL)
    place = re.sub(r"/[^/]*[=&].*", "/***", place, flags=re.DOTALL)
    return f"{scheme}{marker}{'***@' if at else ''}{place}"


def redacted(text: str) -> str:
    """Any text, with each URL in it made fit to be shown. A password may hold spaces and quotes."""
    return re.sub(r"://(?:.*@)?\S*?(?=[:,']*(?:\s|$))", lambda url: without_secrets(url[0]), text)
