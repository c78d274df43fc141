"""`weights/resume.safetensors`: everything that a run needs to go on exactly where it stopped."""

from dataclasses import asdict, dataclass
from pathlib import Path

from torch import Tensor

from ...data.recipe import Recipe
from ...models.network import Network
from ...models.weights import describe, pack, restore, unpack
from ...utils.files import write_atomic
from .plan import Plan, Progress

RESUME_FILE = Path("weights", "resume.safetensors")


@dataclass(frozen=True)
class Checkpoint:
    plan: Plan
    progress: Progress
    network: Network
    average: dict[str, Tensor]
    optimizer: dict[str, Tensor]

    def save(self, folder: Path) -> None:
        groups = {"network": self.network.state_dict(), "average": self.average, "optimiser": self.optimizer}
        tensors = {f"{group}/{key}": tensor for group, state in groups.items() for key, tensor in state.items()}
        description = {**describe(self.network), "plan": asdict(self.plan), "progress": asdict(self.progress)}
        write_atomic(folder / RESUME_FILE, pack(tensors, "resume", description))

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint":
        tensors, description = unpack(folder / RESUME_FILE, "resume")

        def group(name: str) -> dict[str, Tensor]:
            return {key.partition("/")[2]: tensor for key, tensor in tensors.items() if key.startswith(f"{name}/")}

        plan = Plan(**{**description["plan"], "recipe": Recipe(**description["plan"]["recipe"])})
        network = restore(description, group("network"))
        return cls(plan, Progress(**description["progress"]), network, group("average"), group("optimiser"))
