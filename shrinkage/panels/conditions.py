"""A footnote with the conditions under which a model was fitted and scored."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from shrinkage.kit.formatting import format_class_name, format_feature_list
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.kit.page import BACKGROUND_ZORDER, Page
from shrinkage.models import Tuned
from shrinkage.text.text_block import compute_text_height

MAX_NAME_COUNT = 4
MAX_HEIGHT_FRACTION = 0.2  # of the free height; a taller footnote is cut to its first sentence


@contextmanager
def note_fit_conditions(
    page: Page, model: Tuned, *notes: str, names_class: bool = True, names_folds: bool | None = None
) -> Iterator[None]:
    """Add a footnote and alt text for whatever differs from a plain fit. Draw the panels inside the block.

    It names the positive class, sample weights, penalty factors, constant features, and a split or folds
    that follow groups or an order. If none applies, nothing is drawn. `--hide subtitle` omits the footnote.

    Parameters
    ----------
    page : Page
        The footnote's height is removed from the bottom of `page.free`.
    model : Tuned
        The model on the page.
    *notes : str
        Further sentences.
    names_class : bool
        Whether to name the positive class. Pass False if an axis label does.
    names_folds : bool, optional
        Whether to name a special fold scheme. By default, only if `model.errors` are cross-validated.
    """
    sentences = [*_iterate_conditions(page, model, names_folds), *notes]
    class_notes = []
    if page.study.family == "binomial" and page.study.has_rows:
        class_notes = [page.say("conditions.positive", positive=format_class_name(page))]
    text = page.say("common.space").join(class_notes * names_class + sentences)
    text = page.typeface.wrap_text(text, page.free.width)
    if compute_text_height(text) > MAX_HEIGHT_FRACTION * page.available_height:  # the alt text keeps them all
        text = (
            page.typeface.shorten_text((class_notes * names_class + sentences)[0], page.free.width)
            if text
            else ""
        )
    if not text or page.is_hidden("subtitle"):
        yield
    else:
        height = page.free.take_bottom(compute_text_height(text) + 4).height
        yield  # a narrow page moves its bottom edge here
        x, y = page.free.left, page.free.bottom - height
        page.label(text, x, y, role="muted", va="bottom", zorder=BACKGROUND_ZORDER)
    page.alt_sentences += class_notes + sentences


def _iterate_conditions(page: Page, model: Tuned, names_folds: bool | None) -> Iterator[str]:
    study, translate = page.study, ModelTranslator(page, model)
    if not study.has_rows:
        return
    if study.data.sample_weight is not None:
        yield translate("conditions.weights")
    if (factors := study.data.penalty_factor) is not None:
        for name, mask in ("unpenalised", factors == 0), ("factors", ~np.isin(factors, (0, 1))):
            if features := np.flatnonzero(mask).tolist():
                names = format_feature_list(page, features, MAX_NAME_COUNT)
                yield translate(f"conditions.{name}", names=names, n=len(features))
    # In a model that is not sparse, a zero coefficient needs an explanation.
    if not model.spec.is_sparse and (constant_count := int((~model.estimator.data.objective.varies).sum())):
        yield translate("findings.constant", n=constant_count)
    structure, is_cross_validated = study.context.split.structure, model.chosen_by == "cross_validation"
    if names_folds is None:
        names_folds = is_cross_validated and model.has_errors and model.rule in ("min", "one_se", None)
    if names_folds and any(codes is not None for codes in vars(structure).values()):
        validator = study.context.cross_validator
        yield translate(
            "conditions.folds", method=translate.format_folds(validator.fold_count, validator.scheme)
        )
    elif structure.groups is not None or structure.times is not None:
        yield translate("conditions.ordered" if structure.groups is None else "conditions.grouped")
