"""The steps that a workspace's flows are made of, and the commands that serve and run those flows."""
