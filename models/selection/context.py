"""The state that all models of one study share."""

from dataclasses import dataclass

from ..config import TuningConfig
from ..data_split import DataSplit
from ..errors import UnavailableError
from ..losses import SQUARED_ERROR, Loss
from ..metrics import Metric, get_metric
from ..option_tracking import tracked_property
from .cross_validation import CrossValidator


@dataclass(eq=False)
class TuningContext:
    """A study's options, rows and folds.

    Attributes
    ----------
    config : TuningConfig
    optional_split : DataSplit or None
        None for a precomputed path without data.
    split_options : tuple of str
        The options that determined the split.
    path_loss : Loss
        The loss of a precomputed path without data.
    """

    config: TuningConfig
    optional_split: DataSplit | None
    split_options: tuple[str, ...] = ()
    path_loss: Loss = SQUARED_ERROR

    @property
    def consumed_options(self) -> set[str]:
        return self.config.consumed_options

    @property
    def split(self) -> DataSplit:
        """The rows. Raises `UnavailableError` if there are none."""
        if self.optional_split is None:
            raise UnavailableError(
                "This requires the rows that the path was fitted to, but only its coefficients were given.",
                missing="data",
            )
        self.config.record(*self.split_options)
        return self.optional_split

    @property
    def metric(self) -> Metric:
        """What scores held-out rows."""
        metric = self.config.metric
        return metric if isinstance(metric, Metric) else get_metric(self.loss, metric)

    @property
    def loss(self) -> Loss:
        """The loss of every fit."""
        return self.optional_split.data.loss if self.optional_split else self.path_loss

    @tracked_property
    def cross_validator(self) -> CrossValidator:
        """The folds of the training rows."""
        return CrossValidator(self.split, self.config.folds, self.split.data.standardize)
