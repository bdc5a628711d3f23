"""Fuzzes the transcript readers: `python -m tests.transcripts.fuzz FOLDER [SEED...] [-libFuzzer=option...]`.

It needs `pip install atheris`. A seed is a transcript or a folder of them. FOLDER keeps the corpus from run
to run, and the input of any fault, which `-replay=FILE` runs again.
"""

import hashlib
import io
import sys
import time
import zipfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["bot.transcripts"]):
    import bot.transcripts  # noqa: F401

from tests.support.transcripts import LAYOUTS, MEETING, archive, word_file
from tests.transcripts.invariants import FRAGMENTS, check_invariants

MAX_BYTES = 4096
SLOW = 1.0
"""Seconds of CPU, which is some hundred times what an input of that size needs."""


def attempt(data):
    # Hardly any change to a .docx gets past its checksum, so its XML is changed and then packed.
    packed = archive({"word/document.xml": data}) if data.startswith(b"<?xml") else data
    began = time.process_time()
    check_invariants(packed, asked=len(data) % 2 == 0)
    assert time.process_time() - began < SLOW, "This input is slow."


def seeds(paths):
    files = [file for path in paths for file in ([path] if path.is_file() else sorted(path.rglob("*")))]
    samples = [write(MEETING) for write in LAYOUTS.values()]
    found = [file.read_bytes() for file in files if file.is_file()]
    for data in (*found, *map(str.encode, samples), *(word_file(one.split("\n")) for one in samples)):
        if data.startswith(b"PK\3\4"):
            data = opening_of_document(data)
            yield archive({"word/document.xml": data})
        yield data[:MAX_BYTES]


def opening_of_document(data):
    from lxml import etree

    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        document = etree.fromstring(packed.read("word/document.xml"))
    etree.cleanup_namespaces(document)
    del document[0][40:]
    while len(xml := etree.tostring(document, xml_declaration=True, encoding="utf-8")) > MAX_BYTES:
        del document[0][-1]
    return xml


def main(arguments):
    options = [one for one in arguments if one.startswith("-")]
    paths = [Path(one) for one in arguments if one not in options]
    if replayed := [one.removeprefix("-replay=") for one in options if one.startswith("-replay=")]:
        return attempt(Path(replayed[0]).read_bytes())
    if not paths or not all(path.exists() for path in paths[1:]):
        sys.exit(__doc__)
    folder, corpus = paths[0], paths[0] / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in seeds([Path(__file__).with_name("cases"), *paths[1:]]):
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    spelled = ("".join(f"\\x{byte:02x}" for byte in fragment.encode()) for fragment in FRAGMENTS)
    (folder / "scraps").write_text("".join(f'"{fragment}"\n' for fragment in spelled))
    defaults = {
        "max_total_time": 300,
        "max_len": MAX_BYTES,
        "timeout": 60,
        "dict": folder / "scraps",
        "artifact_prefix": f"{folder}/",
        "print_final_stats": 1,
    }
    flags = [f"-{name}={value}" for name, value in defaults.items()]
    atheris.Setup([sys.argv[0], *flags, *options, str(corpus)], attempt)
    return atheris.Fuzz()


if __name__ == "__main__":
    main(sys.argv[1:])
