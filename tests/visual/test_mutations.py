"""Mutation tests: `compare` must detect each mutation of a real scene under the default settings."""

import re

import numpy as np
import pytest

from shrinkage.kit import Bars, Tracer

KEY_FRAME, OTHER_FRAME = 27, 26  # a key frame of lasso_path, and a frame that is not one
FRAME_LABELS = {KEY_FRAME: "frame 27 (λ = 2.21)", OTHER_FRAME: "frame 26 (λ = 1.92)"}
SEX, BMI, BP, S4 = 1, 2, 3, 7


def change_last_digit(bars):
    value = bars.banks[0].value_labels[0][bars.shown.index(SEX)]
    value.set_text(value.get_text()[:-1] + "9")


def set_nonzero_label(bars):
    bars.banks[0].value_labels[0][bars.shown.index(S4)].set_text("0.3")


def recolor_zero_markers(bars):
    bars.banks[0].zero_markers.set_color(bars.banks[0].bars[0].get_facecolor()[0])


def remove_column_tint(bars):
    bars.banks[0].zero_slots.set_verts(
        [path.vertices[:4] for path in bars.banks[0].zero_slots.get_paths()[:-1]]
    )


def swap_labels(bars):
    bars.banks[0].names[BMI].set_text("bp")
    bars.banks[0].names[BP].set_text("bmi")


def flip_bar_sign(bars):
    corners = [path.vertices[:4].copy() for path in bars.banks[0].bars[0].get_paths()]
    sex = corners[bars.shown.index(SEX)]
    sex[:, 1] = 2 * sex[0, 1] - sex[:, 1]
    bars.banks[0].bars[0].set_verts(corners)


def hide_line(tracer):
    tracer.line.set_visible(False)


def move_marker(tracer):
    tracer.dot.set_ydata(np.add(tracer.dot.get_ydata(), 0.25))


@pytest.mark.parametrize(
    ("panel_class", "mutate_panel", "frame", "message"),
    [
        (Bars, change_last_digit, KEY_FRAME, r"sex: −7\.8 → −7\.9"),
        (Bars, recolor_zero_markers, KEY_FRAME, r"zero marks, at age: edge #\w{6} → #\w{6}"),
        (Bars, remove_column_tint, OTHER_FRAME, r".*, at s4: 3 → 2 parts"),
        (Bars, swap_labels, KEY_FRAME, r"text “bmi” → “bp”"),
        (Bars, flip_bar_sign, KEY_FRAME, r"bars, at sex: y [−-]7\.\d+ → 7\.\d+"),
        (Tracer, hide_line, KEY_FRAME, r".* \(#\w{6}\) was removed"),
        (Tracer, move_marker, KEY_FRAME, r".*: y 7 → 7\.25"),
        (Bars, set_nonzero_label, OTHER_FRAME, r"s4: 0 → 0\.3"),
        (Tracer, move_marker, OTHER_FRAME, r".*: y 7 → 7\.25"),
    ],
)
def test_compare_detects_mutation_in_one_frame(
    cli, lasso_baseline, monkeypatch, panel_class, mutate_panel, frame, message
):
    show, shown = panel_class.show, {}

    def show_mutated_frame(self, index):
        show(self, index)
        if index == frame == shown.get(self, 0) + 1:  # not for the poster, which a panel shows at first
            mutate_panel(self)
        shown[self] = index

    monkeypatch.setattr(panel_class, "show", show_mutated_frame)
    status, _, stderr = cli("compare", "lasso_path", "--baseline", lasso_baseline)
    assert status == 1
    # Some mutations persist after their frame, so the message may give a frame range.
    lambda_label = FRAME_LABELS[frame].partition("(")[2]
    frame_pattern = rf"{re.escape(FRAME_LABELS[frame])}|frames {frame}–\d+ \(from {re.escape(lambda_label)}"
    assert re.search(rf"^lasso_path, ({frame_pattern}): {message}$", stderr, re.MULTILINE), stderr


FILM = """
from manim import Dot

def film(stage):
    stage.add(stage.text("s4 = 0.3", at=(0, 2)), stage.equation("lambda = 3"))
    stage.add(Dot((2, 1, 0), color="#0072B2"))
    stage.caption("One.")
    stage.caption("Two.")
"""


def test_compare_detects_film_mutations(cli, tmp_path):
    scene = tmp_path / "short.py"
    scene.write_text(FILM)
    assert cli("approve", scene)[0] == 0
    assert cli("compare", scene)[0] == 0
    for old, new, message in [
        ("0.3", "0.8", "text “s4 = 0.3” → “s4 = 0.8”"),
        ("= 3", "= 8", "text “lambda = 3” → “lambda = 8”"),
        ("(2, 1, 0)", "(2.03, 1, 0)", "pixels differ"),
        ("#0072B2", "#0072C2", "pixels differ"),
        ('    stage.caption("Two.")\n', "", "2 → 1 beats"),
    ]:
        scene.write_text(FILM.replace(old, new))
        status, _, stderr = cli("compare", scene)
        assert status == 1
        assert re.search(rf"^short(, beats 0–1 \(from 2\.\d s\))?: {message}$", stderr, re.MULTILINE), stderr
