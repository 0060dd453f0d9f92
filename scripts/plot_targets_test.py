from pathlib import Path

from plot_targets import Target, drawing, targets_in

MAN = Path(__file__).resolve().parents[1] / "man"


def test_times_are_multiples_of_the_goal():
    page = (
        "# TARGETS\n| Work | Best | Floors | Goal | Lead |\n|---|---|---|---|---|\n"
        "| A `bit` | 3 ns | 4 | **2** | 1.5, a peer |\n| B | 1 s | 1e9 | 2e9 | |\n"
        "\n# OTHER\n| C | 1 | 1 | 1 | |\n"
    )
    assert targets_in(page) == [Target("A bit", 2, 3), Target("B", 0.5, None)]


def test_the_plot_is_that_of_the_page():
    targets = targets_in((MAN / "halftree-performance.7.md").read_text())
    assert "\n".join(drawing(targets)) + "\n" == (MAN / "targets.svg").read_text()
