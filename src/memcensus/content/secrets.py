"""Credentials in a text, by detect-secrets' rules and a few more. None is tried on any network."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

MASK = "[secret]"
# Its other detectors need an assignment in code, which `_STATED` covers, or take words for keys.
_DETECTORS = """aws.AWSKeyDetector azure_storage_key.AzureStorageKeyDetector
    basic_auth.BasicAuthDetector discord.DiscordBotTokenDetector github_token.GitHubTokenDetector
    gitlab_token.GitLabTokenDetector jwt.JwtTokenDetector mailchimp.MailchimpDetector
    npm.NpmDetector openai.OpenAIDetector pypi_token.PypiTokenDetector sendgrid.SendGridDetector
    slack.SlackDetector square_oauth.SquareOAuthDetector stripe.StripeDetector
    telegram_token.TelegramBotTokenDetector"""
# Newer than its rules, and common where agents are.
_MORE = {
    "Model provider's key": r"sk-(?:[a-z]{2,10}-){0,2}[\w-]{32,}|(?:hf|gsk|r8)_[A-Za-z0-9]{32,}"
    r"|(?:xai|pplx)-[A-Za-z0-9]{40,}|(?:pcsk|lsv2)_\w{36,}|m0-[A-Za-z0-9]{36,}",
    "Google key": r"AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{40,}",
    "GitHub Token": r"github_pat_\w{60,}",
    "Service token": r"(?:npm|shpat|shpss|dop_v1|lin_api|ntn|sbp|whsec)_[A-Za-z0-9]{32,}"
    r"|dapi[0-9a-f]{32}|SK[0-9a-f]{32}|hvs\.[\w-]{24,}",
    "Private key": r"BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-*(?:\s|\\n)+[A-Za-z0-9+/][^-]{30,}",
    "Bearer token": r"Bearer [\w.~+/=-]{20,}",
}
_PASSWORD = "pass(?:word|wd|phrase|code)|pwd|passwort|contraseña|mot de passe|senha|пароль|密码"
_KEY = "(?:api|access|secret|auth|private|signing)[ _-]?key|secret|token"
_STATED = (
    rf"(?i:(?P<password>{_PASSWORD})|(?P<key>{_KEY}))[\"'`]?"
    r"(?: (?:for|to|of|on|at|in) [^\n:=]{1,40}?)?"
    r"(?:\s?(?:=>|[:=是])\s?| (?:is now|is set to|is|was|changed to|to|ist|es|est):? )"
    r"[\"'`“‘]?(?P<value>[^\s\"'`”’]{6,})"  # noqa: RUF001
)
# Most stores have no text with any of this, and so never load the rules.
_MAY_HAVE = rf"[\w+/-]{{20}}|://[^\s/]+@|PRIVATE KEY|(?i:{_PASSWORD}|{_KEY})"
_PLACEHOLDER = re.compile(
    r"(?i)x{4}|\*\*\*|\.\.\.|…|^<|\$[{(]|\{\{|^\$[a-z_]+$|^\{|^%|^\[|your[_-]|example|placeholder"
    r"|change_?me|redacted|dummy|sample|0{8}|^(pass(word)?|pwd|secret)$"
)
# What follows "password is" or "token:" and is none: a name in code, a place, a date or a remark.
_OTHER = re.compile(
    r"[A-Z][A-Z\d]*(_[A-Z\d]+)+|[a-z_]+(\.[a-z_]+)+([(\[].*)?|\w+\(.*|[~.]?/.*|\w+://.*|\S+@\S+\.\w+"
    r"|\d{4}-\d\d-\d\d.*|\d+-?[a-z]+s?|(?i:(sha|md|aes|rsa|argon|pbkdf|base|utf)-?\d.*|1password.*)"
    r"|[A-Za-z][a-z]*([-/'][a-z]+)*"
)
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_REST = re.compile(r"[\w.+/=-]*")
_SHORTEST_KEY = 16


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


@cache
def _rules() -> list[tuple[str, re.Pattern[str]]]:
    found = []
    for module, _, name in (each.partition(".") for each in _DETECTORS.split()):
        detector = getattr(import_module(f"detect_secrets.plugins.{module}"), name)
        found += [(detector.secret_type, pattern) for pattern in detector.denylist]
    return found + [(kind, re.compile(pattern)) for kind, pattern in _MORE.items()]


@cache
def _any_rule() -> str:
    """For Arrow's engine, which takes linear time and has no look-ahead and no long repeats."""
    each = (f"(?{'i' * bool(x.flags & re.I)}:{x.pattern})" for _, x in _rules())
    return re.sub(r"\(\?!\\w\)|(?<=\d,)\d+(?=\})", "", "|".join([*each, _STATED]))


def _looks_random(value: str) -> bool:
    mixed = value not in (value.lower(), value.upper()) and not value.istitle()
    return (mixed or any(map(str.isdigit, value))) and len(set(value)) > 3


def _stated(text: str) -> Iterator[Secret]:
    for match in re.finditer(_STATED, text):
        value = match["value"].rstrip(".,;:)]}")
        is_key = len(value) >= _SHORTEST_KEY and _looks_random(value)
        if _UUID.fullmatch(value):
            is_key = (match["key"] or "").lower() != "token"
        has_symbol = bool(re.search(r"[\d!#$%&*?@^+]", value[:-1]) or value[-1:].isdigit())
        is_password = match["password"] and len(value) >= 6 and (has_symbol or is_key)
        if (is_password or is_key) and not (_OTHER.fullmatch(value) or _PLACEHOLDER.search(value)):
            kind = "Password" if match["password"] else "Key or token"
            yield Secret(kind, match.start("value"), match.start("value") + len(value))


def find(text: str) -> Iterator[Secret]:
    for kind, pattern in _rules():
        for match in pattern.finditer(text):
            is_in_url = match[0].startswith("://")
            start, end = match.span(1 if is_in_url else 0)
            if rest := not is_in_url and _REST.match(text, end):
                end = start + len(text[start : rest.end()].rstrip("."))
            is_in_word = start and text[start - 1].isalnum() and text[start].isalnum()
            value = text[start:end]
            is_real = (is_in_url or _looks_random(value)) and not _PLACEHOLDER.search(value)
            if is_real and not is_in_word:
                yield Secret("Password in a URL" if is_in_url else kind, start, end)
    yield from _stated(text)


def suspects(texts: pa.Array) -> list[int]:
    """The places of the texts that are worth giving to `find`."""
    at = pc.indices_nonzero(pc.match_substring_regex(texts, _MAY_HAVE))
    if len(at):
        at = at.filter(pc.match_substring_regex(texts.take(at), _any_rule()))
    return list(at.to_pylist())


def masked(text: str) -> str:
    parts, done = list[str](), 0
    for _, start, end in sorted(find(text), key=lambda each: each.start):
        parts += [text[done:start], MASK] if start >= done else []
        done = max(done, end)
    return "".join(parts) + text[done:]
