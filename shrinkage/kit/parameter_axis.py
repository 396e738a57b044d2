"""The x axis of a plot against a model's path parameter."""

from dataclasses import replace

from shrinkage.context import Context
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.layout.scales import Scale, log_span, span
from shrinkage.models import Array, Tuned


def create_parameter_scale(context: Context, model: Tuned, values: Array | None = None) -> Scale:
    """Create a labelled axis: logarithmic for λ, or linear with integer ticks for an integer parameter.

    Parameters
    ----------
    context : Context
        Supplies the language of the label.
    model : Tuned
        The model whose parameter the axis shows.
    values : ndarray of shape (n_values,), optional
        The parameter values to cover. Defaults to `model.lambdas`.

    Returns
    -------
    Scale
    """
    values = model.lambdas if values is None else values
    label = ModelTranslator(context, model)("common.lambda_axis")
    if model.spec.parameter.is_integer:
        return replace(span(values, label, pad=0.015), whole=True)
    return log_span(values, label)
