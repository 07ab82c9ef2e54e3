"""An optimizer that steps by the sign of the gradient's running average.

lmbench sweep --plugin examples/signum.py --dataset iris --loss hinge,ce --opt signum --tune
"""

from typing import ClassVar

import numpy as np

from lmbench.plugin import BELOW_ONE, FirstOrder, Option, register_optimizer


@register_optimizer("signum")
class Signum(FirstOrder):
    summary = "the sign of the gradient's running average"
    default_rate = 0.003
    options: ClassVar = {
        **FirstOrder.options,
        "keep": Option(0.9, BELOW_ONE, "share of the average kept", {"choice": [0.5, 0.9, 0.97]}),
    }

    def start(self) -> None:
        super().start()
        self.average = self.new_state()

    def direction(self, gradient: np.ndarray) -> np.ndarray:
        self.blend(self.average, self.settings["keep"], gradient)
        return np.sign(self.average)
