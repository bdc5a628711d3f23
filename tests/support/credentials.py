"""Made-up credentials. Each is put together here, so that no scanner takes this file for a leak."""

AWS_ID = "AKIA" + "Q7XK2MZP4WNR6TVB"
AWS_SECRET = "q9Zr/T4vKx7Lm2Nw" + "8Bd+Hs5Yc1Jf6Gp3Ua0EoViX"
GITHUB = "ghp" + "_" + "R8tK2mZq7Xw4Nv9Lb3Yc6Hd1Jf5Gs0PaUeTi"
SLACK = "xox" + "b-" + "2048613579-7531902468-Kq7Zm2Xw9Rt4Lv8Nb3Yc6Hd1"
ANTHROPIC = "sk-" + "ant-" + "api03-Vb7Kq2Zm9Xw4Rt8Lv3Nc6Yd1Hf5Js0Gp_Ua2Eo7Ti-x4Mk"
PASSWORD = "Zq7hunt4Wk"
DATABASE = f"postgres://billing:{PASSWORD}@db.acme.internal:5432/invoices"
KEY_ROWS = (
    "MIIEowIBAAKCAQEAx7Kq2Zm9Xw4Rt8Lv3Nc6Yd1Hf5Js0GpUa2Eo7Tix4MkB8wQz",
    "n5Rb1Cv6Dx0Fy3Gz9Ha4Jb8Kc2Ld7Me1Nf5Pg9Qh3Ri6Sj0Tk4Ul8Vm2Wn7Xo1Yp",
    "c3Zq8Ar5Bs==",
)
PRIVATE_KEY = "\n".join(("-----BEGIN RSA " + "PRIVATE KEY-----", *KEY_ROWS, "-----END RSA PRIVATE KEY-----"))

SECRETS = (AWS_ID[4:], AWS_SECRET, GITHUB[4:], SLACK[5:], ANTHROPIC[13:], PASSWORD, *KEY_ROWS)
PIECE = 8


def leaked(text):
    """Return the pieces of the secrets that are in the text, whatever its case."""
    text = (text.decode(errors="replace") if isinstance(text, bytes) else str(text)).lower()
    pieces = (one[at : at + PIECE] for one in SECRETS for at in range(len(one) - PIECE + 1))
    return [piece for piece in pieces if piece.lower() in text]
