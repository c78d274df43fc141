"""`weights/resume.safetensors`: everything that a run needs to go on exactly where it stopped."""

from dataclasses import asdict, dataclass
from pathlib import Path

from torch import Tensor

from ...data.recipe import Recipe
from ...models.network import Network
from ...models.weights import describe, pack, restore, unpack
from ...utils.errors import InputError
from ...utils.files import write_whole
from ..options import LATEST_RUN
from .plan import Plan, Progress

RESUME_FILE = Path("weights", "resume.safetensors")


@dataclass(frozen=True)
class Checkpoint:
    plan: Plan
    progress: Progress
    network: Network
    average: dict[str, Tensor]
    optimiser: dict[str, Tensor]

    def save(self, folder: Path) -> None:
        groups = {"network": self.network.state_dict(), "average": self.average, "optimiser": self.optimiser}
        tensors = {f"{group}/{key}": tensor for group, state in groups.items() for key, tensor in state.items()}
        description = {**describe(self.network), "plan": asdict(self.plan), "progress": asdict(self.progress)}
        write_whole(folder / RESUME_FILE, pack(tensors, "resume", description))

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint":
        tensors, description = unpack(folder / RESUME_FILE, "resume")

        def group(name: str) -> dict[str, Tensor]:
            return {key.partition("/")[2]: tensor for key, tensor in tensors.items() if key.startswith(f"{name}/")}

        plan = Plan(**{**description["plan"], "recipe": Recipe(**description["plan"]["recipe"])})
        network = restore(description, group("network"))
        return cls(plan, Progress(**description["progress"]), network, group("average"), group("optimiser"))


def find_run(given: str, project: Path, name: str) -> Path:
    """The run that `--resume` means: a folder, a file in its `weights`, or else the named or the latest run."""
    if given == LATEST_RUN:
        files = list(project.glob(f"{'*' if name == 'exp' else name}/{RESUME_FILE.as_posix()}"))
        if not files:
            raise InputError(f"there is no run to resume in {project}")
        return max(files, key=lambda file: file.stat().st_mtime).parent.parent
    path = Path(given).expanduser()
    for folder in (path, *path.absolute().parents[:2]) if path.exists() else ():
        if (folder / RESUME_FILE).is_file():
            return folder
    raise InputError(f"{given}: no run to resume here, since there is no {RESUME_FILE}")
