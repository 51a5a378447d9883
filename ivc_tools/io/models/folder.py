"""A model folder: the built-in one, or one that the recipe wrote."""

from pathlib import Path

from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.models.stored import load
from ivc_tools.models.extractor import Extractor
from ivc_tools.models.model import Model
from ivc_tools.models.plda import Plda

BUILT_IN = Path(__file__).parents[2] / "data"


class ModelFolder:
    """The model is read once, when it is first needed."""

    def __init__(self, folder: str | Path | None = None) -> None:
        self.name = str(folder) if folder else None
        self._path = Path(folder or BUILT_IN)
        if (self._path / "model").is_dir():
            self._path /= "model"
        self.paths = self._path / "extractor.mdl", self._path / "plda.mdl"
        self._model: Model | None = None

    def load(self) -> Model:
        if self._model is None:
            if not self.paths[0].exists():
                raise IvcError(
                    f"{self._path}: holds no extractor.mdl; give a recipe's --exp folder"
                )
            extractor, plda = load(self.paths[0], Extractor), load(self.paths[1], Plda)
            with blaming(self._path):
                self._model = Model(extractor, plda)
        return self._model


def load_model(folder: str | Path | None = None) -> Model:
    """The model in a folder or in a recipe's experiment folder, or else the built-in one."""
    return ModelFolder(folder).load()
