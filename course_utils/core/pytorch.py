"""PyTorch is an extra. A module that needs it imports it from here, to say how to get it."""

try:
    import torch
    from torch import Tensor, nn
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "Neural networks need PyTorch. To install its small build, for the CPU, run: "
        "pip install torch --index-url https://download.pytorch.org/whl/cpu"
    ) from error

__all__ = ["Tensor", "nn", "torch"]
