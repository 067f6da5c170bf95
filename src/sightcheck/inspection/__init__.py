"""EMVR: answer questions about an inspection, with the photos that prove it."""
