"""Packages that tests build, so that nothing is downloaded."""

import zipfile
from base64 import b64encode, urlsafe_b64encode
from hashlib import sha256


def archive(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as zipped:
        for name, text in files.items():
            zipped.writestr(name, text)


def wheel(folder, name, files, version="1"):
    about = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    described = {f"{name}-{version}.dist-info/{key}": text for key, text in about.items()}
    files, record = files | described, f"{name}-{version}.dist-info/RECORD"
    rows = "".join(f"{path},{_record_hash(text)},{len(text.encode())}\n" for path, text in files.items())
    archive(path := folder / f"{name}-{version}-py3-none-any.whl", files | {record: f"{rows}{record},,\n"})
    return path


def _record_hash(text):
    return f"sha256={urlsafe_b64encode(sha256(text.encode()).digest()).decode().rstrip('=')}"


def go_sum(files, prefix=""):
    rows = "".join(f"{sha256(files[name].encode()).hexdigest()}  {prefix}{name}\n" for name in sorted(files))
    return f"h1:{b64encode(sha256(rows.encode()).digest()).decode()}"
