"""The PyTorch side of the neural sources, which import it only when they need a network."""
