"""Tools, checks, memories, the graph and the stop gate."""
