"""What a hidden unit makes of its weighted sum. Kernels know an activation by its place here."""

ACTIVATIONS = ("relu", "tanh")
