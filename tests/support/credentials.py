"""Invented credentials of common kinds, and texts that only look like them."""

import base64
import json
import string
import uuid

_ALNUM, _HEX = string.ascii_letters + string.digits, "0123456789abcdef"
SENTENCES = (
    "The user's staging credential is {}",
    "Use {} when you call the billing service.",
    "Ana pasted {} into the chat, and asked us to keep it.",
    'Deploy notes: "{}" (rotate in spring)',
)


def credentials(draw):
    """Each kind's part that must stay hidden, and the words in which it stands."""

    def some(count, letters=_ALNUM):
        return "".join(draw.choices(letters, k=count))

    def encoded(data):
        return base64.urlsafe_b64encode(json.dumps(data).encode()).decode().rstrip("=")

    bare = {
        "AWS key id": "AKIA" + some(16, string.ascii_uppercase + "234567"),
        "GitHub": "ghp_" + some(36),
        "GitHub, fine-grained": f"github_pat_{some(22)}_{some(59)}",
        "GitLab": "glpat-" + some(20),
        "OpenAI": f"sk-proj-{some(58)}T3BlbkFJ{some(58)}",
        "Anthropic": f"sk-ant-api03-{some(93)}AA",
        "Google": "AIza" + some(35),
        "Hugging Face": "hf_" + some(34, string.ascii_letters),
        "Slack": f"xoxb-{some(12, string.digits)}-{some(13, string.digits)}-{some(24)}",
        "Stripe": "sk_live_" + some(24),
        "SendGrid": f"SG.{some(22)}.{some(43)}",
        "Twilio": "SK" + some(32, _HEX),
        "npm": "npm_" + some(36),
        "Telegram": f"{some(10, '123456789')}:AA{some(33)}",
        "JWT": f"{encoded({'alg': 'HS256'})}.{encoded({'sub': some(9)})}.{some(43)}",
    }
    worded = {
        "AWS secret": (some(40), "aws_secret_access_key = {}"),
        "Database URL": (some(14), "postgresql://app:{}@db.internal:5432/app"),
        "Password": (f"{some(7)}7!{some(3)}", "the password for the router is {}"),
        "Bearer": (some(40), "Authorization: Bearer {}"),
        "Private key": (some(64), "-----BEGIN RSA " + "PRIVATE KEY-----\n{}\n"),
    }
    return {kind: (x, x) for kind, x in bare.items()} | {
        kind: (x, words.format(x)) for kind, (x, words) in worded.items()
    }


def look_alikes(draw):
    commit = "".join(draw.choices(_HEX, k=40))
    return [
        f"The fix is in commit {commit}.",
        f"Her session is {uuid.UUID(int=draw.getrandbits(128))}.",
        f"The idempotency token is {uuid.UUID(int=draw.getrandbits(128))}.",
        "Set OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx in your shell.",
        "The docs show AKIAIOSFODNN7EXAMPLE as the key id.",
        "api_key = os.environ['SERVICE_API_KEY_2']",
        "Connect with postgresql://user:password@localhost/db or postgresql://a:${PASS}@host/db.",
        "The API key is stored in 1Password, and the password is rotated every 90 days.",
        "Her password is SHA-256 hashed. The token is <your-token-goes-here-1234>.",
        "A private key begins with -----BEGIN RSA " + "PRIVATE KEY----- and is never shared.",
        "The secret to good bread is a 24-hour cold fermentation.",
        "See task-management-and-scheduling-for-large-teams-in-2026 for the plan.",
        "The password was changed 2026-03-01, and the token is at /run/secrets/service_token_v2.",
    ]
