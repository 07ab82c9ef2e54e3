"""A class of torch.optim as an optimizer. It needs PyTorch, which lmbench itself does not.

lmbench sweep --plugin examples/torch_optimizer.py --dataset iris --loss ce --opt nadam,adam --tune
"""

import torch

from lmbench.plugin import TorchOptimizer, register_optimizer


@register_optimizer("nadam")
class NAdam(TorchOptimizer):
    torch_class = torch.optim.NAdam
