"""Any vision chat model as a verifier."""
