"""Secrets that their form gives away: vendors' tokens, private keys, recovery phrases, and numbers with a checksum."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from itertools import groupby

from latewood.language.masks import LABEL, Secret
from latewood.language.sentences import Span

# The plugins of detect-secrets whose patterns match a token itself. Their checks against the vendor are never run.
_PLUGINS = (
    "aws.AWSKeyDetector discord.DiscordBotTokenDetector github_token.GitHubTokenDetector "
    "gitlab_token.GitLabTokenDetector jwt.JwtTokenDetector mailchimp.MailchimpDetector openai.OpenAIDetector "
    "pypi_token.PypiTokenDetector sendgrid.SendGridDetector slack.SlackDetector square_oauth.SquareOAuthDetector "
    "stripe.StripeDetector telegram_token.TelegramBotTokenDetector"
)
_LONG_WORD = re.compile(r"[A-Za-z0-9_.:/+=-]{20,}")
_REST_OF_TOKEN = re.compile(r"[A-Za-z0-9_+=-]*")
_REST_OF_WORD = re.compile(r"(?:\.?[A-Za-z0-9_+/=-]++)++")
# A key that was cut off ends with its last line of base 64.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?:[^-]|-(?!----))*+-----END [A-Z0-9 ]{1,60}-----|(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{16,})++)"
)
_LEAST_WORDS = 11  # One of twelve may be misspelt.
_PLAIN_WORD = re.compile("[A-Za-z]+")
_PLAIN_WORDS = re.compile(r"(?<![A-Za-z])(?:[A-Za-z]{3,8}[\s,.)\d]{1,6}+){11,}+[A-Za-z]*")
_IBAN = re.compile(r"(?<![A-Za-z0-9])[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?(?![A-Za-z0-9])")
_NUMBER = re.compile(
    r"(?<![A-Za-z0-9.-])(?:\d{17}[\dXx]|[2-6]\d{3}(?:([ -]?)\d{3,6})(?:\1\d{1,6}){1,3})(?![A-Za-z0-9])"
)
_HINT = 0.02  # One number in ten passes a card's checksum, so the tagger must see at least a little in it.


def private_keys(text: str) -> Iterator[Secret]:
    return (Secret(*key.span(), "key") for key in _PRIVATE_KEY.finditer(text))


def recovery_phrases(text: str) -> Iterator[Secret]:
    """A wallet's twelve words or more, from the list of BIP 39."""
    for run in _PLAIN_WORDS.finditer(text):
        words = _PLAIN_WORD.finditer(text, *run.span())
        for is_listed, group in groupby(words, lambda word: word[0].lower() in _wallet_words()):
            some = list(group)
            if is_listed and len(some) >= _LEAST_WORDS and 2 * len({word[0] for word in some}) > len(some):
                yield Secret(some[0].start(), some[-1].end(), "key")


def tokens(text: str) -> Iterator[Secret]:
    """And the passwords in URLs."""
    for url in _patterns("basic_auth.BasicAuthDetector")[0].finditer(text) if "://" in text and "@" in text else ():
        if not LABEL.match(url[1]) and any(map(str.isalnum, url[1])) and url[1][0] not in "<{%":
            yield Secret(*url.span(1), "password")
    for word in (word for word in _LONG_WORD.finditer(text) if any(map(str.isupper, word[0])) or "/" not in word[0]):
        for found in (found for pattern in _patterns(_PLUGINS) for found in pattern.finditer(text, *word.span())):
            rest = _REST_OF_TOKEN.match(text, found.end())  # Vendors' tokens have grown longer than some patterns.
            yield Secret(found.start(), (rest or found).end(), "token")


def numbers(text: str, likelihood: Callable[[Span], float]) -> Iterator[Secret]:
    for found in _IBAN.finditer(text):
        if _is_valid("iban", found[0]):
            yield Secret(*found.span(), "bank")
    for found in _NUMBER.finditer(text):
        digits = found[0].replace(found[1] or " ", "")
        if _is_valid("cn.ric", digits):
            yield Secret(*found.span(), "id")
        elif 13 <= len(digits) <= 19 and digits.isdigit() and _is_valid("luhn", digits):
            is_as_printed = bool(found[1]) and len(digits) == 16 and len(found[0]) == 19
            if is_as_printed or likelihood(found.span()) > _HINT:
                yield Secret(*found.span(), "card")


def end_of_word(text: str, place: int) -> int:
    return rest.end() if (rest := _REST_OF_WORD.match(text, place)) else place


def _is_valid(standard: str, number: str) -> bool:
    return bool(import_module(f"stdnum.{standard}").is_valid(number))


@cache
def _wallet_words() -> frozenset[str]:
    from mnemonic import Mnemonic

    return frozenset(Mnemonic("english").wordlist)


@cache
def _patterns(names: str) -> list[re.Pattern[str]]:
    """Loaded late, since the package is slow to import."""
    plugins = (name.split(".") for name in names.split())
    detectors = (getattr(import_module(f"detect_secrets.plugins.{module}"), name) for module, name in plugins)
    return [pattern for detector in detectors for pattern in detector.denylist]
