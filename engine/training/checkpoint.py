"""`weights/resume.safetensors`: everything that a run needs to go on exactly where it stopped."""

from dataclasses import asdict, dataclass
from pathlib import Path

from torch import Tensor

from ...models.model import Model
from ...models.weights import describe_model, model_state, pack, restore_model, unpack
from ...utils.files import write_atomic
from .plan import Plan, Progress

RESUME_FILE = Path("weights", "resume.safetensors")


@dataclass(frozen=True)
class Checkpoint:
    plan: Plan
    progress: Progress
    model: Model
    """With the network in training as its last step left it."""
    average: dict[str, Tensor]
    optimizer: dict[str, Tensor]

    def save(self, folder: Path) -> None:
        groups = {"network": model_state(self.model), "average": self.average, "optimiser": self.optimizer}
        tensors = {f"{group}/{key}": tensor for group, state in groups.items() for key, tensor in state.items()}
        description = {**describe_model(self.model), "plan": asdict(self.plan), "progress": asdict(self.progress)}
        write_atomic(folder / RESUME_FILE, pack(tensors, "resume", description))

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint":
        tensors, description = unpack(folder / RESUME_FILE, "resume")

        def group(name: str) -> dict[str, Tensor]:
            return {key.partition("/")[2]: tensor for key, tensor in tensors.items() if key.startswith(f"{name}/")}

        plan, model = Plan.from_dict(description["plan"]), restore_model(description, group("network"))
        return cls(plan, Progress(**description["progress"]), model, group("average"), group("optimiser"))
