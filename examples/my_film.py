"""The elastic net's bars shrink as λ rises, then settle at the chosen λ."""

from shrinkage.films import PT, Appear, Stage, Vary
from shrinkage.kit import lambda_is

READS = []  # declares no input files, so the output can be cached
STRINGS = {
    "en": {"title": "The elastic net", "rise": "A larger λ costs more.", "best": "The chosen λ is {lam}."},
    "es": {"title": "La red elástica", "rise": "Un λ mayor cuesta más.", "best": "El λ elegido es {lam}."},
    "zh": {"title": "弹性网络", "rise": "λ 越大，惩罚越重。", "best": "选定的 λ 为 {lam}。"},
}


def film(stage: Stage) -> None:
    model = stage.study.elastic_net
    low, high = model.lambdas[[0, -1]]
    stage.title(stage.say("title"))
    readout = stage.text("", "chosen", stage.free.take_top(20 * PT).centre, bold=True)
    bars = stage.bars(model.coefficients, "elastic_net")

    def show(lam: float) -> None:
        bars.set_fit(model.at(lam).coefficients)  # a real fit in every frame
        readout.set_text(lambda_is(stage.context, lam))

    stage.play(Appear(bars, readout))
    stage.caption(stage.say("rise"))
    stage.play(Vary(show, low, high, log=True), run_time=4)
    stage.caption(stage.say("best", lam=stage.say.number(model.best_lambda)))
    stage.play(Vary(show, high, model.best_lambda, log=True), run_time=2)
