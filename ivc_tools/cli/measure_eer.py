import click

from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, output
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io import kinds


@command(example="measure-eer --det-plot det.png scores trials")
@click.option("--p-target", default=0.01, help="The prior of a target trial, for minDCF.")
@click.option("--c-miss", default=1.0, help="The cost of a miss.")
@click.option("--c-fa", default=1.0, help="The cost of a false alarm.")
@click.option(
    "--det-plot",
    type=output(kinds.IMAGE),
    metavar="FILE",
    help="Draw the DET curve, as .png, .svg or .pdf.",
)
@click.argument("scores", type=INPUT)
@click.argument("trials", type=INPUT, required=False)
def main(
    scores: str,
    trials: str | None,
    p_target: float,
    c_miss: float,
    c_fa: float,
    det_plot: str | None,
) -> None:
    """Print the equal error rate and the minimum DCF.

    The EER's threshold is printed too. SCORES is from score-trials, and TRIALS labels each trial
    target or nontarget. Without TRIALS, a line of SCORES is a score and its label, as for Kaldi's
    compute-eer.
    """
    from ivc_tools.evaluation.measures.detection import Detection
    from ivc_tools.io.output import atomic_write
    from ivc_tools.io.tables.trials import read_labelled_scores

    if not all(1e-12 < cost < 1e12 for cost in (p_target, 1 - p_target, c_miss, c_fa)):
        raise IvcError("--p-target must lie between 0 and 1, and --c-miss and --c-fa above 0")
    labelled = read_labelled_scores(scores, trials)
    with blaming(trials or scores):
        detection = Detection(*labelled)
    if det_plot:
        from ivc_tools.evaluation.drawing import image_format_of, render
        from ivc_tools.evaluation.measures.det_plot import draw_det

        image = render(lambda figure: draw_det(figure, detection), image_format_of(det_plot))
        with atomic_write(det_plot) as file:
            file.write(image)
    eer, threshold = detection.equal_error
    click.echo(f"eer_percent {100 * eer:.4f}")
    click.echo(f"eer_threshold {threshold:.4f}")
    click.echo(f"min_dcf {detection.min_dcf(p_target, c_miss, c_fa):.4f}")
