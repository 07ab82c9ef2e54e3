"""What is minimised: networks, losses, test problems and their derivatives."""
