"""From a prompt to claims, and from a false claim to an edit."""
