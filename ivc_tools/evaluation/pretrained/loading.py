"""Finding a model in its package, a folder or the model hub, and loading it as data alone."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError

EXTRA = "pip install 'ivc-tools[evaluate]'"
_PACKAGES = "distillmos", "rapidfuzz", "resemblyzer", "torch", "transformers"
_TRAINING_ONLY = "masked_spec_embed"


class Pretrained(NamedTuple):
    name: str
    revision: str  # changes whenever its results may
    load: Callable[[], Callable[[Floats], Any]]


def torch_model(
    name: str, revision: str, load: Callable[[], Callable[[Floats], Any]]
) -> Pretrained:
    def load_for_inference() -> Callable[[Floats], Any]:
        import torch

        torch.set_num_threads(1)  # see `ivc_tools.parallel`
        run = load()

        def infer(samples: Floats) -> Any:
            with torch.inference_mode(), _refusing(name):
                return run(samples)

        return infer

    return Pretrained(name, revision, load_for_inference)


def has_extra() -> bool:
    return all(map(find_spec, _PACKAGES))


def hub_revision(name: str) -> str:
    """The commit of a model on the hub, or the state of a folder's files."""
    from huggingface_hub import hf_hub_download

    if (folder := Path(name)).is_dir():
        files = {path.name: path.stat() for path in sorted(folder.iterdir()) if path.is_file()}
        states = [(file, each.st_size, each.st_mtime_ns) for file, each in files.items()]
        return f"{folder.resolve()} {states}"
    try:
        return Path(hf_hub_download(name, "config.json")).parent.name
    except (OSError, ValueError):
        raise IvcError(
            f"{name}: is not a folder, and the model hub did not give it; "
            "check the name and the connection"
        ) from None


def from_pretrained(loader: str, name: str, **options: Any) -> Any:
    """What one of transformers' Auto classes makes of `name`. No code of the model's is run."""
    import transformers

    transformers.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    with _refusing(name):
        return getattr(transformers, loader).from_pretrained(
            name, trust_remote_code=False, **options
        )


def load_network(loader: str, name: str, kind: str) -> Any:
    # Left to itself, a model's configuration may name an attention kernel to fetch and run.
    network, report = from_pretrained(
        loader, name, attn_implementation="eager", dtype="float32", output_loading_info=True
    )
    if any(_TRAINING_ONLY not in key for key in report["missing_keys"]):  # those would be random
        raise IvcError(f"{name}: lacks the weights of {kind}; name a model that was trained as one")
    return network.eval()


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each library under transformers has its own
        cause = str(error).strip().partition("\n")[0][:200]
        raise IvcError(f"{name}: cannot be used ({cause}); name another model") from None
