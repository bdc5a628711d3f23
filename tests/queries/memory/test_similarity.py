"""The real embedding model, from the cache or from a folder."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants
from sqlalchemy import update

from agents.base import Failure
from agents.records import Ref
from bot.settings import Config
from bot.store import embedding
from bot.store.similarity import Known, Similarity
from bot.store.tables import VectorRow
from tests.support.command import CLOSED, countersign
from tests.support.memory import EMAIL, LOGS, LOGS_AGAIN, POSTGRES

MODEL = Config().similarity_model
FILES = [(None, text) for text in (EMAIL, LOGS, POSTGRES)]


def copy(source, target):
    return shutil.copytree(source, target, copy_function=lambda a, b: Path(b).symlink_to(Path(a).resolve()))


def nearest(database, model, texts, known, limit):
    records = [Known(text, Ref(id=name or "", hash=text if name else "")) for name, text in known]
    return Similarity(database, model).nearest(texts, records, limit)


def best(team, model=MODEL, text=LOGS_AGAIN, known=FILES):
    ((first,),) = nearest(team.engine.database, str(model), [text], known, 1)
    return known[first[0]][1]


def test_a_paraphrase_comes_first_and_the_same_words_score_one(team):
    paraphrase, same = nearest(team.engine.database, MODEL, [LOGS_AGAIN, EMAIL], FILES, 2)
    assert (len(paraphrase), paraphrase[0][0]) == (2, 1)
    assert paraphrase[0][1] > paraphrase[1][1]
    assert same[0] == (0, pytest.approx(1, abs=1e-4))


def test_a_stored_vector_is_used_until_its_text_or_model_changes(team, model_folder):
    first = team.meets(EMAIL, LOGS)
    known = [("REQ-001", EMAIL), ("REQ-002", LOGS)]

    def spoil():
        with team.engine.database.write() as session:
            blank = np.zeros(384, "<f4").tobytes()
            session.execute(update(VectorRow).filter_by(name="REQ-002").values(vector=blank))

    assert best(team, known=known) == LOGS
    assert sorted(row.name for row in first.rows(VectorRow)) == ["REQ-001", "REQ-002"]
    spoil()
    (scores,) = nearest(team.engine.database, MODEL, [LOGS_AGAIN], known, 2)
    assert dict(scores)[1] == 0
    assert best(team, known=[known[0], ("REQ-002", "Logs last a week.")]) == "Logs last a week."
    best(team, known=known)
    spoil()
    assert best(team, model_folder, known=known) == LOGS


def test_no_vector_is_kept_for_a_file_or_an_erased_record(team):
    first = team.meets(EMAIL)
    assert best(team, known=[(None, EMAIL), ("REQ-404", LOGS)]) == LOGS
    assert first.rows(VectorRow) == []


def test_a_folder_is_named_with_what_it_lacks_and_tried_again(team, tmp_path, model_folder):
    folder = tmp_path / "model"
    with pytest.raises(Failure, match=r"There is no folder .* similarity_model"):
        best(team, folder)
    (folder / "onnx").mkdir(parents=True)
    with pytest.raises(Failure, match=r"has no onnx/model\.onnx"):
        best(team, folder)
    (folder / "onnx" / "model.onnx").write_text("cut short")
    with pytest.raises(Failure, match=r"Can't load .* Download it again"):
        best(team, folder)
    shutil.rmtree(folder)
    assert best(team, copy(model_folder, folder)) == LOGS
    assert embedding.load(str(folder)) is embedding.load(str(folder))


def test_a_name_that_fastembed_lists_is_read_from_the_cache(team, tmp_path, model_folder, monkeypatch):
    # fastembed takes this model from another export of the same weights.
    cached, commit = tmp_path / "hub" / "models--Qdrant--all-MiniLM-L6-v2-onnx", "0" * 40
    snapshot = copy(model_folder, cached / "snapshots" / commit)
    (snapshot / "onnx" / "model.onnx").rename(snapshot / "model.onnx")
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(commit)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert best(team, "sentence-transformers/all-MiniLM-L6-v2") == LOGS


@pytest.mark.parametrize(
    ("cached", "says"),
    [
        (True, ("ok ", "384 dimensions")),
        (False, ("note ", "reach Hugging Face once, or set similarity_model")),
    ],
)
@pytest.mark.long
def test_doctor_with_no_hub_or_git_uses_the_cache_or_says_what_to_do(tmp_path, cached, says):
    cache = constants.HF_HUB_CACHE if cached else str(tmp_path / "empty")
    done = countersign(tmp_path, "doctor", HF_ENDPOINT=CLOSED, HF_HUB_CACHE=cache, PATH=str(tmp_path))
    (line,) = [line for line in done.stdout.splitlines() if "Similarity model" in line]
    assert line.startswith(says[0]) and says[1] in line
    assert "git: Not on PATH" in done.stdout and done.stderr == ""
