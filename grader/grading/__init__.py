"""Load a submission, replay the banks, and judge the answers."""
