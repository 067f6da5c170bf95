"""What the stop gate asks a verifier, which is also what a verifier is trained on."""


def claim_about(label: str) -> str:
    """About the whole colour view."""
    return f"There is a {label} in view."
