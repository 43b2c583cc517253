"""One look for every figure."""

import matplotlib.pyplot as plt
from cycler import cycler
from IPython import get_ipython
from matplotlib_inline.backend_inline import set_matplotlib_formats

# Okabe and Ito's palette, whose colours stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PINK, SKY, YELLOW = "#CC79A7", "#56B4E9", "#F0E442"
GREY, INK = "#999999", "#222222"
COLOURS = (BLUE, ORANGE, GREEN, RED, PINK, SKY, INK, YELLOW)


def use_style() -> None:
    """Set Matplotlib, and so pandas and seaborn, to the course's style."""
    if get_ipython() is not None:
        # Loading the inline backend resets some settings, so it has to come first.
        plt.switch_backend(plt.get_backend())
        set_matplotlib_formats("retina")
    plt.rcParams.update(
        {
            "figure.figsize": (5.6, 3.4),
            "figure.dpi": 96,
            "figure.constrained_layout.use": True,
            # An opaque ground keeps dark text legible on a dark page.
            "figure.facecolor": "white",
            "axes.facecolor": "white",
            "axes.prop_cycle": cycler(color=COLOURS),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlesize": 11,
            "axes.titlelocation": "left",
            "axes.axisbelow": True,
            "font.size": 10,
            "grid.color": "#E5E5E5",
            "image.cmap": "cividis",
            "legend.frameon": False,
            "lines.linewidth": 1.8,
        }
    )
