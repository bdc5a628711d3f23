"""Loads the model that turns a text into a vector, from a folder or from Hugging Face.

fastembed is given a folder in every case. Left to download, it would use a temporary folder, and spend
a dozen seconds in retries on a hub that is not there.
"""

import os
import threading
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from agents.base import Failure
from agents.text import clipped

if TYPE_CHECKING:
    from fastembed import TextEmbedding
    from numpy.typing import NDArray

WEIGHTS = ("onnx/model.onnx", "model.onnx")
TOKENIZER = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")
HUB_SECONDS = 10
RETRY_SECONDS = 600

_loading = threading.Lock()
_loaded: dict[str, "Embedder"] = {}
_missed_at: dict[str, float] = {}


class DownloadFailed(Failure):
    """The model is not in the cache and can't be downloaded now, although the setting may be right."""


class Embedder(Protocol):
    def embed(self, documents: Sequence[str], /) -> Iterable["NDArray[Any]"]: ...


def provide(model: str, embedder: Embedder) -> None:
    """Make this model name stand for the embedder, so that nothing is loaded for it."""
    _loaded[model] = embedder


def load(model: str) -> Embedder:
    """Return the model, loading it once in a process.

    A failure is not remembered, so the next call tries again.
    """
    with _loading:
        if model not in _loaded:
            _loaded[model] = _open(model, download=True)
        return _loaded[model]


def load_if_cached(model: str) -> bool:
    """Load the model if that needs no network and no waiting, and return whether it is loaded.

    This is for background work, so after a failure it tries again only rarely.
    """
    due = model not in _missed_at or time.monotonic() - _missed_at[model] > RETRY_SECONDS
    if model not in _loaded and due and _loading.acquire(blocking=False):
        try:
            _loaded[model] = _open(model, download=False)
        except Failure:
            _missed_at[model] = time.monotonic()
        finally:
            _loading.release()
    return model in _loaded


def _open(model: str, download: bool) -> "TextEmbedding":
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    from fastembed import TextEmbedding

    listed = {one["model"].lower(): one for one in TextEmbedding.list_supported_models()}
    if own := listed.get(model.lower()):
        weights = [own["model_file"], *own["additional_files"]]
        name, folder = model, _cached(own["sources"]["hf"], weights, download)
    else:
        folder = _folder(model) or _cached(model, WEIGHTS, download)
        name = _register(model, folder)
    try:
        return TextEmbedding(name, cache_dir=str(folder), threads=1, specific_model_path=str(folder))
    except Exception as error:  # onnxruntime's and the tokenizer's errors have no narrower base.
        cause = clipped(str(error))
        raise Failure(f"Can't load the similarity model in {folder}: {cause} Download it again.") from None


def _folder(model: str) -> Path | None:
    folder = Path(os.path.expanduser(model))  # noqa: PTH111 (Path's own raises on an unknown user)
    if folder.is_dir():
        return folder.absolute()
    if model.startswith((".", "/", "~")):
        raise Failure(f"There is no folder {folder}. Correct similarity_model in countersign.toml.")
    return None


def _register(model: str, folder: Path) -> str:
    """Describe to fastembed a model that it does not list, and return its name there."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    weights = next((file for file in WEIGHTS if (folder / file).is_file()), None)
    if weights is None:
        raise Failure(f"{model} has no {' or '.join(WEIGHTS)}. Set similarity_model to an ONNX export.")
    name = str(folder / weights)
    if all(one["model"] != name for one in TextEmbedding.list_supported_models()):
        source = ModelSource(hf=model)
        TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, source, dim=0, model_file=weights)
    return name


def _cached(repository: str, weights: Sequence[str], download: bool) -> Path:
    """Return the model's folder in the standard cache. Only the first use needs the network."""
    import httpx2
    from huggingface_hub import model_info, snapshot_download
    from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError, RepositoryNotFoundError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    files = [*TOKENIZER, *weights]
    try:
        try:
            return Path(snapshot_download(repository, allow_patterns=files, local_files_only=True))
        except LocalEntryNotFoundError:
            if not download:
                raise
            # The download's own first request has no timeout.
            model_info(repository, timeout=HUB_SECONDS)
            disable_progress_bars()
            return Path(snapshot_download(repository, allow_patterns=files))
    except (HFValidationError, RepositoryNotFoundError):
        raise Failure(
            f"{repository} is neither a folder nor an open model on Hugging Face. "
            "Correct similarity_model in countersign.toml."
        ) from None
    except (OSError, httpx2.HTTPError) as error:
        raise DownloadFailed(
            f"Can't download the similarity model {repository} ({clipped(str(error), 120)}). Let this "
            "machine reach Hugging Face once, or set similarity_model to a folder with a copy."
        ) from None
