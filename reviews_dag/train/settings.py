"""The settings that tuning chooses. The defaults suit a market too small to tune on."""

import json
from dataclasses import asdict, dataclass, field, fields, replace
from typing import get_args

from duckdb import DuckDBPyConnection

from reviews_dag.train.options import ModelName

MODEL_NAMES: tuple[ModelName, ...] = get_args(ModelName)


@dataclass(frozen=True)
class BiasSettings:
    """A penalty is the number of average ratings that a user or item is taken to start with."""

    user_penalty: float = 6.0
    item_penalty: float = 8.0


@dataclass(frozen=True)
class CbmfSettings:
    """L2 penalties. `identity_penalty` applies only where items also get factors of their own."""

    factors: int = 8
    user_penalty: float = 16.0
    attribute_penalty: float = 64.0
    identity_penalty: float = 16.0
    attribute_bias_penalty: float = 128.0
    sweeps: int = 8


@dataclass(frozen=True)
class SulmSettings:
    factors: int = 5
    like_weight: float = 0.5
    learning_rate: float = 0.01
    sentiment_penalty: float = 0.01
    weight_penalty: float = 0.1
    epochs: int = 8


@dataclass(frozen=True)
class ProfileSettings:
    """How much evidence it takes to move an item's or a user's mention rates off the usual."""

    item_prior: float = 16.0
    user_prior: float = 4.0


@dataclass(frozen=True)
class StackSettings:
    """With the validation errors, both 0 when untuned, that decide whether it is served."""

    rating_penalty: float = 3000.0
    like_penalty: float = 3000.0
    rating_trees: int = 0
    like_trees: int = 0
    validation_rmse: float = 0.0
    biases_validation_rmse: float = 0.0

    @property
    def beats_biases(self) -> bool:
        return self.validation_rmse < self.biases_validation_rmse


@dataclass(frozen=True)
class VisitSettings:
    """The power of what neighbours pass on, the weights of its sources, and those of the signs."""

    sharpness: float = 1.5
    together: float = 1.0
    in_sequence: float = 1.0
    explained: float = 1.0
    prior: float = 8.0
    popularity: float = -0.3
    own_area: float = 0.3
    area_share: float = 0.0
    era: float = 0.3
    latest_era: float = 0.1
    topic: float = 2.0


@dataclass(frozen=True)
class ModelSettings:
    biases: BiasSettings = field(default_factory=BiasSettings)
    cbmf: CbmfSettings = CbmfSettings(factors=4, user_penalty=0.25, attribute_penalty=4.0)
    cbmf_biases: CbmfSettings = field(default_factory=CbmfSettings)
    factors: CbmfSettings = field(default_factory=CbmfSettings)
    sulm: SulmSettings = field(default_factory=SulmSettings)
    profiles: ProfileSettings = field(default_factory=ProfileSettings)
    stack: StackSettings = field(default_factory=StackSettings)
    visits: VisitSettings = field(default_factory=VisitSettings)

    def rows(self) -> list[dict[str, str]]:
        return [
            {"model": model, "setting": setting, "value": json.dumps(value)}
            for model, values in asdict(self).items()
            for setting, value in values.items()
        ]


def read_settings(db: DuckDBPyConnection) -> ModelSettings:
    """The settings in the table `model_settings`."""
    rows = db.sql("SELECT model, setting, value FROM model_settings").fetchall()
    defaults = ModelSettings()
    return ModelSettings(
        **{
            part.name: replace(
                getattr(defaults, part.name),
                **{name: json.loads(value) for model, name, value in rows if model == part.name},
            )
            for part in fields(defaults)
        }
    )
