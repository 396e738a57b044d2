"""Drawing primitives for stills and sweeps. Complete panels for a model are in `shrinkage.panels`."""

from shrinkage.kit.axes_painter import panel
from shrinkage.kit.bars import Bars, Groups, Series
from shrinkage.kit.choice import (
    choice_rules,
    describe_selection,
    format_poster_parameter,
    is_choice_shown,
    select_poster_index,
)
from shrinkage.kit.edge_labels import LineLabels, add_row_labels
from shrinkage.kit.formatting import (
    counted,
    format_class_name,
    format_feature_list,
    format_feature_name,
    format_norms,
    format_percentage,
    format_unit_interval,
    lambda_is,
)
from shrinkage.kit.label import Label
from shrinkage.kit.legend import Entry, draw_corner_legend, key
from shrinkage.kit.marks import add_reference_line, create_lines, fill, mark
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.kit.page import Page
from shrinkage.kit.panel_layout import align_panels
from shrinkage.kit.parameter_axis import create_parameter_scale
from shrinkage.kit.plane import Plane
from shrinkage.kit.poster import resolve_poster_index
from shrinkage.kit.readout import Readout
from shrinkage.kit.scatter import diagonal, format_row_count, sample_rows, scatter
from shrinkage.kit.sweep import Sweep, along
from shrinkage.kit.tags import tag
from shrinkage.kit.tracer import Tracer, mark_chosen
from shrinkage.kit.traces import Traces, ZeroMarks
from shrinkage.layout.arrangement import Wish
from shrinkage.layout.axes import Rule
from shrinkage.layout.box import Box
from shrinkage.layout.features import (
    feature_looks,
    get_bar_order,
    prioritize_highlighted,
    select_labelled_features,
)
from shrinkage.layout.placed_text import LINE_HEIGHT
from shrinkage.layout.plane_scales import get_coefficient_symbols
from shrinkage.layout.scales import Scale, axis_unit, lambda_scale, log_span, span
from shrinkage.style.numbers import fixed, format_compact, number

__all__ = [
    "LINE_HEIGHT",
    "Bars",
    "Box",
    "Entry",
    "Groups",
    "Label",
    "LineLabels",
    "ModelTranslator",
    "Page",
    "Plane",
    "Readout",
    "Rule",
    "Scale",
    "Series",
    "Sweep",
    "Tracer",
    "Traces",
    "Wish",
    "ZeroMarks",
    "add_reference_line",
    "add_row_labels",
    "align_panels",
    "along",
    "axis_unit",
    "choice_rules",
    "counted",
    "create_lines",
    "create_parameter_scale",
    "describe_selection",
    "diagonal",
    "draw_corner_legend",
    "feature_looks",
    "fill",
    "fixed",
    "format_class_name",
    "format_compact",
    "format_feature_list",
    "format_feature_name",
    "format_norms",
    "format_percentage",
    "format_poster_parameter",
    "format_row_count",
    "format_unit_interval",
    "get_bar_order",
    "get_coefficient_symbols",
    "is_choice_shown",
    "key",
    "lambda_is",
    "lambda_scale",
    "log_span",
    "mark",
    "mark_chosen",
    "number",
    "panel",
    "prioritize_highlighted",
    "resolve_poster_index",
    "sample_rows",
    "scatter",
    "select_labelled_features",
    "select_poster_index",
    "span",
    "tag",
]
