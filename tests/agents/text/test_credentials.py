"""What the one masker takes for a credential in speech and chat, and what it leaves alone."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.text import cut
from agents.text.credentials import MASK, kinds_in, masked, masked_lines
from tests.support.credentials import (
    ANTHROPIC,
    AWS_ID,
    AWS_SECRET,
    DATABASE,
    GITHUB,
    KEY_ROWS,
    PASSWORD,
    PRIVATE_KEY,
    SLACK,
    leaked,
)

FOUND = [
    ("Use {} and go on.", AWS_ID),
    ("It is {} with the usual scopes.", GITHUB),
    ("notes_{}.vtt", GITHUB),
    ("{} sync", f"Ghp {GITHUB[4:]}"),
    ("_{}_ or so", GITHUB),
    ("トークンは{}です", GITHUB),
    (r'"line\n{}"', GITHUB),
    ("Take {} for REQ-007 today.", SLACK),
    ("`{}`", ANTHROPIC),
    (f"The id is {MASK}, aws_secret_access_key = {{}} and so on", AWS_SECRET),
    ("postgres://app:{}@db/app", "x1z"),
    ("postgres://app:{}@localhost/app", "Zq7hunt4Wk"),
    ("postgres://app:{}@db.acme.com/app", "tiger"),
    ("postgres://billing:{}@db.acme.com/app", "billing"),
    ("redis://:{}@cache:6379", "abc"),
    ("mysql://root:{}@db.acme.com/app and bo@acme.com", "p@ss/w#rd"),
    ("postgres://app:{}@db/app", "$ecret9"),
    ("postgres://app:{}@db/app", "12345678"),
    ("postgres://app:{}/app", "<mailto:Zq7hunt@db.acme.com|Zq7hunt@db.acme.com>"),
    ("<https://bo:{0}@acme.com/x|bo:{0}@acme.com/x>", "hunter"),
    ("The password is {}.", "hunter2"),
    ("the password for the staging database is {}, I think", "Tr0ub4dor&amp;3"),
    ("The wifi password's {}", "Summer2026!"),
    ("My password is {} for now", "password123"),
    ("The passphrase is {}.", "correct-horse-battery-staple"),
    ("The passphrase is “{}”.", "correct horse battery staple"),
    ("The passcode is {}.", "482913"),
    ("the password is {}", "<mailto:P@ssw0rd.io|P@ssw0rd.io>"),
    ("*Password:* `{}`", PASSWORD),
    ("user: bo, pw: {}, as before", PASSWORD),
    ("Set DB_PASSWORD={} and restart.", PASSWORD),
    ("The password is {0}. Yes, {0} with a capital.", PASSWORD),
    ('{{"user": "bo", "password": "{}"}}', PASSWORD),
    ("DB_PASS={} ./migrate", PASSWORD),
    ("curl -u admin:{} https://acme.com", PASSWORD),
    ("Use password {} for staging.", PASSWORD),
    ("AccountName=acme;AccountKey={};", f"{AWS_SECRET}=="),
    ("The API key is {}.", "9f8a7b6c5d4e3f2a1b0c"),
    ("curl -H 'Authorization: Bearer {}' localhost", "9f8a7b6c5d4e3f2a1b0c"),
    ("https://acme.com/hook?token={}", "9f8a7b6c5d4e3f2a1b0c"),
]
HARMLESS = [
    "The password is wrong, and the password was reset yesterday.",
    "The password is sha256 hashed, and the old password is base64-encoded.",
    "The password is 12-character at least, and the password is 90-day.",
    "The password is in 1Password. The password is 1Password-managed.",
    "The ticket for the password is TASK-1234, and the password for it is TASK-1234.",
    "The token is ERC-20, and the token is 0x6B175474E89094C44Da98b954EedeAC495271d0F.",
    "The secret key is in the vault, since commit 94130a8c5f1e2d3b4a5968778695a4b3c2d1e0f9.",
    "The secret key is in services/BillingExport2/config/SecretsV2 for now.",
    "GitHub's tokens begin with ghp_ and are forty characters long in total, I think.",
    "AKIA is the prefix, and ASIA PACIFIC REGION ONE is the market.",
    "WE SELL IN ASIA AUSTRALIA GERMANY AND SPAIN.",
    "We use sk-learn and the task-list, with npm install and npm_config_registry set.",
    "See http://localhost:8080/users/bo@acme.com, or https://acme.com:8443 bo@acme.com.",
    "See https://acme.com: bo@acme.com has the rest.",
    '{"url":"http://db:5432","owner":"bo@acme.com"}',
    "git clone ssh://git@github.com:22/acme/api and https://acme.com/a:b@c",
    "postgres://user:pass@host/db, postgres://app:$PASSWORD@db/app, amqp://guest:guest@rabbit",
    "mysql://scott:tiger@host/db, oracle://scott:tiger@dsn and postgres://postgres:postgres@db:5432/app",
    "postgres://app:secret@localhost/test and https://bo:letmein@api.example.com.",
    "def sign(private_key: ed25519.Ed25519PrivateKey) -> bytes:",
    "https://x-access-token:{token}@github.com and https://bo:***@acme.com",
    'login(user="bo", password=new_password1)',
    "connect(password=settings.db2_password, token=fetchOauth2TokenV2())",
    'const user = { name: "bo", password: "hunter22" };',
    "    password: Optional[str] = None",
    "Hash the password PBKDF2WithHmacSHA256 style, pass Ed25519Sha512Key on, and run docker -u 1000:1000.",
    "PWD=/home/bo/app2",
]


@pytest.mark.parametrize(("around", "secret"), FOUND)
def test_the_secret_goes_and_the_words_around_it_stay(around, secret):
    assert masked(around.format(secret)) == around.format(MASK)
    assert kinds_in(around.format(MASK)) == []


@pytest.mark.parametrize("text", HARMLESS)
def test_talk_about_secrets_holds_none(text):
    assert masked(text) == text


def test_an_aws_secret_key_is_known_by_the_id_beside_it():
    assert (
        masked(f"It is {AWS_ID} and {AWS_SECRET} for the bucket.")
        == f"It is {MASK} and {MASK} for the bucket."
    )
    assert kinds_in(f"{AWS_SECRET},{AWS_ID}") == ["an AWS secret key", "an AWS access key"]


@pytest.mark.parametrize(
    "text", [AWS_ID, GITHUB, SLACK, ANTHROPIC, DATABASE, f"{AWS_ID} {AWS_SECRET}", PRIVATE_KEY]
)
def test_a_secret_is_masked_wherever_a_caption_breaks_it(text):
    for at in range(1, len(text)):
        if "PRIVATE" in text and not text.index(KEY_ROWS[0]) <= at <= text.index("-----END"):
            continue
        lines, found = masked_lines([f"So it is {text[:at]}".strip(), f"{text[at:]} for staging.".strip()])
        assert found and not leaked("".join(lines)), lines
        assert lines[0].startswith("So it is ") and lines[1].endswith(" for staging."), lines


@pytest.mark.parametrize("secret", [AWS_ID, GITHUB, SLACK, ANTHROPIC, DATABASE, PRIVATE_KEY])
def test_a_secret_that_is_or_was_cut_short_is_masked(secret):
    text = f"It is {secret} for staging."
    for limit in range(8, len(text)):
        assert not leaked(cut(text, limit))
        assert not leaked(masked(f"{text[:limit]}…")), text[:limit]


def test_a_private_key_with_no_end_takes_no_speech_with_it():
    unended = PRIVATE_KEY.split("\n" + KEY_ROWS[-1])[0]
    assert masked(f"{unended}\nSo we ship on Friday.").endswith(f"-----\n{MASK}\nSo we ship on Friday.")


PARTS = [around.format(secret) for around, secret in FOUND] + [
    AWS_SECRET,
    "password is",
    "://",
    ":",
    "@",
    "…",
]


@given(st.lists(st.sampled_from([*PARTS, " ", "\n", PRIVATE_KEY, MASK]), max_size=6).map("".join))
def test_masking_twice_is_masking_once(text):
    assert masked(masked(text)) == masked(text)


@pytest.mark.parametrize(
    "piece",
    [
        "ghp_",
        "sk-",
        "AKIA ",
        "secret key ",
        "password is ",
        "password=a1",
        "://a:b",
        "://a:b c",
        "a",
        f"{AWS_ID} ",
    ],
)
def test_no_text_takes_long(piece):
    start = time.process_time()
    masked(piece * (200_000 // len(piece)))
    assert time.process_time() - start < 2


def test_real_meetings_have_nothing_masked(corpus):
    files = [
        path for pattern in ("ami/*.vtt", "calls/*.vtt", "transcripts/*/*") for path in corpus.glob(pattern)
    ]
    assert len(files) > 30
    found = {path.name: kinds_in(path.read_bytes().decode(errors="replace")) for path in files}
    assert {name: kinds for name, kinds in found.items() if kinds} == {}
