"""Small wrong implementations, one file per module. They never reach students."""
